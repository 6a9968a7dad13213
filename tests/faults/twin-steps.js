// The steps of a random program. Each is given the dense twin to choose its arguments by, and
// returns the call to make on both twins. There `side(pair)` is that twin's half of an operand.
import { cat, NonTensor, stack, Tensor, TensorDict } from 'tensordict-wasm';
import { numel } from '../support/index.js';
import { randomLike, randomTensor, times } from './twin-layouts.js';

/** Random arguments that mostly suit `dense`. Each one is noted, for the report of a failure. */
export function chooser(random, dense, operandLike, notes) {
  const shape = dense.batchSize;
  const anyDim = () => random.integer(0, Math.max(shape.length - 1, 0));
  const anyIndex = (size) => random.integer(0, Math.max(size - 1, 0));
  const slice = (size) => {
    const start = anyIndex(size);
    const isEmpty = random.fraction() < 0.1;
    return `${start}:${isEmpty ? start : random.integer(start + 1, size + 1)}:${random.integer(1, 2)}`;
  };
  const basicIndex = () =>
    shape.slice(0, anyDim() + 1).map((size) => random.pick([':', anyIndex(size), slice(size)]));
  const shuffled = (items) =>
    items
      .map((item) => [random.fraction(), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);
  const factors = (count, most = 3) => {
    if (most === 1) return [count];
    if (count === 0) return shuffled([0, random.integer(1, 2)]);
    const divisors = times(count, (i) => i + 1).filter((each) => count % each === 0);
    const first = random.pick(divisors);
    return random.fraction() < 0.3 ? [count] : [first, ...factors(count / first, most - 1)];
  };
  const paths = (options) => dense.keys({ nested: true, ...options });
  const choices = {
    dim: anyDim,
    integer: random.integer,
    oneOf: (...items) => random.pick(items),
    order: () => shuffled(shape.map((_, dim) => dim)),
    factors,
    indices: (dim) => times(random.integer(0, 3), () => anyIndex(shape[dim])),
    basicIndex,
    // No element is picked twice, as the order of two writes to it is not defined.
    pickingIndex: () => {
      const dim = anyDim();
      const mask = times(shape[dim] ?? 0, () => random.fraction() < 0.6);
      const picks = shuffled(mask.flatMap((isPicked, i) => (isPicked ? [i] : [])));
      return [...times(dim, () => ':'), random.pick([mask, picks])];
    },
    widths: (least) => times(2 * anyDim() + 2, () => random.pick([0, 0, 1, least])),
    key: () => random.pick(paths()) ?? 'x',
    leafKey: () => random.pick(paths({ leavesOnly: true })) ?? 'x',
    newKey: () => {
      const isLonger = dense.get('n', undefined)?.batchSize?.length > shape.length;
      return random.pick(['x', 'z', ['m', 'z'], isLonger ? 'y' : ['n', 'z']]);
    },
  };
  const noted = Object.entries(choices).map(([name, choose]) => [
    name,
    (...args) => {
      const choice = choose(...args);
      notes.push(JSON.stringify(choice));
      return choice;
    },
  ]);
  return {
    ...Object.fromEntries(noted),
    shape,
    dense,
    operandLike,
    tensor: (sizes, dtype) => randomTensor(random, sizes, dtype),
    entryLike: (key) => randomLike(random, dense.get(key)),
  };
}

const method =
  (name, ...args) =>
  (x) =>
    x[name](...args);

const withOperand = (name, operand) => (x, side) => x[name](side(operand));

const anyIndex = (c) => (c.oneOf(true, false) ? c.basicIndex() : c.pickingIndex());

/** Results that share the receiver's storage. */
export const VIEWS = {
  index: (c) => method('index', ...c.basicIndex()),
  whole: () => method('index', '...'),
  permute: (c) => method('permute', c.order()),
  unsqueeze: (c) => method('unsqueeze', c.integer(0, c.shape.length)),
  squeeze: (c) => method('squeeze', c.dim()),
  chunk: (c) => {
    const dim = c.dim();
    return (x) => x.chunk(2, dim).at(-1);
  },
  unbind: (c) => {
    const dim = c.dim();
    return (x) => x.unbind(dim).at(-1) ?? x.index('...');
  },
  select: (c) => method('select', c.key(), c.key()),
  exclude: (c) => method('exclude', c.key()),
  flattenKeys: () => method('flattenKeys'),
  unflattenKeys: () => (x) => x.flattenKeys('/').unflattenKeys('/'),
};

// These take `{ inplace }`, and so their calls take the options after the operands.
const shapeOp =
  (name, ...args) =>
  (x, side, options) =>
    x[name](...args, options);

/** Views where the strides allow it, and else copies. */
export const RESHAPES = {
  reshape: (c) => shapeOp('reshape', c.factors(numel(c.shape))),
  flatten: (c) => shapeOp('flatten', ...[c.dim(), c.dim()].sort()),
  unflatten: (c) => {
    const dim = c.dim();
    return shapeOp('unflatten', dim, c.factors(c.shape[dim] ?? 1));
  },
};

/** Copies that can also be made in place. */
export const MOVES = {
  pad: (c) => {
    const widths = c.widths(-1);
    const mode = c.oneOf('replicate', 'circular', 'symmetric');
    return (x, side, options) => x.pad(widths, { mode, ...options });
  },
  padConstant: (c) => {
    const widths = c.widths(-1);
    return (x, side, options) => x.pad(widths, { value: 7, ...options });
  },
  padEnd: (c) => {
    const widths = [...times(2 * c.dim() + 1, () => 0), c.oneOf(1, 1, 0, -1)];
    return (x, side, options) => x.pad(widths, { mode: 'replicate', ...options });
  },
  append: (c) => {
    const rows = c.operandLike(c.dense.index(c.oneOf(':', ':', ':1', ':0')));
    return (x, side, { inplace }) => (inplace ? x : x.clone()).append(side(rows));
  },
  appendLists: (c) => {
    const rows = numel(c.shape) > 0 ? c.operandLike(c.dense).dense.toList() : c.dense.clone();
    return (x, side, { inplace }) => (inplace ? x : x.clone()).append(rows);
  },
  deleteRows: (c) => {
    const rows = c.indices(0);
    return (x, side, { inplace }) => (inplace ? x : x.clone()).deleteRows(rows);
  },
  roll: (c) => shapeOp('roll', c.integer(-2, 2), c.dim()),
  repeat: (c) =>
    shapeOp(
      'repeat',
      c.shape.map(() => c.oneOf(1, 1, 2)),
    ),
  repeatInterleave: (c) => {
    const dim = c.oneOf(c.dim(), undefined);
    return (x, side, options) => x.repeatInterleave(2, { dim, ...options });
  },
  indexSelect: (c) => {
    const dim = c.dim();
    return shapeOp('indexSelect', dim, c.indices(dim));
  },
  gather: (c) => shapeOp('gather', c.dim(), c.tensor(c.shape, 'bool').to('int64')),
  where: (c) => {
    const condition = c.tensor(c.shape.slice(0, c.dim() + 1), 'bool');
    const other = c.operandLike(c.dense);
    return (x, side, options) => x.where(condition, side(other), options);
  },
  apply: () => (x, side, options) => x.apply((leaf) => leaf.add(1), options),
};

export const stringKeys = (dense) =>
  dense.keys({ nested: true }).filter((key) => dense.get(key) instanceof NonTensor);

const joining = (join) => (c) => {
  const [dim, other, isFirst] = [c.dim(), c.operandLike(c.dense), c.oneOf(true, false)];
  return (x, side) => join(isFirst ? [x, side(other)] : [side(other), x], dim);
};

export const COPIES = {
  clone: () => method('clone'),
  pick: (c) => method('index', ...c.pickingIndex()),
  expand: (c) => (x) => x.expand([2, ...c.shape]).clone(),
  expandAndFlatten: (c) => (x) =>
    x
      .expand([2, ...c.shape])
      .flatten()
      .clone(),
  cat: joining(cat),
  stack: joining(stack),
  add: (c) => withOperand('add', c.operandLike(c.dense)),
  addScalar: () => method('add', 2),
  addTensor: (c) => method('add', c.tensor(c.shape.slice(0, c.dim() + 1), 'int32')),
  // A sum keeps only whole-batch strings, which the dense twin never has.
  sum: (c) => {
    const dims = c.oneOf(c.dim(), c.order().slice(1), 'feature', undefined);
    const options = { keepdim: c.oneOf(true, false) };
    if (c.oneOf(true, false)) options.mask = c.tensor(c.shape.slice(0, c.dim() + 1), 'bool');
    return (x) =>
      x
        .exclude(...stringKeys(c.dense))
        .sum(dims, options)
        .to('int32');
  },
  transfer: () => (x) => {
    const { value } = x.toTransferable();
    return TensorDict.fromTransferable(structuredClone(value));
  },
};

const copyOf = (entry) => entry.clone();

/** Changes to the receiver's keys or names. */
export const EDITS = {
  set: (c) => {
    const [key, value] = [c.newKey(), c.tensor(c.shape)];
    return (x) => x.set(key, copyOf(value));
  },
  replace: (c) => {
    const key = c.key();
    const value = c.entryLike(key);
    return (x) => x.set(key, copyOf(value));
  },
  update: (c) => {
    const other = c.operandLike(c.dense);
    return (x, side) => x.update(copyOf(side(other)));
  },
  delete: (c) => method('delete', c.key()),
  pop: (c) => method('pop', c.key()),
  rename: (c) => method('rename', c.key(), c.newKey()),
  names: (c) => {
    const names = c.order().map((dim) => `dim${dim}`);
    return (x) => Object.assign(x, { names });
  },
};

/** Writes into the receiver's storage, which its views must see. */
export const WRITES = {
  fill_: (c) => method('fill_', c.integer(0, 9)),
  fillKey_: (c) => method('fill_', c.key(), c.integer(0, 9)),
  copy_: (c) => withOperand('copy_', c.operandLike(c.dense)),
  update_: (c) => withOperand('update_', c.operandLike(c.dense.select(c.key()))),
  set_: (c) => {
    const key = c.leafKey();
    return method(
      'set_',
      key,
      c.dense.get(key) instanceof Tensor ? c.entryLike(key) : c.oneOf(...'pq'),
    );
  },
  maskedFill_: (c) =>
    method('maskedFill_', c.tensor(c.shape.slice(0, c.dim() + 1), 'bool'), c.integer(0, 9)),
  setAt_: (c) => {
    const index = anyIndex(c);
    const value = c.operandLike(c.dense.index(...index));
    return (x, side) => x.setAt_(index, side(value));
  },
  setScalarAt_: (c) => method('setAt_', anyIndex(c), c.integer(0, 9)),
  add_: (c) => withOperand('add_', c.operandLike(c.dense)),
  addScalar_: () => method('add_', 1),
};
