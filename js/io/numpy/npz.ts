// numpy's format for several arrays: a zip of npy files, whose paths are the keys.
import type { Container, Shaped, Tensor } from '../../index.js';
import { assemble } from '../assemble.js';
import { blaming, expect, failAt, fault, quote, type Path } from '../errors.js';
import { checkDataBytes, checkLevels } from '../limits.js';
import type { Loading } from '../loading.js';
import { readWith } from '../parser.js';
import type { Encoded } from '../pieces.js';
import type { Saving } from '../saving.js';
import { checkKeysFound, leavesOf, mapLeaves } from '../tree.js';
import type { ContainerTree, DictTree, Keys, Tree } from '../tree.js';
import type { ZippedFile } from '../zip/read.js';
import { encodeZip, isTooLongForZip, type FileToZip } from '../zip/write.js';
import { npyOfStrings, npyOfTensor, parseNpy } from './npy.js';
import { StringBudget } from './strings.js';

const EXTENSION = '.npy';

// ---- Reading ----

function topLevelKey({ name }: ZippedFile): string {
  if (name.includes('/')) return name.slice(0, name.indexOf('/'));
  return name.endsWith(EXTENSION) ? name.slice(0, -EXTENSION.length) : name;
}

/** The files that `keys` asks for. Whatever else the zip holds does not matter. */
function pickArrays(files: readonly ZippedFile[], keys: Keys): ZippedFile[] {
  const isArray = ({ name }: ZippedFile): boolean => name.endsWith(EXTENSION);
  if (!files.some(isArray) && files.some(({ name }) => /(^|\/)data\.pkl$/.test(name))) {
    const advice = 'in Python, save it again with safetensors or with td.save(folder)';
    fault('FORMAT', `this seems to be a PyTorch .pt file, which is pickled; ${advice}`);
  }
  if (files.length > 0 && !files.some(isArray)) {
    fault('FORMAT', `this is a zip but not an npz or a tdz: it holds ${quote(files[0].name)}`);
  }
  checkKeysFound(keys, files.map(topLevelKey));
  const picked = files.filter((file) => !keys || keys.has(topLevelKey(file)));
  const other = picked.find((file) => !isArray(file));
  if (other) {
    const advice = 'name the entries to load in { keys }';
    fault('FORMAT', `the npz also holds ${quote(other.name)}, which is no array; ${advice}`);
  }
  return picked;
}

/** The files by key. A Map stands for a folder. */
type Folder = Map<string, Folder | ZippedFile>;

function addFile(root: Folder, file: ZippedFile): void {
  const folders = file.name.slice(0, -EXTENSION.length).split('/');
  const key = folders.pop() as string;
  checkLevels(folders);
  expect(!folders.includes('..'), `no path that leaves the zip, got ${quote(file.name)}`);
  const refuse = (): never =>
    fault('FORMAT', `${quote(file.name)} needs a key that another array of the npz has taken`);
  let folder = root;
  for (const name of folders) {
    const inner = folder.get(name) ?? (new Map() as Folder);
    folder.set(name, inner);
    folder = inner instanceof Map ? inner : refuse();
  }
  if (folder.has(key)) refuse();
  folder.set(key, file);
}

function treeOf(folder: Folder): DictTree<ZippedFile> {
  const entries = Array.from(folder, ([key, entry]): [string, Tree<ZippedFile>] => [
    key,
    entry instanceof Map ? treeOf(entry) : { kind: 'tensor', tensor: entry },
  ]);
  return { kind: 'dict', batchSize: [], entries };
}

export async function readNpz(files: readonly ZippedFile[], loading: Loading): Promise<Container> {
  const root: Folder = new Map();
  for (const file of pickArrays(files, loading.keys)) addFile(root, file);
  const tree = treeOf(root);
  const wanted = leavesOf(tree).sort((a, b) => a.position - b.position);
  checkDataBytes(wanted.reduce((total, { size }) => total + size, 0));

  const budget = new StringBudget();
  const arrays = new Map<ZippedFile, Shaped>();
  for (const file of wanted) {
    const parser = parseNpy(file.size, loading, budget);
    const reading = file.read((reader) => readWith(parser, reader, loading), true);
    arrays.set(file, await blaming([file.name.slice(0, -EXTENSION.length)], reading));
  }
  return assemble(mapLeaves(tree, (file) => arrays.get(file) as Shaped));
}

// ---- Writing ----

function checkKey(key: string, path: Path, isFolder: boolean): void {
  if (/[/\\\0\p{Surrogate}]/u.test(key)) {
    failAt(path, 'KEY', 'npz cannot hold a key with a slash, a backslash, NUL or broken Unicode');
  }
  if (isFolder && ['', '.', '..'].includes(key)) {
    failAt(path, 'KEY', `npz cannot hold a nested dict under ${quote(key)}`);
  }
}

export function encodeNpz(root: ContainerTree<Tensor>, saving: Saving): Encoded {
  const files: FileToZip[] = [];
  const budget = new StringBudget();
  const add = (tree: Tree<Tensor>, path: Path): void => {
    if (tree.kind === 'lazyStack') {
      failAt(path, 'ARGUMENT', 'npz cannot hold a lazy stack; use toTensorDict(), or safetensors');
    }
    if (tree.kind === 'dict') {
      if (path.length > 0 && tree.entries.length === 0) {
        failAt(path, 'KEY', 'npz cannot hold a nested dict that has no entries');
      }
      for (const [key, entry] of tree.entries) {
        checkKey(key, [...path, key], entry.kind === 'dict');
        add(entry, [...path, key]);
      }
      return;
    }
    const name = path.join('/') + EXTENSION;
    if (isTooLongForZip(name)) failAt(path, 'KEY', 'npz cannot hold a path of 64 KiB or more');
    const content =
      tree.kind === 'tensor'
        ? npyOfTensor(tree.tensor, saving, path)
        : npyOfStrings(tree, path, budget);
    files.push({ name, ...content });
  };
  add(root, []);
  return encodeZip(files);
}
