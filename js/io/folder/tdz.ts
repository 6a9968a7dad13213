// Python's `.tdz`: the files of a saved folder in one zip.
import type { Container } from '../../index.js';
import { failAt, fault, quote, reworded } from '../errors.js';
import { checkHeaderBytes, MAX_FOLDER_DEPTH } from '../limits.js';
import type { Loading } from '../loading.js';
import type { Encoded } from '../pieces.js';
import type { ByteReader } from '../reader.js';
import { leavesOf } from '../tree.js';
import { BAD_CHECKSUM, type ZippedFile } from '../zip/read.js';
import { encodeZip, isTooLongForZip, type FileToZip } from '../zip/write.js';
import type { SavedFile, SavedFolder } from './meta.js';
import { DATA_EXTENSION, META } from './names.js';
import type { Item } from './plan.js';
import { loadFolderTree, readFolderTree } from './read.js';

/** Python maps a tensor from the zip, with no copy, if its bytes are aligned. */
const ALIGNMENT = 64;

function checkMetaBytes(files: readonly { name: string; size: number }[]): void {
  const metas = files.filter(({ name }) => `/${name}`.endsWith(`/${META}`));
  const bytes = metas.reduce((total, { size }) => total + size, 0);
  checkHeaderBytes(`the ${META} text`, bytes);
}

// ---- Reading ----

/**
 * What the names of a saved folder's files start with, if the zip holds one. That is nothing in
 * Python's, and the folder's name in one that a person has zipped.
 */
export function findTdzRoot(files: readonly ZippedFile[]): string | undefined {
  if (files.some(({ name }) => name.endsWith('.npy'))) return undefined;
  if (files.some(({ name }) => name === META)) return '';
  const roots = files.filter(({ name }) => name.slice(name.indexOf('/') + 1) === META);
  return roots.length === 1 ? roots[0].name.slice(0, -META.length) : undefined;
}

type FileInZip = SavedFile & Pick<ZippedFile, 'position'>;

function savedFile(file: ZippedFile): FileInZip {
  // Every meta.json is read before the first tensor, and only the tensors are read in order.
  const isInOrder = file.name.endsWith(DATA_EXTENSION);
  return {
    size: file.size,
    position: file.position,
    read: (use) =>
      file.read(async (reader: ByteReader) => {
        const result = await use(reader);
        // The checksum is tested at the end of the file.
        await reader.skip(file.size - reader.position);
        await reader.isAtEnd();
        return result;
      }, isInOrder),
  };
}

function folderInZip(zipped: readonly ZippedFile[], root: string): SavedFolder<FileInZip> {
  const files = new Map<string, ZippedFile>();
  /** The names in each folder, by its path with a slash at the end. */
  const folders = new Map<string, Set<string>>();
  for (const file of zipped) {
    if (files.has(file.name)) fault('FORMAT', `the zip holds ${quote(file.name)} twice`);
    files.set(file.name, file);
    let path = '';
    for (const name of file.name.split('/', MAX_FOLDER_DEPTH)) {
      folders.set(path, (folders.get(path) ?? new Set<string>()).add(name));
      path += `${name}/`;
    }
  }
  const folderAt = (path: string): SavedFolder<FileInZip> => ({
    id: path,
    names: () => Promise.resolve([...(folders.get(path) ?? [])]),
    file(name) {
      const file = files.get(path + name);
      return Promise.resolve(file && savedFile(file));
    },
    folder(name) {
      const inner = `${path}${name}/`;
      return Promise.resolve(folders.has(inner) ? folderAt(inner) : undefined);
    },
  });
  return folderAt(root);
}

export async function readTdz(
  files: readonly ZippedFile[],
  root: string,
  loading: Loading,
): Promise<Container> {
  checkMetaBytes(files);
  const tree = await readFolderTree(folderInZip(files, root), loading.keys);
  const leaves = leavesOf(tree).sort((a, b) => (a.file?.position ?? 0) - (b.file?.position ?? 0));
  loading.expectData(leaves, false);
  const advice = 'if Python has written into it in place, call refresh_archive_checksums(path)';
  return loadFolderTree(tree, leaves, loading).catch((error: unknown) => {
    throw reworded(error, (text) => text.replace(BAD_CHECKSUM, `${BAD_CHECKSUM}; ${advice}`));
  });
}

// ---- Writing ----

function filesOf(items: readonly Item[], folder: string): FileToZip[] {
  return items.flatMap(({ name, path, content }) => {
    if (Array.isArray(content)) return filesOf(content, `${folder}${name}/`);
    if (isTooLongForZip(folder + name))
      failAt(path, 'KEY', 'tdz cannot hold a path of 64 KiB or more');
    return { name: folder + name, ...content, alignment: name === META ? undefined : ALIGNMENT };
  });
}

export function encodeTdz(items: readonly Item[]): Encoded {
  const files = filesOf(items, '');
  checkMetaBytes(files);
  return encodeZip(files);
}
