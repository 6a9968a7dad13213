// Reading this package's description of a container. It is a stored format, so every later release
// must read versions 1 and 2.
import { numelOf } from '../dtypes.js';
import type { Path } from '../errors.js';
import { isList, isObject, isSize, isSizes, type JsonObject } from '../json.js';
import { checkLevels } from '../limits.js';
import { flatten } from '../nested-lists.js';
import { mapLeaves, type DictTree, type StackTree, type Tree } from '../tree.js';
import { expectInLayout, MemberMaker, readBatch, type Layout, type Slice } from './layout.js';

/** Version 1 has the values of non-tensors in it. Version 2 leaves them to Python's description. */
type FindValue = ((path: Path) => unknown) | undefined;

class OwnLayoutReader {
  private readonly findValue: FindValue;
  private readonly memberMaker = new MemberMaker();

  constructor(findValue: FindValue) {
    this.findValue = findValue;
  }

  private readDict(node: unknown, path: Path): DictTree<Slice> {
    checkLevels(path);
    expectInLayout(isObject(node) && node.kind === 'dict', 'a known kind of entry');
    expectInLayout(isList(node.entries), 'a list of entries for each dict');
    const entries = new Map<string, Tree<Slice>>();
    for (const pair of node.entries) {
      const [key, entry] = isList(pair) ? pair : [];
      const isNew = typeof key === 'string' && !entries.has(key);
      expectInLayout(isNew, 'a key of its own for each entry');
      entries.set(key, this.readEntry(entry, [...path, key]));
    }
    return { kind: 'dict', ...readBatch(node.batchSize, node.names), entries: [...entries] };
  }

  private readMembers(node: JsonObject, dim: number, count: number, path: Path): Layout[] {
    if (node.everyMember === undefined) {
      expectInLayout(
        isList(node.members) && node.members.length === count,
        'as many members as the batch size of their stack says',
      );
      return node.members.map((member, at) => this.readContainer(member, [...path, String(at)]));
    }
    const everyMember = this.readDict(node.everyMember, path);
    return this.memberMaker.make(count, (index) =>
      mapLeaves(everyMember, ({ name, places }) => {
        expectInLayout(places.length === 0, 'no stacked tensor within another');
        return { name, places: [{ dim, index, count }] };
      }),
    );
  }

  private readStack(node: JsonObject, path: Path): StackTree<Slice> {
    checkLevels(path);
    const batch = readBatch(node.batchSize, node.names);
    const { stackDim } = node;
    expectInLayout(
      isSize(stackDim) && stackDim < batch.batchSize.length,
      'a dimension for each stack',
    );
    const members = this.readMembers(node, stackDim, batch.batchSize[stackDim], path);
    const memberSize = String(batch.batchSize.filter((_, dim) => dim !== stackDim));
    expectInLayout(
      members.every(({ batchSize }) => String(batchSize) === memberSize),
      "members of their stack's batch size",
    );
    const standIn = members.length === 0 ? this.readDict(node.standIn, path) : undefined;
    return { kind: 'lazyStack', ...batch, stackDim, members, standIn };
  }

  private readEntry(node: unknown, path: Path): Tree<Slice> {
    expectInLayout(isObject(node), 'an object for each entry');
    const { kind, tensor, shape } = node;
    if (kind === 'tensor') {
      expectInLayout(typeof tensor === 'string', 'a name for each tensor');
      return { kind, tensor: { name: tensor, places: [] } };
    }
    if (kind === 'nonTensor') {
      const value = this.findValue ? this.findValue(path) : node.value;
      expectInLayout(value !== undefined, 'a value for each non-tensor');
      return { kind, value };
    }
    if (kind !== 'nonTensorStack') return this.readContainer(node, path);
    expectInLayout(isSizes(shape), 'a shape for each non-tensor');
    const values = this.findValue ? flatten(this.findValue(path), shape, path) : node.values;
    expectInLayout(
      isList(values) && values.length === numelOf(shape) && !values.includes(undefined),
      'a value for each element of a non-tensor',
    );
    return { kind, shape, values };
  }

  readContainer(node: unknown, path: Path): Layout {
    const isStack = isObject(node) && node.kind === 'lazyStack';
    return isStack ? this.readStack(node, path) : this.readDict(node, path);
  }
}

export function readOwnLayout(root: unknown, findValue?: FindValue): Layout {
  return new OwnLayoutReader(findValue).readContainer(root, []);
}
