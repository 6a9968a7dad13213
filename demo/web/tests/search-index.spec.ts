// The Search view loses no line that it has shown, and reads every file that it is given.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type Page } from '@playwright/test';
import { TensorDict, zeros } from 'tensordict-wasm';
import { load, toBytes } from 'tensordict-wasm/io';
import { HUB, test } from './hub.js';
import { button, excuse, open, picture } from './page.js';
import {
  add,
  choose,
  downloadIndex,
  drop,
  expectBest,
  expectSize,
  manyLines,
  matches,
  OLD_INDEX,
  openWithModel,
} from './search-steps.js';

/** An index whose vectors are sound, but are not those that the page's model gives. */
function madeUpIndex(text: string[]): Promise<Uint8Array> {
  const vector = zeros([text.length, 384]).add(384 ** -0.5);
  return toBytes(new TensorDict({ text, vector }, { batchSize: [text.length] }));
}

async function clear(page: Page): Promise<void> {
  page.once('dialog', (dialog) => void dialog.accept());
  await button(page, 'Clear').click();
  await expectSize(page, 0);
}

test('two tabs share one index, and neither erases the other’s lines', async ({
  page,
  context,
}) => {
  await openWithModel(page, 'workers=1');
  const second = await context.newPage();
  await open(second, 'view=search&workers=1');
  await expect(second.getByText('Ready.')).toBeVisible();
  await Promise.all([add(page, 'red apples\nin both'), add(second, 'green pears\nin both')]);
  await expectSize(page, 3);
  await expectSize(second, 3);
  await page.reload();
  await expectSize(page, 3);

  await clear(page);
  await expectSize(second, 0);
  await add(second, 'blue plums');
  await page.reload();
  await expect(matches(page)).toHaveText([/blue plums/]);
});

test('a reload in the middle of a run keeps every line that was shown', async ({ page }) => {
  await openWithModel(page, 'workers=1');
  await choose(page, 'Choose a text file', 'notes.txt', manyLines(30_000));
  // From inside the page, so that the reload comes the moment that the first lines show.
  await page.getByTestId('index-shapes').evaluate((shapes) => {
    new MutationObserver(() => {
      const [shown] = /\d+/.exec(shapes.textContent)!;
      if (shown === '0') return;
      sessionStorage.shown = shown;
      location.reload();
    }).observe(shapes, { subtree: true, characterData: true, childList: true });
  });
  await Promise.all([page.waitForEvent('load'), button(page, 'Add to the index').click()]);
  await expect(page.getByTestId('index-shapes')).toHaveText(/^text \[[1-9]/);
  const [kept] = /\d+/.exec(await page.getByTestId('index-shapes').innerText())!;
  expect(Number(kept)).toBeGreaterThanOrEqual(Number(await page.evaluate('sessionStorage.shown')));
  expect(Number(kept)).toBeLessThan(30_000);
});

test('the index that version 0.1.0 stored opens whole, grows and can be cleared', async ({
  page,
}) => {
  await openWithModel(page, 'workers=1');
  const bytes = new Uint8Array(readFileSync(OLD_INDEX));
  await page.evaluate(async (file) => {
    const request = indexedDB.open('tensordict-wasm-demo');
    await new Promise((resolve) => (request.onsuccess = resolve));
    const transaction = request.result.transaction('state', 'readwrite');
    transaction.objectStore('state').put(new Blob([file]), 'search index');
    await new Promise((resolve) => (transaction.oncomplete = resolve));
  }, bytes);
  await page.reload();
  await expectSize(page, 3);
  const [before, after] = await Promise.all([load(bytes), load(await downloadIndex(page))]);
  expect(after.toList()).toEqual(before.toList());
  await add(page, 'Crème brûlée 🙂\nnew');
  await page.reload();
  await expectSize(page, 4);
  await clear(page);
  await page.reload();
  await expect(page.getByText('2 to add.')).toBeVisible();
});

test('lines that storage refused are warned of, and are stored once it takes them', async ({
  page,
}) => {
  await openWithModel(page, 'workers=1');
  await page.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (value, key) {
      if (key?.toString().startsWith('search index') && !sessionStorage.hasRoom) {
        throw new DOMException('The disk is full.', 'QuotaExceededError');
      }
      return put.call(this, value, key);
    };
  });
  await add(page, 'red apples');
  await expect(page.getByRole('alert')).toContainText(/did not store the search index.*is full/);
  await page.evaluate('sessionStorage.hasRoom = true');
  await add(page, 'green pears');
  await expect(page.getByRole('alert')).toHaveCount(0);
  await page.reload();
  await expectSize(page, 2);
});

test('an index of another model is refused', async ({ page }) => {
  await open(page, 'view=search');
  const file = await madeUpIndex(['red apples']);
  await choose(page, 'Open an index', 'other.safetensors', file);
  await expect(page.getByRole('alert')).toContainText('start the model first');
  await openWithModel(page);
  await choose(page, 'Open an index', 'other.safetensors', file);
  await expect(page.getByRole('alert')).toContainText('another model made its vectors');
  await expectSize(page, 0);
});

test('each dropped file is read, and an index is known under any name', async ({ page }) => {
  await openWithModel(page, 'workers=1');
  await add(page, 'red apples');
  const index = await downloadIndex(page);
  await clear(page);
  await drop(page, { 'a.txt': 'one', 'b.txt': 'two\nthree', 'bad.txt': '\0', saved: index });
  await expect(page.getByTestId('line-count')).toHaveText('a.txt, with 1 more file, has 3 lines.');
  await expect(page.getByRole('alert')).toContainText(/Not every file.*bad.txt is not UTF-8/);
  await expectSize(page, 1);
  await picture(page);

  await clear(page);
  await choose(page, 'Choose a text file', 'index.txt', index);
  await expectSize(page, 1);
});

test('a dropped folder is read to its depth, but for hidden files', async ({ page }, info) => {
  const folder = info.outputPath('notes');
  mkdirSync(join(folder, 'inner'), { recursive: true });
  for (const name of ['a.txt', 'inner/b.txt', '.hidden']) writeFileSync(join(folder, name), name);
  await open(page, 'view=search');
  // Only the browser itself can put a folder in a drop.
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
    await browser.send('Input.dispatchDragEvent', { type, x: 300, y: 100, data });
  }
  await expect(page.getByTestId('line-count')).toContainText('with 1 more file, has 2 lines.');
});

test('being offline is said in plain words', async ({ page, context, faults }) => {
  await open(page, 'view=search');
  await context.route(`${HUB}/**`, (route) => route.abort('internetdisconnected'));
  await button(page, 'Download the model').click();
  await expect(page.getByRole('alert')).toContainText('check that you are online');
  excuse(faults, /Failed to load resource/);
});

test('a long line is read to its end, and can be shown whole', async ({ page }) => {
  await openWithModel(page, 'workers=1');
  const start = 'red '.repeat(2100);
  const [plums, pears] = ['blue plums ', 'green pears '].map((end) => start + end.repeat(700));
  await add(page, `${plums}\n${pears}`);
  for (const query of ['green pears', 'blue plums']) {
    await expectBest(page, query, 'red …');
    await expect(matches(page).first()).not.toContainText(query);
    await button(page, 'Show all').first().click();
    await expect(matches(page).first()).toContainText(query);
  }
  await page.getByRole('searchbox').fill('x'.repeat(100_001));
  await expect(page.getByText('A query may have 100,000 characters')).toBeVisible();
});

test('an index of long lines opens, whether they were read whole or from their start', async ({
  page,
}) => {
  await openWithModel(page, 'workers=1');
  const start = 'red '.repeat(510);
  await add(page, start + 'green pears '.repeat(2000));
  const whole = await downloadIndex(page);
  await clear(page);
  await add(page, start);
  const vector = (await load(await downloadIndex(page))).get('vector');
  const text = [start + 'blue plums '.repeat(2000)];
  const cut = await toBytes(new TensorDict({ text, vector }, { batchSize: [1] }));
  await drop(page, { whole, cut });
  await expectSize(page, 3);
});
