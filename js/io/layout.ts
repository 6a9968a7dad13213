// The text in a safetensors file's `__metadata__.tensordict`, which says how its tensors form a
// container. It is a stored format: every later version must read version 1. docs/file-formats.md
// describes it.
import { numelOf } from './dtypes.js';
import { expect, fault, type Path } from './errors.js';
import { isList, isObject, isSize, isSizes, jsonText, parseJson, type JsonObject } from './json.js';
import { checkLevels } from './limits.js';
import type { ContainerTree, DictTree, StackTree, Tree } from './tree.js';

const VERSION = 1;
const WHAT = 'the tensordict metadata';

/** Each leaf is the name of a tensor in the file. */
export type Layout = ContainerTree<string>;

export function writeLayout(root: Layout): string {
  return jsonText(WHAT, { version: VERSION, root });
}

function expectInLayout(isSound: boolean, what: string): asserts isSound {
  expect(isSound, `${what} in ${WHAT}`);
}

function readBatch({ batchSize, names }: JsonObject): Pick<Layout, 'batchSize' | 'names'> {
  expectInLayout(isSizes(batchSize), 'a batch size for each container');
  if (names === undefined) return { batchSize };
  expectInLayout(
    isList(names) && names.every((name) => name === null || typeof name === 'string'),
    'a string or null for each name',
  );
  return { batchSize, names };
}

function readDict(node: unknown, path: Path): DictTree<string> {
  checkLevels(path);
  expectInLayout(isObject(node) && node.kind === 'dict', 'a known kind of entry');
  expectInLayout(isList(node.entries), 'a list of entries for each dict');
  const entries = new Map<string, Tree<string>>();
  for (const pair of node.entries) {
    const [key, entry] = isList(pair) ? pair : [];
    expectInLayout(typeof key === 'string' && !entries.has(key), 'a key of its own for each entry');
    entries.set(key, readEntry(entry, [...path, key]));
  }
  return { kind: 'dict', ...readBatch(node), entries: [...entries] };
}

function readStack(node: JsonObject, path: Path): StackTree<string> {
  checkLevels(path);
  const batch = readBatch(node);
  const { stackDim } = node;
  expectInLayout(
    isSize(stackDim) && isList(node.members) && batch.batchSize[stackDim] === node.members.length,
    'as many members as the batch size of their stack says',
  );
  const members = node.members.map((member, at) => readContainer(member, [...path, String(at)]));
  const memberSize = String(batch.batchSize.filter((_, dim) => dim !== stackDim));
  expectInLayout(
    members.every(({ batchSize }) => String(batchSize) === memberSize),
    "members of their stack's batch size",
  );
  const standIn = members.length === 0 ? readDict(node.standIn, path) : undefined;
  return { kind: 'lazyStack', ...batch, stackDim, members, standIn };
}

function readContainer(node: unknown, path: Path): Layout {
  return isObject(node) && node.kind === 'lazyStack' ? readStack(node, path) : readDict(node, path);
}

function readEntry(node: unknown, path: Path): Tree<string> {
  expectInLayout(isObject(node), 'an object for each entry');
  const { kind, tensor, value, shape, values } = node;
  if (kind === 'tensor') {
    expectInLayout(typeof tensor === 'string', 'a name for each tensor');
    return { kind, tensor };
  }
  if (kind === 'nonTensor') {
    expectInLayout(value !== undefined, 'a value for each non-tensor');
    return { kind, value };
  }
  if (kind !== 'nonTensorStack') return readContainer(node, path);
  expectInLayout(
    isSizes(shape) && isList(values) && values.length === numelOf(shape),
    'a value for each element of a non-tensor',
  );
  return { kind, shape, values };
}

export function readLayout(text: unknown): Layout {
  expect(typeof text === 'string', `${WHAT} to be a string`);
  const layout = parseJson(WHAT, text);
  expectInLayout(isObject(layout) && isSize(layout.version), 'a version');
  if (layout.version !== VERSION) {
    const versions = `has version ${layout.version}, and this release reads version ${VERSION}`;
    fault('FORMAT', `${WHAT} ${versions}; update tensordict-wasm`);
  }
  return readContainer(layout.root, []);
}
