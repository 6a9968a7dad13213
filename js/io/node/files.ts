// Reading a file, and replacing one so that the old one is whole until the new one is.
import { fault, quote } from '../errors.js';
import type { Encoded } from '../pieces.js';
import { READ_AHEAD_BYTES, type Feed } from '../reader.js';
import { builtin, fs, paths, unlessMissing, type FileHandle, type Stats } from './system.js';

const PERMISSIONS = 0o777;
const MAX_LINKS = 40;
/** In characters, of up to four bytes each. A name may have 255 bytes. */
const LONGEST_NAME = 50;

export async function fileFeed(path: string): Promise<Feed> {
  const file = await fs().open(path, 'r');
  const close = (): Promise<void> => file.close().catch(() => undefined);
  const stats = await file.stat().catch(async (error: unknown) => {
    await close();
    throw error;
  });
  // A pipe has no size and no positions.
  const size = stats.isFile() ? stats.size : undefined;
  return {
    size,
    async read(position, room) {
      const into = room.length < READ_AHEAD_BYTES ? new Uint8Array(READ_AHEAD_BYTES) : room;
      const { bytesRead } = await file.read(
        into,
        0,
        into.length,
        size === undefined ? null : position,
      );
      return into.subarray(0, bytesRead);
    },
    close,
  };
}

/** Node's own `writeFile` would split a piece, and wait for a turn of the event loop in between. */
async function writeAll(file: FileHandle, bytes: Uint8Array): Promise<void> {
  for (let done = 0; done < bytes.length;) done += (await file.write(bytes, done)).bytesWritten;
}

/** Resolves once the bytes are on the disk. The file gets the permissions of `like`, if given. */
export async function writeNewFile(path: string, content: Encoded, like?: Stats): Promise<void> {
  const file = await fs().open(path, 'wx', like && like.mode & PERMISSIONS);
  try {
    // The umask may have taken some of them away.
    if (like) await file.chmod(like.mode & PERMISSIONS);
    await content.writeTo((bytes) => writeAll(file, bytes));
    await file.sync();
  } finally {
    await file.close();
  }
}

export async function makeNewFolder(path: string, like?: Stats): Promise<void> {
  await fs().mkdir(path);
  if (like) await fs().chmod(path, like.mode & PERMISSIONS);
}

/** The last save that was asked for at each path, while it is under way. */
const latestSaves = new Map<string, Promise<unknown>>();

/** Saves to one path take turns, so the last to be asked for is the one that stays. */
export async function inTurn(path: string, save: () => Promise<void>): Promise<void> {
  const turn = (latestSaves.get(path) ?? Promise.resolve()).then(save, save);
  latestSaves.set(path, turn);
  try {
    await turn;
  } finally {
    if (latestSaves.get(path) === turn) latestSaves.delete(path);
  }
}

/** Where a path leads, with no link left in it. Unlike `realpath`, it needs nothing to be there. */
export async function followLinks(path: string, hops = 0): Promise<string> {
  const real = await unlessMissing(fs().realpath(path));
  const above = paths().dirname(path);
  if (real !== undefined || above === path) return real ?? path;
  const folder = await followLinks(above, hops);
  const target = paths().join(folder, paths().basename(path));
  if (!(await unlessMissing(fs().lstat(target)))?.isSymbolicLink()) return target;
  if (hops === MAX_LINKS) fault('ARGUMENT', `the links at ${quote(path)} go round in a circle`);
  return followLinks(paths().resolve(folder, await fs().readlink(target)), hops + 1);
}

export function randomName(): string {
  return Math.random().toString(36).slice(2);
}

/** A path beside `target` whose name has `ending` added, and is still not too long for a name. */
export function besideTarget(target: string, ending: string): string {
  const name = paths().basename(target);
  const start = Array.from(name).slice(0, LONGEST_NAME).join('');
  // Two long names may start alike.
  const rest = start === name ? '' : builtin('crypto').hash('sha1', name).slice(0, 16);
  return paths().join(paths().dirname(target), start + rest + ending);
}

export function replaceFile(path: string, content: Encoded): Promise<void> {
  return inTurn(path, async () => {
    const target = await followLinks(path);
    const old = await unlessMissing(fs().stat(target));
    if (old && !old.isFile()) {
      fault('ARGUMENT', `${quote(path)} is not a file, so it is not replaced`);
    }
    const draft = besideTarget(target, `.${randomName()}.partial`);
    try {
      await writeNewFile(draft, content, old);
      await fs().rename(draft, target);
    } catch (error) {
      await fs()
        .unlink(draft)
        .catch(() => undefined);
      throw error;
    }
  });
}
