// Reading one whole version of a folder while other saves, in any process, replace it.
//
// A save never changes a folder. It writes a new one in a work folder beside it, moves the old one
// into that work folder, and renames the new one. So what was read is one version if the same folder
// is still there afterwards. Between the two renames, and after a process was killed there, the
// version to read is the one in the work folder.
import { fault, quote } from '../errors.js';
import { besideTarget } from './files.js';
import { fs, paths, unlessMissing } from './system.js';

/** Ends the name of a whole version that has stepped aside. It loses that name before it is deleted. */
export const STEPPED_ASIDE = '.old';

/** A save can finish, and the next one reach its renames, between two looks. */
const LOOKS = 5;
const MAX_READS = 100;

export function workFolderOf(target: string): string {
  return besideTarget(target, '.saving.partial');
}

export async function listSteppedAside(target: string): Promise<string[]> {
  const work = workFolderOf(target);
  const names = (await unlessMissing(fs().readdir(work))) ?? [];
  return names
    .filter((name) => name.endsWith(STEPPED_ASIDE))
    .map((name) => paths().join(work, name));
}

async function findSteppedAside(target: string): Promise<string | undefined> {
  let latest: { path: string; time: number } | undefined;
  for (const path of await listSteppedAside(target)) {
    const time = (await unlessMissing(fs().stat(path)))?.ctimeMs;
    if (time !== undefined && (!latest || time > latest.time)) latest = { path, time };
  }
  return latest?.path;
}

/** Where the folder `target` is now, if it is anywhere. */
async function findCurrent(target: string): Promise<string | undefined> {
  for (let look = 0; look < LOOKS; look++) {
    const stats = await unlessMissing(fs().stat(target));
    if (stats) return stats.isDirectory() ? target : undefined;
    const aside = await findSteppedAside(target);
    if (aside !== undefined) return aside;
  }
  return undefined;
}

class Replaced extends Error {}

/**
 * Runs `read` on the current version, and again for as long as that is replaced under it. `read` must
 * call `confirm` once it has no more need of paths. Gives undefined if there is no such folder.
 */
export async function readOneVersion<T>(
  target: string,
  read: (folder: string, confirm: () => Promise<void>) => Promise<T>,
): Promise<T | undefined> {
  for (let count = 0; count < MAX_READS; count++) {
    const folder = await findCurrent(target);
    if (folder === undefined) return undefined;
    // While the folder is open, no later one can be given its number.
    const handle = await unlessMissing(fs().open(folder, 'r'));
    if (!handle) continue;
    const isStillThere = async (): Promise<boolean> => {
      const now = await unlessMissing(fs().stat(folder, { bigint: true }));
      return now?.ino === (await handle.stat({ bigint: true })).ino;
    };
    try {
      return await read(folder, async () => {
        if (!(await isStillThere())) throw new Replaced();
      });
    } catch (error) {
      if (!(error instanceof Replaced) && (await isStillThere())) throw error;
    } finally {
      await handle.close();
    }
  }
  return fault('LIMIT', `${quote(target)} was replaced ${MAX_READS} times while it was being read`);
}
