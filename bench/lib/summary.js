// The summary: the headline figures and every missed target. It is read out of the page of tables,
// so the two agree even when only one section has been measured again.
import { MISSED, toMarkdown } from './report.js';

/**
 * @typedef {object} WrittenRow
 * @property {string} section
 * @property {string} link To the heading that it stands under.
 * @property {string} name Its first cell, with the second if the first is not its own.
 * @property {Map<string, string>} cells By column.
 */

/** @type {[job: string, section: string, row: string, column: string, meaning: string][]} */
// prettier-ignore
const HEADLINES = [
  ['Padding 256 MiB in place', 'memory', '16-equal', 'in place', 'the padded size, at the peak'],
  ['The same out of place', 'memory', '16-equal', 'out of place', 'the padded size, at the peak'],
  ['Padding large tensors', 'padding', 'large', 'over memcpy', "memcpy's time"],
  ['Padding a batch of tokens', 'padding', 'tokens', 'lead', "the fastest peer's speed"],
  ['A mean over tokens, with a mask', 'math', 'masked-mean', 'lead', "the fastest peer's speed"],
  ['A matrix product', 'math', 'matmul', 'lead', "the fastest peer's speed"],
  ['Searching a large int8 index', 'quantised', '300 MB, int8 by int8', 'over float32', "float32's time"],
  ['Batching samples of mixed lengths', 'batching', 'small attention model', 'arrival ÷ batcher', 'the speed of fixed batches'],
  ['Embedding texts', 'search', 'one at a time', 'lead', "Transformers.js's speed, one at a time"],
  ['A model on two workers', 'workers', 'all-MiniLM', 'gain', "one thread's speed"],
  ['Generating text, 8 prompts at once', 'generation', 'a plain loop', 'our lead', 'the speed of one at a time'],
  ["A photo to a model's input", 'images', 'lanczos', 'lead over pica', "pica's speed"],
  ['Suppressing overlapping boxes', 'boxes', 'clustered', 'lead', "TensorFlow.js's speed"],
  ["A recording to Whisper's features", 'audio', 'features-30s', 'lead', "Transformers.js's speed"],
  ['Loading 256 MiB of safetensors', 'files', 'safetensors, load', 'over fs', 'the time of reading the file'],
];

/** Targets are set on ratios and shares, and on these. */
const JUDGED_COLUMNS = ['measured', 'longest block', 'peak'];

/** @type {(line: string) => string[]} */
const cellsOf = (line) =>
  line
    .split('|')
    .slice(1, -1)
    .map((cell) => cell.trim());

/** @type {(heading: string) => string} */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

/**
 * @param {string} page
 * @returns {WrittenRow[]} The rows of every table that a section wrote.
 */
function readRows(page) {
  const blocks = page.matchAll(/<!-- bench:(\S+) -->(.*?)<!-- \/bench:/gs);
  return [...blocks].flatMap(({ 1: section, 2: block, index }) => {
    const heading =
      page
        .slice(0, index)
        .match(/(?<=^## ).*/gm)
        ?.at(-1) ?? '';
    const link = `[${section}](tables.md#${anchorOf(heading)})`;
    return (block.match(/(^\|.*\n)+/gm) ?? []).flatMap((table) => {
      const [columns, , ...rows] = table.trim().split('\n').map(cellsOf);
      return rows.map((row) => {
        const isShared = rows.some((other) => other !== row && other[0] === row[0]);
        const name = isShared ? `${row[0]}, ${row[1]}` : row[0];
        return {
          section,
          link,
          name,
          cells: new Map(columns.map((column, at) => [column, row[at]])),
        };
      });
    });
  });
}

/** @type {(rows: WrittenRow[]) => import('./report.js').Table} */
function headlines(rows) {
  const found = HEADLINES.map(([job, section, name, column, meaning]) => {
    const row = rows.find((each) => each.section === section && each.name.startsWith(name));
    const [figure] = row?.cells.get(column)?.split(' ') ?? [];
    return {
      cells: [job, figure ? `**${figure}** ${meaning}` : 'not measured', row?.link ?? section],
    };
  });
  return { columns: ['job', 'result', 'table'], rows: found };
}

/** @type {(row: WrittenRow) => import('./report.js').Row} */
function describeMiss({ link, name, cells }) {
  const all = [...cells].slice(1).filter(([column]) => column !== 'target' && column !== 'result');
  const judged = all.filter(
    ([column, cell]) => /^[\d.]+[×%]/.test(cell) || JUDGED_COLUMNS.includes(column),
  );
  const figures = (judged.length > 0 ? judged : all).map(([column, cell]) =>
    column === 'measured' ? cell : `${column} ${cell}`,
  );
  return { cells: [link, name, figures.join(', '), cells.get('target') ?? 'under its table'] };
}

/** @param {string} page The page of tables. */
export function summarise(page) {
  const rows = readRows(page);
  const machines = new Set(page.match(/(?<=^_`npm run bench .*` on ).*(?=\._$)/gm));
  const met = rows.filter(({ cells }) => cells.get('result') === 'met');
  const missed = rows.filter(({ cells }) => cells.get('result') === MISSED).map(describeMiss);
  return [
    '## Headlines',
    toMarkdown([{ ...headlines(rows), note: `Measured on ${[...machines].join('; and on ')}.` }]),
    '## Missed targets',
    `${met.length} of ${met.length + missed.length} targets are met.`,
    ...(missed.length > 0
      ? [toMarkdown([{ columns: ['table', 'case', 'measured', 'target'], rows: missed }])]
      : []),
  ].join('\n\n');
}
