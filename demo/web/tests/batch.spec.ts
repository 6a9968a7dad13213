// The Batch view: its plans against the library's, pasted text, and the real model.

import { expect, type Locator, type Page } from '@playwright/test';
import { planBatches } from 'tensordict-wasm';
import {
  button,
  checkLooks,
  excuse,
  goTo,
  open,
  paste,
  picture,
  SMALL_WINDOWS,
  test,
} from './page.js';

const totals = (page: Page, name: string): Locator =>
  page.getByRole('group', { name: `${name}: totals` });
const plan = (page: Page, name: string): Locator => page.getByRole('list', { name });

const readings = (page: Page): Locator => page.locator('.readings tbody tr');
const way = (page: Page, name: string): Locator => page.getByRole('group', { name });

const LONG_LINE =
  'A line of well over sixty characters makes every row of its batch as wide as itself and the model must read it whole';

/** Each batch's rows as "line number:cells". */
function rows(list: Locator): Promise<string[][]> {
  return list.getByRole('listitem').evaluateAll((batches) =>
    batches.map((batch) =>
      [...batch.querySelectorAll('.line')].map((line) => {
        const [number, ...cells] = [...line.children].map((part) => part.textContent);
        return `${number}:${cells.join('').trimEnd()}`;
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

test('blank lines do not count towards the limit', async ({ page }) => {
  await open(page, 'view=batch');
  await paste(page, 'x\n\n'.repeat(10_001));
  await expect(page.getByTestId('line-count')).toContainText(/^10,001 lines/);
});

test('every row is drawn whole, one cell to a character, or is marked as cut', async ({ page }) => {
  await open(page, 'view=batch');
  const lines = ['Hello', LONG_LINE, '你好，世界', '🙂🙂 ok', 'a\tb\tc', 'y'.repeat(201)];
  await paste(page, lines.join('\n'));
  expect((await rows(plan(page, 'Arrival order'))).flat().slice(1)).toEqual([
    `2:${LONG_LINE}`,
    '3:你好，世界',
    '4:🙂🙂 ok',
    '5:a→b→c',
    `6:${'y'.repeat(200)} cut`,
  ]);
  await checkLooks(page);
  for (const show of ['Text', 'Masks']) {
    await page.getByRole('radio', { name: show }).check();
    const drawn = await plan(page, 'Arrival order')
      .locator('.original')
      .evaluateAll((spans) =>
        spans.map((span) => {
          const boxes = [...span.getClientRects()];
          const cell = 0.6 * parseFloat(getComputedStyle(span).fontSize);
          const list = span.closest('ol')!;
          const edge = list.getBoundingClientRect().left + list.scrollWidth + 1;
          const inside = boxes.filter((box) => box.right <= edge);
          return Math.round(inside.reduce((sum, box) => sum + box.width, 0) / cell);
        }),
      );
    expect(drawn).toEqual([5, 116, 5, 5, 5, 200]);
  }
});

test('the model loads on demand, and only plain padding changes what it reads', async ({
  page,
}) => {
  const heavy: string[] = [];
  page.context().on('request', (request) => {
    if (/\.(onnx|wasm)$/.test(request.url())) heavy.push(request.url());
  });
  await open(page, 'view=batch');
  const lines = (await page.getByRole('textbox').inputValue()).split('\n');
  expect(heavy).toEqual([]);

  await button(page, 'Run the model').click();
  await expect(page.getByRole('progressbar')).toBeVisible();
  await expect(readings(page)).toHaveCount(lines.length, { timeout: 90_000 });
  expect(heavy).toHaveLength(2);
  const column = (place: number): Locator => readings(page).locator(`td:nth-of-type(${place})`);
  await expect(column(1)).toHaveText(lines);
  await expect(column(2).first()).toHaveText('nothing (planned)');
  await expect(column(3)).toHaveText(lines.map(() => 'same'));

  await expect(way(page, 'Padded, in arrival order')).toContainText(
    /\d ms3 calls; [4-6]\d% of.*Changed \d of 12 readings/,
  );
  const planned = (await rows(plan(page, 'Planned'))).length;
  await expect(way(page, 'Padded, as planned')).toContainText(`ms${planned} calls`);
  await expect(way(page, 'The default batcher')).toContainText(/; 0% of.*as it does alone/);
  await expect(way(page, 'Each line alone')).toContainText(/\d ms12 calls; 0% of/);
  await expect(page.getByTestId('reason')).toContainText(/batching: 'equal'.*No mask/);
  await checkLooks(page);
});

test('lines of one size share a call, a long one is read whole, and a misread one is shown', async ({
  page,
}) => {
  const long = LONG_LINE.slice(0, 70).trim();
  await open(page, 'view=batch&batchSize=2');
  await paste(page, ['Hello', long, 'World', '🙂'].join('\n'));
  await button(page, 'Run the model').click();
  await expect(readings(page).locator('td:nth-of-type(1)')).toHaveText(
    ['Hello', long, 'World', /The line is 🙂$/],
    { timeout: 90_000 },
  );
  await expect(way(page, 'The default batcher')).toContainText(
    /ms3 calls, and \d to test them.*as it does alone/,
  );

  await paste(page, 'line\n'.repeat(17));
  await expect(readings(page)).toHaveCount(4);
  await expect(page.getByText('results are of an earlier run: 4 lines')).toBeVisible();
  await expect(page.getByText(/first 16 of your 17 lines.*not the batches above/)).toBeVisible();
});

test('a double click runs, and text and results outlast leaving and a reload', async ({ page }) => {
  await open(page, 'view=batch');
  await paste(page, 'Hello');
  await button(page, 'Run the model').dblclick();
  await goTo(page, 'Pad');
  await goTo(page, 'Batch');
  await expect(readings(page)).toHaveText(['1Hellosamesame']);
  await page.reload();
  await expect(page.getByRole('textbox')).toHaveValue('Hello');
  await expect(readings(page)).toHaveText(['1Hellosamesame']);
});

test('a run and its results outlast a moved slider and Back, and a tab is no misreading', async ({
  page,
}) => {
  await open(page, 'view=batch');
  await paste(page, 'Good\tnight');
  await button(page, 'Run the model').click();
  await page.getByRole('slider', { name: 'Largest batch' }).press('End');
  await expect(readings(page)).toHaveText(['1Good nightsamesame']);
  await paste(page, 'Other\ntext');
  await expect(page.getByText(/earlier run: 1 line, with a largest batch of 4/)).toBeVisible();
  await goTo(page, 'Pad');
  await page.goBack();
  await expect(readings(page)).toHaveText(['1Good nightsamesame']);
});

test('Hebrew and Arabic run from the right, and a flag is in one piece', async ({ page }) => {
  await open(page, 'view=batch');
  await paste(page, 'שלום עולם\nمرحبا بالعالم\n🇫🇷');
  const lines = plan(page, 'Arrival order').locator('bdi');
  await expect(lines).toHaveText(['שלום עולם', 'مرحبا بالعالم', '🇫🇷']);
  const runsLeftwards = await lines.evaluateAll((all) =>
    all.slice(0, 2).map(({ firstChild }) => {
      const [first, last] = [0, 8].map((place) => {
        const range = new Range();
        range.setStart(firstChild!, place);
        range.setEnd(firstChild!, place + 1);
        return range.getBoundingClientRect().left;
      });
      return first > last;
    }),
  );
  expect(runsLeftwards).toEqual([true, true]);
});

for (const size of SMALL_WINDOWS) {
  test(`at ${size.width} px, no row wraps beside a line of 57 characters`, async ({ page }) => {
    await page.setViewportSize(size);
    await open(page, 'view=batch');
    await paste(page, `Hi\n${LONG_LINE.slice(0, 57)}\nשלום עולם\n你好 🇫🇷`);
    await expect(page.locator('.line')).toHaveCount(8);
    for (const line of await page.locator('.line').all()) {
      expect((await line.boundingBox())!.height).toBeLessThan(30);
    }
    await plan(page, 'Arrival order').scrollIntoViewIfNeeded();
    await picture(page);
  });
}

test('cleared text offers the sample again', async ({ page }) => {
  await open(page, 'view=batch');
  await page.getByRole('textbox').clear();
  await button(page, 'Use the sample').click();
  await expect(page.getByTestId('line-count')).toContainText('12 lines');
});

test('a run can be stopped', async ({ page }) => {
  await open(page, 'view=batch');
  await Promise.all([page.waitForEvent('worker'), button(page, 'Run the model').click()]);
  await button(page, 'Stop').click();
  await expect.poll(() => page.workers().length).toBe(0);
  await expect(button(page, 'Run the model')).toBeFocused();
});

test('each bad download is explained, and a retry recovers', async ({ page, context, faults }) => {
  const font = '**/jetbrains*.woff2';
  await context.route(font, (route) => route.abort());
  await open(page, 'view=batch');
  await paste(page, 'Hello');
  await button(page, 'Run the model').click();
  await expect(page.getByRole('alert')).toContainText(/did not run.*cannot download .*jetbrains/);
  await context.unroute(font);

  for (const [files, contentType, message] of [
    ['**/*.txt', 'text/html', /ppocr_keys.*the answer is a web page/],
    ['**/*.txt', 'text/plain', /alphabet is not the model’s/],
    ['**/*.onnx', 'text/plain', /model’s file is damaged/],
  ] as const) {
    const answer = { contentType, body: '<html>\n<p>Sign in' };
    await context.route(files, (route) => route.fulfill(answer), { times: 1 });
    await button(page, 'Try again').click();
    await expect(page.getByRole('alert')).toContainText(message);
  }
  await button(page, 'Try again').click();
  await expect(readings(page)).toHaveText(['1Hellosamesame']);
  excuse(faults, /Failed to load resource/);
});
