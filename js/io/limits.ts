// The limits on a file. Saving obeys them too, so that whatever is saved can be loaded.
import { fault, failAt, type Path } from './errors.js';

/** These three are the core's own, checked here before any data is read. */
export const MAX_DIMS = 16;
export const MAX_LEVELS = 64;
export const MAX_DATA_BYTES = 2 ** 32;

// The rest keep a file from exhausting the JavaScript heap, which no program can catch.
export const MAX_HEADER_BYTES = 100_000_000;
export const MAX_JSON_DEPTH = 512;
export const MAX_VALUES = 2 ** 23;
export const MAX_STRING_LENGTH = 2 ** 24;
export const MAX_STRING_BYTES = 2 ** 30;
const MAX_FILES = 100_000;
const MAX_ENTRIES = 2 ** 21;
/** This is Python's own. */
export const MAX_DIGITS = 4300;
/** A level of a tree may take a few folders, for a tensorclass or a view of a dict. */
export const MAX_FOLDER_DEPTH = 4 * MAX_LEVELS;

export function checkDataBytes(bytes: number): void {
  if (bytes > MAX_DATA_BYTES) fault('LIMIT', `${bytes} bytes of data are past the limit of 4 GiB`);
}

export function checkHeaderBytes(what: string, bytes: number): void {
  if (bytes > MAX_HEADER_BYTES) {
    fault('LIMIT', `${what} of ${bytes} bytes is past the limit of 100 MB`);
  }
}

export function checkFileCount(count: number): void {
  if (count > MAX_FILES) fault('LIMIT', `the zip is past the limit of ${MAX_FILES} files`);
}

export function checkEntryCount(count: number): void {
  if (count > MAX_ENTRIES) fault('LIMIT', 'the file is past the limit of 2^21 entries and members');
}

/** `path` leads to a container. */
export function checkLevels(path: Path): void {
  if (path.length >= MAX_LEVELS) {
    failAt(path, 'LIMIT', `the entries nest past the limit of ${MAX_LEVELS} levels`);
  }
}
