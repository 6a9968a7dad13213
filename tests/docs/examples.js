// Reads the runnable examples of a Markdown page.
import { join } from 'node:path';
import { readText, root } from '../../scripts/lib/project.js';

/** The `js` blocks of a page, each with the line that it starts on. */
export function examplesIn(page) {
  const text = readText(join(root, page));
  return Array.from(text.matchAll(/^( *)```(?:js|javascript)\n(.*?)^\1```$/gms), (match) => ({
    line: text.slice(0, match.index).split('\n').length,
    code: match[2],
  }));
}
