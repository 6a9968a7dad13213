// The example of demo/transcribe with the real whisper-tiny: beside Python, at the edges of its
// windows, and in a browser's worker.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import * as ort from 'onnxruntime-node';
import { chromium } from 'playwright-core';
import { cat, scope, tensor, zeros } from 'tensordict-wasm';
import { readModelFile } from '../../demo/transcribe/model.js';
import { readRecording } from '../../demo/transcribe/recording.js';
import { loadTranscriber, SAMPLE_RATE } from '../../demo/transcribe/transcriber.js';
import { findChromium, noChromium } from '../../scripts/lib/chromium.js';
import { python } from '../../scripts/lib/python.js';
import { test } from '../support/index.js';
import { SENTENCES, speak } from './speech.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const SAMPLE = here('../../demo/transcribe/sample.mp3');
const transcribe = await loadTranscriber(ort, readModelFile, {
  sessionOptions: { intraOpNumThreads: 1 },
});

/** Takes tensors, and frees them. */
async function resultsFor(...recordings) {
  const results = [];
  for await (const result of transcribe(recordings.map((samples) => ({ name: '', samples })))) {
    results.push(result);
  }
  for (const samples of recordings) samples.dispose();
  return results;
}

test("short clips get Python's tokens, in the language that is spoken", async () => {
  const clips = [
    await speak('Yes.'),
    await speak(SENTENCES.slice(0, 3).join(' ')),
    await speak('Guten Morgen. Ich habe heute keine Zeit.', 'de'),
    await speak('Buenos días, señor. ¿Dónde está la estación?', 'es'),
  ];
  const results = await resultsFor(...clips.map((clip) => tensor(clip)));
  const input = JSON.stringify(clips.map((clip) => [...clip]));
  const expected = JSON.parse(python([here('whisper_reference.py')], { input }));
  assert.deepEqual(
    results.map(({ tokens }) => tokens),
    expected,
  );
  assert.match(results[2].text, /^Guten Morgen/);
});

const wordsOf = (text) => text.toLowerCase().match(/[a-z']+/g) ?? [];

/** How many words to pass over in each of two texts, up to three, the fewest first. */
const SKIPS = [0, 1, 2, 3]
  .flatMap((inHeard) => [0, 1, 2, 3].map((inSpoken) => [inHeard, inSpoken]))
  .sort(([a, b], [c, d]) => a + b - (c + d));

/** The model may hear "is open" as "opened". But no word may be left out, or added, on its own. */
function assertSameWords(text, sentences) {
  const [heard, spoken] = [wordsOf(text), wordsOf(sentences.join(' '))];
  const agreeAfter = ([a, b]) => String(heard.slice(a, a + 2)) === String(spoken.slice(b, b + 2));
  let misheard = 0;
  while (heard.length + spoken.length > 0) {
    const [inHeard, inSpoken] = heard[0] === spoken[0] ? [1, 1] : (SKIPS.find(agreeAfter) ?? []);
    assert.ok(inHeard > 0 && inSpoken > 0, `it differs at "${spoken.slice(0, 4)}": ${text}`);
    if (heard[0] !== spoken[0]) misheard++;
    heard.splice(0, inHeard);
    spoken.splice(0, inSpoken);
  }
  assert.ok(misheard <= 4, text);
}

test("no word is lost or doubled where a window's edge cuts through speech", async () => {
  const speech = await speak(SENTENCES.join(' '));
  assert.ok(speech.length > 50 * SAMPLE_RATE, 'it takes three windows');
  const delayed = (seconds) => scope(() => tensor(speech).pad([seconds * SAMPLE_RATE, 0]));
  for (const { text } of await resultsFor(delayed(0), delayed(1.5))) {
    assertSameWords(text, SENTENCES);
  }
});

test('no word is lost or invented where windows meet in a pause, or hold only silence', async () => {
  const [before, after] = [SENTENCES.slice(0, 5), SENTENCES.slice(6, 11)];
  const [first, second] = [await speak(before.join(' ')), await speak(after.join(' '))];
  assert.ok(first.length < 20 * SAMPLE_RATE, 'it ends before the second window starts');
  const resumedAt = (seconds) =>
    scope(() =>
      cat([tensor(first), zeros([seconds * SAMPLE_RATE - first.length]), tensor(second)]),
    );
  for (const { text } of await resultsFor(resumedAt(30), resumedAt(50))) {
    assertSameWords(text, [...before, ...after]);
  }
});

/** Serves an empty page, the worker's bundle, and the files that the worker asks for. */
async function startServer() {
  const { outputFiles } = await build({
    entryPoints: [here('whisper-worker.js')],
    bundle: true,
    format: 'esm',
    // audio-decode names one codec that it does not install.
    external: ['node:*', '@audio/decode-ape'],
    write: false,
  });
  const runtime = here('node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.wasm');
  const routes = {
    '/': ['text/html', '<link rel="icon" href="data:,">'],
    '/worker.js': ['text/javascript', outputFiles[0].text],
    '/ort.wasm': ['application/wasm', await readFile(runtime)],
    '/sample.mp3': ['audio/mpeg', await readFile(SAMPLE)],
  };
  const server = createServer(async ({ url }, response) => {
    const [type, body] = routes[url] ?? ['application/octet-stream', await readModelFile(url)];
    response.writeHead(200, { 'content-type': type }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

test('a worker in Chromium turns an MP3 into the text that Node does', async (context) => {
  const server = await startServer();
  context.after(() => server.close());
  const executablePath = findChromium() ?? assert.fail(noChromium);
  const browser = await chromium.launch({ executablePath });
  context.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  const text = await page.evaluate(
    () =>
      new Promise((resolve, reject) => {
        const worker = new Worker('/worker.js', { type: 'module' });
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = ({ message }) => reject(new Error(message));
        worker.postMessage('sample.mp3');
      }),
  );
  const [inNode] = await resultsFor(await readRecording(SAMPLE, SAMPLE_RATE));
  assert.match(text, /morning train/);
  assert.equal(text, inNode.text);
});
