// The lines that wait to be added: what is typed, or text files in its place.

import sample from 'demo-shared/sample.txt?raw';
import { checkSize, messageOf, MiB, plural } from '../shared/format.js';
import { splitLines } from '../shared/lines.js';
import type { Outcome } from '../shared/messages.js';
import { kept } from '../shared/state.js';
import { MAX_LINE_CHARACTERS } from './embedder.js';

const MAX_FILE_BYTES = 16 * MiB;
const LIMITS = { lines: 50_000, characters: MAX_FILE_BYTES, charactersInLine: MAX_LINE_CHARACTERS };

export { sample };
export const typed = kept('text to search', sample);
/** A file stays out of the text box, which would take seconds to lay out a large one. */
export const textFile = kept<{ name: string; text: string } | null>('file to search', null);

/** Each different line once, trimmed. */
export function distinctLines(text: string): { lines: string[]; repeats: number; fault?: string } {
  const { lines: all, fault } = splitLines(text, LIMITS);
  const lines = [...new Set(all.map((line) => line.text.trim()))];
  return { lines, repeats: all.length - lines.length, fault };
}

async function readText(file: File): Promise<string> {
  checkSize(file, MAX_FILE_BYTES);
  const bytes = await file.arrayBuffer();
  const notText = `${file.name} is not UTF-8 text. If it is text, save it again as UTF-8.`;
  // Zero bytes are valid UTF-8, but only binary files and UTF-16 have them.
  if (new Uint8Array(bytes).includes(0)) throw new Error(notText);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    throw new Error(notText, { cause: error });
  }
}

/** Puts the files' lines together in place of those that waited. Says what was not taken. */
export async function takeTextFiles(files: File[]): Promise<Outcome[]> {
  const taken: File[] = [];
  const faults: string[] = [];
  const parts: string[] = [];
  const room = { ...LIMITS };
  for (const file of files) {
    try {
      const text = await readText(file);
      const { lines, fault } = splitLines(text, LIMITS);
      if (fault) throw new Error(`${file.name} is too long. ${fault}`);
      if (lines.length === 0) throw new Error(`${file.name} has no lines of text.`);
      if (lines.length > room.lines || text.length > room.characters) {
        throw new Error(`${file.name} is too much beside the other files. Add it after them.`);
      }
      room.lines -= lines.length;
      room.characters -= text.length + 1;
      parts.push(text);
      taken.push(file);
    } catch (error) {
      faults.push(messageOf(error));
    }
  }
  if (taken.length > 0) {
    const others = taken.length > 1 ? `, with ${plural(taken.length - 1, 'more file')},` : '';
    textFile.set({ name: taken[0].name + others, text: parts.join('\n') });
  }
  if (faults.length === 0) return [];
  const title = taken.length > 0 ? 'Not every file was taken.' : 'Your lines stay as they were.';
  return [{ title, detail: faults.join(' ') }];
}
