// Each library behind one interface, set up as its own docs advise for speed: one thread like
// ours, production mode, inputs already in its memory where it has any, results freed at once.
import * as tf from '@tensorflow/tfjs-core';
import '@tensorflow/tfjs-backend-wasm';
import * as np from 'numpy-ts';
import onnxProto from 'onnx-proto';
import * as ort from 'onnxruntime-web';
import { Tensor } from 'tensordict-wasm';
import { MIB } from './format.js';

/**
 * @typedef {object} Contender
 * @property {() => unknown} job Makes the result and frees it: what is timed.
 * @property {() => ArrayBufferView[] | Promise<ArrayBufferView[]>} outputs The result, to check.
 * @property {number} [opsPerJob] When one job is more than one op.
 *
 * @typedef {{ data: Float32Array, shape: number[] }} Input
 * @typedef {import('tensordict-wasm').TensorDict} TensorDict
 */

// Its heap has a fixed size, and results that do not fit take a slower path.
np.configureWasm({ maxMemory: 1024 * MIB });

export async function startPeers() {
  ort.env.wasm.numThreads = 1;
  tf.enableProdMode();
  if (!(await tf.setBackend('wasm'))) throw new Error('TensorFlow.js has no wasm backend here');
}

/** @param {Tensor | TensorDict} result */
export function leavesOf(result) {
  if (result instanceof Tensor) return [result.toTypedArray()];
  const keys = result.keys({ nested: true, leavesOnly: true });
  return keys.map((key) => /** @type {Tensor} */ (result.get(key)).toTypedArray());
}

/**
 * @param {() => Tensor | TensorDict} make
 * @returns {Contender}
 */
export const ours = (make) => ({
  job: () => make().dispose(),
  outputs() {
    const result = make();
    const leaves = leavesOf(result);
    result.dispose();
    return leaves;
  },
});

/**
 * For results that are ordinary arrays, which the garbage collector frees.
 * @param {() => ArrayBufferView[]} make
 * @returns {Contender}
 */
export const plain = (make) => ({ job: make, outputs: make });

/**
 * @template {{ dispose(): void }} T
 * @param {() => T[]} make
 * @param {(result: T) => ArrayBufferView} copyOut
 * @returns {Contender}
 */
const disposing = (make, copyOut) => ({
  job() {
    for (const result of make()) result.dispose();
  },
  outputs: () =>
    make().map((result) => {
      const copy = copyOut(result);
      result.dispose();
      return copy;
    }),
});

/** @param {() => tf.Tensor[]} make */
export const tfjs = (make) => disposing(make, (result) => result.dataSync().slice());

/** @param {() => np.NDArray[]} make Its results must be contiguous, as everyone else's are. */
export const numpy = (make) => disposing(make, (result) => result.data.slice());

/** @param {Input} input */
export const toTfjs = ({ data, shape }) => tf.tensor(data, shape);

/** @param {Input} input */
export function toNumpy({ data, shape }) {
  const array = np.empty(shape, 'float32');
  /** @type {Float32Array} */ (array.data).set(data);
  return array;
}

/**
 * One ONNX graph with a Pad node for each input, so that a whole dict costs one `run`.
 * @param {Input[]} inputs Of one shape.
 * @param {[number, number][]} widths Before and after, for every dimension.
 * @param {'constant' | 'reflect'} mode
 * @returns {Promise<Contender>}
 */
export async function onnxPad(inputs, widths, mode) {
  const { ModelProto, TensorProto, AttributeProto } = onnxProto.onnx;
  const pads = [0, 1].flatMap((side) => widths.map((pair) => pair[side]));
  const elemType = TensorProto.DataType.FLOAT;
  const dim = inputs[0].shape.map((dimValue) => ({ dimValue }));
  const attribute = [
    { name: 'mode', type: AttributeProto.AttributeType.STRING, s: new TextEncoder().encode(mode) },
  ];
  const graph = {
    name: 'pad',
    initializer: [
      { name: 'pads', dataType: TensorProto.DataType.INT64, dims: [pads.length], int64Data: pads },
    ],
    input: inputs.map((_, n) => ({
      name: `x${n}`,
      type: { tensorType: { elemType, shape: { dim } } },
    })),
    output: inputs.map((_, n) => ({ name: `y${n}`, type: { tensorType: { elemType } } })),
    node: inputs.map((_, n) => ({
      opType: 'Pad',
      input: [`x${n}`, 'pads'],
      output: [`y${n}`],
      attribute,
    })),
  };
  const model = ModelProto.encode({ irVersion: 8, opsetImport: [{ version: 18 }], graph }).finish();
  const session = await ort.InferenceSession.create(model);
  const feeds = Object.fromEntries(
    inputs.map(({ data, shape }, n) => [`x${n}`, new ort.Tensor(data, shape)]),
  );
  return {
    job: () => session.run(feeds),
    outputs: async () =>
      Object.values(await session.run(feeds)).map(({ data }) => /** @type {Float32Array} */ (data)),
  };
}
