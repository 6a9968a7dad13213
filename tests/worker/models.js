// Stand-ins for models. A test runs them in a worker, and compares with its own thread.
import { isMainThread, threadId } from 'node:worker_threads';
import { lazyStack, memory, nonTensor, nonTensorStack, scope } from 'tensordict-wasm';
import { TensorDict, TensorDictError, zeros } from 'tensordict-wasm';
import { onnxRunner } from 'tensordict-wasm/onnx';
import { ort, sessionOf, Tensor } from '../batching/stand-ins.js';

const countOf = (batch) => batch.batchSize[0];
const each = (batch, value) => Array(countOf(batch)).fill(value);
const kept = Float32Array.of(9, 1, 2, 9);

/** What a `run` may return for two samples. */
export const OUTPUTS = {
  'the batch itself': (batch) => batch,
  'plain records': (batch) => batch.toObject(),
  "tensors, and the batch's own entries": (batch) => ({
    sum: batch.get('ids').sum(1),
    ids: batch.get('ids'),
    turned: batch.get('ids').flip([1]),
  }),
  'a Map': (batch) => new Map([['ids', batch.get('ids')]]),
  'a null': (batch) => ({ ids: batch.get('ids'), none: null }),
  'nested objects and dicts': (batch) => ({
    plain: { deep: { ids: batch.get('ids') }, list: [1, 2] },
    dict: batch.clone(),
  }),
  'a dict with no batch size': () => new TensorDict({ x: [1, 2] }),
  'a lazy stack': () =>
    scope(() => lazyStack([new TensorDict({ x: [1] }), new TensorDict({ x: [2] })])),
  'strings and other values': () => ({
    label: ['a', 'b'],
    words: [['a'], ['b']],
    whole: 'same',
    note: nonTensor({ a: 1 }),
    lists: nonTensorStack([{ b: [1] }, { b: [] }]),
    onnx: new Tensor('string', ['c', 'd'], [2]),
  }),
  'arrays, Buffers and 16-bit floats': () => ({
    numbers: [1.5, 2],
    big: [1n, 2n ** 60n],
    flags: [true, false],
    bytes: Buffer.from('ab'),
    half: { data: Uint16Array.of(0x3c00, 0x4000), dims: [2, 1], type: 'float16' },
    empty: { data: new Int8Array(0), shape: [2, 0] },
  }),
  'views of a buffer that the runner keeps': () => ({
    part: kept.subarray(1, 3),
    whole: { data: kept, shape: [2, 2] },
  }),
  'awkward keys': () => JSON.parse('{ "__proto__": [1, 2], "a.b": [3, 4], "data": [5, 6] }'),
};

class ModelError extends Error {
  name = 'ModelError';
}

function ringOfCauses() {
  const error = new Error('ring');
  error.cause = error;
  return error;
}

/** What a `run` may throw. */
export const ERRORS = {
  ours: () => new TensorDictError('SHAPE', 'wrong shape'),
  builtIn: () => new RangeError('too far', { cause: new TensorDictError('KEY', 'no key') }),
  own: () => Object.assign(new ModelError('mine'), { code: 'E_MODEL', retry() {}, at: [1] }),
  dom: () => new DOMException('too late', 'TimeoutError'),
  number: () => 1234,
  object: () => ({ code: 7, retry() {} }),
  ring: ringOfCauses,
};

const session = sessionOf(
  { ids: ['float32', 'batch', 'time'] },
  { same: ['float32', 'batch', 'time'], turned: ['float32', 'time', 'batch'], scale: ['float32'] },
  async ({ ids: { data, dims } }) => {
    const turned = data.map((_, i) => data[(i % dims[0]) * dims[1] + Math.floor(i / dims[0])]);
    return {
      same: new Tensor('float32', data, dims),
      turned: new Tensor('float32', turned, dims.toReversed()),
      scale: new Tensor('float32', Float32Array.of(1), []),
    };
  },
);

export const sessionRunner = onnxRunner(ort, session, { batchAxis: { turned: 1 } });

const abortReasons = [];

/** A batch picks one of these by the `task` of its first sample. */
const TASKS = {
  ...OUTPUTS,
  onnx: sessionRunner,
  echo: (batch) => ({ ids: batch.get('ids'), thread: each(batch, threadId) }),
  throw(batch) {
    throw ERRORS[batch.toList().error[0]]();
  },
  rowless: () => ({ table: zeros([5]), x: [1, 2] }),
  nothing: () => undefined,
  ragged: () => ({ bad: [[1], [1, 2]] }),
  unclonable: () => ({ method: nonTensor(() => 1) }),
  small(batch) {
    if (countOf(batch) > 2) throw new TensorDictError('OUT_OF_MEMORY', 'too many');
    return batch;
  },
  listen: (_, { signal }) =>
    new Promise((_, reject) => {
      signal.onabort = () => {
        abortReasons.push(String(signal.reason));
        reject(signal.reason);
      };
    }),
  report: (batch) => ({
    liveNodes: each(batch, memory.stats().liveNodes),
    abortReasons: each(batch, abortReasons.join()),
  }),
  spin() {
    while (!isMainThread);
  },
  exit: () => process.exit(3),
  crash: () => new Promise(() => setTimeout(() => zeros([2]).pad([-5, 0]))),
};

export const run = (batch, options) => TASKS[batch.toList().task[0]](batch, options);
