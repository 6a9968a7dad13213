// The races of the math, on the shapes of an embedding model and of a language model's logits.
import { lax, nn, numpy as jnp } from '@jax-js/jax';
import * as tf from '@tensorflow/tfjs-core';
import * as np from 'numpy-ts';
import { TensorDict, tensor } from 'tensordict-wasm';
import { leavesOf, numpy, ours, plain, tfjs, toNumpy, toTfjs } from '../lib/contenders.js';
import { activations, product, randomIntegers, sum, times } from '../lib/data.js';
import { percent } from '../lib/format.js';
import {
  hf,
  jax,
  toJax,
  toTransformers,
  transformers,
  withTemporaries,
} from '../lib/math-contenders.js';
import * as loops from './math-loops.js';

/** @typedef {import('../lib/race.js').Field} Field */

const [SEQUENCES, TOKENS, WIDTH] = [32, 128, 384];
const HIDDEN = [SEQUENCES, TOKENS, WIDTH];
const VOCABULARY = 50257;
const LOGITS = [8, VOCABULARY];
const TOP = 40;
const INDEX = [10000, WIDTH];
const [LEFT, RIGHT] = [
  [256, WIDTH],
  [WIDTH, 512],
];
const LEAVES = 50;
const LEAF = [32, 8];

const nextLength = randomIntegers(7);
/** A batch is padded to its longest text, so one sequence is full. */
const RAGGED = times(SEQUENCES, (row) => (row === 0 ? TOKENS : nextLength(16, TOKENS)));
const PADDING = 1 - sum(RAGGED) / (SEQUENCES * TOKENS);

/**
 * One input, as each contender holds it.
 * @param {number[]} shape
 * @param {Float32Array} [data]
 */
function held(shape, data = activations(shape, product(shape))) {
  const input = { data, shape };
  return {
    data,
    ours: tensor(input),
    tfjs: toTfjs(input),
    jax: toJax(input),
    numpy: toNumpy(input),
    transformers: toTransformers(input),
  };
}

/**
 * @param {number[]} lengths
 * @returns {Field}
 */
function maskedMean(lengths) {
  const x = held(HIDDEN);
  const bits = Uint8Array.from(lengths.flatMap((length) => times(TOKENS, (at) => +(at < length))));
  // We and Transformers.js take a tokenizer's int64 mask. The others get it as floats, ready to use.
  const [longs, shape] = [BigInt64Array.from(bits, BigInt), [SEQUENCES, TOKENS]];
  const [mask, theirMask] = [tensor(longs, { shape }), new hf.Tensor('int64', longs, shape)];
  const column = held([SEQUENCES, TOKENS, 1], Float32Array.from(bits));
  // For TF.js and numpy-ts, a product of matrices is faster than a multiplication and a sum.
  const row = held([SEQUENCES, 1, TOKENS], column.data);
  return {
    ours: ours(() => x.ours.mean(1, { mask })),
    tfjs: tfjs(() => [
      tf.tidy(() => tf.div(tf.matMul(row.tfjs, x.tfjs), tf.sum(row.tfjs, 2, true))),
    ]),
    jax: jax((x, mask) => [x.mul(mask.ref).sum(1).div(mask.sum(1))], [x.jax, column.jax]),
    numpy: numpy(() =>
      withTemporaries((temporary) => [
        np.divide(temporary(np.matmul(row.numpy, x.numpy)), temporary(np.sum(row.numpy, 2, true))),
      ]),
    ),
    transformers: transformers(() => [hf.mean_pooling(x.transformers, theirMask)]),
    loop: plain(() => [loops.maskedMean(x.data, bits, HIDDEN)]),
  };
}

/** @returns {Field} */
function addBias() {
  const [x, bias] = [held(HIDDEN), held([WIDTH])];
  return {
    ours: ours(() => x.ours.add(bias.ours)),
    tfjs: tfjs(() => [tf.add(x.tfjs, bias.tfjs)]),
    jax: jax((x, bias) => [x.add(bias)], [x.jax, bias.jax]),
    numpy: numpy(() => [np.add(x.numpy, bias.numpy)]),
    loop: plain(() => [loops.addBias(x.data, bias.data)]),
  };
}

/**
 * Transformers.js has its `softmax` and `argmax` for one row at a time.
 * @param {Float32Array} logits
 */
const rowsOf = (logits) =>
  times(LOGITS[0], (row) => logits.subarray(row * VOCABULARY, (row + 1) * VOCABULARY));

/** @returns {Field} */
function softmax() {
  const x = held(LOGITS);
  const softmaxOfRows = () => rowsOf(x.data).map((row) => hf.softmax(row));
  return {
    ours: ours(() => x.ours.softmax(-1)),
    tfjs: tfjs(() => [tf.softmax(x.tfjs)]),
    jax: jax((x) => [nn.softmax(x, -1)], [x.jax]),
    numpy: numpy(() =>
      withTemporaries((temporary) => {
        const shifted = temporary(np.subtract(x.numpy, temporary(np.max(x.numpy, 1, true))));
        const powers = temporary(np.exp(shifted));
        return [np.divide(powers, temporary(np.sum(powers, 1, true)))];
      }),
    ),
    transformers: {
      job: softmaxOfRows,
      outputs: () => [Float32Array.from(softmaxOfRows().flatMap((row) => [...row]))],
    },
    loop: plain(() => [loops.softmaxRows(x.data, VOCABULARY)]),
  };
}

/** @returns {Field} */
function argmax() {
  const x = held(LOGITS);
  const rows = rowsOf(x.data).map((data) => toTransformers({ data, shape: [VOCABULARY] }));
  return {
    ours: ours(() => x.ours.argmax(-1)),
    tfjs: tfjs(() => [tf.argMax(x.tfjs, -1)]),
    jax: jax((x) => [jnp.argmax(x, -1)], [x.jax]),
    numpy: numpy(() => [/** @type {np.NDArray} */ (np.argmax(x.numpy, 1))]),
    transformers: plain(() => [Int32Array.from(rows, (row) => Number(row.argmax().item()))]),
    loop: plain(() => [loops.argmaxRows(x.data, VOCABULARY)]),
  };
}

/** @returns {Field} */
function topk() {
  const x = held(LOGITS);
  return {
    ours: {
      job() {
        for (const result of Object.values(x.ours.topk(TOP))) result.dispose();
      },
      outputs() {
        const { values, indices } = x.ours.topk(TOP);
        return [values, indices].flatMap(leavesOf);
      },
    },
    tfjs: tfjs(() => Object.values(tf.topk(x.tfjs, TOP))),
    jax: jax((x) => lax.topK(x, TOP), [x.jax]),
    numpy: numpy(() =>
      withTemporaries((temporary) => {
        const negated = temporary(np.negative(x.numpy));
        const best = temporary(temporary(np.argpartition(negated, TOP, 1)).slice(':', `:${TOP}`));
        const order = temporary(np.argsort(temporary(np.take_along_axis(negated, best, 1)), 1));
        const indices = np.take_along_axis(best, order, 1);
        return [np.take_along_axis(x.numpy, indices, 1), indices];
      }),
    ),
    transformers: transformers(() => hf.topk(x.transformers, TOP)),
    loop: plain(() => loops.topOfRows(x.data, VOCABULARY, TOP)),
  };
}

/** @returns {Field} */
function matrixTimesVector() {
  const [matrix, vector] = [held(INDEX), held([WIDTH])];
  const column = held([WIDTH, 1], vector.data);
  return {
    ours: ours(() => matrix.ours.matmul(vector.ours)),
    tfjs: tfjs(() => [tf.matMul(matrix.tfjs, column.tfjs)]),
    jax: jax((matrix, vector) => [jnp.matmul(matrix, vector)], [matrix.jax, vector.jax]),
    numpy: numpy(() => [np.matmul(matrix.numpy, vector.numpy)]),
    transformers: transformers(async () => [
      await hf.matmul(matrix.transformers, column.transformers),
    ]),
    loop: plain(() => [loops.dotRows(matrix.data, vector.data, WIDTH)]),
  };
}

/** @returns {Field} */
function matmul() {
  const [a, b] = [held(LEFT), held(RIGHT)];
  return {
    ours: ours(() => a.ours.matmul(b.ours)),
    tfjs: tfjs(() => [tf.matMul(a.tfjs, b.tfjs)]),
    jax: jax((a, b) => [jnp.matmul(a, b)], [a.jax, b.jax]),
    numpy: numpy(() => [np.matmul(a.numpy, b.numpy)]),
    transformers: transformers(async () => [await hf.matmul(a.transformers, b.transformers)]),
    loop: plain(() => [loops.matmul(a.data, b.data, WIDTH)]),
  };
}

/** @returns {Field} */
function matmulTransposed() {
  const [a, b] = [held(LEFT), held([...RIGHT].reverse())];
  const views = { ours: b.ours.transpose(0, 1), numpy: np.transpose(b.numpy) };
  return {
    ours: ours(() => a.ours.matmul(views.ours)),
    tfjs: tfjs(() => [tf.matMul(a.tfjs, b.tfjs, false, true)]),
    jax: jax((a, b) => [jnp.matmul(a, b.transpose())], [a.jax, b.jax]),
    numpy: numpy(() => [np.matmul(a.numpy, views.numpy)]),
    transformers: transformers(async () => [
      await hf.matmul(a.transformers, b.transformers.transpose(1, 0)),
    ]),
    loop: plain(() => [loops.dotRows(a.data, b.data, WIDTH)]),
  };
}

/** Our dict, and a list of its leaves for each of the others. */
function smallLeaves() {
  const leaves = times(LEAVES, (seed) => held(LEAF, activations(LEAF, seed)));
  const entries = Object.fromEntries(leaves.map((leaf, at) => [`leaf${at}`, leaf.ours]));
  return { leaves, dict: new TensorDict(entries, { batchSize: [LEAF[0]] }) };
}

/** @returns {Field} */
function addToDict() {
  const { leaves, dict } = smallLeaves();
  const step = 0.5;
  const scalar = tf.scalar(step);
  // TF.js, jax-js and numpy-ts cannot add in place, so they make new tensors and free them.
  return {
    ours: { job: () => dict.add_(step), outputs: () => leavesOf(dict.add_(step)) },
    tfjs: tfjs(() => leaves.map((x) => tf.add(x.tfjs, scalar))),
    jax: jax(
      (...all) => all.map((x) => x.add(step)),
      leaves.map((x) => x.jax),
    ),
    numpy: numpy(() => leaves.map((x) => np.add(x.numpy, step))),
    transformers: transformers(() => leaves.map((x) => x.transformers.add_(step))),
    loop: plain(() => leaves.map((x) => loops.addInPlace(x.data, step))),
  };
}

/** @returns {Field} */
function meanOfDict() {
  const { leaves, dict } = smallLeaves();
  return {
    ours: ours(() => dict.mean(0)),
    tfjs: tfjs(() => leaves.map((x) => tf.mean(x.tfjs, 0))),
    jax: jax(
      (...all) => all.map((x) => x.mean(0)),
      leaves.map((x) => x.jax),
    ),
    numpy: numpy(() => leaves.map((x) => /** @type {np.NDArray} */ (np.mean(x.numpy, 0)))),
    transformers: transformers(() => leaves.map((x) => x.transformers.mean(0))),
    loop: plain(() => leaves.map((x) => loops.meanOfRows(x.data, LEAF[1]))),
  };
}

/** @param {number[]} shape Of the largest input. */
const on = (shape) => ({ tolerance: 1e-4, memcpyBytes: 4 * product(shape) });
const onLeaves = { ...on([LEAVES, ...LEAF]), againstLibraries: true };

/** @type {import('../lib/race.js').Race[]} */
export const MATH_RACES = [
  {
    name: 'masked-mean',
    input: `[${HIDDEN}], ${percent(PADDING)} padding`,
    target: 1.3,
    prepare: () => maskedMean(RAGGED),
    ...on(HIDDEN),
  },
  {
    name: 'masked-mean-full',
    input: 'the same, with no padding',
    prepare: () => maskedMean(RAGGED.map(() => TOKENS)),
    ...on(HIDDEN),
  },
  {
    name: 'bias',
    input: `[${HIDDEN}] plus [${WIDTH}]`,
    target: 1,
    prepare: addBias,
    ...on(HIDDEN),
  },
  { name: 'softmax', input: `[${LOGITS}]`, target: 1.1, prepare: softmax, ...on(LOGITS) },
  { name: 'argmax', input: `[${LOGITS}]`, target: 2, prepare: argmax, ...on(LOGITS) },
  { name: 'topk', input: `the top ${TOP} of [${LOGITS}]`, target: 8, prepare: topk, ...on(LOGITS) },
  {
    name: 'matvec',
    input: `[${INDEX}] times [${WIDTH}]`,
    target: 1,
    prepare: matrixTimesVector,
    ...on(INDEX),
  },
  {
    name: 'matmul',
    input: `[${LEFT}] times [${RIGHT}]`,
    target: 1.1,
    prepare: matmul,
    ...on(RIGHT),
  },
  {
    name: 'matmul-transposed',
    input: 'the same, the right side transposed',
    target: 1,
    prepare: matmulTransposed,
    ...on(RIGHT),
  },
  {
    name: 'dict-add',
    input: `\`add_(0.5)\` on ${LEAVES} × [${LEAF}]`,
    target: 3,
    prepare: addToDict,
    ...onLeaves,
  },
  {
    name: 'dict-mean',
    input: `\`mean(0)\` of ${LEAVES} × [${LEAF}]`,
    target: 3,
    prepare: meanOfDict,
    ...onLeaves,
  },
];
