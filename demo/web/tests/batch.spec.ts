// The Batch view: its plans against the library's, pasted text, and the real model.

import { expect, type Locator, type Page } from '@playwright/test';
import { planBatches } from 'tensordict-wasm';
import { button, checkLooks, open, paste, test } from './page.js';

const totals = (page: Page, name: string): Locator =>
  page.getByRole('group', { name: `${name}: totals` });
const plan = (page: Page, name: string): Locator => page.getByRole('list', { name });

/** Each batch's rows as "line number:cells". */
function rows(list: Locator): Promise<string[][]> {
  return list.getByRole('listitem').evaluateAll((batches) =>
    batches.map((batch) =>
      [...batch.querySelectorAll('.line')].map((line) => {
        const [number, ...cells] = [...line.children].map((part) => part.textContent);
        return `${number}:${cells.join('')}`;
      }),
    ),
  );
}

test('the batches, masks and totals are the library’s', async ({ page }) => {
  const lengths = [2, 9, 3, 8, 1];
  await open(page, 'view=batch&batchSize=2&callCost=3');
  await paste(page, lengths.map((length) => 'x'.repeat(length)).join('\n'));
  await page.getByRole('radio', { name: 'Masks' }).check();
  await expect(totals(page, 'Arrival order')).toContainText('34% is padding12 of 35 cells, in 3');
  await expect(totals(page, 'Planned')).toContainText('8% is padding2 of 25 cells, in 3');

  const masks = (batches: number[][]): string[][] =>
    batches.map((batch) => {
      const width = Math.max(...batch.map((index) => lengths[index]));
      return batch.map((index) => `${index + 1}:${'1'.repeat(lengths[index]).padEnd(width, '0')}`);
    });
  expect(await rows(plan(page, 'Arrival order'))).toEqual(masks([[0, 1], [2, 3], [4]]));
  expect(await rows(plan(page, 'Planned'))).toEqual(
    masks(planBatches(lengths, { maxBatchSize: 2, callCost: 3 })),
  );
});

test('pasted markup, emoji, CRLF and blank lines stay text', async ({ page }) => {
  await open(page, 'view=batch');
  await paste(page, '<b>bold</b> &amp;\r\n\r\n🙂 héllo\r\n  \r\n</textarea><hr>\r\n');
  await expect(page.getByTestId('line-count')).toContainText(/^3 lines.*2 blank lines skipped/);
  expect(await rows(plan(page, 'Arrival order'))).toEqual([
    ['1:<b>bold</b> &amp;', '3:🙂 héllo', '5:</textarea><hr>'],
  ]);
  await expect(totals(page, 'Arrival order')).toContainText('12 of 51 cells');
});

test('10,000 lines are all counted, and only the first are drawn', async ({ page }) => {
  await open(page, 'view=batch');
  await paste(page, 'a\nbb\nccc\ndddddddddd\n'.repeat(2500));
  await expect(totals(page, 'Arrival order')).toContainText('60,000 of 100,000 cells, in 2,500');
  await expect(totals(page, 'Planned')).toContainText('0 of 40,000 cells, in 2,500');
  await expect(page.locator('.line')).toHaveCount(64);
});

test('no text, a long line and too much text are each explained', async ({ page }) => {
  await open(page, 'view=batch');
  await paste(page, 'x\n'.repeat(20_001));
  await expect(page.getByRole('alert')).toContainText('20,001 lines, and this page takes 20,000');
  await paste(page, ' \n');
  await expect(page.getByText('nothing to batch')).toBeVisible();
  await expect(button(page, 'Run the model')).toBeDisabled();
  await paste(page, 'x'.repeat(5000));
  await expect(page.getByTestId('line-count')).toContainText('1 cut to 200 characters');
});

test('the model loads on demand, and reads each line back in its own place', async ({ page }) => {
  const lines = ['Hello', 'Padding costs real time', 'Yes', 'Batches of like length'];
  const heavy: string[] = [];
  page.context().on('request', (request) => {
    if (/\.(onnx|wasm)$/.test(request.url())) heavy.push(request.url());
  });
  await open(page, 'view=batch&batchSize=2');
  await paste(page, lines.join('\n'));
  expect(heavy).toEqual([]);

  await button(page, 'Run the model').click();
  await expect(page.getByRole('progressbar')).toBeVisible();
  await expect(page.locator('.readings td > code')).toHaveText(lines, { timeout: 90_000 });
  expect(heavy).toHaveLength(2);
  const time = (name: string): Locator => page.getByRole('group', { name: `Time: ${name}` });
  await expect(time('Arrival order')).toContainText(/\d ms2 calls, 4\d% padding/);
  await expect(time('Planned')).toContainText(/\d ms2 calls, \d% padding/);
  await expect(time('One at a time')).toContainText(/\d ms4 calls, 0% padding/);
  await checkLooks(page);

  await paste(page, 'Other text');
  await expect(page.getByRole('table')).toHaveCount(0);
});

test('a run can be stopped, and a damaged model is explained', async ({ page, context }) => {
  await open(page, 'view=batch');
  await Promise.all([page.waitForEvent('worker'), button(page, 'Run the model').click()]);
  await button(page, 'Stop').click();
  await expect.poll(() => page.workers().length).toBe(0);

  await context.route('**/*.onnx', (route) => route.fulfill({ body: 'not a model' }));
  await button(page, 'Run the model').click();
  await expect(page.getByRole('alert')).toContainText(/did not run.*protobuf/);
  await expect(button(page, 'Run the model')).toBeEnabled();
});
