// `npm run search`: finds the lines of a file that are nearest in meaning to a query.
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import * as ort from 'onnxruntime-node';
import { ensureModel } from 'demo-shared/models';
import { loadEmbedder, SearchIndex } from './search.js';
import { readTexts, SAMPLE } from 'demo-shared/texts';

const USAGE = `Usage: npm run search -- [--file texts.txt] [--index saved.safetensors] [options] [query]

  --file    UTF-8, with one text on each line. The default is a built-in sample.
  --index   keeps the index between runs. Texts of --file that it lacks are added to it.
  --remove  a file of texts to take out of the index
  --among   a file of texts, which are then the only ones that can be found
  --top     how many texts to show; 3 by default

With a file or an index and no query, each line that you type is a query.`;

const SAMPLE_QUERIES = ['my laptop is sluggish', 'what to cook tonight', 'animals of the ocean'];
const SHOWN_CHARACTERS = 100;

function readCommandLine() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      file: { type: 'string' },
      index: { type: 'string' },
      remove: { type: 'string' },
      among: { type: 'string' },
      top: { type: 'string' },
      help: { type: 'boolean' },
    },
  });
  const top = Number(values.top ?? 3);
  if (!Number.isInteger(top) || top < 1) {
    throw new Error(`--top takes a whole number from 1, not "${values.top}"`);
  }
  return { ...values, top, query: positionals.join(' ').trim() };
}

async function* typedQueries() {
  if (process.stdin.isTTY) console.error('Type a query and press Enter. Ctrl+C quits.');
  for await (const line of createInterface({ input: process.stdin })) {
    if (line.trim() !== '') yield line.trim();
  }
}

/** @param {{ done: number, total: number | undefined }} progress */
function showProgress({ done, total }) {
  if (process.stderr.isTTY)
    process.stderr.write(done === total ? '\r\x1b[K' : `\r${done} of ${total}`);
}

/**
 * The start of a text, with no control character that could reach the terminal.
 * @param {string} text
 */
function preview(text) {
  const characters = [...text.replace(/\p{Cc}/gu, ' ')];
  const ending = characters.length > SHOWN_CHARACTERS ? '…' : '';
  return characters.slice(0, SHOWN_CHARACTERS).join('') + ending;
}

/**
 * Loads the index if it was saved before, adds and removes texts, and saves it if it changed.
 * @param {{ file?: string, saved?: string, remove?: string }} paths
 */
async function openIndex({ file, saved, remove }) {
  const wasSaved = saved !== undefined && existsSync(saved);
  // A mistyped name must not start an index of the sample.
  if (saved !== undefined && !wasSaved && file === undefined) {
    throw new Error(`there is no index ${saved} yet; give --file to make it`);
  }
  const texts = wasSaved && file === undefined ? [] : readTexts(file ?? SAMPLE);
  const unwanted = remove === undefined ? [] : readTexts(remove);
  const index = new SearchIndex(await loadEmbedder(ort, await ensureModel()));
  if (wasSaved) await index.load(saved);
  const removed = index.remove(unwanted);
  const skipped = new Set([...index.texts(), ...unwanted]);
  const added = texts.filter((text) => !skipped.has(text));
  await index.add(added, { onProgress: showProgress });
  if (saved !== undefined && added.length + removed > 0) {
    await index.save(saved);
    if (removed > 0) console.error(`Texts removed from ${saved}: ${removed}`);
    if (added.length > 0) console.error(`Texts added to ${saved}: ${added.length}`);
  }
  return index;
}

async function main() {
  const { file, index: saved, remove, among, top, query, help } = readCommandLine();
  if (help) return console.log(USAGE);
  const filter = { among: among === undefined ? undefined : readTexts(among) };
  const index = await openIndex({ file, saved, remove });
  console.log(`Texts in the index: ${index.size}`);

  const otherQueries = (file ?? saved) === undefined ? SAMPLE_QUERIES : typedQueries();
  for await (const each of query ? [query] : otherQueries) {
    console.log(`\n${preview(each)}`);
    for (const { score, text } of await index.find(each, top, filter)) {
      console.log(`${score.toFixed(3).padStart(7)}  ${preview(text)}`);
    }
  }
}

main().catch((error) => {
  console.error(`search: ${error.message}`);
  process.exitCode = 1;
});
