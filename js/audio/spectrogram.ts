// From samples to the spectra that speech models take.
import {
  Logarithm,
  MEL_SCALE_NAMES,
  PAD_MODE_NAMES,
  type MelScale,
  type NodePtr,
  type PadMode as PadModeCode,
} from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import type { Tensor } from '../api/tensor.js';
import type { PadMode } from '../api/types.js';
import { isPlainObject, readChoice, readFlag, readInt, readOptions } from '../base/arguments.js';
import { refuse } from '../base/errors.js';
import { invokeOnItems } from '../core/call.js';
import type { Draft } from '../input/entries.js';
import { asRecord, readSource, type RecordSource } from '../input/source.js';
import { findHandle, wrapResult } from '../nodes/handles.js';

/**
 * Floats in one dimension: a tensor such as {@link prepareAudio} gives, an array, or a record.
 * Integer dtypes throw `DTYPE`, because their scale is unknown.
 */
export type Samples = Tensor | ArrayLike<number> | RecordSource;

/** A bank of triangular filters, as `transformers.audio_utils.mel_filter_bank` makes it. */
export interface MelOptions {
  /** The number of filters, and so of the result's rows. */
  bins: number;
  /** The samples a second: a whole number from 1,000 to 384,000. */
  sampleRate: number;
  /** Where the first filter starts, in hertz. The default is 0. */
  minFrequency?: number;
  /** Where the last filter ends, in hertz. The default is half of `sampleRate`. */
  maxFrequency?: number;
  /**
   * The scale on which the filters are evenly spaced. The default is `'htk'`. With `'kaldi'` their
   * sides are straight in mels, and with the others in hertz.
   */
  scale?: 'htk' | 'slaney' | 'kaldi';
  /** With `'slaney'`, each filter has the area 1. By default each has the height 1. */
  norm?: 'slaney';
}

/** The options of {@link spectrogram}, in the order in which it applies them. */
export interface SpectrogramOptions {
  /** The number of samples in a frame. */
  frameLength: number;
  /** The number of samples from one frame's start to the next one's. */
  hopLength: number;
  /**
   * Whether to pad both ends by half a frame, so that frame `i` has its centre at `i × hopLength`.
   * The default is true.
   */
  center?: boolean;
  /**
   * What `center` pads with. The default is `'reflect'`, and `'constant'` gives zeros. As in NumPy,
   * the padding may be longer than the samples.
   */
  padMode?: PadMode;
  /** Whether to subtract each frame's mean from it. The default is false. */
  removeDcOffset?: boolean;
  /** The share of the sample before it that is subtracted from each sample. The default is 0. */
  preemphasis?: number;
  /** What to multiply each frame by: `frameLength` values, or the default, a periodic `'hann'`. */
  window?: 'hann' | Samples;
  /**
   * The length that zeros fill each frame up to, before its transform. It is any number from
   * `frameLength`, the default, to 16,384. Those with no prime factor above 5 are the fastest.
   */
  fftLength?: number;
  /** The power that the magnitudes are raised to, above 0. The default is 2. */
  power?: number;
  /** The mel filters. Without them, the result has `floor(fftLength / 2) + 1` rows. */
  mel?: MelOptions;
  /** Under `mel` or `log`, smaller values are raised to this. The default is 1e-10. */
  floor?: number;
  /** The logarithm to take at the end: natural, or to the base 10. By default there is none. */
  log?: 'log' | 'log10';
}

/** The options of {@link whisperFeatures}. */
export interface WhisperOptions {
  /** The number of mel bins. The default is 80, and Whisper large-v3 takes 128. */
  bins?: number;
}

function readSamples(op: string, what: string, value: unknown): Draft {
  const handle = findHandle(value);
  if (handle) return { kind: 'node', handle };
  if (!Array.isArray(value) && !ArrayBuffer.isView(value) && !asRecord(value)) {
    refuse(op, what, 'a tensor or an array of numbers', value);
  }
  const elements = readSource(op, value, {});
  if (elements.dtype === 'float64') elements.dtype = 'float32';
  return { kind: 'tensor', elements };
}

function readFinite(op: string, what: string, value: unknown, fallback: number): number {
  if (value === undefined) return fallback;
  return Number.isFinite(value) ? (value as number) : refuse(op, what, 'a finite number', value);
}

type MelArguments = [
  bins: number | undefined,
  sampleRate: number,
  minFrequency: number,
  maxFrequency: number,
  scale: MelScale,
  hasEqualAreas: boolean,
];

function readMel(op: string, mel: unknown): MelArguments {
  if (mel === undefined) return [undefined, 0, 0, 0, 0, false];
  if (!isPlainObject(mel)) refuse(op, 'mel', '{ bins, sampleRate }', mel);
  const names = ['bins', 'sampleRate', 'minFrequency', 'maxFrequency', 'scale', 'norm'] as const;
  const { bins, sampleRate, minFrequency, maxFrequency, scale, norm } = readOptions(op, mel, names);
  const rate = readInt(op, 'mel.sampleRate', sampleRate);
  if (norm !== undefined && norm !== 'slaney') refuse(op, 'mel.norm', "'slaney'", norm);
  return [
    readInt(op, 'mel.bins', bins),
    rate,
    readFinite(op, 'mel.minFrequency', minFrequency, 0),
    readFinite(op, 'mel.maxFrequency', maxFrequency, rate / 2),
    readChoice(op, 'mel.scale', scale, MEL_SCALE_NAMES) as MelScale,
    norm === 'slaney',
  ];
}

function readWindow(op: string, window: unknown): Draft | undefined {
  if (window === undefined || window === 'hann') return undefined;
  if (typeof window === 'string') refuse(op, 'window', "'hann' or the window's values", window);
  return readSamples(op, 'window', window);
}

function readLogarithm(op: string, log: unknown): Logarithm {
  if (log === undefined) return Logarithm.none;
  if (log !== 'log' && log !== 'log10') refuse(op, 'log', 'one of log, log10', log);
  return Logarithm[log];
}

/**
 * Gives the spectrum of each frame of some samples, as `[bins, frames]`. The options mean what they
 * do in Python's `transformers.audio_utils.spectrogram`, but `power` is 2 by default, and `floor`
 * also applies to a `log` without `mel`.
 *
 * With the padding, `n` samples make `1 + floor((n − frameLength) / hopLength)` frames. If there are
 * no samples, or too few for a frame, it throws `SHAPE`. The math is in float32, so values more than
 * about 120 dB below the largest in their frame are rounding noise.
 *
 * @example
 * const tone = Float32Array.from({ length: 1600 }, (_, i) => Math.sin((2 * Math.PI * i) / 16));
 * const power = spectrogram(tone, { frameLength: 400, hopLength: 160 });
 * console.log(power.shape, power.sum(1).argmax().item()); // [201, 11] 25n
 */
export function spectrogram(samples: Samples, options: SpectrogramOptions): Tensor<'float32'> {
  const op = 'spectrogram';
  const given = readOptions(op, options, [
    'frameLength',
    'hopLength',
    'center',
    'padMode',
    'removeDcOffset',
    'preemphasis',
    'window',
    'fftLength',
    'power',
    'mel',
    'floor',
    'log',
  ]);
  const frameLength = readInt(op, 'frameLength', given.frameLength);
  const hopLength = readInt(op, 'hopLength', given.hopLength);
  const fftLength = readInt(op, 'fftLength', given.fftLength, frameLength);
  const { padMode = 'reflect' } = given;
  const steps = [
    readFlag(op, 'center', given.center, true),
    readChoice(op, 'padMode', padMode, PAD_MODE_NAMES) as PadModeCode,
    readFlag(op, 'removeDcOffset', given.removeDcOffset),
    readFinite(op, 'preemphasis', given.preemphasis, 0),
    readFinite(op, 'power', given.power, 2),
    ...readMel(op, given.mel),
    readFinite(op, 'floor', given.floor, 1e-10),
    readLogarithm(op, given.log),
  ] as const;
  const window = readWindow(op, given.window);
  const call = (node: NodePtr, [windowNode]: NodePtr[]) =>
    calls.spectrogram(node, frameLength, hopLength, fftLength, windowNode, ...steps);
  return wrapResult(invokeOnItems(op, readSamples(op, 'the samples', samples), call, [window]));
}

/**
 * Gives the input of a Whisper model, `[bins, 3000]`, for up to 30 seconds of sound at 16 kHz. It is
 * within 0.001 of Python's `WhisperFeatureExtractor`, and the padding up to 30 seconds costs no
 * transforms. More than 480,000 samples throw `LIMIT`: cut them with `planWindows`.
 *
 * @example
 * const features = whisperFeatures(new Float32Array(16000));
 * console.log(features.shape, features.max().item()); // [80, 3000] -1.5
 */
export function whisperFeatures(samples: Samples, options?: WhisperOptions): Tensor<'float32'> {
  const op = 'whisperFeatures';
  const bins = readInt(op, 'bins', readOptions(op, options, ['bins']).bins, 80);
  const call = (node: NodePtr) => calls.whisperFeatures(node, bins);
  return wrapResult(invokeOnItems(op, readSamples(op, 'the samples', samples), call));
}
