// Reads the texts to search: one for each line of a file.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const SAMPLE = fileURLToPath(new URL('sample.txt', import.meta.url));

/**
 * The lines of a UTF-8 file that are not blank. The decoder drops a byte order mark.
 * @param {string} path
 */
export function readTexts(path) {
  let contents;
  try {
    contents = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new Error(`cannot read ${path}: ${/** @type {Error} */ (error).message}`, {
      cause: error,
    });
  }
  const texts = contents
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);
  if (texts.length === 0) throw new Error(`${path} has no text to search`);
  return texts;
}
