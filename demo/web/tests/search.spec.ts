// The Search view: the real model and the copied code, and the rest on a stand-in model.

import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect } from '@playwright/test';
import { tensor, TensorDict, zeros, type Entries, type Tensor } from 'tensordict-wasm';
import { load, toBytes } from 'tensordict-wasm/io';
import { HUB, standInModel, test } from './hub.js';
import { button, checkLooks, copyCode, excuse, goTo, open } from './page.js';
import {
  add,
  choose,
  downloadIndex,
  drop,
  expectBest,
  expectSize,
  linesBox,
  manyLines,
  matches,
  OLD_INDEX,
  openWithModel,
} from './search-steps.js';

test('the real model finds meaning, and the copied code agrees with the page', async ({
  page,
  hub,
}) => {
  test.slow();
  const weights = join(hub.folder, 'onnx/model.onnx');
  hub.sendWeights = (response) => response.end(readFileSync(weights));
  await open(page, 'view=search');
  const bytes = statSync(weights).size + statSync(join(hub.folder, 'tokenizer.json')).size;
  await expect(
    page.getByText(`${(bytes / 2 ** 20).toFixed(1)} MiB from huggingface.co`),
  ).toBeVisible();
  await checkLooks(page);
  expect(hub.requests).toEqual([]);

  await openWithModel(page);
  await add(page);
  await expectBest(page, 'animals of the ocean', /Coral reefs|whales/);
  await expectBest(page, 'my laptop is sluggish', /computer will run faster|PC crawl/);
  await checkLooks(page);

  // It runs inside this package, where its imports are installed.
  const cwd = fileURLToPath(new URL('../build/copied/', import.meta.url));
  mkdirSync(cwd, { recursive: true });
  const program = (await copyCode(page)).replace(HUB, hub.url);
  writeFileSync(join(cwd, 'search.mjs'), program);
  const downloaded = await downloadIndex(page);
  writeFileSync(join(cwd, 'index.safetensors'), downloaded);
  const env = { ...process.env, FORCE_COLOR: '0' };
  const { stdout } = await promisify(execFile)(process.execPath, ['search.mjs'], { cwd, env });
  const [, best, score] = /text: \[\s*'(.*?)'.*score: \[\s*([\d.]+)/s.exec(stdout)!;
  expect(best).toBe('A full disk can make a PC crawl.');
  expect(readFileSync(join(cwd, 'index.safetensors')).equals(downloaded)).toBe(true);

  await linesBox(page).fill(best);
  await add(page);
  await expect(matches(page).filter({ hasText: best })).toContainText(Number(score).toFixed(3));
  await page.getByLabel('Open an index').setInputFiles(join(cwd, 'example.safetensors'));
  await expect(page.getByText('has 3 lines. Added 1 new one.')).toBeVisible();
  await choose(page, 'Open an index', 'old', readFileSync(OLD_INDEX));
  await expect(page.getByText('old has 3 lines. Added 1 new one.')).toBeVisible();

  hub.sendWeights = (response) => response.end(standInModel());
  // One line, of which only the end, past the first 512 tokens, has the query's words.
  const lines = "lines = ['red '.repeat(520) + 'my laptop is sluggish '.repeat(200)];";
  writeFileSync(join(cwd, 'one.mjs'), program.replace(/lines = \[.*\];/, lines));
  const one = await promisify(execFile)(process.execPath, ['one.mjs'], { cwd, env });
  expect(Number(/score: \[\s*(\S+)/.exec(one.stdout)![1])).toBeGreaterThan(0.5);
});

test('a download shows progress, can be stopped, and can be retried', async ({
  page,
  hub,
  faults,
}) => {
  hub.sendWeights = (response) => response.write(Buffer.alloc(2 ** 21));
  await open(page, 'view=search');
  await button(page, 'Download the model').click();
  await expect(page.getByText(/Downloading: 1[67]\.\d MiB of 10\d\.\d MiB/)).toBeVisible();
  await checkLooks(page);
  await button(page, 'Stop').click();
  await expect(page.getByRole('progressbar')).toHaveCount(0);

  let retry = button(page, 'Download the model');
  const whole = Buffer.from(standInModel());
  const changed = Buffer.from(whole.toString('latin1').replace('Sin', 'S?n'), 'latin1');
  for (const [status, type, body, message] of [
    [503, 'text/plain', 'busy', /huggingface.co.*model.onnx: the status is 503/],
    [200, 'text/plain', whole.subarray(0, 900), /model’s file is damaged/],
    [200, 'text/html', '<p>', /the answer is a web page/],
    [200, 'text/plain', changed, /model’s file is damaged/],
    [200, 'text/plain', '', /the answer is empty/],
  ] as const) {
    hub.sendWeights = (response) => response.writeHead(status, { 'content-type': type }).end(body);
    await retry.click();
    await expect(page.getByRole('alert')).toContainText(message);
    retry = button(page, 'Try again');
  }
  await checkLooks(page);
  await expect.poll(() => page.workers().length).toBe(0);
  hub.sendWeights = (response) => response.end(standInModel());
  await retry.click();
  await expect(page.getByText('Ready.')).toBeVisible();
  excuse(faults, /status of 503/);
});

test('lines are appended, outlast a reload, and go to a file and back', async ({ page, hub }) => {
  await openWithModel(page);
  await add(page, 'red apples\ngreen pears\n\n red apples');
  await expect(page.getByTestId('line-count')).toHaveText('2 lines. 1 repeat skipped.');
  await drop(page, { 'more.txt': '\ufeffgreen pears\r\n<b>blue</b> plums\r\n' });
  await expect(page.getByText('1 to add.')).toBeVisible();
  await add(page);
  await expectBest(page, '<b>blue</b> plums', '1.000<b>blue</b> plums');

  await page.reload();
  await expect(matches(page)).toHaveCount(3);
  expect(hub.requests).toHaveLength(2);
  const file = await downloadIndex(page);
  const saved = await load(file);
  expect(new Set(saved.toList().text as string[])).toEqual(
    new Set(['red apples', 'green pears', '<b>blue</b> plums']),
  );
  expect((saved.get('vector') as Tensor).shape).toEqual([3, 384]);

  page.once('dialog', (dialog) => void dialog.accept());
  await button(page, 'Clear').click();
  await expectSize(page, 0);
  await drop(page, { 'index.safetensors': file });
  await expectBest(page, 'red apples', '1.000red apples');
  await choose(page, 'Open an index', 'again', file);
  await expect(page.getByText('again has 3 lines. Added 0 new ones.')).toBeVisible();

  await button(page, 'Remove').click();
  await expect.poll(() => page.workers().length).toBe(0);
  await page.reload();
  await expect(button(page, 'Download the model')).toBeEnabled();
  await expectSize(page, 3);
});

test('a file that is not text or not an index is explained, and loses nothing', async ({
  page,
}) => {
  await openWithModel(page);
  await add(page, 'red apples');
  for (const [data, message] of [
    [await page.screenshot(), 'is not UTF-8 text'],
    [Buffer.from('wide', 'utf16le'), 'is not UTF-8 text'],
    [' \n', 'has no lines of text'],
    [Buffer.from('café', 'latin1'), 'is not UTF-8 text'],
    ['x\n'.repeat(50_001), '50,001 lines, and this page takes 50,000'],
    [`x\n${'x'.repeat(100_001)}`, 'Line 2 has 100,001 characters'],
  ] as const) {
    const name = `${data.length}.txt`;
    await choose(page, 'Choose a text file', name, data);
    await expect(page.getByRole('alert')).toContainText(new RegExp(`${name}.*${message}`));
  }

  const saved = (entries: Entries): Promise<Uint8Array> =>
    toBytes(new TensorDict(entries, { batchSize: [1] }));
  const vector = zeros([1, 384]).add(384 ** -0.5);
  for (const [data, message] of [
    ['some notes, which are only text', 'did not open as an index'],
    [(await saved({ text: ['a'], vector })).subarray(0, -8), /cut short|ends/],
    [await toBytes(tensor([1])), 'lacks the entries'],
    [await saved({ text: ['a'], vector: [[1, 0]] }), 'one vector of 384 numbers'],
    [await saved({ text: ['a'], vector: vector.mul(NaN) }), 'not all of length 1'],
    [await saved({ text: [7], vector }), 'its lines are not text'],
  ] as const) {
    await choose(page, 'Open an index', 'bad.safetensors', data);
    await expect(page.getByRole('alert').last()).toContainText(message);
  }
  await checkLooks(page);
  await page.reload();
  await expect(linesBox(page)).toHaveValue('red apples');
  await expectSize(page, 1);
  await expectBest(page, 'red apples', '1.000red apples');
});

test('20,000 lines are shared among the workers, and can be stopped and searched meanwhile', async ({
  page,
}) => {
  test.slow();
  await openWithModel(page, 'workers=3');
  await choose(page, 'Choose a text file', 'notes.txt', manyLines(20_000));
  await expect(page.getByText('20,000 to add.')).toBeVisible();
  // Pressed from inside the page, as the first lines arrive, so that no machine is too fast for it.
  await button(page, 'Add to the index').click();
  await page.waitForFunction(() => {
    if (!/Embedded [1-9]/.test(document.querySelector('.search')!.textContent)) return false;
    [...document.querySelectorAll('button')].find((each) => each.textContent === 'Stop')!.click();
    return true;
  });
  await expect.poll(() => page.workers().length).toBe(1);
  await expectBest(page, 'note', 'note');
  const left = parseInt((await page.getByText(/to add\./).innerText()).replace(',', ''));
  expect(left).toBeLessThan(20_000);
  await expectSize(page, 20_000 - left);
  await expect(page.getByTestId('all-workers')).toContainText(
    `${(20_000 - left).toLocaleString('en')} row`,
  );

  await button(page, 'Add to the index').click();
  await expectBest(page, 'short', 'short');
  await goTo(page, 'Batch');
  await goTo(page, 'Search');
  await expect(page.getByText('All are in the index.')).toBeVisible({ timeout: 200_000 });
  const lanes = await page.getByRole('group', { name: /^Worker/ }).allInnerTexts();
  const figures = /([\d,]+) rows in [\d,]+ batches, \d+% padding, [\d,.]+ rows a second/;
  const shares = lanes.map((lane) => Number(figures.exec(lane)![1].replace(',', '')));
  expect(shares).toHaveLength(3);
  expect(shares.reduce((sum, share) => sum + share)).toBe(left);
  await checkLooks(page);

  await page.reload();
  await expectSize(page, 20_000);
  await expectBest(page, 'note 19994 is short', '1.000note 19994 is short');
});

test('a batch’s padding is the share of its cells that hold no token', async ({ page }) => {
  await openWithModel(page, 'workers=1');
  // With [CLS] and [SEP], these have 5 and 4 tokens.
  await add(page, 'one two three\none two');
  await expect(page.getByTestId('all-workers')).toContainText('2 rows in 1 batch, 10% padding');
  await expect(page.locator('.lane')).toHaveText('[2, 5]');
});

test('workers that fail to load can be tried again', async ({ page, context, faults }) => {
  await openWithModel(page);
  await context.route('**/embed.worker*', (route) => route.abort(), { times: 1 });
  await button(page, 'Add to the index').click();
  await expect(page.getByRole('alert')).toContainText(/Embedding stopped.*did not load/);
  await button(page, 'Try again').click();
  await expectSize(page, 40);
  await expect.poll(() => page.workers().length).toBe(1);
  excuse(faults, /Failed to load resource/);
});
