// Putting a saved folder in place of another. versions.ts says how a load sees this.
import { failAt, fault, quote } from '../errors.js';
import { META } from '../folder/names.js';
import { refuseTakenName, type Item } from '../folder/plan.js';
import { fileOf } from '../pieces.js';
import { followLinks, inTurn, makeNewFolder, randomName, writeNewFile } from './files.js';
import { listFolder, type Listing } from './own-files.js';
import { fs, hasCode, paths, unlessMissing, type Stats } from './system.js';
import { listSteppedAside, readOneVersion, STEPPED_ASIDE, workFolderOf } from './versions.js';

/** macOS puts this in any folder that a person looks at, so it is no reason to refuse a save. */
const FINDER_SETTINGS = '.DS_Store';

const ignore = (): undefined => undefined;

/** The path of the first file that the saved dict does not account for. */
function findStranger({ own, strangers }: Listing): string | undefined {
  const stranger = strangers.find((name) => name !== FINDER_SETTINGS);
  if (stranger !== undefined) return stranger;
  for (const [name, { inside }] of own) {
    const inner = inside && findStranger(inside);
    if (inner !== undefined) return paths().join(name, inner);
  }
  return undefined;
}

/** Only an empty folder, or one that holds a saved dict and nothing else, may be replaced. */
async function inspectOld(target: string): Promise<{ stats: Stats; listing: Listing } | undefined> {
  const refuse = (reason: string): never =>
    fault(
      'ARGUMENT',
      `${quote(target)} is not only a saved tensordict, so it is not replaced: ${reason}`,
    );
  if ((await unlessMissing(fs().stat(target)))?.isDirectory() === false)
    refuse('it is not a folder');
  const old = await readOneVersion(target, async (folder, confirm) => {
    const found = { stats: await fs().stat(folder), listing: await listFolder(folder) };
    await confirm();
    return found;
  });
  const stranger = old && findStranger(old.listing);
  if (stranger === undefined) return old;
  return old?.listing.own.has(META)
    ? refuse(`it also holds ${quote(stranger)}, which no ${META} lists`)
    : refuse(`it has no ${META} that tensordict wrote, or one of a later version`);
}

/** Each file and folder gets the permissions of the one that it replaces. */
async function writeItems(folder: string, items: Item[], old: Listing | undefined): Promise<void> {
  for (const item of items) {
    const { name, path, content } = item;
    const target = paths().join(folder, name);
    const isFolder = Array.isArray(content);
    const replaced = old?.own.get(name);
    const like = replaced?.stats.isDirectory() === isFolder ? replaced.stats : undefined;
    try {
      await (isFolder ? makeNewFolder(target, like) : writeNewFile(target, fileOf(content), like));
    } catch (error) {
      // Only the file system knows whether it tells 'a' from 'A', and how long a name may be.
      if (hasCode(error, 'EEXIST')) refuseTakenName(item);
      if (hasCode(error, 'ENAMETOOLONG'))
        failAt(path, 'KEY', 'the key is too long for a file name');
      throw error;
    }
    if (isFolder) await writeItems(target, content, replaced?.inside);
  }
}

/** Another save removes the work folder when it finds it empty, which it can be for a moment. */
async function makeDraft(draft: string, like: Stats | undefined): Promise<void> {
  for (;;) {
    await fs()
      .mkdir(paths().dirname(draft))
      .catch((error: unknown) => {
        if (!hasCode(error, 'EEXIST')) throw error;
      });
    try {
      return await makeNewFolder(draft, like);
    } catch (error) {
      const work = await unlessMissing(fs().lstat(paths().dirname(draft)));
      if (!hasCode(error, 'ENOENT') || work?.isDirectory() === false) throw error;
    }
  }
}

/** Whether a rename failed because a folder is there already. Windows says only that it may not. */
async function isInTheWay(error: unknown, target: string): Promise<boolean> {
  if (hasCode(error, 'ENOTEMPTY', 'EEXIST')) return true;
  return hasCode(error, 'EPERM') && (await unlessMissing(fs().stat(target))) !== undefined;
}

async function renameIfThere(from: string, to: string): Promise<boolean> {
  const renaming = fs().rename(from, to);
  return (await unlessMissing(renaming.then(() => true))) ?? false;
}

/**
 * Node cannot swap two folders, so the old one steps aside first. If another save's folder takes the
 * free place, that one steps aside too. Gives the paths of all that did.
 */
async function putInPlace(draft: string, target: string): Promise<string[]> {
  const asides: string[] = [];
  for (;;) {
    const aside = `${draft}-${asides.length}${STEPPED_ASIDE}`;
    if (await renameIfThere(target, aside)) asides.push(aside);
    try {
      await fs().rename(draft, target);
      return asides;
    } catch (error) {
      if (await isInTheWay(error, target)) continue;
      const latest = asides.at(-1);
      if (latest !== undefined) await fs().rename(latest, target);
      throw error;
    }
  }
}

/**
 * Deletes what a replaced folder lists. Anything else was put there while the new one was being
 * written, and moves to the same place in that. If the place is taken, it stays where it is.
 */
async function clearOut(old: string, { own, strangers }: Listing, current: string): Promise<void> {
  const moveOver = async (name: string): Promise<void> => {
    const [from, to] = [paths().join(old, name), paths().join(current, name)];
    if (!(await unlessMissing(fs().lstat(to)))) await fs().rename(from, to).catch(ignore);
  };
  for (const [name, { inside }] of own) {
    const path = paths().join(old, name);
    if (inside)
      await clearOut(path, inside, paths().join(current, name)).catch(() => moveOver(name));
    else await fs().unlink(path);
  }
  for (const name of strangers) await moveOver(name);
  // These settings are left only if the folder that they were for is gone.
  if (strangers.includes(FINDER_SETTINGS)) {
    await unlessMissing(fs().unlink(paths().join(old, FINDER_SETTINGS)));
  }
  await fs().rmdir(old);
}

async function retire(aside: string, target: string): Promise<void> {
  const retired = `${aside}.replaced`;
  await fs().rename(aside, retired);
  await clearOut(retired, await listFolder(retired), target);
}

export function replaceFolder(path: string, items: Item[]): Promise<void> {
  return inTurn(path, async () => {
    // Python makes the folders above, too.
    await fs().mkdir(paths().dirname(await followLinks(path)), { recursive: true });
    const target = await followLinks(path);
    const old = await inspectOld(target);
    const draft = paths().join(workFolderOf(target), randomName());
    try {
      await makeDraft(draft, old?.stats);
      await writeItems(draft, items, old?.listing);
      // Something may have taken the place while the files were being written.
      if (!old) await inspectOld(target);
      // A version that a killed process left aside would load again if the folder were deleted.
      const asides = await listSteppedAside(target);
      asides.push(...(await putInPlace(draft, target)));
      // The save has succeeded, whatever becomes of the old version.
      for (const aside of asides) await retire(aside, target).catch(ignore);
    } finally {
      await fs().rm(draft, { recursive: true, force: true }).catch(ignore);
      await fs().rmdir(workFolderOf(target)).catch(ignore);
    }
  });
}
