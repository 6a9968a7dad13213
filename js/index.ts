// The public API.
export type { ApplyOptions, Container, KeysOptions, PlainTree, Transfer } from './api/container.js';
export { arange, full, ones, tensor, zeros, zerosLike } from './api/factories.js';
export type { ArrayDType, DefaultDType, DTypeOption } from './api/factories.js';
export { cat, F, pad, padSequence, rnn, stack } from './api/functions.js';
export type {
  InterpolateOptions,
  JoinArguments,
  OutOption,
  PaddingSide,
  PadSequenceOptions,
  RnnPadSequenceOptions,
} from './api/functions.js';
export { convertBoxes, nms, restoreBoxes } from './vision/boxes.js';
export type { BoxDType, BoxFormat, NmsOptions } from './vision/boxes.js';
export { prepareImage } from './vision/images.js';
export type { ImageDType, ImageOptions, ImageResize, Letterbox, Pixels } from './vision/images.js';
export { init, memory } from './api/memory.js';
export type { MemoryBlock, MemoryStats } from './api/memory.js';
export { NonTensor, nonTensor, nonTensorStack } from './api/non-tensor.js';
export type { NonTensorList } from './api/non-tensor.js';
export type {
  AlongArguments,
  NormalizeOptions,
  Numeric,
  SoftmaxOptions,
  SortOptions,
  TopkOptions,
} from './api/numeric.js';
export type {
  Compared,
  DTypeRule,
  MathResult,
  Operand,
  Pointwise,
  Promoted,
} from './api/pointwise.js';
export type {
  Extremes,
  NormOptions,
  ReduceArguments,
  ReducedDims,
  ReduceOptions,
  Reductions,
  VarianceOptions,
} from './api/reductions.js';
export { createRng, rand, randint, randn, randperm } from './api/random.js';
export type { RandomOptions } from './api/random.js';
export { keep, openScope, scope } from './api/scope.js';
export type { OpenScope } from './api/scope.js';
export { repeatInterleave } from './api/shaped.js';
export type { Entries, EntrySource, Index, Shaped, Strings, WriteSource } from './api/shaped.js';
export { Tensor } from './api/tensor.js';
export type { DTypeAfter, Flattened } from './api/tensor.js';
export { tensorclass } from './api/tensorclass.js';
export type { FieldSources, FieldValues, Schema, TensorClass } from './api/tensorclass.js';
export { lazyStack, LazyStackedTensorDict, TensorDict } from './api/tensordict.js';
export type { TensorDictOptions } from './api/tensordict.js';
export { tensorDict } from './api/typed-dict.js';
export type {
  ComputedTensorDict,
  EntryOf,
  ObjectOf,
  TypedTensorDict,
  Untyped,
} from './api/typed-dict.js';
export type {
  BorrowOptions,
  CastOptions,
  FillValue,
  FloatDType,
  InPlaceOptions,
  Ints,
  Key,
  MultinomialOptions,
  PadMode,
  PadOptions,
  RepeatInterleaveOptions,
  Rng,
  RngOption,
  StrictPadOptions,
  ToListOptions,
} from './api/types.js';
export { createResampler, prepareAudio } from './audio/resample.js';
export type { AudioOptions, Recording, Resampler, ResamplerOptions } from './audio/resample.js';
export { spectrogram, whisperFeatures } from './audio/spectrogram.js';
export type {
  MelOptions,
  Samples,
  SpectrogramOptions,
  WhisperOptions,
} from './audio/spectrogram.js';
export type {
  DType,
  Nested,
  OwnArrays,
  OwnRecord,
  Scalar,
  ScalarOf,
  TensorRecord,
  TypedArray,
  TypedArrays,
} from './base/dtypes.js';
export { TensorDictError } from './base/error-class.js';
export type { ErrorCode } from './base/error-class.js';
export type { ArraySource, RecordSource, Source } from './input/source.js';
export * from './collate/index.js';
export * from './batcher/index.js';
/** @internal */
export { internal } from './internal.js';
