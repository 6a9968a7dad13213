// Every pointwise op and reduction on every kind of container, against the same op on plain tensors.
import assert from 'node:assert/strict';
import { LazyStackedTensorDict, NonTensor, Tensor, tensor } from 'tensordict-wasm';
import { POINTWISE } from '../../bindings/table/pointwise.js';
import { checkEach, failsWith, nodesOf, numel, snapshot, test } from '../support/index.js';
import { instance, KINDS } from './kinds.js';
import { assertRefused, assertSameNodes } from './small.js';

const CONTAINERS = KINDS.filter((kind) => !kind.isTensor && !kind.isUneven);
const nameOf = (kind) => kind.name;

/** Each tensor by its path, stacked where it lies across a lazy stack. */
function tensorsOf(container) {
  const entries = container.entries({ nested: true, leavesOnly: true });
  const tensors = entries.filter(([, entry]) => entry instanceof Tensor);
  return new Map(tensors.map(([key, entry]) => [[key].flat().join('.'), entry]));
}

function assertEachTensor(result, source, expectedOf) {
  const [found, given] = [tensorsOf(result), tensorsOf(source)];
  assert.deepEqual([...found.keys()], [...given.keys()]);
  for (const [key, leaf] of given) {
    assert.deepEqual(snapshot(found.get(key)), snapshot(expectedOf(leaf, key)), key);
  }
}

function counting(shape, dtype) {
  const values = Array.from({ length: numel(shape) }, (_, i) => i % 3);
  return tensor(values, { shape, dtype });
}

/** `leading` with a dimension of size 1 for each that `leaf` has beyond it. */
function besides(leading, leaf) {
  return leading.reshape([...leading.shape, ...Array(leaf.ndim - leading.ndim).fill(1)]);
}

const textsOf = (node) => nodesOf(node).filter((entry) => entry instanceof NonTensor);
const denseOf = (node) => (node instanceof LazyStackedTensorDict ? node.toTensorDict() : node);

function keyed(other) {
  const tensors = tensorsOf(other);
  return { other, partFor: (_, key) => tensors.get(key) };
}

/** The same kind, for the ops that refuse bools. */
function withoutBools(kind) {
  const make = (maker) => {
    const node = kind.make(maker);
    if (node.has('on')) node.delete('on');
    return node;
  };
  return { ...kind, make, hasNoBools: true };
}

/** Each gives an operand, and the part of it that a leaf meets. */
const OPERANDS = {
  'a scalar'(kind) {
    const other = kind.hasNoBools ? 3 : true;
    return { other, partFor: () => other };
  },
  'a tensor over the first batch dimensions'(kind, node) {
    const shape = node.batchSize.slice(0, 2);
    const other = kind.hasNoBools ? counting(shape, 'uint8').add(1) : counting(shape, 'bool');
    return { other, partFor: (leaf) => besides(other, leaf) };
  },
  'a container of the same kind': (kind) => keyed(instance(kind, 1).node),
  'a dense container': (kind) => keyed(denseOf(instance(kind, 1).node)),
  'a container of one row': (kind) => keyed(instance(kind, 1).node.narrow(0, 1, 1)),
  'a container of fewer batch dimensions': (kind) => keyed(instance(kind, 1).node.index(0)),
  itself: (kind, node) => ({ ...keyed(node.clone()), other: node }),
};

for (const [method, { inputs, gives, takes }] of Object.entries(POINTWISE)) {
  const kinds = takes && takes !== 'truths' ? CONTAINERS.map(withoutBools) : CONTAINERS;
  const call = (name, node, other) => node[name](...Array(inputs - 1).fill(other));

  for (const [what, makeOperand] of Object.entries(OPERANDS).slice(0, inputs > 1 ? Infinity : 1)) {
    test(`${method} of a container and ${what} is ${method} of each tensor`, () => {
      const check = (kind) => {
        const { node } = instance(kind);
        const { other, partFor } = makeOperand(kind, node);
        // These compare non-tensors too, which non-tensor-rows.test.js covers.
        if (['eq', 'ne'].includes(method) && other?.batchSize && textsOf(node).length > 0) return;
        const before = snapshot(node);
        const result = call(method, node, other);
        assertEachTensor(result, node, (leaf, key) => call(method, leaf, partFor(leaf, key)));
        assert.deepEqual(snapshot(node), before);
        assert.ok(!result.sharesStorage(node));
        const outline = (each) => [each.constructor, each.batchSize, each.names];
        assert.deepEqual(nodesOf(result).map(outline), nodesOf(node).map(outline));
        assert.deepEqual(textsOf(result).map(snapshot), textsOf(node).map(snapshot));
      };
      checkEach(kinds, check, nameOf);
    });

    if (gives === 'bool') continue;
    test(`${method}_ of a locked container and ${what} writes that into its own storage`, () => {
      const check = (kind) => {
        const { node } = instance(kind);
        if (gives === 'float') node.to('float64', { inplace: true });
        const { other } = makeOperand(kind, node);
        const expected = snapshot(call(method, node, other));
        const [sameStorage, nodes] = [node.index('...'), nodesOf(node)];
        assert.equal(call(`${method}_`, node.lock(), other), node);
        assert.deepEqual(snapshot(sameStorage), expected);
        assertSameNodes(nodesOf(node), nodes);
      };
      checkEach(kinds, check, nameOf);
    });
  }
}

for (const dim of [0, 1, -1, [0, 2], [0, 1, 2], undefined]) {
  for (const [keepdim, maskRank] of [[false], [true], [false, 2], [true, 3]]) {
    const title = `sum(${JSON.stringify(dim)}, keepdim ${keepdim}, mask of rank ${maskRank})`;
    test(`${title} of a container is that of each tensor`, () => {
      const check = (kind) => {
        const { node } = instance(kind);
        const mask = maskRank && counting(node.batchSize.slice(0, maskRank), 'int32');
        const result = node.sum(dim, { keepdim, mask });
        const ofLeaf = dim === -1 ? 2 : dim;
        assertEachTensor(result, node, (leaf) => leaf.sum(ofLeaf, { keepdim, mask }));
        assert.deepEqual(result.batchSize, counting(node.batchSize).sum(dim, { keepdim }).shape);
        assert.deepEqual(
          textsOf(result).map((entry) => entry.toList()),
          node.has('tag') ? ['train'] : [],
        );
      };
      checkEach(CONTAINERS, check, nameOf);
    });
  }
}

test("sum('feature') leaves each container its own batch dimensions", () => {
  const check = (kind) => {
    const { node } = instance(kind);
    const result = node.sum('feature');
    assertEachTensor(result, node, (leaf, key) => {
      const parent = key.split('.').slice(0, -1);
      const { batchSize } = parent.length > 0 ? node.get(parent) : node;
      const features = numel(leaf.shape.slice(batchSize.length));
      return leaf.reshape([...batchSize, features]).sum(-1);
    });
    assert.deepEqual([result.constructor, result.names], [node.constructor, node.names]);
  };
  checkEach(CONTAINERS, check, nameOf);
});

test('members that differ are added and summed one by one, but not across the stack', () => {
  const check = (kind) => {
    const { node } = instance(kind);
    for (const op of [(x) => x.add(x), (x) => x.add(0.5), (x) => x.sum('feature')]) {
      assert.deepEqual(op(node).members.map(snapshot), node.members.map(op).map(snapshot));
    }
    assertRefused(node, () => node.sum(node.stackDim), 'SHAPE', 'sum');
    assert.throws(() => node.add(node.exclude('b')), failsWith('KEY', "'b'"));
  };
  checkEach(
    KINDS.filter((kind) => kind.isUneven),
    check,
    nameOf,
  );
});
