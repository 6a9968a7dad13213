// numpy's format for several arrays: a zip of npy files, whose paths are the keys.
import type { Container, Shaped, Tensor } from '../index.js';
import { blaming, expect, fault, failAt, quote, type Path } from './errors.js';
import { checkDataBytes, checkLevels } from './limits.js';
import type { Loading } from './loading.js';
import { npyOfStrings, npyOfTensor, readNpy, type NpyFile } from './npy.js';
import type { Encoded } from './pieces.js';
import type { ByteReader } from './reader.js';
import { StringBudget } from './strings.js';
import { assemble, leavesOf, mapLeaves, pickKeys } from './tree.js';
import type { ContainerTree, DictTree, Tree } from './tree.js';
import { checkFileCount, listZip, writeZip, type ZippedFile } from './zip.js';

const EXTENSION = '.npy';

// ---- Reading ----

function checkIsNpz(files: ZippedFile[]): void {
  if (files.some(({ name }) => /(^|\/)data\.pkl$/.test(name))) {
    const advice = 'in Python, save it again with safetensors or with td.save(folder)';
    fault('FORMAT', `this seems to be a PyTorch .pt file, which is pickled; ${advice}`);
  }
  const other = files.find(({ name }) => !name.endsWith(EXTENSION));
  if (other) fault('FORMAT', `this is a zip but not an npz: it holds ${quote(other.name)}`);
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

export async function readNpz(reader: ByteReader, loading: Loading): Promise<Container> {
  const files = await listZip(reader);
  checkIsNpz(files);
  const root: Folder = new Map();
  for (const file of files) addFile(root, file);
  const tree = pickKeys(treeOf(root), loading.keys);
  const wanted = leavesOf(tree).sort((a, b) => a.position - b.position);
  checkDataBytes(wanted.reduce((total, { size }) => total + size, 0));

  const budget = new StringBudget();
  const arrays = new Map<ZippedFile, Shaped>();
  for (const file of wanted) {
    const reading = file.read((bytes) => readNpy(bytes, loading, budget));
    arrays.set(file, await blaming([file.name.slice(0, -EXTENSION.length)], reading));
  }
  return assemble(mapLeaves(tree, (file) => arrays.get(file) as Shaped));
}

// ---- Writing ----

const MAX_NAME_BYTES = 2 ** 16 - 1;

function checkKey(key: string, path: Path, isFolder: boolean): void {
  if (/[/\\\0\p{Surrogate}]/u.test(key)) {
    failAt(path, 'KEY', 'npz cannot hold a key with a slash, a backslash, NUL or broken Unicode');
  }
  if (isFolder && ['', '.', '..'].includes(key)) {
    failAt(path, 'KEY', `npz cannot hold a nested dict under ${quote(key)}`);
  }
}

export function encodeNpz(root: ContainerTree<Tensor>): Encoded {
  const files = new Map<string, NpyFile>();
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
    if (new TextEncoder().encode(name).length > MAX_NAME_BYTES) {
      failAt(path, 'KEY', 'npz cannot hold a path of 64 KiB or more');
    }
    files.set(
      name,
      tree.kind === 'tensor' ? npyOfTensor(tree.tensor, path) : npyOfStrings(tree, path, budget),
    );
  };
  add(root, []);
  checkFileCount(files.size);
  return { writeTo: (write) => writeZip(files, write) };
}
