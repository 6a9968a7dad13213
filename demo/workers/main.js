// Embeds the lines of a file on several cores, and can save the vectors.
import { open } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { ensureModel } from 'demo-shared/models';
import { readTexts, SAMPLE } from 'demo-shared/texts';
import { startEmbedder } from './embedder.js';

/** Each worker holds a copy of the model, so a large machine does not get one for every core. */
const DEFAULT_WORKERS = Math.min(availableParallelism(), 4);

const USAGE = `Usage: npm run workers -- [--file texts.txt] [--out vectors.jsonl] [--workers N]

  --file     UTF-8, with one text on each line. The default is a built-in sample.
  --out      a new file, which gets one { "text", "vector" } on each line
  --workers  how many workers run the model. The default is ${DEFAULT_WORKERS}.`;

async function main() {
  const text = /** @type {const} */ ({ type: 'string' });
  const { values } = parseArgs({
    options: { file: text, out: text, workers: text, help: { type: 'boolean' } },
  });
  if (values.help) return console.log(USAGE);
  const workers = Number(values.workers ?? DEFAULT_WORKERS);
  const most = Math.max(2, availableParallelism());
  if (!Number.isInteger(workers) || workers < 1 || workers > most) {
    throw new Error(`--workers takes a whole number from 1 to ${most}, not "${values.workers}"`);
  }
  const texts = readTexts(values.file ?? SAMPLE);
  const folder = await ensureModel();
  const out = values.out === undefined ? undefined : await open(values.out, 'wx');

  const start = performance.now();
  const { batcher, close } = await startEmbedder(folder, workers);
  try {
    for await (const { text, vector } of batcher.stream(texts)) {
      await out?.appendFile(`${JSON.stringify({ text, vector: [...vector] })}\n`);
    }
  } finally {
    await Promise.all([close(), out?.close()]);
  }
  const { completed, batches } = batcher.stats();
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  console.log(`Texts: ${completed}, batches: ${batches}, workers: ${workers}, time: ${seconds} s`);
}

main().catch((error) => {
  console.error(`workers: ${error.message}`);
  process.exitCode = 1;
});
