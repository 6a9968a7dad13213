// What a section hands back, and how that becomes Markdown.
import os from 'node:os';

/**
 * @typedef {import('./timing.js').Options & { wants: (name: string) => boolean }} Context
 * @typedef {(context: Context) => Promise<Table[]>} Section
 * @typedef {{ cells: string[], met?: boolean }} Row `met` says whether the row reached its target.
 * @typedef {object} Table
 * @property {string[]} columns
 * @property {Row[]} rows
 * @property {string} [note]
 * @property {boolean} [skipped] Nothing was measured, so the docs keep the figures that they have.
 * @property {import('./chart.js').Bar[]} [bars] Drawn as the page's chart.
 */

export const MISSED = '**missed**';

/** @param {Row} row */
function verdict({ met }) {
  if (met === undefined) return '';
  return met ? 'met' : MISSED;
}

/** @param {Table} table */
function tableToMarkdown({ columns, rows, note }) {
  const judged = rows.some((row) => row.met !== undefined);
  const header = judged ? [...columns, 'result'] : columns;
  const body = rows.map((row) => (judged ? [...row.cells, verdict(row)] : row.cells));
  const widths = header.map((title, at) =>
    Math.max(3, title.length, ...body.map((cells) => cells[at].length)),
  );
  const lines = [header, widths.map((width) => '-'.repeat(width)), ...body].map(
    (cells) => `| ${cells.map((cell, at) => cell.padEnd(widths[at])).join(' | ')} |`,
  );
  return [...lines, ...(note ? ['', note] : [])].join('\n');
}

/** @param {Table[]} tables */
export const toMarkdown = (tables) => tables.map(tableToMarkdown).join('\n\n');

export function describeMachine() {
  const processor = `${os.cpus()[0].model.trim()}, ${os.availableParallelism()} cores`;
  return `${processor}, ${os.type()} ${os.arch()}, Node ${process.versions.node}`;
}
