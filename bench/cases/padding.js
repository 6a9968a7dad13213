// The races of the package's main job: padding, and collating ragged samples.
import * as tf from '@tensorflow/tfjs-core';
import * as np from 'numpy-ts';
import { TensorDict, collate, tensor } from 'tensordict-wasm';
import { leavesOf, numpy, onnxPad, ours, plain, tfjs, toNumpy, toTfjs } from '../lib/contenders.js';
import { floats, randomIntegers, times } from '../lib/data.js';
import * as loops from './loops.js';

/**
 * @typedef {import('../lib/contenders.js').Input} Input
 * @typedef {import('../lib/race.js').Field} Field
 * @typedef {{ leaves: number, shape: number[], width: number }} Layout Dimension 1 gains `width`.
 */

/**
 * @param {Layout} layout
 * @param {(data: Float32Array) => Float32Array} loop
 * @param {(dict: TensorDict, width: number) => Field['ours']} contender
 * @returns {Field}
 */
function padLeaves({ leaves, shape, width }, loop, contender = padOutOfPlace) {
  const inputs = times(leaves, (leaf) => ({ data: floats(shape, leaf), shape }));
  const entries = Object.fromEntries(inputs.map((input, leaf) => [`leaf${leaf}`, input]));
  const widths = shape.map(
    (_, dim) => /** @type {[number, number]} */ ([0, dim === 1 ? width : 0]),
  );
  const [tensors, arrays] = [inputs.map(toTfjs), inputs.map(toNumpy)];
  return {
    ours: contender(new TensorDict(entries, { batchSize: shape.slice(0, 2) }), width),
    tfjs: tfjs(() => tensors.map((leaf) => tf.pad(leaf, widths))),
    numpy: numpy(() => arrays.map((leaf) => np.pad(leaf, widths))),
    onnx: onnxPad(inputs, widths, 'constant'),
    loop: plain(() => inputs.map(({ data }) => loop(data))),
  };
}

/** @type {(dict: TensorDict, width: number) => Field['ours']} */
function padOutOfPlace(dict, width) {
  return ours(() => dict.pad([0, 0, 0, width]));
}

/** @type {typeof padOutOfPlace} */
function padAndCropInPlace(dict, width) {
  const pad = () => dict.pad([0, 0, 0, width], { inplace: true });
  const crop = () => dict.pad([0, 0, 0, -width], { inplace: true });
  return {
    opsPerJob: 2,
    job() {
      pad();
      crop();
    },
    outputs() {
      pad();
      crop();
      const leaves = leavesOf(pad());
      crop();
      return leaves;
    },
  };
}

/** @returns {Field} */
function reflectImage() {
  const input = { data: floats([3, 512, 512]), shape: [3, 512, 512] };
  /** @type {[number, number][]} */
  const widths = [0, 16, 16].map((width) => [width, width]);
  const [image, peer] = [tensor(input), toTfjs(input)];
  return {
    ours: ours(() => image.pad([0, 0, 16, 16, 16, 16], { mode: 'reflect' })),
    tfjs: tfjs(() => [tf.mirrorPad(peer, widths, 'reflect')]),
    onnx: onnxPad([input], widths, 'reflect'),
    loop: plain(() => [loops.reflectPlanes(input.data, 512, 16)]),
  };
}

/** @returns {Field} */
function transposeMatrix() {
  const input = { data: floats([1024, 1024]), shape: [1024, 1024] };
  const [view, peer, array] = [tensor(input).transpose(0, 1), toTfjs(input), toNumpy(input).T];
  return {
    ours: ours(() => view.contiguous()),
    tfjs: tfjs(() => [tf.transpose(peer)]),
    numpy: numpy(() => [np.ascontiguousarray(array)]),
    loop: plain(() => [loops.transposeSquare(input.data, 1024)]),
  };
}

/**
 * @param {(samples: number[][]) => BigInt64Array[]} loop
 * @returns {Field}
 */
function collateIds(loop) {
  const next = randomIntegers(7);
  const samples = times(32, () => times(next(8, 128), () => next(1, 50_000)));
  return {
    ours: plain(() => {
      const batch = collate(samples, {
        fields: { data: { dtype: 'int64', mask: { key: 'mask', dtype: 'int64' } } },
      });
      const { data, mask } = /** @type {Record<string, Input>} */ (batch.toObject());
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
    loop: plain(() => [loops.join(arrays)]),
  };
}

const LARGE = { leaves: 8, shape: [64, 200, 64], width: 56 };
/** @param {Float32Array} data */
const padLarge = (data) => loops.padLongRows(data, 200 * 64, 256 * 64);

/** @type {import('../lib/race.js').Race[]} */
export const PADDING_RACES = [
  {
    name: 'large',
    input: '8 × [64,200,64] to [64,256,64]',
    target: 1.2,
    prepare: () => padLeaves(LARGE, padLarge),
  },
  {
    name: 'large-in-place',
    input: 'the same, pad and crop in turn',
    target: 2,
    prepare: () => padLeaves(LARGE, padLarge, padAndCropInPlace),
  },
  {
    name: 'short-rows',
    input: '[65536,3] to [65536,4]',
    target: 8,
    prepare: () => padLeaves({ leaves: 1, shape: [65536, 3], width: 1 }, loops.padThreeToFour),
  },
  {
    name: 'tokens',
    input: '3 × [32,100] to [32,128]',
    target: 3,
    prepare: () =>
      padLeaves({ leaves: 3, shape: [32, 100], width: 28 }, (data) =>
        loops.padLongRows(data, 100, 128),
      ),
  },
  {
    name: 'tiny',
    input: '3 × [4,6] to [4,8]',
    target: 1,
    prepare: () =>
      padLeaves({ leaves: 3, shape: [4, 6], width: 2 }, (data) => loops.padShortRows(data, 6, 8)),
  },
  { name: 'reflect', input: '[3,512,512] to [3,544,544]', target: 2.5, prepare: reflectImage },
  { name: 'contiguous', input: 'a transposed [1024,1024]', target: 2, prepare: transposeMatrix },
  {
    name: 'collate-ids',
    input: '32 × 8 to 128 ids, int64 and mask',
    target: 1,
    prepare: () => collateIds(loops.collateIdsByHalves),
  },
  {
    name: 'collate-bigint',
    input: 'the same, the loop using `BigInt()`',
    prepare: () => collateIds(loops.collateIdsByBigInt),
  },
  { name: 'collate-frames', input: '32 × [100 to 400,80]', target: 4, prepare: collateFrames },
];
