// Reading the folder of Python's `td.save(path)`. Each container and non-tensor is a folder with a
// meta.json, and each tensor is a file of raw bytes.
import type { Container, Tensor } from '../../index.js';
import { assemble } from '../assemble.js';
import { bytesOf, findDType, numelOf, type TensorType } from '../dtypes.js';
import { about, blaming, expect, failAt, quote, type Path } from '../errors.js';
import { bytesFeed } from '../feeds.js';
import { isList, isSize, isSizes, type JsonObject } from '../json.js';
import { checkLevels } from '../limits.js';
import type { Loading } from '../loading.js';
import { flatten } from '../nested-lists.js';
import { ByteReader, NO_BYTES } from '../reader.js';
import { checkKeysFound, isContainerTree, mapLeaves } from '../tree.js';
import type { ContainerTree, DictTree, Keys, NonTensorTree, StackTree, Tree } from '../tree.js';
import { countMembers, kindOf, readMeta, recordsOf } from './meta.js';
import type { Meta, SavedFile, SavedFolder } from './meta.js';
import {
  DATA_EXTENSION,
  FIELDS_FOLDER,
  META,
  percentEncoded,
  PICKLED_FIELDS,
  PICKLED_ROWS,
  SOURCE_FOLDER,
} from './names.js';
import { readPythonIndex } from './python-index.js';

/** Python writes no file for a tensor with no elements. */
export interface Stored<File extends SavedFile = SavedFile> extends TensorType {
  file: File | undefined;
  path: Path;
}

/** A folder that is being read. */
interface Place<File extends SavedFile> {
  folder: SavedFolder<File>;
  path: Path;
  /** Given at the top level only, which takes in the members of a lazy stack there. */
  keys: Keys;
}

/** Under this key, `from_pytree` pickles the Python class that a dict was made from. */
const PYTREE_CLASS = '_pytree_type';

function refusePickle(path: Path): never {
  return failAt(path, 'FORMAT', 'Python pickled this value, and nothing is unpickled here');
}

/**
 * Finds a key's file or folder, under its encoded name or else its raw one. The encoded name is not
 * taken where it is the raw name of another key.
 */
async function findEntry<Found>(
  key: string,
  meta: Meta,
  find: (name: string) => Promise<Found | undefined>,
): Promise<{ found: Found | undefined; isRaw: boolean }> {
  const encoded = percentEncoded(key);
  if (encoded === key) return { found: await find(key), isRaw: true };
  const isAnothers = Object.hasOwn(meta, encoded) && (await findEntry(encoded, meta, find)).isRaw;
  const raw = isAnothers ? await find(key) : undefined;
  const found = raw ? undefined : await find(encoded);
  return { found: found ?? raw ?? (await find(key)), isRaw: !found };
}

function namesIn({ _names: names }: Meta, path: Path): (string | null)[] | undefined {
  if (!isList(names)) return undefined;
  expect(
    names.every((name) => name === null || typeof name === 'string'),
    `a string or null for each name${about(path)}`,
  );
  return names;
}

function stackOf<Leaf>(meta: Meta, members: ContainerTree<Leaf>[], path: Path): StackTree<Leaf> {
  const { stack_dim: stackDim, stack_dim_name: name } = meta;
  expect(isSize(stackDim), `a stack_dim in ${META}${about(path)}`);
  const first = members.at(0);
  const batchSize = [...(first?.batchSize ?? [])];
  const names = batchSize.map((_, dim) => first?.names?.[dim] ?? null);
  batchSize.splice(stackDim, 0, members.length);
  names.splice(stackDim, 0, typeof name === 'string' ? name : null);
  const hasNames = names.some((each) => each !== null);
  return { kind: 'lazyStack', batchSize, names: hasNames ? names : undefined, stackDim, members };
}

class FolderReader<File extends SavedFile> {
  /** The top-level keys that were met, whether or not they were wanted. */
  readonly topLevelKeys = new Set<string>();
  private readonly visited = new Set<string>();

  private readMeta({ folder, path }: Place<File>): Promise<Meta> {
    expect(!this.visited.has(folder.id), `each entry to have a folder of its own${about(path)}`);
    this.visited.add(folder.id);
    return readMeta(folder, path);
  }

  private isWanted({ keys }: Place<File>, key: string): boolean {
    if (keys) this.topLevelKeys.add(key);
    return !keys || keys.has(key);
  }

  private async readTensor(place: Place<File>, meta: Meta, key: string): Promise<Stored<File>> {
    const path = [...place.path, key];
    const { dtype: name, shape, is_nested: isNested } = meta[key] as JsonObject;
    expect(typeof name === 'string' && isSizes(shape), `a dtype and a shape${about(path)}`);
    if (isNested) failAt(path, 'FORMAT', "torch's nested tensors are not supported");
    const dtype = findDType('torch', name);
    if (!dtype) failAt(path, 'FORMAT', `the dtype ${quote(name)} is not supported`);
    const bytes = bytesOf({ dtype, shape });
    if (bytes === 0) return { dtype, shape, file: undefined, path };
    const finding = findEntry(key, meta, (stem) => place.folder.file(stem + DATA_EXTENSION));
    const { found: file } = await blaming(path, finding);
    if (!file) failAt(path, 'FORMAT', `the ${DATA_EXTENSION} file is missing`);
    // A longer file is sound: Python does not shorten one when it saves over it.
    if (file.size < bytes) {
      const sizes = `it has ${file.size} bytes, and needs ${bytes}`;
      failAt(path, 'FORMAT', `the file is cut short: ${sizes}`);
    }
    return { dtype, shape, file, path };
  }

  /** Undefined for an entry that only Python has a use for. */
  private async readChild(
    place: Place<File>,
    meta: Meta,
    key: string,
  ): Promise<Tree<Stored<File>> | undefined> {
    const path = [...place.path, key];
    const finding = findEntry(key, meta, (name) => place.folder.folder(name));
    const { found: folder } = await blaming(path, finding);
    if (!folder) failAt(path, 'FORMAT', "the entry's folder is missing");
    if (key === PYTREE_CLASS && (await folder.file(PICKLED_FIELDS))) return undefined;
    const record = meta[key] as JsonObject;
    const shape = isSizes(record.shape) ? record.shape : undefined;
    if (shape && numelOf(shape) === 0) return { kind: 'nonTensorStack', shape, values: [] };
    const inner = { folder, path, keys: undefined };
    const tree = await this.readEntry(inner, shape ?? (meta.shape as number[]));
    const isOneRow = shape?.length === 0 && tree.kind === 'nonTensor';
    return isOneRow ? { kind: 'nonTensorStack', shape, values: [tree.value] } : tree;
  }

  private async readDict(place: Place<File>, meta: Meta): Promise<DictTree<Stored<File>>> {
    const { shape: batchSize } = meta;
    expect(isSizes(batchSize), `a batch size in ${META}${about(place.path)}`);
    const entries: [string, Tree<Stored<File>>][] = [];
    for (const [key, record] of recordsOf(meta).filter(([key]) => this.isWanted(place, key))) {
      const entry =
        record.type === undefined
          ? { kind: 'tensor' as const, tensor: await this.readTensor(place, meta, key) }
          : await this.readChild(place, meta, key);
      if (entry) entries.push([key, entry]);
    }
    return { kind: 'dict', batchSize, names: namesIn(meta, place.path), entries };
  }

  private async *membersOf(place: Place<File>, meta: Meta): AsyncGenerator<Place<File>> {
    const count = countMembers(meta, await place.folder.names());
    for (let at = 0; at < count; at++) {
      const path = [...place.path, String(at)];
      const folder = await blaming(path, place.folder.folder(String(at)));
      if (!folder) failAt(path, 'FORMAT', 'a member of the stack is missing');
      yield { ...place, folder, path };
    }
  }

  private async readStack(place: Place<File>, meta: Meta): Promise<StackTree<Stored<File>>> {
    const members: ContainerTree<Stored<File>>[] = [];
    for await (const member of this.membersOf(place, meta)) {
      members.push(await this.readContainer(member));
    }
    return stackOf(meta, members, place.path);
  }

  /** A non-tensor's one value, or its rows as nested lists. Each row may have a folder. */
  private async readValues(place: Place<File>, meta: Meta): Promise<unknown> {
    const isStack = kindOf(meta) === 'nonTensorStack';
    if (meta.data === (isStack ? PICKLED_ROWS : undefined)) refusePickle(place.path);
    if (meta.data !== undefined) return meta.data;
    const rows = [];
    for await (const row of this.membersOf(place, meta)) {
      rows.push(await this.readValues(row, await this.readMeta(row)));
    }
    return rows;
  }

  /** `shape` is in the parent's record if this package wrote it, and else the parent's batch size. */
  private async readRows(place: Place<File>, meta: Meta, shape: number[]): Promise<NonTensorTree> {
    const rows = await this.readValues(place, meta);
    expect(isList(rows), `a list of values${about(place.path)}`);
    const sizes = shape.length > 0 ? shape : [rows.length];
    return { kind: 'nonTensorStack', shape: sizes, values: flatten(rows, sizes, place.path) };
  }

  /** Python saves the whole dict that a view looks at, and the index of the view. */
  private async readSubDict(place: Place<File>, meta: Meta): Promise<ContainerTree<Stored<File>>> {
    const indices = readPythonIndex(meta.index, place.path);
    const folder = await blaming(place.path, place.folder.folder(SOURCE_FOLDER));
    if (!folder) failAt(place.path, 'FORMAT', `the folder ${SOURCE_FOLDER} is missing`);
    const source = await this.readContainer({ ...place, folder });
    return { ...source, indexedBy: [...(source.indexedBy ?? []), indices] };
  }

  /** The entries are in a folder of their own, but for plain values, which are in `meta`. */
  private async readTensorclass(
    place: Place<File>,
    meta: Meta,
    folder: SavedFolder<File>,
  ): Promise<Tree<Stored<File>>> {
    if (!place.keys && (await place.folder.file(PICKLED_FIELDS))) refusePickle(place.path);
    const inner = { ...place, folder };
    const tree = await this.readDictOrStack(inner, await this.readMeta(inner));
    const fields = Object.entries(meta)
      // A field that is None was never set.
      .filter(([key, value]) => key !== '_type' && value !== null && this.isWanted(place, key))
      .map(([key, value]): [string, Tree<Stored<File>>] => [key, { kind: 'nonTensor', value }]);
    const withFields = (each: ContainerTree<Stored<File>>): ContainerTree<Stored<File>> =>
      each.kind === 'dict'
        ? { ...each, entries: [...fields, ...each.entries] }
        : { ...each, members: each.members.map(withFields) };
    return withFields(tree);
  }

  private readDictOrStack(place: Place<File>, meta: Meta): Promise<ContainerTree<Stored<File>>> {
    checkLevels(place.path);
    if (kindOf(meta) === 'lazyStack') return this.readStack(place, meta);
    if (kindOf(meta) === 'subDict') return this.readSubDict(place, meta);
    // Python's other lazy views keep their data elsewhere. Any other class is taken for a dict.
    if (typeof meta.custom_op === 'string' || meta.shape === undefined) {
      failAt(place.path, 'FORMAT', `the class ${quote(meta._type)} is not supported`);
    }
    return this.readDict(place, meta);
  }

  private async readEntry(place: Place<File>, shape: number[]): Promise<Tree<Stored<File>>> {
    const meta = await this.readMeta(place);
    const kind = kindOf(meta);
    if (kind === 'nonTensorStack') return this.readRows(place, meta, shape);
    if (kind === 'nonTensor' || meta._is_non_tensor === true) {
      return { kind: 'nonTensor', value: await this.readValues(place, meta) };
    }
    const fields = kind ? undefined : await place.folder.folder(FIELDS_FOLDER);
    return fields ? this.readTensorclass(place, meta, fields) : this.readDictOrStack(place, meta);
  }

  async readContainer(place: Place<File>): Promise<ContainerTree<Stored<File>>> {
    const tree = await this.readEntry(place, []);
    expect(isContainerTree(tree), `a container, got a non-tensor${about(place.path)}`);
    return tree;
  }
}

/** Reads every meta.json that `keys` needs, and finds the file of each tensor. */
export async function readFolderTree<File extends SavedFile>(
  folder: SavedFolder<File>,
  keys: Keys,
): Promise<ContainerTree<Stored<File>>> {
  const reader = new FolderReader<File>();
  const tree = await reader.readContainer({ folder, path: [], keys });
  checkKeysFound(keys, reader.topLevelKeys);
  return tree;
}

/** Reads the tensors of such a tree in the order of `leaves`, and makes the container. */
export async function loadFolderTree(
  tree: ContainerTree<Stored>,
  leaves: Iterable<Stored> | AsyncIterable<Stored>,
  loading: Loading,
): Promise<Container> {
  const tensors = new Map<Stored, Tensor>();
  for await (const stored of leaves) {
    const read = (reader: ByteReader): Promise<Tensor[]> =>
      loading.readTensors(reader, [{ ...stored, position: 0, path: [] }]);
    const reading = stored.file?.read(read) ?? read(new ByteReader(bytesFeed(NO_BYTES)));
    tensors.set(stored, (await blaming(stored.path, reading))[0]);
  }
  return assemble(mapLeaves(tree, (stored) => tensors.get(stored) as Tensor));
}
