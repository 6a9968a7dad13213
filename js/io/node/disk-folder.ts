// A saved folder on a disk, as the reader of folders sees it.
import { fault, quote } from '../errors.js';
import type { SavedFile, SavedFolder } from '../folder/meta.js';
import { ByteReader, type Feed } from '../reader.js';
import { fileFeed } from './files.js';
import { fs, hasCode, paths, unlessMissing, type Stats } from './system.js';

export class DiskFile implements SavedFile {
  readonly size: number;
  private readonly path: string;
  private feed: Feed | undefined;

  constructor(path: string, size: number) {
    this.path = path;
    this.size = size;
  }

  /** A file that is open can still be read after it has been replaced. */
  async open(): Promise<Feed> {
    return (this.feed ??= await fileFeed(this.path));
  }

  async close(): Promise<void> {
    await this.feed?.close?.();
    this.feed = undefined;
  }

  async read<T>(use: (reader: ByteReader) => Promise<T>): Promise<T> {
    try {
      return await use(new ByteReader(await this.open()));
    } finally {
      await this.close();
    }
  }
}

/** Whether this system takes `name` for one file in a folder, and for nothing else. */
function isSafeName(name: string): boolean {
  if (['', '.', '..'].includes(name) || name.includes('\0')) return false;
  return paths().sep === '/' || !/[\\<>:"|?*\p{Cc}]/u.test(name);
}

/** What is at `name`, if anything is. Its real path never lies outside `root`. */
async function find(
  root: string,
  folder: string,
  name: string,
): Promise<{ path: string; stats: Stats } | undefined> {
  if (!name.split('/').every(isSafeName)) return undefined;
  try {
    const joined = paths().join(folder, name);
    const stats = await unlessMissing(fs().lstat(joined));
    if (!stats) return undefined;
    if (!stats.isSymbolicLink() && !name.includes('/')) return { path: joined, stats };
    const path = await fs().realpath(joined);
    if (!path.startsWith(paths().join(root, paths().sep))) {
      fault('FORMAT', `${quote(name)} is a link that leads out of the folder`);
    }
    return { path, stats: await fs().stat(path) };
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'ELOOP')) return undefined;
    throw error;
  }
}

/** `root` must be a real path, with no link in it. */
export function diskFolder(root: string, path = root): SavedFolder<DiskFile> {
  return {
    id: path,
    names: () => fs().readdir(path),
    async file(name) {
      const found = await find(root, path, name);
      return found?.stats.isFile() ? new DiskFile(found.path, found.stats.size) : undefined;
    },
    async folder(name) {
      const found = await find(root, path, name);
      return found?.stats.isDirectory() ? diskFolder(root, found.path) : undefined;
    },
  };
}
