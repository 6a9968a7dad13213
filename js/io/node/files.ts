// Reading a file, and replacing a file or a folder so that the old one is whole until the new one is.
import { fault, quote } from '../errors.js';
import type { Encoded } from '../pieces.js';
import { READ_AHEAD_BYTES, type Feed } from '../reader.js';
import { fs, paths, unlessMissing, type FileHandle, type Stats } from './system.js';

const PERMISSIONS = 0o777;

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
  const file = await fs().open(path, 'wx');
  try {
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

export function remove(path: string): Promise<void> {
  return fs().rm(path, { recursive: true, force: true });
}

/** The last save that was asked for at each path, while it is under way. */
const latestSaves = new Map<string, Promise<unknown>>();

/** Saves to one path take turns, so the last to be asked for is the one that stays. */
async function inTurn(path: string, save: () => Promise<void>): Promise<void> {
  const turn = (latestSaves.get(path) ?? Promise.resolve()).then(save, save);
  latestSaves.set(path, turn);
  try {
    await turn;
  } finally {
    if (latestSaves.get(path) === turn) latestSaves.delete(path);
  }
}

export interface Replacement {
  /** Where the result goes. If the path was a link, this is what the link leads to. */
  target: string;
  old: Stats | undefined;
  /** A free path beside `target`. Whatever is still there afterwards is removed. */
  draft: string;
}

export function replacing(
  path: string,
  replace: (places: Replacement) => Promise<void>,
): Promise<void> {
  return inTurn(path, async () => {
    const target = (await unlessMissing(fs().realpath(path))) ?? path;
    const old = await unlessMissing(fs().stat(target));
    // The name is cut so that the draft's is never too long where the target's is not.
    const start = Array.from(paths().basename(target)).slice(0, 50).join('');
    const name = `${start}.${Math.random().toString(36).slice(2)}.partial`;
    const draft = paths().join(paths().dirname(target), name);
    try {
      await replace({ target, old, draft });
    } catch (error) {
      await remove(draft).catch(() => undefined);
      throw error;
    }
  });
}

export function replaceFile(path: string, content: Encoded): Promise<void> {
  return replacing(path, async ({ target, old, draft }) => {
    if (old && !old.isFile())
      fault('ARGUMENT', `${quote(path)} is not a file, so it is not replaced`);
    await writeNewFile(draft, content, old);
    await fs().rename(draft, target);
  });
}
