// Loading a saved folder from a disk.
import type { Container } from '../../index.js';
import { bytesOf } from '../dtypes.js';
import { loadFolderTree, readFolderTree, type Stored } from '../folder/read.js';
import type { Loading } from '../loading.js';
import { leavesOf } from '../tree.js';
import { diskFolder, type DiskFile } from './disk-folder.js';
import { readOneVersion } from './versions.js';

/**
 * So many of the largest files are opened first and read last. A save that comes while they are
 * being read then does no harm, so a long load is not started again and again.
 */
const FILES_HELD_OPEN = 32;

async function loadVersion(
  folder: string,
  confirm: () => Promise<void>,
  loading: Loading,
): Promise<Container> {
  loading.startAgain();
  const tree = await readFolderTree(diskFolder(folder), loading.keys);
  const leaves = leavesOf(tree);
  loading.expectData(leaves, true);
  const largest = new Set(
    [...leaves].sort((a, b) => bytesOf(b) - bytesOf(a)).slice(0, FILES_HELD_OPEN),
  );
  async function* inOrder(): AsyncGenerator<Stored<DiskFile>> {
    yield* leaves.filter((leaf) => !largest.has(leaf));
    await confirm();
    yield* largest;
  }
  try {
    for (const { file } of largest) await file?.open();
    return await loadFolderTree(tree, inOrder(), loading);
  } finally {
    for (const { file } of largest) await file?.close();
  }
}

/** `target` has no link in it. Gives undefined if there is no such folder. */
export function loadFolder(target: string, loading: Loading): Promise<Container | undefined> {
  return readOneVersion(target, (folder, confirm) => loadVersion(folder, confirm, loading));
}
