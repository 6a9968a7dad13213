// Non-tensors in joins, comparisons and writes.
import assert from 'node:assert/strict';
import {
  cat,
  collate,
  lazyStack,
  nonTensor,
  nonTensorStack,
  padSequence,
  stack,
} from 'tensordict-wasm';
import { dict, refuses } from '../api/support.js';
import { scopedTest } from '../support/index.js';

const sample = (who) => dict({ x: [1], who }, []);
const batch = (who, size = 1) => dict({ x: Array(size).fill(1), who }, [size]);

/** Each gives a container whose rows have the values `a` and `b`. */
const JOINS = {
  collate: (a, b) => collate([a, b].map((who) => ({ x: [1], who }))),
  stack: (a, b) => stack([sample(a), sample(b)]),
  cat: (a, b) => cat([batch(a), batch(b)]),
  padSequence: (a, b) => padSequence([sample(a), sample(b)]),
  lazyStack: (a, b) => lazyStack([sample(a), sample(b)]),
  toTensorDict: (a, b) => lazyStack([sample(a), sample(b)]).toTensorDict(),
  append: (a, b) => batch(a).append(batch(b)),
  where: (a, b) => batch(a, 2).where([true, false], batch(b, 2)),
};

for (const [name, join] of Object.entries(JOINS)) {
  scopedTest(`${name} gives a value for each row, whether or not they are equal`, () => {
    for (const values of [
      ['ann', 'ann'],
      ['ann', 'bob'],
    ]) {
      const joined = join(...values);
      assert.deepEqual(joined.toList().who, values);
      assert.deepEqual(joined.get('who').toList(), values);
      assert.deepEqual(joined.sum(0).keys(), ['x']);
    }
  });
}

scopedTest('eq and ne of two containers compare their non-tensors', () => {
  const layouts = [(td) => td, (td) => lazyStack(td.unbind(0))];
  const make = (s) => dict({ x: [1, 2], n: { s } });
  for (const left of layouts) {
    for (const right of layouts) {
      const [a, b] = [left(make(['a', 'b'])), right(make(['a', 'c']))];
      assert.deepEqual(a.eq(b).toList(), { x: [true, true], n: { s: [true, false] } });
      assert.deepEqual([a.eq(b).all(), a.ne(b).any(), a.eq(a).all()], [false, true, true]);
      assert.deepEqual(left(make('a')).eq(b).toList().n.s, [true, false]);
      assert.deepEqual(a.ne(right(make('b'))).toList().n.s, [true, false]);
    }
  }
  assert.equal(make('a').eq(make('b')).all(), false);
  const [strings, numbers, none] = [make('a'), make([1, 2]), dict({ x: [1, 2], n: {} })];
  refuses(() => strings.eq(none), 'KEY', "'s'");
  refuses(() => strings.eq(numbers), 'DTYPE');
  refuses(() => numbers.eq(strings), 'DTYPE');
  assert.deepEqual(make('a').eq(1).toList(), { x: [true, false], n: { s: 'a' } });
});

scopedTest('a non-tensor is compared with a value, a list or another non-tensor', () => {
  const object = {};
  const values = nonTensorStack(['a', 1, object, null]);
  assert.deepEqual(values.eq('a').toList(), [true, false, false, false]);
  assert.deepEqual(values.eq(1).toList(), [false, true, false, false]);
  assert.deepEqual(values.ne(object).toList(), [true, true, false, true]);
  assert.deepEqual(values.eq(['a', '1', {}, null]).toList(), [true, false, false, true]);
  assert.deepEqual(values.eq(nonTensor(null)).toList(), [false, false, false, true]);
  refuses(() => values.eq(['a', 'b']), 'SHAPE');
});

scopedTest('a column of objects takes objects and lists in every write', () => {
  const make = () => dict({ x: [1], meta: nonTensorStack([{ a: 0 }]) }, [1]);
  for (const value of [
    { a: 1 },
    new Date(0),
    ['u', 'v'],
    [1, 2],
    { data: [1], shape: [1] },
    null,
  ]) {
    for (const layout of [make, () => lazyStack(make().unbind(0))]) {
      const written = [
        layout().append({ x: [2], meta: [value] }),
        layout().set_('meta', [value]),
        layout().update_({ meta: [value] }),
        layout().copy_({ meta: [value] }),
        layout().setAt_(':', { meta: [value] }),
      ];
      for (const td of written) assert.equal(td.toList().meta.at(-1), value);
    }
  }
  const value = { a: 1 };
  assert.equal(make().setAt_(0, { meta: value }).toList().meta[0], value);
  assert.equal(nonTensorStack([{}]).append([value]).toList()[1], value);
});
