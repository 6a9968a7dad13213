// The Memory view: its peaks, its maps, and what each method leaves behind under a cap.

import { expect, type Locator, type Page } from '@playwright/test';
import { button, checkLooks, coloursIn, excuse, measured, open, test } from './page.js';

const METHODS = ['Out of place', 'Leaf by leaf', 'In place'];

const peak = (page: Page, name: string): Locator =>
  page.getByRole('group', { name: `Peak: ${name}` });
const map = (page: Page, name: string): Locator => page.getByRole('img', { name });

/** Each leaf's name and size in MiB, by address. */
async function leaves(arena: Locator): Promise<[string, number][]> {
  const titles = await arena
    .locator('.block')
    .evaluateAll((blocks: HTMLElement[]) => blocks.map((block) => block.title));
  return titles.map((title) => [title[0], Math.round(parseInt(title.slice(2)) / 2 ** 20)]);
}

/** Each method finishes, with a peak just over its `least`, in MiB. */
async function expectPeaks(page: Page, done: string, least: number[]): Promise<void> {
  for (const [index, method] of METHODS.entries()) {
    await expect(peak(page, method)).toContainText(`${done}, and every value checked.`);
    const mebibytes = parseFloat(await peak(page, method).locator('.figure').innerText());
    expect(mebibytes).toBeGreaterThanOrEqual(least[index]);
    expect(mebibytes).toBeLessThan(least[index] * 1.05);
  }
}

// 64 MiB grows to 80. Out of place holds both; leaf by leaf holds one leaf twice, at the worst time.
for (const [layout, least] of Object.entries({
  dominant: [144, 134, 80],
  four: [144, 96, 80],
  sixteen: [144, 84, 80],
})) {
  test(`${layout}: each method's peak is what it must hold at once`, async ({ page }) => {
    let workers = 0;
    page.on('worker', () => workers++);
    await open(page, `view=memory&layout=${layout}`);
    await expectPeaks(page, 'Padded', least);
    expect(workers).toBe(3);
  });
}

test('deleting a row in place takes no more memory, even when there is none to spare', async ({
  page,
}) => {
  await open(page, 'view=memory&layout=dominant');
  await page.getByRole('radio', { name: 'Delete a row' }).check();
  // Out of place holds 64 MiB and 63; leaf by leaf holds the large leaf twice.
  await expectPeaks(page, 'Deleted', [127, 119, 64]);
  expect(await leaves(map(page, 'After: in place'))).toEqual(Object.entries({ a: 55, b: 4, c: 4 }));
  await page.getByRole('radio', { name: '72 MiB' }).check();
  await expect(peak(page, 'Out of place')).toContainText(/every value intact.*OUT_OF_MEMORY/);
  await expect(peak(page, 'In place')).toContainText('Deleted, and every value checked.');
  await checkLooks(page);
});

test('the maps show the blocks before and after', async ({ page }) => {
  await open(page, 'view=memory&layout=dominant');
  await measured(page);
  const before = Object.entries({ a: 56, b: 4, c: 4 });
  const after = Object.entries({ a: 70, b: 5, c: 5 });
  expect(await leaves(map(page, 'Before'))).toEqual(before);
  expect(await leaves(map(page, 'After: in place'))).toEqual(after);
  expect(await leaves(map(page, 'After: out of place'))).toEqual([...before, ...after]);
});

test('under a cap, out of place is refused and in place succeeds', async ({ page }) => {
  await open(page, 'view=memory&size=16&cap=snug');
  await expect(peak(page, 'Out of place')).toContainText(/every value intact.*OUT_OF_MEMORY/);
  await expect(peak(page, 'In place')).toContainText('Padded, and every value checked.');
});

test('with too little memory, in place changes nothing and leaf by leaf stops half-way', async ({
  page,
}) => {
  await open(page, 'view=memory&layout=sixteen');
  // Changed while the first measurements are still running.
  await page.getByRole('radio', { name: '72 MiB' }).check();
  await expect(peak(page, 'In place')).toContainText(/every value intact.*OUT_OF_MEMORY/);
  await expect(peak(page, 'Leaf by leaf')).toContainText(/half-way: \d+ of 16 leaves/);
  expect(await leaves(map(page, 'After: in place'))).toEqual(await leaves(map(page, 'Before')));
  await expect.poll(() => page.workers().length).toBe(0);
});

test('a refused method’s need is drawn past the cap, and is the longest bar', async ({ page }) => {
  await open(page, 'view=memory&cap=snug');
  await measured(page);
  const refused = peak(page, 'Out of place');
  await expect(refused).toContainText(/14[45]\.\d MiB needed, 4[01]\.\d MiB past the cap/);
  await expect(refused).not.toContainText('bytes');
  const end = async (part: Locator): Promise<number> => {
    const { x, width } = (await part.last().boundingBox())!;
    return x + width;
  };
  const cap = await end(refused.locator('.cap'));
  const ends = await Promise.all(METHODS.map((name) => end(peak(page, name).locator('.bar span'))));
  expect(ends.map((x) => x > cap)).toEqual([true, false, false]);
  await checkLooks(page);
});

test('a worker that fails to load can be tried again', async ({ page, context, faults }) => {
  await context.route('**/measure.worker*', (route) => route.abort(), { times: 1 });
  await open(page, 'view=memory&size=16');
  await expect(page.getByRole('alert')).toContainText('could not be loaded');
  await expect(page.getByText('Measuring…')).toHaveCount(0);
  await checkLooks(page);
  await button(page, 'Try again').click();
  await measured(page);
  await expect(page.getByRole('alert')).toHaveCount(0);
  excuse(faults, /Failed to load resource/);
});

test('the bars show in forced colours', async ({ page }) => {
  await page.emulateMedia({ forcedColors: 'active' });
  await open(page, 'view=memory&size=16');
  await measured(page);
  const [filled, empty] = await coloursIn(peak(page, 'In place').locator('.bar'), [0.2, 0.9]);
  expect(Math.abs(filled[1] - empty[1])).toBeGreaterThan(100);
});
