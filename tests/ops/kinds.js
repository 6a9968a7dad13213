// The columns of the test matrix. A new container kind joins it with one entry in KINDS.
import { lazyStack, nonTensorStack, scope, tensor, tensorclass, TensorDict } from 'tensordict-wasm';
import { numel } from '../support/index.js';

/** The batch shapes of the inputs that tests/oracle/generator/matrix.py answers for. */
const BATCH_OF = {
  plain: [3, 2, 4],
  transposed: [3, 2, 4],
  windowed: [3, 2, 4],
  unit: [3, 1, 4],
  empty: [3, 0, 4],
};
const NAMES = ['x', 'y', 'z'];

export const Inner = tensorclass({ c: 'int16' });
export class Step extends tensorclass({ a: 'float32', b: 'int64', n: Inner }) {}

/** How a contiguous leaf is laid out for each input that is not contiguous. */
const LAYOUTS = {
  transposed(leaf) {
    return leaf.transpose(0, 2).contiguous().transpose(0, 2);
  },
  windowed(leaf) {
    return leaf.pad([0, 0, 0, 0, 1, 1], { value: 99 }).narrow(2, 1, leaf.shape[2]);
  },
};

function nest(shape, next) {
  if (shape.length === 0) return next();
  return Array.from({ length: shape[0] }, () => nest(shape.slice(1), next));
}

/** Makes the parts of a kind at one batch size. `next` gives small whole numbers, all dtypes' own. */
export class Maker {
  constructor(batch, names, shared) {
    Object.assign(this, { batch, names, shared });
  }

  leaf(dtype, features = []) {
    const { next, layout } = this.shared;
    const shape = [...this.batch, ...features];
    const values = Array.from({ length: numel(shape) }, next);
    const data = dtype === 'bool' ? values.map((value) => value % 3 === 0) : values;
    return scope(() => layout(tensor(data, { shape, dtype })));
  }

  strings() {
    return nonTensorStack(nest(this.batch, () => `s${this.shared.next()}`));
  }

  dict(entries, Class = TensorDict) {
    return new Class(entries, { batchSize: this.batch, names: this.names });
  }

  /** A maker for a child with one more batch dimension. */
  deeper(size, name = 'w') {
    return new Maker([...this.batch, size], [...this.names, name], this.shared);
  }

  lazy(dim, member) {
    const inner = new Maker(
      this.batch.toSpliced(dim, 1),
      this.names.toSpliced(dim, 1),
      this.shared,
    );
    const members = Array.from({ length: this.batch[dim] }, (_, at) => member(inner, at));
    const stack = lazyStack(members, dim);
    stack.names = this.names;
    return stack;
  }

  /** Keeps `base` alive, to check that nothing done to the result changes it. */
  viewOf(base) {
    this.shared.bystanders.push(base);
    return base.index('...');
  }
}

const pair = (m) => ({ a: m.leaf('float32', [2]), b: m.leaf('int64') });
const dense = (m) => m.dict({ ...pair(m), on: m.leaf('bool'), h: m.leaf('float16', [1, 3]) });
const small = (m) => m.dict(pair(m));
const nested = (m) =>
  m.dict({
    ...pair(m),
    n: m.dict({ c: m.leaf('uint8', [3]), n: m.dict({ d: m.leaf('float64') }), none: m.dict({}) }),
  });
const withChild = (child) => (m) => m.dict({ ...pair(m), n: child(m) });
const withStrings = (m) => m.dict({ ...pair(m), text: m.strings() });
const step = (m) => m.dict({ ...pair(m), n: m.dict({ c: m.leaf('int16', [2]) }, Inner) }, Step);
const uneven = (m, at) =>
  m.dict({ a: m.leaf('float32', [at + 1]), b: m.leaf('int64'), [`only${at}`]: m.leaf('int8') });
const oneTensor = (m) => m.leaf('float32');

/** Every container has the leaves `a` and `b`. `input` defaults to 'plain'. */
export const KINDS = [
  { name: 'tensor', isTensor: true, make: oneTensor },
  { name: 'transposed tensor', isTensor: true, input: 'transposed', make: oneTensor },
  { name: 'shared tensor', isTensor: true, make: (m) => m.viewOf(oneTensor(m)) },
  { name: 'empty tensor', isTensor: true, input: 'empty', make: oneTensor },
  { name: 'dense', make: dense },
  { name: 'nested', make: nested },
  { name: 'extra batch dimensions', make: withChild((m) => small(m.deeper(2))) },
  { name: 'lazy on 0', make: (m) => m.lazy(0, withChild(small)) },
  { name: 'lazy on 1', make: (m) => m.lazy(1, small) },
  { name: 'lazy on 2', make: (m) => m.lazy(2, small) },
  { name: 'lazy in a dict', make: withChild((m) => m.lazy(1, small)) },
  { name: 'lazy on an extra dimension', make: withChild((m) => m.deeper(2).lazy(3, small)) },
  { name: 'lazy in a lazy', make: (m) => m.lazy(1, (inner) => inner.lazy(0, small)) },
  { name: 'lazy of tensorclasses', isClass: true, make: (m) => m.lazy(0, step) },
  { name: 'lazy with strings', make: (m) => m.lazy(0, withStrings) },
  { name: 'uneven lazy on 0', isUneven: true, make: (m) => m.lazy(0, uneven) },
  { name: 'uneven lazy on 2', isUneven: true, make: (m) => m.lazy(2, uneven) },
  { name: 'tensorclass', isClass: true, make: step },
  { name: 'tensorclass in a dict', make: withChild(step) },
  { name: 'transposed', input: 'transposed', make: nested },
  { name: 'windowed', input: 'windowed', make: dense },
  { name: 'shared', make: (m) => m.viewOf(nested(m)) },
  { name: 'with strings', make: withChild(withStrings) },
  { name: 'with one string for all', make: (m) => m.dict({ ...pair(m), tag: 'train' }) },
  { name: 'unit dimension', input: 'unit', make: withChild((m) => small(m.deeper(1))) },
  { name: 'lazy of one', input: 'unit', make: (m) => m.lazy(1, small) },
  { name: 'empty', input: 'empty', make: nested },
  { name: 'lazy of empties', input: 'empty', make: (m) => m.lazy(0, small) },
].map((kind) => ({ input: 'plain', ...kind }));

/** A fresh `node` of the kind, whose values depend on `seed`, and the nodes sharing its storage. */
export function instance(kind, seed = 0) {
  let count = seed * 37;
  const shared = {
    next: () => 8 + (count++ % 113),
    layout: LAYOUTS[kind.input] ?? ((leaf) => leaf),
    bystanders: [],
  };
  const node = kind.make(new Maker(BATCH_OF[kind.input], NAMES, shared));
  return { node, bystanders: shared.bystanders };
}
