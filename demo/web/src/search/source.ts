// The lines that wait to be added: what is typed, or a text file in its place.

import { checkSize, messageOf, MiB } from '../shared/format.js';
import { splitLines } from '../shared/lines.js';
import { kept, State } from '../shared/state.js';
import sample from 'demo-shared/sample.txt?raw';

const MAX_FILE_BYTES = 16 * MiB;
const LIMITS = { lines: 50_000, characters: MAX_FILE_BYTES };

export const typed = kept('text to search', sample);
/** A file stays out of the text box, which would take seconds to lay out a large one. */
export const textFile = kept<{ name: string; text: string } | null>('file to search', null);
export const fileFault = new State<string | null>(null);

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

export async function chooseTextFile(file: File): Promise<void> {
  try {
    const text = await readText(file);
    const { lines, fault } = splitLines(text, LIMITS);
    if (fault) throw new Error(`${file.name} is too long. ${fault}`);
    if (lines.length === 0) throw new Error(`${file.name} has no lines of text.`);
    textFile.set({ name: file.name, text });
    fileFault.set(null);
  } catch (error) {
    fileFault.set(messageOf(error));
  }
}
