// Writes a section's figures into the page of tables, and the summary and the chart that follow from them.
import { readFile, writeFile } from 'node:fs/promises';
import { drawChart } from './chart.js';
import { describeMachine, toMarkdown } from './report.js';
import { summarise } from './summary.js';

const TABLES = new URL('../tables.md', import.meta.url);
const SUMMARY = new URL('../README.md', import.meta.url);
const CHART = new URL('../../docs/performance.svg', import.meta.url);

/**
 * Replaces what stands between a block's two markers, and gives the new page.
 * @param {URL} file
 * @param {string} block
 * @param {string} text
 */
async function writeBlock(file, block, text) {
  const page = await readFile(file, 'utf8');
  const [open, close] = [`<!-- bench:${block} -->`, `<!-- /bench:${block} -->`];
  const [start, end] = [page.indexOf(open), page.indexOf(close)];
  if (start < 0 || end < start) throw new Error(`${file.pathname} lacks ${open} … ${close}`);
  const written = [page.slice(0, start) + open, text, page.slice(end)].join('\n\n');
  await writeFile(file, written);
  return written;
}

/**
 * @param {string} section
 * @param {import('./report.js').Table[]} tables
 */
export async function writeToDocs(section, tables) {
  const source = `_\`npm run bench -- ${section}\` on ${describeMachine()}._`;
  const page = await writeBlock(TABLES, section, `${toMarkdown(tables)}\n\n${source}`);
  await writeBlock(SUMMARY, 'summary', summarise(page));
  for (const { bars } of tables) if (bars) await writeFile(CHART, drawChart(bars));
}
