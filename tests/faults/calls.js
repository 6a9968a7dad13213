// A valid call of every public function, method and property, for the fault suites to spoil.
// Each argument is a Slot, whose kind says which other values it could rightly take.
import * as library from 'tensordict-wasm';
import { POINTWISE } from '../../bindings/table/pointwise.js';
import { snapshot } from '../support/index.js';

const { lazyStack, nonTensorStack, tensor, TensorDict } = library;

export class Slot {
  constructor(kind, value) {
    Object.assign(this, { kind, value });
  }
}

const slot = (kind) => (value) => new Slot(kind, value);
const [int, anyInt, real, scalar, fill] = ['int', 'anyInt', 'real', 'scalar', 'fill'].map(slot);
const [flag, word, key, source, entry] = ['flag', 'word', 'key', 'source', 'entry'].map(slot);
const [entries, list, options, callback] = ['entries', 'list', 'options', 'callback'].map(slot);
const [object, index, element, anything] = ['object', 'index', 'element', 'anything'].map(slot);
const values = slot('values');
const optionalSource = slot('optionalSource');
const [sourceOrSet, valuesOrSet] = ['sourceOrSet', 'valuesOrSet'].map(slot);
const bound = slot('bound');
const ints = (...numbers) => list(numbers.map(int));
const inPlace = (more) => options({ ...more, inplace: flag(true), safe: flag(true) });
const dtype = () => options({ dtype: word('int32') });
const seeded = () => ({ rng: word(library.createRng(1)) });
const random = (name) => options({ dtype: word(name), ...seeded() });
const padding = () => ({ value: fill(0), mode: word('constant') });

const square = () => [
  [1, 2],
  [3, 4],
];
const batchOf = (leaves) => new TensorDict(leaves, { batchSize: [2, 2] });

/** The first three have the leading shape [2, 2]. */
const RECEIVERS = {
  tensor: () => tensor(square()),
  dict: () => batchOf({ a: square(), n: { b: tensor(square(), { dtype: 'int64' }), tag: 'v' } }),
  lazy: () => lazyStack(RECEIVERS.dict().unbind(1), 1),
  floatDict: () => RECEIVERS.dict().to('float32', { inplace: true }),
  floatLazy: () => lazyStack(RECEIVERS.floatDict().unbind(1), 1),
  nonTensor: () => nonTensorStack(['a', 'b']),
  scalar: () => tensor(1),
};

// In these tables, a row gives the arguments. `like` makes another object like the receiver.
const none = () => [];

const SHAPED = {
  ndim: none,
  byteLength: none,
  toString: none,
  toList: () => [options({ expand: flag(true) })],
  toJSON: none,
  toObject: none,
  dispose: none,
  [Symbol.dispose]: none,
  [Symbol.iterator]: none,
  [Symbol.for('nodejs.util.inspect.custom')]: none,
  sharesStorage: (like) => [object(like())],
  equals: (like) => [object(like())],
  pad: () => [ints(1, 1), inPlace(padding())],
  append: (like) => [entry(like())],
  deleteRows: () => [source([element(1)])],
  view: () => [ints(2, 2)],
  viewAs: (like) => [object(like())],
  permute: () => [ints(1, 0)],
  transpose: () => [int(0), int(1)],
  squeeze: () => [int(0)],
  unsqueeze: () => [int(0)],
  expand: () => [list([anyInt(3), int(2), int(2)])],
  narrow: () => [int(0), int(1), int(1)],
  index: () => [index('::2'), index([element(1), 0])],
  unbind: () => [int(0)],
  split: () => [index(1), int(0)],
  chunk: () => [anyInt(2), int(0)],
  reshape: () => [ints(4), inPlace()],
  reshapeAs: (like) => [object(like()), inPlace()],
  flatten: () => [int(0), int(1), inPlace()],
  unflatten: () => [int(1), ints(2, 1), inPlace()],
  contiguous: () => [inPlace()],
  clone: none,
  repeat: () => [ints(2, 2), inPlace()],
  repeatInterleave: () => [source([element(1), 2]), inPlace({ dim: int(1), outputSize: int(3) })],
  roll: () => [list([anyInt(1)]), ints(1), inPlace()],
  gather: () => [int(1), source([[element(1)]]), inPlace({ out: object(undefined) })],
  indexSelect: () => [int(1), source([element(1), 1, 0]), inPlace()],
  where: (like) => [source([true, false]), entry(like().zero_()), inPlace({ pad: scalar(0) })],
  to: () => [word('float64'), inPlace({ only: word('float') })],
  fill_: () => [scalar(7)],
  zero_: none,
  copy_: (like) => [entry(like().zero_())],
  maskedFill_: () => [source([true, false]), scalar(7)],
  setAt_: () => [index([index([element(1)]), ':']), entry(7)],
};

const reducing = (more) =>
  options({ ...more, keepdim: flag(true), mask: optionalSource([true, false]) });

const MATH = { norm: () => [reducing({ p: real(3), dim: ints(1) })] };
for (const name of ['sum', 'prod', 'mean', 'amax', 'amin', 'logsumexp', 'all', 'any']) {
  MATH[name] = () => [ints(1), reducing()];
}
for (const name of ['argmax', 'argmin', 'max', 'min']) MATH[name] = () => [int(1), reducing()];
MATH.var = MATH.std = () => [ints(1), reducing({ correction: real(0) })];
const ALONG = {
  softmax: () => [int(1), options({ mask: optionalSource([true, false]) })],
  logSoftmax: () => ALONG.softmax(),
  cumsum: () => [int(1)],
  normalize: () => [int(1), options({ p: real(2), eps: real(0.5) })],
  flip: () => [ints(1)],
};
Object.assign(MATH, ALONG);
const WRITING_FLOATS = {};
for (const [name, { inputs, gives }] of Object.entries(POINTWISE)) {
  const operand = name === 'clamp' ? bound : entry;
  MATH[name] = (like) => Array.from({ length: inputs - 1 }, () => operand(like()));
  if (gives !== 'bool') (gives === 'float' ? WRITING_FLOATS : MATH)[`${name}_`] = MATH[name];
}

const TENSOR = {
  shape: none,
  strides: none,
  dtype: none,
  numel: none,
  isContiguous: none,
  toTypedArray: none,
  toArray: none,
  isin: () => [sourceOrSet([1, 4])],
  sort: () => [int(0), options({ descending: flag(true) })],
  argsort: () => [int(0), options({ descending: flag(true) })],
  topk: () => [
    anyInt(1),
    options({ dim: int(0), largest: flag(false), mask: optionalSource([0, 1]) }),
  ],
  flattenUnordered: () => [int(0), int(1)],
  matmul: () => [source(square()), options({ dtype: word('float64') })],
  nonzero: none,
  multinomial: () => [int(2), options({ replacement: flag(true), ...seeded() })],
  unfold: () => [int(0), int(2), anyInt(1)],
};

const BORROW = { borrow: () => [callback(() => 1), options({ reserve: int(0) })] };
const listing = () => [options({ nested: flag(true), leavesOnly: flag(false) })];

const CONTAINER = {
  batchSize: none,
  names: none,
  isLocked: none,
  lock: none,
  unlock: none,
  toTransferable: none,
  toRows: none,
  'batchSize=': () => [ints(2, 2)],
  'names=': () => [list([key('r'), null])],
  get: () => [key([key('n'), 'b'])],
  has: () => [key('a')],
  set: () => [key(['new', 'c']), entry({ d: entry(square()), e: tensor(square()) })],
  update: () => [entries({ a: entry(square()), n: { c: square() } })],
  delete: () => [key('a')],
  pop: () => [key('n')],
  rename: () => [key('a'), key(['m', 'a'])],
  keys: listing,
  entries: listing,
  select: () => [key('a'), key(['n', 'b'])],
  exclude: () => [key('a')],
  flattenKeys: () => [key('.')],
  unflattenKeys: () => [key('.')],
  apply: () => [
    callback(() => Int8Array.of(1, 2)),
    inPlace({ batchSize: ints(2), callOnNested: flag(false) }),
  ],
  set_: () => [
    key('a'),
    entry([
      [5, 6],
      [7, 8],
    ]),
  ],
  update_: () => [
    entries({
      a: entry([
        [5, 6],
        [7, 8],
      ]),
    }),
  ],
};

const pair = () => list([entry(RECEIVERS.dict()), RECEIVERS.dict()]);
const sequencing = () => ({ paddingValue: fill(7), paddingSide: word('left') });

const FUNCTIONS = {
  tensor: () => [source([scalar(1), 2]), options({ shape: ints(2, 1), dtype: word('int32') })],
  zeros: () => [ints(2), dtype()],
  zerosLike: () => [object(RECEIVERS.dict()), options({ batchSize: ints(3) })],
  ones: () => [ints(2), dtype()],
  full: () => [ints(2), scalar(7), dtype()],
  arange: () => [real(0), real(4), real(1), dtype()],
  createRng: () => [anyInt(1)],
  rand: () => [ints(2), random('float64')],
  randn: () => [ints(2), random('float64')],
  randint: () => [anyInt(0), anyInt(4), ints(2), random('int32')],
  randperm: () => [int(4), random('int32')],
  TensorDict: () => [
    entries({
      a: entry({ data: source(Int8Array.of(1, 2)), shape: [int(2)] }),
      n: { text: ['x', 'y'], b: tensor([1, 2]) },
    }),
    options({ batchSize: ints(2), names: list([key('r')]) }),
  ],
  tensorDict: () => FUNCTIONS.TensorDict(),
  'TensorDict.fromTransferable': () => [word(RECEIVERS.lazy().toTransferable().value)],
  lazyStack: () => [pair(), int(0)],
  tensorclass: () => [entries({ field: word('int8') })],
  nonTensor: () => [anything(1)],
  nonTensorStack: () => [values([anything(1)])],
  pad: () => [object(RECEIVERS.dict()), ints(1, 1), options({ value: { a: fill(7) } })],
  'F.pad': () => [object(RECEIVERS.tensor()), ints(1, 1), options(padding())],
  'F.interpolate': () => [
    object(RECEIVERS.tensor().reshape([1, 1, 2, 2])),
    options({
      size: ints(3, 1),
      mode: word('bicubic'),
      antialias: flag(true),
      alignCorners: flag(true),
    }),
  ],
  prepareImage: () => [
    word({ data: source(new Uint8Array(24)), width: int(3), height: int(2) }),
    options({
      channels: word('bgr'),
      background: ints(1, 2, 3),
      resize: options({ width: int(2) }),
      resample: word('lanczos'),
      crop: options({ width: int(3), height: int(3) }),
      scale: real(1),
      mean: [real(1), real(2), real(3)],
      std: real(2),
      layout: word('hwc'),
      dtype: word('float16'),
    }),
  ],
  prepareAudio: () => [
    word({ data: source(new Int16Array(24)), sampleRate: int(8000), channels: int(2) }),
    options({ sampleRate: int(16000) }),
  ],
  createResampler: () => [options({ from: int(8000), to: int(16000) })],
  push: () => [source(new Float32Array(60))],
  flush: none,
  spectrogram: () => [
    source([1, 2, 3, 4, 5, 6]),
    options({
      frameLength: int(3),
      hopLength: anyInt(2),
      center: flag(true),
      padMode: word('constant'),
      removeDcOffset: flag(true),
      preemphasis: real(0.5),
      window: optionalSource([1, 2, 1]),
      fftLength: int(7),
      power: real(1),
      mel: options({
        bins: int(2),
        sampleRate: int(8000),
        minFrequency: real(20),
        maxFrequency: real(3000),
        scale: word('kaldi'),
        norm: word('slaney'),
      }),
      floor: real(0.1),
      log: word('log10'),
    }),
  ],
  whisperFeatures: () => [source([0.5, -0.5]), options({ bins: int(1) })],
  convertBoxes: () => [source([[0, 0, 2, 2]]), word({ from: word('xywh'), to: word('cxcywh') })],
  restoreBoxes: () => [
    source([[0, 0, 2, 2]]),
    word({ width: int(3), height: int(2) }),
    options({ letterbox: options({ width: int(4), height: int(4), align: word('start') }) }),
  ],
  nms: () => [
    source([[0, 0, 2, 2]]),
    source([1]),
    options({ iou: real(0.5), classes: optionalSource([0]), minScore: real(0), limit: anyInt(1) }),
  ],
  repeatInterleave: () => [object(RECEIVERS.dict()), source(2), options({ dim: int(0) })],
  stack: () => [pair(), int(0), options({ out: object(undefined) })],
  cat: () => [pair(), int(0), options({ out: object(RECEIVERS.dict().repeat([2, 1]).zero_()) })],
  padSequence: () => [
    list([entry({ a: [1] }), { a: [2, 3] }]),
    options({ ...sequencing(), padDim: int(0), returnMask: key('m'), out: object(undefined) }),
  ],
  'rnn.padSequence': () => [
    list([entry([1]), tensor([2, 3])]),
    options({ ...sequencing(), batchFirst: flag(true) }),
  ],
  // These three have no slots: tests/batching gives them bad input.
  collate: () => [
    [
      { ids: [1, 2], n: { x: [[0.5]] }, text: 'a' },
      { ids: [3], n: { x: [[1], [2]] }, text: 'b' },
    ],
    { padToMultipleOf: 4, paddingSide: 'left' },
  ],
  uncollate: () => [RECEIVERS.dict()],
  planBatches: () => [[3, 1, 2], { maxBatchSize: 2 }],
  planWindows: () => [int(9), options({ length: anyInt(5), overlap: int(1), keep: [1, 1] })],
  run: () => [callback(() => 1)],
  restore: () => [object(tensor([1, 2, 3, 4]))],
  scope: () => [callback(() => 1)],
  'memory.configure': () => [options({ maxBytes: anyInt(undefined) })],
  'memory.reserve': () => [int(16)],
};

/** The members that no row can stand for, and where each is tested. */
export const TESTED_ELSEWHERE = {
  'tests/batching': ['createBatcher', 'keep'],
  'tests/api': [
    ...['init', 'openScope', 'TensorDictError'],
    ...['stats', 'resetPeak', 'blocks', 'release'].map((name) => `memory.${name}`),
  ],
  'bad-input.test.js': ['Tensor', 'NonTensor', 'LazyStackedTensorDict'],
};

function callMember(receiver, name, args) {
  if (name === Symbol.iterator) return library.scope(() => [...receiver]);
  if (String(name).endsWith('=')) return void (receiver[name.slice(0, -1)] = args[0]);
  const member = receiver[name];
  return typeof member === 'function' ? member.apply(receiver, args) : member;
}

const RESAMPLER = library.createResampler({ from: 8000, to: 16000 });

/** How to call what is no plain export. */
const CALLERS = {
  TensorDict: (...args) => new TensorDict(...args),
  createResampler: (rates) => Object.keys(library.createResampler(rates)),
  push: (chunk) => RESAMPLER.push(chunk).length > 0,
  flush: () => void RESAMPLER.flush(),
  run: (fn) => library.openScope().run(fn),
  restore: (flat) => library.scope(() => RECEIVERS.tensor().flattenUnordered().restore)(flat),
};

function callFunction(name, args) {
  if (name in CALLERS) return CALLERS[name](...args);
  const [first, second] = name.split('.');
  return second ? library[first][second](...args) : library[first](...args);
}

function methodCalls(table, kinds) {
  return Reflect.ownKeys(table).flatMap((name) =>
    kinds.map((kind) => ({
      name,
      label: `${kind}.${String(name)}`,
      receiver: RECEIVERS[kind],
      args: () => table[name](RECEIVERS[kind]),
      run: (receiver, args) => callMember(receiver, name, args),
    })),
  );
}

/** `run(receiver(), fillSlots(args()))` succeeds for each. Call them inside a scope. */
export const CALLS = [
  ...methodCalls(SHAPED, ['tensor', 'dict', 'lazy']),
  ...methodCalls(MATH, ['tensor', 'dict', 'lazy']),
  ...methodCalls(WRITING_FLOATS, ['tensor', 'floatDict', 'floatLazy']),
  ...methodCalls(TENSOR, ['tensor']),
  ...methodCalls(BORROW, ['tensor', 'dict']),
  ...methodCalls(CONTAINER, ['dict', 'lazy']),
  ...methodCalls({ members: none, stackDim: none, toTensorDict: none }, ['lazy']),
  ...methodCalls({ shape: none, toList: none, toArray: none, isin: () => [valuesOrSet(['a'])] }, [
    'nonTensor',
  ]),
  ...methodCalls({ eq: () => [RECEIVERS.nonTensor()], ne: () => ['a'] }, ['nonTensor']),
  ...methodCalls({ item: none }, ['scalar']),
  ...Object.entries(FUNCTIONS).map(([name, args]) => ({
    name,
    label: name,
    receiver: () => undefined,
    args,
    run: (_, given) => callFunction(name, given),
  })),
];

export function isOurs(value) {
  const { Tensor, NonTensor, LazyStackedTensorDict } = library;
  return [Tensor, NonTensor, TensorDict, LazyStackedTensorDict].some((cls) => value instanceof cls);
}

/** A copy of arrays and plain objects with each value mapped; anything else as it is. */
function mapInside(value, map) {
  if (Array.isArray(value)) return value.map((each) => map(each));
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, map(each, name)]));
}

/** The arguments as plain values. `choose` may give another value for a slot than `valid`. */
export function fillSlots(template, choose = (_, valid) => valid, name) {
  if (template instanceof Slot) return choose(template, fillSlots(template.value, choose), name);
  return mapInside(template, (each, inner) => fillSlots(each, choose, inner));
}

/** All that can be seen of a result, or of a receiver and its arguments. */
export function observe(value) {
  if (typeof value === 'function') return 'a function';
  if (!isOurs(value)) return mapInside(value, observe);
  try {
    return snapshot(value);
  } catch (error) {
    if (error.code !== 'DISPOSED') throw error;
    return 'disposed';
  }
}

/** The result of a call and its receiver afterwards, with nothing going wrong. */
export function outcomeOf(call, choose) {
  return library.scope(() => {
    const receiver = call.receiver();
    return observe([call.run(receiver, fillSlots(call.args(), choose)), receiver]);
  });
}
