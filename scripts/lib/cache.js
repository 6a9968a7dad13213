// Folders that take long to make, kept between runs and shared by every clone of the project.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const RELEASED = 'released';

/** @param {unknown} error */
const codeOf = (error) => /** @type {NodeJS.ErrnoException} */ (error).code;

/** @param {number} milliseconds */
function sleep(milliseconds) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

/**
 * Whether the process that took a turn is still at work.
 * @param {string} turn
 */
function isHeld(turn) {
  const holder = readFileSync(turn, 'utf8');
  if (holder === RELEASED) return false;
  // The file is empty for a moment while its holder writes it.
  if (holder === '') return true;
  try {
    return process.kill(Number(holder), 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

/**
 * Waits until no other process holds a lock, takes it, and returns the function that releases it.
 * Each holder creates the next numbered file, and none is removed, so two processes that find a
 * dead holder cannot both take its place.
 * @param {string} directory
 */
function lock(directory) {
  mkdirSync(directory, { recursive: true });
  for (let number = 0; ; number++) {
    const turn = join(directory, String(number));
    try {
      writeFileSync(turn, String(process.pid), { flag: 'wx' });
      return () => writeFileSync(turn, RELEASED);
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
    if (isHeld(turn)) console.error(`Waiting for the process whose id is in ${turn}.`);
    while (isHeld(turn)) sleep(100);
  }
}

/**
 * The folder that `make` fills, which is made once for each recipe, however many processes ask.
 * It is made where it stays, because a conda environment cannot be moved, and counts as made only
 * when `make` has returned.
 * @param {string} name
 * @param {unknown} recipe Everything that the folder's contents depend on, as JSON.
 * @param {(folder: string) => void} make Creates the folder, which does not exist yet.
 */
export function cachedFolder(name, recipe, make) {
  const cache = join(homedir(), '.cache/tensordict-wasm');
  const recipeText = JSON.stringify(recipe);
  const id = `${name}-${createHash('sha256').update(recipeText).digest('hex').slice(0, 8)}`;
  const folder = join(cache, id);
  const finished = join(folder, '.recipe');
  if (existsSync(finished)) return folder;

  const release = lock(join(cache, 'locks', id));
  try {
    if (existsSync(finished)) return folder;
    console.error(`Making ${folder}, which is needed only once.`);
    rmSync(folder, { recursive: true, force: true });
    make(folder);
    writeFileSync(finished, recipeText);
    return folder;
  } finally {
    release();
  }
}
