// The races of the package's main job, padding. The races of collating follow them.
import * as tf from '@tensorflow/tfjs-core';
import * as np from 'numpy-ts';
import { TensorDict, tensor } from 'tensordict-wasm';
import { leavesOf, numpy, onnxPad, ours, plain, tfjs, toNumpy, toTfjs } from '../lib/contenders.js';
import { floats, times } from '../lib/data.js';
import { COLLATE_RACES } from './collate.js';
import * as loops from './loops.js';

/**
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

const LARGE = { leaves: 8, shape: [64, 200, 64], width: 56 };
/** @param {Float32Array} data */
const padLarge = (data) => loops.padLongRows(data, 200 * 64, 256 * 64);

/** @type {import('../lib/race.js').Race[]} */
export const PADDING_RACES = [
  {
    name: 'large',
    input: '8 × [64,200,64] to [64,256,64]',
    target: 1.2,
    mostOverMemcpy: 1.2,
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
    mostOverMemcpy: 1.4,
    prepare: () => padLeaves({ leaves: 1, shape: [65536, 3], width: 1 }, loops.padThreeToFour),
  },
  {
    name: 'tokens',
    input: '3 × [32,100] to [32,128]',
    target: 4,
    prepare: () =>
      padLeaves({ leaves: 3, shape: [32, 100], width: 28 }, (data) =>
        loops.padLongRows(data, 100, 128),
      ),
  },
  {
    name: 'tiny',
    input: '3 × [4,6] to [4,8]',
    target: 1.5,
    prepare: () =>
      padLeaves({ leaves: 3, shape: [4, 6], width: 2 }, (data) => loops.padShortRows(data, 6, 8)),
  },
  {
    name: 'reflect',
    input: '[3,512,512] to [3,544,544]',
    target: 2.5,
    mostOverMemcpy: 1.2,
    prepare: reflectImage,
  },
  {
    name: 'contiguous',
    input: 'a transposed [1024,1024]',
    target: 2,
    mostOverMemcpy: 2.5,
    prepare: transposeMatrix,
  },
  ...COLLATE_RACES,
];
