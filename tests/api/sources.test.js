// Making tensors: every kind of source, the dtype that each gets, and the factories.
import assert from 'node:assert/strict';
import { runInNewContext } from 'node:vm';
import { arange, full, ones, Tensor, tensor, TensorDict, zeros } from 'tensordict-wasm';
import { ARRAY_OF, DTYPES, scopedTest } from '../support/index.js';
import { dict, refuses } from './support.js';

const NATIVE_DTYPES = DTYPES.filter((dtype) => !['bool', 'float16', 'bfloat16'].includes(dtype));
const INTEGER_RANGES = {
  uint8: [0n, 255n],
  int8: [-128n, 127n],
  uint16: [0n, 65535n],
  int16: [-32768n, 32767n],
  uint32: [0n, 2n ** 32n - 1n],
  int32: [-(2n ** 31n), 2n ** 31n - 1n],
  uint64: [0n, 2n ** 64n - 1n],
  int64: [-(2n ** 63n), 2n ** 63n - 1n],
};

function arrayOf(dtype, values) {
  return ARRAY_OF[dtype].from(values, dtype.endsWith('int64') ? BigInt : Number);
}

function assertHolds(actual, dtype, list) {
  assert.deepEqual([actual.dtype, actual.toList()], [dtype, list]);
}

scopedTest('a TypedArray gives its dtype, and is copied', () => {
  for (const dtype of NATIVE_DTYPES) {
    const source = arrayOf(dtype, [1, 2, 3]);
    const made = tensor(source);
    source.reverse();
    assert.deepEqual(made.toObject(), { data: arrayOf(dtype, [1, 2, 3]), shape: [3], dtype });
  }
});

scopedTest('a view reads only its own elements, whatever buffer it is on', () => {
  const shared = new Int16Array(new SharedArrayBuffer(8));
  const resizable = new Int16Array(new ArrayBuffer(8, { maxByteLength: 64 }));
  for (const whole of [new Int16Array(4), shared, resizable]) {
    whole.set([1, 2, 3, 4]);
    assertHolds(tensor(whole.subarray(1, 3)), 'int16', [2, 3]);
    assertHolds(tensor(whole.subarray(1, 3), { dtype: 'int64' }), 'int64', [2n, 3n]);
  }
  assertHolds(tensor(Buffer.from('xaby').subarray(1, 3)), 'uint8', [97, 98]);
  assertHolds(tensor(Uint8ClampedArray.of(7, 255)), 'uint8', [7, 255]);
});

scopedTest('a long subarray converts to another dtype with no seam', () => {
  const source = Float64Array.from({ length: 50_003 }, (_, at) => at).subarray(3);
  assert.deepEqual(tensor(source, { dtype: 'int32' }).toTypedArray(), Int32Array.from(source));
});

scopedTest('arrays, records, entries and options may come from another realm', () => {
  const foreign = runInNewContext(`({
    entries: {
      typed: Int32Array.of(0, 1, 2).subarray(1),
      nested: { list: [[1], [2]] },
      record: { data: BigInt64Array.of(5n, 6n), shape: [2] },
      text: ['a', 'b'],
    },
    options: { batchSize: [2] },
  })`);
  const td = new TensorDict(foreign.entries, foreign.options);
  assert.equal(td.get('typed').dtype, 'int32');
  assert.deepEqual(td.toList(), {
    typed: [1, 2],
    nested: { list: [[1], [2]] },
    record: [5n, 6n],
    text: ['a', 'b'],
  });
});

scopedTest('a Float16Array is float16, and reads out as bits', (context) => {
  if (!globalThis.Float16Array) return context.skip('this runtime has no Float16Array');
  const made = tensor(globalThis.Float16Array.of(9, 1, -2).subarray(1));
  assertHolds(made, 'float16', [1, -2]);
  assert.deepEqual(made.toTypedArray(), Uint16Array.of(0x3c00, 0xc000));
});

scopedTest('a Uint16Array given as a half dtype is bits, and plain numbers are values', () => {
  const BITS = { float16: [0x3c00, 0xc000], bfloat16: [0x3f80, 0xc000] };
  for (const [dtype, bits] of Object.entries(BITS)) {
    const data = Uint16Array.from(bits);
    assertHolds(tensor(data, { dtype }), dtype, [1, -2]);
    assertHolds(tensor([data], { dtype }), dtype, [[1, -2]]);
    assertHolds(tensor({ data, shape: [2], dtype }, { dtype: 'int8' }), 'int8', [1, -2]);
    assert.deepEqual(tensor([1, -2], { dtype }).toTypedArray(), data);
  }
});

scopedTest('plain values default to float32, int64 or bool', () => {
  assertHolds(tensor(1.5), 'float32', 1.5);
  assertHolds(tensor(2n ** 62n + 1n), 'int64', 2n ** 62n + 1n);
  assertHolds(tensor(true), 'bool', true);
  assertHolds(tensor([[0.1], [NaN]]), 'float32', [[Math.fround(0.1)], [NaN]]);
  assertHolds(tensor([1, -2n]), 'int64', [1n, -2n]);
  assertHolds(tensor([[true, false]]), 'bool', [[true, false]]);
  assertHolds(tensor([true, 2]), 'float32', [1, 2]);
  assertHolds(tensor([Int8Array.of(1), Int8Array.of(2)]), 'int8', [[1], [2]]);
  assert.deepEqual([tensor(1).shape, tensor([]).shape, tensor([[], []]).shape], [[], [0], [2, 0]]);
});

scopedTest('a shape lays a flat source out, and must hold it exactly', () => {
  assert.deepEqual(tensor([1, 2], { shape: [2, 1] }).toList(), [[1], [2]]);
  assert.deepEqual(tensor(Uint8Array.of(1), { shape: Int32Array.of(1, 1) }).toList(), [[1]]);
  refuses(() => tensor([1, 2, 3], { shape: [2, 2] }), 'SHAPE', '[2, 2]', '3');
  refuses(() => tensor([1, 2], { shape: [-1, -2] }), 'SHAPE');
});

scopedTest('an integer dtype takes its whole range, and nothing that it cannot hold', () => {
  for (const [dtype, [least, most]] of Object.entries(INTEGER_RANGES)) {
    assert.deepEqual(tensor([least, most], { dtype }).toList().map(BigInt), [least, most]);
    for (const bad of [least - 1n, most + 1n, Number(most + 1n), 0.5, NaN, Infinity]) {
      refuses(() => tensor([0, bad], { dtype }), 'DTYPE', 'tensor');
    }
  }
  refuses(() => tensor(Float32Array.of(1.5), { dtype: 'int32' }), 'DTYPE', '1.5', 'int32');
  refuses(() => tensor(Int8Array.of(-1), { dtype: 'uint64' }), 'DTYPE', '-1');
  refuses(() => tensor([2n ** 63n]), 'DTYPE');
});

scopedTest('an integer that float32 would round needs a dtype', () => {
  const timestamp = 1_700_000_000_001;
  refuses(() => tensor([1, timestamp]), 'DTYPE', String(timestamp));
  refuses(() => dict({ n: { at: [1, timestamp] } }), 'DTYPE', 'n.at');
  assertHolds(tensor(timestamp, { dtype: 'int64' }), 'int64', BigInt(timestamp));
  assertHolds(tensor(timestamp, { dtype: 'float32' }), 'float32', Math.fround(timestamp));
  assertHolds(tensor([2 ** 24, 1e30]), 'float32', [2 ** 24, Math.fround(1e30)]);
});

scopedTest('ragged rows and holes are refused', () => {
  const ragged = [
    [[1, 2], [3]],
    [[1], [2, 3]],
    [[1], 2],
    [1, [2]],
    [[], [1]],
  ];
  for (const rows of ragged) refuses(() => tensor(rows), 'SHAPE', 'ragged');
  for (const hole of [0, 1]) {
    const values = [1, 2];
    delete values[hole];
    refuses(() => tensor(values), 'ARGUMENT', `element ${hole}`);
  }
});

scopedTest('a record has data, shape or dims, and perhaps dtype or type', () => {
  class RuntimeTensor {
    location = 'cpu';
    dims = [1, 2];
    type = 'bool';
    get data() {
      return Uint8Array.of(1, 0);
    }
  }
  assertHolds(tensor({ data: Int8Array.of(1, 2), shape: [2, 1] }), 'int8', [[1], [2]]);
  assertHolds(tensor({ data: [1, 2], dims: [2], type: 'int64' }), 'int64', [1n, 2n]);
  assertHolds(tensor({ data: [3], shape: [], dtype: 'uint8' }), 'uint8', 3);
  assertHolds(tensor(new RuntimeTensor()), 'bool', [[true, false]]);
  refuses(() => tensor({ data: [1], shape: [1], dtype: 'float' }), 'DTYPE', "'float'");
  refuses(() => tensor({ data: [1], shape: [2] }), 'SHAPE');
});

scopedTest('an object with any other key is a nested dict, as the top level always is', () => {
  const record = { data: [5, 6], shape: [2] };
  const td = dict({ record, nested: { ...record, more: [0] }, onlyData: { data: [1] } }, []);
  assert.ok(td.get('record') instanceof Tensor);
  assert.deepEqual(td.get('nested').keys(), ['data', 'shape', 'more']);
  assert.deepEqual(td.get('onlyData').keys(), ['data']);
  assert.deepEqual(dict(record, []).toList(), record);
});

scopedTest('a tensor is a source, and is copied', () => {
  const original = tensor([[1, 2]]).transpose(0, 1);
  const copy = tensor(original, { dtype: 'int16' });
  assertHolds(copy, 'int16', [[1], [2]]);
  assert.equal(tensor(original).sharesStorage(original), false);
});

scopedTest('zeros, ones and full are float32 unless told', () => {
  assertHolds(zeros([1, 2]), 'float32', [[0, 0]]);
  assertHolds(ones([]), 'float32', 1);
  assertHolds(full([2], 7n), 'float32', [7, 7]);
  for (const dtype of DTYPES) {
    full([64], 1, { dtype }).dispose(); // leaves a block that is not zero
    assert.deepEqual(zeros([64], { dtype }).toTypedArray(), new ARRAY_OF[dtype](64));
    assert.deepEqual(ones([2], { dtype }).toList().map(Number), [1, 1]);
  }
  refuses(() => full([1], 256, { dtype: 'uint8' }), 'DTYPE', 'full', '256');
});

scopedTest('a number in place of a shape throws, showing the right call', () => {
  refuses(() => zeros(3), 'ARGUMENT', 'zeros([3])');
  refuses(() => ones(2, 3), 'ARGUMENT', '[2, 3]');
  refuses(() => full(3, 1), 'ARGUMENT', '[3]');
  refuses(() => tensor([1, 2, 3], { shape: 3 }), 'ARGUMENT', /^(?!.*tensor\(\[).*\[3\]/);
  refuses(() => dict({}, 3), 'ARGUMENT', /^(?!.*TensorDict\(\[).*\[3\]/);
});

scopedTest('arange is int64 for integers, and its positionals may be left out', () => {
  assertHolds(arange(3), 'int64', [0n, 1n, 2n]);
  assertHolds(arange(5, 0, -2), 'int64', [5n, 3n, 1n]);
  assertHolds(arange(0, 1, 0.5), 'float32', [0, 0.5]);
  assertHolds(arange(2, { dtype: 'uint8' }), 'uint8', [0, 1]);
  assertHolds(arange(1, 3, { dtype: 'float64' }), 'float64', [1, 2]);
  assertHolds(arange(2n ** 60n + 1n, 2n ** 60n + 3n), 'int64', [2n ** 60n + 1n, 2n ** 60n + 2n]);
  assertHolds(arange(0), 'int64', []);
  refuses(() => arange(0, 1, 0), 'ARGUMENT', 'step');
  refuses(() => arange(300, { dtype: 'uint8' }), 'DTYPE');
});
