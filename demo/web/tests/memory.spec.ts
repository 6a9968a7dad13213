// The Memory view: its peaks, its maps, and what each method leaves behind under a cap.

import { expect, type Locator, type Page } from '@playwright/test';
import { measured, open, test } from './page.js';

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
    await measured(page);
    expect(workers).toBe(3);
    for (const [index, method] of METHODS.entries()) {
      await expect(peak(page, method)).toContainText('Padded, and every value checked.');
      const mebibytes = parseFloat(await peak(page, method).locator('.figure').innerText());
      expect(mebibytes).toBeGreaterThanOrEqual(least[index]);
      expect(mebibytes).toBeLessThan(least[index] * 1.05);
    }
  });
}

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
