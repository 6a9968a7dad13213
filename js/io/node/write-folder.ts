// Saving the folder that Python's `TensorDict.load(path)` reads.
import type { Tensor } from '../../index.js';
import { bytesOf, DTYPES } from '../dtypes.js';
import { fault, failAt, quote, type Path } from '../errors.js';
import { jsonBytes } from '../json.js';
import { fileOf, piecesOf, type Encoded } from '../pieces.js';
import type { ContainerTree, DictTree, Tree } from '../tree.js';
import { makeNewFolder, remove, replacing, writeNewFile } from './files.js';
import {
  CLASSES,
  DATA_EXTENSION,
  hasUnsafeCharacter,
  isSafeName,
  META,
  percentEncoded,
  PICKLED_FIELDS,
  PICKLED_ROWS,
  RESERVED_KEYS,
  typeText,
} from './folder-names.js';
import { fs, hasCode, paths, unlessMissing, type Stats } from './system.js';

/** A file or a folder to make, for the entry at `path`. */
interface Item {
  name: string;
  path: Path;
  content: Encoded | Item[];
}

type Folded = Exclude<Tree<Tensor>, { kind: 'tensor' }>;

function metaFile(meta: object, path: Path): Item {
  const bytes = jsonBytes(`a ${META}`, meta);
  return { name: META, path, content: fileOf(bytes.length, () => [bytes]) };
}

/** Row-major values as nested lists. */
function nest(values: unknown[], [size, ...rest]: number[]): unknown[] {
  if (rest.length === 0) return values;
  const step = values.length / size;
  return Array.from({ length: size }, (_, at) =>
    nest(values.slice(at * step, (at + 1) * step), rest),
  );
}

/** Python cannot load a stack of nothing, so such an entry is written as its nearest dense form. */
function withoutEmptyStack(tree: Folded): Folded {
  if (tree.kind === 'lazyStack') return tree.standIn ?? tree;
  const isEmpty = tree.kind === 'nonTensorStack' && tree.values.length === 0;
  return isEmpty ? { kind: 'nonTensor', value: null } : tree;
}

function checkKey(key: string, entry: Tree<Tensor>, path: Path): void {
  if (RESERVED_KEYS.includes(key) || /\p{Surrogate}/u.test(key)) {
    failAt(path, 'KEY', `a tensordict folder cannot hold the key ${quote(key)}`);
  }
  // Python never looks for a folder under an encoded name, and would drop the entry in silence.
  if (entry.kind !== 'tensor' && !isSafeName(key)) {
    failAt(
      path,
      'KEY',
      'in a tensordict folder, only a tensor can have a key that is no file name',
    );
  }
}

function planDict({ batchSize, entries }: DictTree<Tensor>, above: Path): Item[] {
  const encodedNames = new Set(
    entries.flatMap(([key]) => (percentEncoded(key) === key ? [] : percentEncoded(key))),
  );
  const records = new Map<string, unknown>();
  const items = entries.map(([key, entry]): Item => {
    const path = [...above, key];
    checkKey(key, entry, path);
    if (entry.kind !== 'tensor') {
      const type = CLASSES[withoutEmptyStack(entry).kind].split('.').pop();
      // Python ignores this shape. Without it, a value that is a list would pass for a dimension.
      records.set(key, entry.kind === 'nonTensorStack' ? { type, shape: entry.shape } : { type });
      return { name: key, path, content: planFolder(entry, path) };
    }
    const { tensor } = entry;
    const dtype = DTYPES[tensor.dtype].torch;
    records.set(key, { device: 'cpu', shape: tensor.shape, dtype, is_nested: false });
    // A raw name is also unsafe where it would pass for the encoded name of another key.
    const name = hasUnsafeCharacter(key) || encodedNames.has(key) ? percentEncoded(key) : key;
    const content = fileOf(bytesOf(tensor), () => piecesOf(tensor));
    return { name: name + DATA_EXTENSION, path, content };
  });
  records.set('shape', batchSize).set('device', 'cpu').set('_type', typeText('dict'));
  return [metaFile(Object.fromEntries(records), above), ...items];
}

function planFolder(given: Folded, path: Path): Item[] {
  const tree = withoutEmptyStack(given);
  const _type = typeText(tree.kind);
  switch (tree.kind) {
    case 'dict':
      return planDict(tree, path);
    case 'nonTensor':
      return [metaFile({ _type, data: tree.value, _is_non_tensor: true, _metadata: null }, path)];
    case 'nonTensorStack':
      return [
        metaFile({ _type, stack_dim: 0, device: null, data: nest(tree.values, tree.shape) }, path),
      ];
    case 'lazyStack': {
      const members = tree.members.map((member, at): Item => {
        const memberPath = [...path, String(at)];
        return { name: String(at), path: memberPath, content: planFolder(member, memberPath) };
      });
      return [metaFile({ _type, stack_dim: tree.stackDim }, path), ...members];
    }
  }
}

async function writeItems(folder: string, items: Item[]): Promise<void> {
  for (const { name, path, content } of items) {
    const target = paths().join(folder, name);
    try {
      await (Array.isArray(content) ? makeNewFolder(target) : writeNewFile(target, content));
    } catch (error) {
      // Only the file system knows whether it tells 'a' from 'A', and how long a name may be.
      if (hasCode(error, 'EEXIST')) failAt(path, 'KEY', `the file name ${quote(name)} is taken`);
      if (hasCode(error, 'ENAMETOOLONG'))
        failAt(path, 'KEY', 'the key is too long for a file name');
      throw error;
    }
    if (Array.isArray(content)) await writeItems(target, content);
  }
}

/** The first file under `folder` that no save would have written. */
async function findStranger(folder: string): Promise<string | undefined> {
  const known = [META, PICKLED_FIELDS, PICKLED_ROWS, '.DS_Store'];
  for (const item of await fs().readdir(folder, { withFileTypes: true })) {
    const { name } = item;
    if (item.isDirectory()) {
      const stranger = await findStranger(paths().join(folder, name));
      if (stranger !== undefined) return paths().join(name, stranger);
    } else if (!known.includes(name) && !name.endsWith(DATA_EXTENSION)) {
      return name;
    }
  }
  return undefined;
}

/** Only an empty folder, or one that holds a saved dict and nothing else, may be replaced. */
async function checkReplaceable(target: string, old: Stats): Promise<void> {
  const refuse = (reason: string): never =>
    fault(
      'ARGUMENT',
      `${quote(target)} is not a saved tensordict, so it is not replaced: ${reason}`,
    );
  if (!old.isDirectory()) refuse('it is not a folder');
  if ((await fs().readdir(target)).length === 0) return;
  const meta = await unlessMissing(fs().readFile(paths().join(target, META)));
  if (!/"_type":\s*"<class /.test(new TextDecoder().decode(meta))) {
    refuse(`it has no ${META} that tensordict wrote`);
  }
  const stranger = await findStranger(target);
  if (stranger !== undefined) refuse(`it also holds ${quote(stranger)}`);
}

/** No system call of Node's swaps two folders, so the old one steps aside until the new is in place. */
async function swap(draft: string, target: string): Promise<void> {
  const aside = `${draft}.old`;
  await fs().rename(target, aside);
  try {
    await fs().rename(draft, target);
  } catch (error) {
    await fs().rename(aside, target);
    throw error;
  }
  await remove(aside);
}

export function replaceFolder(path: string, tree: ContainerTree<Tensor>): Promise<void> {
  const items = planFolder(tree, []);
  return replacing(path, async ({ target, old, draft }) => {
    if (old) await checkReplaceable(target, old);
    // Python makes the folders above, too.
    await fs().mkdir(paths().dirname(target), { recursive: true });
    await makeNewFolder(draft, old);
    await writeItems(draft, items);
    await (old ? swap(draft, target) : fs().rename(draft, target));
  });
}
