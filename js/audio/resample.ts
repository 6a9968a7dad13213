// From a recording, or a live stream, to one channel at the rate that a model takes.
import { Dtype, type NodePtr } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { heap } from '../../bindings/instance.js';
import type { Tensor } from '../api/tensor.js';
import { readInt, readOptions } from '../base/arguments.js';
import { ARRAY_TYPES, type OwnArrays } from '../base/dtypes.js';
import { fail } from '../base/errors.js';
import { bufferOf, byteOffsetOf, lengthOfArray } from '../base/typed-arrays.js';
import { newLeaf, writeElements } from '../core/build.js';
import { checked } from '../nodes/checked.js';
import { wrapResult } from '../nodes/handles.js';
import { readInterleaved, readRecording, type Sound } from './recording.js';

/**
 * Sound as a decoder gives it, in one of three forms: an `AudioBuffer`, a list of channels, or
 * `data` in which the `channels` (by default 1) are interleaved.
 *
 * Samples are floats from −1 to 1, or an `Int16Array`, whose values are divided by 32,768.
 * There may be up to 1,024 channels.
 */
export type Recording = {
  /** The samples a second, as a whole number from 1,000 to 384,000. */
  readonly sampleRate: number;
} & (
  | { readonly numberOfChannels: number; getChannelData(channel: number): ArrayLike<number> }
  | { readonly channelData: readonly ArrayLike<number>[] }
  | { readonly data: ArrayLike<number>; readonly channels?: number }
);

/** The options of {@link prepareAudio}. */
export interface AudioOptions {
  /** The samples a second that the result has: a whole number from 1,000 to 384,000. */
  sampleRate: number;
}

/** The options of {@link createResampler}. Each is a whole number from 1,000 to 384,000. */
export interface ResamplerOptions {
  /** The samples a second that come in. */
  from: number;
  /** The samples a second that go out. */
  to: number;
}

/** Changes the sample rate of a stream with one channel. {@link createResampler} makes one. */
export interface Resampler {
  /**
   * Takes the next samples, and gives those at the new rate that are ready. The others wait for
   * later input, about 52 samples at the lower rate, so the result may be empty. You may reuse
   * `chunk` at once. If this throws, the stream is as it was.
   *
   * @example
   * const resampler = createResampler({ from: 48000, to: 16000 });
   * console.log(resampler.push(new Float32Array(480)).length); // 108
   */
  push(chunk: ArrayLike<number>): OwnArrays['float32'];
  /**
   * Ends the stream, and gives the samples that were still waiting. The next `push` starts a new
   * stream.
   *
   * @example
   * const resampler = createResampler({ from: 48000, to: 16000 });
   * resampler.push(new Float32Array(480));
   * console.log(resampler.flush().length); // 52
   */
  flush(): OwnArrays['float32'];
}

interface Job {
  work: NodePtr;
  band: number;
  bandLength: number;
}

function addBands(op: string, job: Job, { arrays, channels, length, dtype }: Sound): void {
  const channelsPerArray = channels / arrays.length;
  if (arrays.some(({ data }) => lengthOfArray(data) !== length * channelsPerArray)) {
    fail(op, 'ARGUMENT', 'a typed array was detached or resized during the call');
  }
  const channelBytes = job.bandLength * ARRAY_TYPES[dtype].BYTES_PER_ELEMENT;
  for (let done = 0; done < length; done += job.bandLength) {
    const count = Math.min(job.bandLength, length - done) * channelsPerArray;
    for (const [index, { data, from }] of arrays.entries()) {
      const type = ARRAY_TYPES[from];
      const offset = byteOffsetOf(data) + done * channelsPerArray * type.BYTES_PER_ELEMENT;
      const band = { data: new type(bufferOf(data), offset, count), from, dtype, shape: [count] };
      writeElements(op, band, job.band + index * channelBytes);
    }
    calls.resampleAddBand(job.work);
  }
}

/** Gives the result, the caller's to free, and how many of the resampler's bytes have changed. */
function resample(
  op: string,
  resampler: NodePtr,
  sound: Sound,
  isLast: boolean,
): { result: NodePtr; changedBytes: number } {
  const { arrays, channels, length, dtype } = sound;
  const isInterleaved = arrays.length < channels;
  const job = checked(
    op,
    calls.resampleBegin(resampler, length, channels, Dtype[dtype], isInterleaved, isLast),
  );
  try {
    addBands(op, job, sound);
    return { result: job.result, changedBytes: calls.resampleFinish(job.work) };
  } catch (error) {
    calls.nodeFree(job.result);
    throw error;
  } finally {
    calls.nodeFree(job.work);
  }
}

/** A view of a contiguous node's bytes, good until the next call that can allocate. */
function bytesOf(node: NodePtr): Uint8Array {
  const start = calls.nodeData(node);
  return heap(Uint8Array).subarray(start, start + calls.byteLength(node));
}

function takeBytes(node: NodePtr): OwnArrays['uint8'] {
  try {
    return bytesOf(node).slice();
  } finally {
    calls.nodeFree(node);
  }
}

/**
 * Turns a recording into a model's input: the mean of its channels, at a new sample rate.
 *
 * `n` samples at the rate `from` become `ceil(n × sampleRate / from)`, with no delay. Frequencies up
 * to 0.9 of the lower Nyquist frequency keep their level to 0.1 dB, and those from that Nyquist
 * frequency on are at least 80 dB down. Equal rates change nothing. The recording passes through in
 * small pieces, so the arena holds little more than the result.
 *
 * @example
 * const channelData = [new Float32Array(44100), new Float32Array(44100)];
 * const samples = prepareAudio({ channelData, sampleRate: 44100 }, { sampleRate: 16000 });
 * console.log(samples.shape); // [16000]
 */
export function prepareAudio(audio: Recording, options: AudioOptions): Tensor<'float32'> {
  const op = 'prepareAudio';
  const given = readOptions(op, options, ['sampleRate']);
  const newRate = readInt(op, 'the option sampleRate', given.sampleRate);
  const { sound, sampleRate } = readRecording(op, audio);
  const resampler = checked(op, calls.resamplerNew(sampleRate, newRate));
  try {
    return wrapResult(resample(op, resampler, sound, true).result);
  } finally {
    calls.nodeFree(resampler);
  }
}

/**
 * Makes a resampler for sound that comes a piece at a time, such as a microphone's. However the
 * input is split, the outputs add up to those of {@link prepareAudio}, bit for bit. There is nothing
 * to free.
 *
 * @example
 * const resampler = createResampler({ from: 48000, to: 16000 });
 * const pieces = [resampler.push(new Float32Array(480)), resampler.flush()];
 * console.log(pieces[0].length + pieces[1].length); // 160
 */
export function createResampler(options: ResamplerOptions): Resampler {
  const op = 'createResampler';
  const given = readOptions(op, options, ['from', 'to']);
  const from = readInt(op, 'the option from', given.from);
  const to = readInt(op, 'the option to', given.to);
  // The state is in the arena only during a call, so that the garbage collector can take it.
  const state = takeBytes(checked(op, calls.resamplerNew(from, to)));

  function advance(method: string, chunk: unknown, isLast: boolean): OwnArrays['float32'] {
    const sound = readInterleaved(method, 'the chunk', chunk, 1);
    const resampler = newLeaf(method, [state.length], Dtype.uint8);
    try {
      bytesOf(resampler).set(state);
      const { result, changedBytes } = resample(method, resampler, sound, isLast);
      const output = new Float32Array(takeBytes(result).buffer);
      state.set(bytesOf(resampler).subarray(0, changedBytes));
      return output;
    } finally {
      calls.nodeFree(resampler);
    }
  }

  return {
    push: (chunk) => advance('push', chunk, false),
    flush: () => advance('flush', new Float32Array(0), true),
  };
}
