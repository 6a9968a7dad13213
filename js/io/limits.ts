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
export const MAX_ARRAYS = 100_000;

export function checkDataBytes(bytes: number): void {
  if (bytes > MAX_DATA_BYTES) fault('LIMIT', `${bytes} bytes of data are past the limit of 4 GiB`);
}

export function checkHeaderBytes(what: string, bytes: number): void {
  if (bytes > MAX_HEADER_BYTES) {
    fault('LIMIT', `${what} of ${bytes} bytes is past the limit of 100 MB`);
  }
}

/** `path` leads to a container. */
export function checkLevels(path: Path): void {
  if (path.length >= MAX_LEVELS) {
    failAt(path, 'LIMIT', `the entries nest past the limit of ${MAX_LEVELS} levels`);
  }
}
