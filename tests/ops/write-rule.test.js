// The one rule for what a write may do to a value, through every op that writes.
import assert from 'node:assert/strict';
import { lazyStack, tensor, tensorclass, zeros } from 'tensordict-wasm';
import { dict, refuses } from '../api/support.js';
import { scopedTest, snapshot } from '../support/index.js';

const TIMESTAMP = 1_700_000_000_123;

/** The dtype that is there, a row of two values, and what is read back, if the row is taken. */
const ROWS = [
  ['float32', [1, 16777217]],
  ['float32', [1, TIMESTAMP]],
  ['float32', [1n, 16777217n]],
  ['float32', Int32Array.of(1, 16777217)],
  ['float32', Float64Array.of(1, TIMESTAMP)],
  ['float32', [1, 1e39]],
  ['float64', [1n, 2n ** 53n + 1n]],
  ['float64', BigUint64Array.of(1n, 2n ** 64n - 1n)],
  ['float16', [1, 2049]],
  ['float16', Float32Array.of(1, 70000)],
  ['bfloat16', Int16Array.of(1, 257)],
  ['int8', Int32Array.of(1, 300)],
  ['uint8', Int8Array.of(1, -1)],
  ['int64', Float32Array.of(1, 0.5)],
  ['int64', Float32Array.of(1, NaN)],
  ['int64', BigUint64Array.of(1n, 2n ** 63n)],
  ['int32', [1, 0.5]],
  ['int32', [1, Infinity]],
  ['bool', [1, 2]],
  ['bool', Float32Array.of(1, 0.5)],
  ['float32', [0.1, 2 ** 40], [Math.fround(0.1), 2 ** 40]],
  ['float32', [NaN, -Infinity], [NaN, -Infinity]],
  ['float32', [1e30, -16777216], [Math.fround(1e30), -16777216]],
  ['float16', Float32Array.of(2049, 0.5), [2048, 0.5]],
  ['float64', Uint16Array.of(0x3c00, 2), [15360, 2]],
  ['float64', [1n, 2n ** 60n], [1, 2 ** 60]],
  ['int8', Int32Array.of(-128, 127), [-128, 127]],
  ['int64', Float32Array.of(-3, 2 ** 62), [-3n, 2n ** 62n]],
  ['int64', [-(2n ** 63n), 2n ** 63n - 1n], [-(2n ** 63n), 2n ** 63n - 1n]],
  ['uint8', [true, false], [1, 0]],
  ['bool', Uint8Array.of(1, 0), [true, false]],
];

/** Each leaves `row` as the last two values of `x`. `first` would be written before it. */
const WRITES = {
  append: (td, row) => td.append({ first: [7, 7], x: row }),
  'setAt_ with a slice': (td, row) => td.setAt_(':', { first: [7, 7], x: row }),
  'setAt_ with indices': (td, row) => td.setAt_([[0, 1]], { first: [7, 7], x: row }),
  'setAt_ with a mask': (td, row) => td.setAt_([[true, true]], { first: [7, 7], x: row }),
  set_: (td, row) => td.set_('x', row),
  update_: (td, row) => td.update_({ first: [7, 7], x: row }),
  copy_: (td, row) => td.copy_({ first: [7, 7], x: row }),
  where: (td, row) => td.where([false, false], { first: [7, 7], x: row }, { inplace: true }),
};

const entriesOf = (dtype) => ({ first: zeros([2]), x: zeros([2], { dtype }) });
const CONTAINERS = {
  dict: (dtype) => dict(entriesOf(dtype)),
  'lazy stack': (dtype) => lazyStack(dict(entriesOf(dtype)).unbind(0)),
  tensorclass(dtype) {
    class Row extends tensorclass({ first: 'float32', x: dtype }) {}
    return new Row(entriesOf(dtype), { batchSize: [2] });
  },
};

for (const [name, write] of Object.entries(WRITES)) {
  scopedTest(`${name} keeps each value, or throws and changes nothing`, () => {
    for (const make of Object.values(CONTAINERS)) {
      for (const [dtype, row, expected] of ROWS) {
        const takesTensors = name !== 'copy_' && ArrayBuffer.isView(row);
        for (const value of takesTensors ? [row, tensor(row)] : [row]) {
          const td = make(dtype);
          const before = snapshot(td);
          if (expected) {
            assert.deepEqual(write(td, value).toList().x.slice(-2), expected);
          } else {
            refuses(() => write(td, value), 'DTYPE', dtype, /\bx'/);
            assert.deepEqual(snapshot(td), before);
          }
        }
      }
    }
  });
}

scopedTest('the rule holds for a tensor, for single values by key, and for a dict of rows', () => {
  const td = dict({ id: [1], r: Int32Array.of(1) }, [1]);
  const id = td.get('id').clone();
  refuses(() => id.append([16777217]), 'DTYPE', '16777217');
  refuses(() => id.setAt_(0, 16777217), 'DTYPE', '16777217');
  refuses(() => id.copy_(TIMESTAMP), 'DTYPE');
  refuses(() => td.set_('id', 16777217), 'DTYPE');
  refuses(() => td.setAt_(0, { r: 0.5 }), 'DTYPE', '0.5');
  const rows = dict({ id: [2], r: [0.5] }, [1]);
  refuses(() => td.append(rows), 'DTYPE', '0.5');
  refuses(() => td.update_(rows), 'DTYPE', '0.5');
  assert.deepEqual(td.toList(), { id: [1], r: [1] });
});

scopedTest('a new member that no other gives a dtype does not round ids either', () => {
  const empty = lazyStack([]);
  refuses(() => empty.append({ id: [16777217] }), 'DTYPE');
});

scopedTest('fill values truncate, and copy_ of a tensor or a container casts', () => {
  const ints = () => zeros([1], { dtype: 'int8' });
  assert.deepEqual(ints().fill_(1.9).toList(), [1]);
  assert.deepEqual(ints().maskedFill_([true], 1.9).toList(), [1]);
  assert.deepEqual(ints().setAt_(0, 1.9).toList(), [1]);
  assert.deepEqual(ints().pad([0, 1], { value: 1.9 }).toList(), [0, 1]);
  assert.deepEqual(
    ints()
      .copy_(tensor(Int32Array.of(300)))
      .toList(),
    [44],
  );
  assert.deepEqual(
    dict({ x: ints() }, [1])
      .copy_(dict({ x: [1.9] }, [1]))
      .toList(),
    { x: [1] },
  );
});

scopedTest('the default dtype makes no finite number infinite', () => {
  refuses(() => tensor([1e39]), 'DTYPE', 'float64');
  assert.deepEqual(tensor([Infinity]).toList(), [Infinity]);
});

scopedTest('the bits of 16-bit floats are written back as they were read out', () => {
  for (const dtype of ['float16', 'bfloat16']) {
    const bits = tensor([1, -0.5], { dtype }).toTypedArray();
    for (const write of Object.values(WRITES)) {
      for (const make of Object.values(CONTAINERS)) {
        for (const row of [bits, { data: bits, shape: [2] }]) {
          assert.deepEqual(write(make(dtype), row).toList().x.slice(-2), [1, -0.5]);
        }
      }
    }
    assert.deepEqual(zeros([0, 2], { dtype }).append([bits]).toList(), [[1, -0.5]]);
    const numbers = { data: Uint16Array.of(3), shape: [1], dtype: 'uint16' };
    assert.deepEqual(zeros([0], { dtype }).append(numbers).toList(), [3]);
  }
});

scopedTest('a list of ids is compared exactly, as one id is', () => {
  assert.deepEqual(
    tensor([2 ** 24, 1])
      .eq([2 ** 24 + 1, 1])
      .toList(),
    [false, true],
  );
  assert.deepEqual(tensor([0.1, 1e30]).eq([0.1, 1e30]).toList(), [true, true]);
});

scopedTest('a list of bigints past int64 is written into uint64, and found there', () => {
  const hash = 2n ** 64n - 1n;
  for (const write of Object.values(WRITES)) {
    for (const make of Object.values(CONTAINERS)) {
      assert.deepEqual(write(make('uint64'), [1n, hash]).toList().x.slice(-2), [1n, hash]);
      assert.throws(() => write(make('int64'), [1n, hash]), { code: 'DTYPE' });
    }
  }
  const hashes = tensor(BigUint64Array.of(hash, hash - 1n));
  assert.deepEqual(hashes.isin([hash]).toList(), [true, false]);
  assert.deepEqual(hashes.eq([hash, hash]).toList(), [true, false]);
  const signed = tensor([-1n, 2n ** 53n]);
  assert.deepEqual(signed.isin([hash]).toList(), [false, false]);
  refuses(() => signed.eq([hash, 2n ** 53n + 1n]), 'DTYPE');
  refuses(() => hashes.deleteRows([hash]), 'INDEX');
});
