// Planning the files of the folder that Python's `TensorDict.load(path)` reads.
import type { Tensor } from '../../index.js';
import { DTYPES } from '../dtypes.js';
import { failAt, quote, type Path } from '../errors.js';
import { isList } from '../json.js';
import { nest } from '../nested-lists.js';
import { contentOf, type Content } from '../pieces.js';
import { jsonBytes } from '../python-json.js';
import type { Saving } from '../saving.js';
import type { DictTree, StackTree, Tree } from '../tree.js';
import { classText, typeText } from './meta.js';
import { CLASSES, DATA_EXTENSION, FORMAT_VERSION, META, percentEncoded } from './names.js';
import { RESERVED_KEYS, type Kind } from './names.js';

/** A file or a folder to make, for the entry at `path`. */
export interface Item {
  name: string;
  path: Path;
  content: Content | Item[];
}

type Folded = Exclude<Tree<Tensor>, { kind: 'tensor' }>;

/** The line's end tells this file from one of our first release, whose numbers read differently. */
function metaFile(meta: object, path: Path): Item {
  return { name: META, path, content: contentOf(jsonBytes(`a ${META}`, meta, '\n')) };
}

function classFields(kind: Kind): object {
  return { _type: typeText(kind), _format_version: FORMAT_VERSION, _class: classText(kind) };
}

/** Python has no stack of nothing, and none without a dimension. Each has a nearest form there. */
function asPythonHasIt(tree: Folded): Folded {
  if (tree.kind === 'lazyStack') return tree.standIn ?? tree;
  if (tree.kind !== 'nonTensorStack') return tree;
  const isStack = tree.shape.length > 0 && tree.values.length > 0;
  return isStack ? tree : { kind: 'nonTensor', value: tree.values.at(0) ?? null };
}

export function refuseTakenName({ name, path }: Omit<Item, 'content'>): never {
  return failAt(path, 'KEY', `the file name ${quote(name)} is taken`);
}

/**
 * Python encodes every unusual character, but also finds a raw name that is safe. Its older releases
 * find only that. So a key stays raw if it has only spaces and percent signs to encode, unless it
 * would pass for the encoded name of another key.
 */
function createNamer(keys: readonly string[]): (key: string) => string {
  const encodedNames = new Set(
    keys.filter((key) => percentEncoded(key) !== key).map(percentEncoded),
  );
  return (key) => {
    const plain = key.replace(/[ %]/g, '_');
    return percentEncoded(plain) === plain && !encodedNames.has(key) ? key : percentEncoded(key);
  };
}

function planDict(dict: DictTree<Tensor>, above: Path, saving: Saving): Item[] {
  const nameOf = createNamer(dict.entries.map(([key]) => key));
  const meta = new Map<string, unknown>();
  const taken = new Set([META]);
  const items = dict.entries.map(([key, entry]): Item => {
    const path = [...above, key];
    const isReserved = RESERVED_KEYS.includes(key) || (key === '_names' && dict.names);
    if (isReserved || /\p{Surrogate}/u.test(key)) {
      failAt(path, 'KEY', `a tensordict folder cannot hold the key ${quote(key)}`);
    }
    const name = nameOf(key) + (entry.kind === 'tensor' ? DATA_EXTENSION : '');
    if (taken.has(name)) refuseTakenName({ name, path });
    taken.add(name);
    if (entry.kind === 'tensor') {
      const { dtype, shape } = entry.tensor;
      meta.set(key, { device: 'cpu', shape, dtype: DTYPES[dtype].torch, is_nested: false });
      return { name, path, content: saving.hold(entry.tensor) };
    }
    // Python ignores this shape. Without it, a value that is a list would pass for a dimension.
    const shape = entry.kind === 'nonTensorStack' ? entry.shape : undefined;
    meta.set(key, { type: CLASSES[asPythonHasIt(entry).kind].name, shape });
    return { name, path, content: planFolder(entry, saving, path) };
  });
  const fields = {
    shape: dict.batchSize,
    device: 'cpu',
    ...classFields('dict'),
    _names: dict.names,
  };
  // As in Python, an entry keeps a key such as '_class', since a folder loads without that field.
  for (const [name, value] of Object.entries(fields)) if (!meta.has(name)) meta.set(name, value);
  return [metaFile(meta, above), ...items];
}

function planStack(stack: StackTree<Tensor>, above: Path, saving: Saving): Item[] {
  const members = stack.members.map((member, at): Item => {
    const path = [...above, String(at)];
    return { name: String(at), path, content: planFolder(member, saving, path) };
  });
  const meta = {
    ...classFields('lazyStack'),
    stack_dim: stack.stackDim,
    stack_dim_name: stack.names?.[stack.stackDim] ?? null,
    num_members: members.length,
  };
  return [metaFile(meta, above), ...members];
}

function planValue(data: unknown, path: Path): Item[] {
  // Python takes every field here for one of the class's, so this has no version.
  const meta = { _type: typeText('nonTensor'), data, _is_non_tensor: true, _metadata: null };
  return [metaFile(meta, path)];
}

function rowsMeta(fields: object, path: Path): Item {
  return metaFile(
    { ...classFields('nonTensorStack'), stack_dim: 0, device: null, ...fields },
    path,
  );
}

/**
 * Python takes values that are lists of one length for one more dimension. It fails where that
 * leaves its rows empty or with different shapes, and then this is undefined.
 */
function shapeInPython(rows: unknown[]): string | undefined {
  if (rows.length === 0) return undefined;
  const [first] = rows;
  if (!isList(first) || !rows.every((row) => isList(row) && row.length === first.length)) {
    return String(rows.length);
  }
  const [shape, ...others] = (rows as unknown[][]).map(shapeInPython);
  return shape && others.every((other) => other === shape) ? `${rows.length},${shape}` : undefined;
}

/** Python's other form of a value for each row, in which it has nothing to guess. */
function planRowFolders(data: unknown, shape: readonly number[], path: Path): Item[] {
  if (shape.length === 0) return planValue(data, path);
  const rows = (data as unknown[]).map((row, at): Item => {
    return { name: String(at), path, content: planRowFolders(row, shape.slice(1), path) };
  });
  return [rowsMeta({ num_members: rows.length }, path), ...rows];
}

export function planFolder(given: Folded, saving: Saving, path: Path = []): Item[] {
  const tree = asPythonHasIt(given);
  if (tree.kind === 'dict') return planDict(tree, path, saving);
  if (tree.kind === 'lazyStack') return planStack(tree, path, saving);
  if (tree.kind === 'nonTensor') return planValue(tree.value, path);
  const data = nest(tree.values, tree.shape) as unknown[];
  return shapeInPython(data) ? [rowsMeta({ data }, path)] : planRowFolders(data, tree.shape, path);
}
