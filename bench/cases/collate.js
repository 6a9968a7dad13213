// The races of collating ragged samples, with their plain loops. They end the padding table.
import * as tf from '@tensorflow/tfjs-core';
import * as np from 'numpy-ts';
import { collate } from 'tensordict-wasm';
import { numpy, ours, plain, tfjs, toNumpy, toTfjs } from '../lib/contenders.js';
import { floats, randomIntegers, times } from '../lib/data.js';
import { join, longestOf } from './loops.js';

/**
 * @typedef {import('../lib/contenders.js').Input} Input
 * @typedef {import('../lib/race.js').Field} Field
 */

/**
 * Writes only the low half of each int64, which makes no BigInt. Right for ids below 2³².
 * @param {number[][]} samples
 */
function collateIdsByHalves(samples) {
  const longest = longestOf(samples);
  const ids = new Uint32Array(samples.length * longest * 2);
  const mask = new Uint32Array(ids.length);
  for (let row = 0; row < samples.length; row++) {
    const sample = samples[row];
    for (let at = 0, to = row * longest * 2; at < sample.length; at++, to += 2) {
      ids[to] = sample[at];
      mask[to] = 1;
    }
  }
  return [new BigInt64Array(ids.buffer), new BigInt64Array(mask.buffer)];
}

/**
 * The same loop again, so that the engine compiles each for the one kind of array that it sees.
 * @param {Int32Array[]} samples
 */
function collateInt32ArraysByHalves(samples) {
  let longest = 0;
  for (const sample of samples) longest = Math.max(longest, sample.length);
  const ids = new Uint32Array(samples.length * longest * 2);
  const mask = new Uint32Array(ids.length);
  for (let row = 0; row < samples.length; row++) {
    const sample = samples[row];
    for (let at = 0, to = row * longest * 2; at < sample.length; at++, to += 2) {
      ids[to] = sample[at];
      mask[to] = 1;
    }
  }
  return [new BigInt64Array(ids.buffer), new BigInt64Array(mask.buffer)];
}

/**
 * Right for any whole number, and refuses a fraction, as `collate` does.
 * @param {number[][]} samples
 */
function collateIdsByBigInt(samples) {
  const longest = longestOf(samples);
  const ids = new BigInt64Array(samples.length * longest);
  const mask = new BigInt64Array(ids.length);
  for (let row = 0; row < samples.length; row++) {
    const sample = samples[row];
    const start = row * longest;
    for (let at = 0; at < sample.length; at++) ids[start + at] = BigInt(sample[at]);
    mask.fill(1n, start, start + sample.length);
  }
  return [ids, mask];
}

function raggedIds() {
  const next = randomIntegers(7);
  return times(32, () => times(next(8, 128), () => next(1, 50_000)));
}

/**
 * @template {number[] | Int32Array} Sample
 * @param {Sample[]} samples
 * @param {(samples: Sample[]) => BigInt64Array[]} loop
 * @returns {Field}
 */
function collateIds(samples, loop) {
  return {
    ours: plain(() => {
      const batch = collate(samples, {
        fields: { data: { dtype: 'int64', mask: { key: 'mask', dtype: 'int64' } } },
      });
      const { data, mask } = /** @type {import('tensordict-wasm').TensorDict} */ (batch).toObject();
      batch.dispose();
      return [data.data, mask.data];
    }),
    loop: plain(() => loop(samples)),
  };
}

/** 32 spectrograms of 100 to 400 frames, and the widths that bring each to the longest. */
export function raggedFrames() {
  const next = randomIntegers(11);
  const shapes = times(32, () => [next(100, 400), 80]);
  const longest = Math.max(...shapes.map(([frames]) => frames));
  const widths = shapes.map(([frames]) =>
    [longest - frames, 0].map((after) => /** @type {[number, number]} */ ([0, after])),
  );
  return { inputs: shapes.map((shape, seed) => ({ data: floats(shape, seed), shape })), widths };
}

/**
 * @param {np.NDArray[]} arrays
 * @param {[number, number][][]} widths
 */
export function numpyPadAndStack(arrays, widths) {
  const padded = arrays.map((array, at) => np.pad(array, widths[at]));
  const batch = np.stack(padded);
  for (const array of padded) array.dispose();
  return [batch];
}

/** @returns {Field} */
function collateFrames() {
  const { inputs, widths } = raggedFrames();
  const samples = inputs.map((frames) => ({ frames }));
  const arrays = inputs.map(({ data }) => data);
  return {
    ours: ours(() => collate(samples)),
    tfjs: tfjs(() => [
      tf.tidy(() => tf.stack(inputs.map((input, at) => tf.pad(toTfjs(input), widths[at])))),
    ]),
    numpy: numpy(() => {
      const copies = inputs.map(toNumpy);
      const batch = numpyPadAndStack(copies, widths);
      for (const copy of copies) copy.dispose();
      return batch;
    }),
    loop: plain(() => [join(arrays)]),
  };
}

/** @type {import('../lib/race.js').Race[]} */
export const COLLATE_RACES = [
  {
    name: 'collate-ids',
    input: '32 × 8 to 128 ids, int64 and mask',
    target: 0.8,
    prepare: () => collateIds(raggedIds(), collateIdsByHalves),
  },
  {
    name: 'collate-bigint',
    input: 'the same, the loop using `BigInt()`',
    prepare: () => collateIds(raggedIds(), collateIdsByBigInt),
  },
  {
    name: 'collate-int32',
    input: 'the same ids, in Int32Arrays',
    target: 1,
    prepare() {
      const samples = raggedIds().map((ids) => Int32Array.from(ids));
      return collateIds(samples, collateInt32ArraysByHalves);
    },
  },
  {
    name: 'collate-frames',
    input: '32 × [100 to 400,80]',
    mostOverMemcpy: 1.2,
    prepare: collateFrames,
  },
];
