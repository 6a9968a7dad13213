// Splits the visitor's text into the lines that are not blank, up to a limit.

import { count } from './format.js';

export interface Lines {
  /** `number` is the line's place in the text, from 1. */
  lines: { number: number; text: string }[];
  blank: number;
  /** The limit that the text is past. It then has no lines. */
  fault?: string;
}

interface Limits {
  lines: number;
  characters: number;
  charactersInLine?: number;
}

export function splitLines(text: string, limits: Limits): Lines {
  const tooMuch = (amount: number, unit: 'lines' | 'characters'): Lines => ({
    lines: [],
    blank: 0,
    fault: `That is ${count(amount)} ${unit}, and this page takes ${count(limits[unit])} at most.`,
  });
  if (text.length > limits.characters) return tooMuch(text.length, 'characters');
  const rows = text.split(/\r\n?|\n/);
  if (rows.at(-1) === '') rows.pop();
  const lines = rows.flatMap((row, at) => (row.trim() ? { number: at + 1, text: row } : []));
  if (lines.length > limits.lines) return tooMuch(lines.length, 'lines');
  const { charactersInLine = Infinity } = limits;
  const long = lines.find((line) => line.text.length > charactersInLine);
  if (long) {
    const fault = `Line ${count(long.number)} has ${count(long.text.length)} characters, and a line may have ${count(charactersInLine)} at most.`;
    return { lines: [], blank: 0, fault };
  }
  return { lines, blank: rows.length - lines.length };
}
