// What all the views share: history, titles, the keyboard's order, storage and failures.

import { readFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { button, checkLooks, goTo, open, paste, site, test } from './page.js';

const VIEWS = ['Pad', 'Memory', 'Batch', 'Search'];

for (const changes of [1, 201]) {
  for (const way of ['a link', 'the address bar']) {
    test(`after ${changes} quick changes and leaving by ${way}, Back has the last`, async ({
      page,
    }) => {
      await open(page);
      await page.getByRole('slider', { name: 'Columns after' }).evaluate(
        async (slider: HTMLInputElement, [times, byLink]) => {
          for (let left = times; left > 0; left--) {
            slider.value = String(left === 1 ? 4 : left % 2);
            slider.dispatchEvent(new Event('input', { bubbles: true }));
          }
          if (byLink) document.querySelector<HTMLElement>('nav a:nth-child(3)')!.click();
        },
        [changes, way === 'a link'] as const,
      );
      if (way === 'a link') await expect(page).toHaveTitle(/^Batch/);
      else await page.goto('about:blank');
      await page.goBack();
      await expect(page.locator('.call')).toContainText('[0, 1, 0, 4]');
    });
  }
}

test('each view has a title of its own', async ({ page }) => {
  await open(page, 'size=16');
  for (const view of VIEWS) {
    await goTo(page, view);
    await expect(page).toHaveTitle(`${view} · tensordict-wasm`);
  }
});

test('the header’s install command is the manual’s', async ({ page }) => {
  await open(page);
  const manual = readFileSync(new URL('../../../docs/getting-started.md', import.meta.url), 'utf8');
  expect(manual.split('\n')).toContain(await page.locator('.install').innerText());
});

test('an address that is not the page’s leads to it', async ({ page }) => {
  await page.goto(`${site()}foo/#view=batch`);
  await expect(page).toHaveTitle(/^Batch/);
});

test('without WebAssembly, every view says so', async ({ page }) => {
  await page.addInitScript(() => Reflect.deleteProperty(globalThis, 'WebAssembly'));
  await open(page);
  for (const view of VIEWS) {
    await goTo(page, view);
    await expect(page).toHaveTitle(new RegExp(view));
    await expect(page.getByRole('heading')).toHaveText('This page needs WebAssembly');
  }
  await checkLooks(page);
});

test('a view that throws shows the error, and can be tried again', async ({ page }) => {
  await page.addInitScript(() => {
    const { Instance } = WebAssembly;
    WebAssembly.Instance = function () {
      WebAssembly.Instance = Instance;
      throw new RangeError('no memory for an instance');
    } as never;
  });
  await open(page);
  await expect(page.getByRole('alert')).toContainText('no memory for an instance');
  await checkLooks(page);
  await button(page, 'Try again').click();
  await expect(page.getByTestId('batch-size')).toContainText('→ [4, 6]');
});

test('without storage the page works, and says what a reload would lose', async ({ page }) => {
  await page.addInitScript(() => {
    indexedDB.open = () => {
      throw new DOMException('Storage is turned off.', 'SecurityError');
    };
  });
  await open(page, 'view=batch');
  await paste(page, 'one\ntwo');
  await expect(page.getByTestId('line-count')).toContainText('2 lines');
  await expect(page.getByRole('alert')).toContainText(/did not store the text.*turned off/);
});

for (const view of VIEWS) {
  test(`${view}: at 390 px, Tab only ever moves down the page`, async ({ page }) => {
    await page.setViewportSize({ width: 390, height: 800 });
    await page.goto(`${site()}#view=${view.toLowerCase()}&size=16`);
    await page.getByRole('link').first().focus();
    const stops: { top: number; bottom: number }[] = [];
    while ((await page.locator(':focus').count()) > 0 && stops.length < 50) {
      stops.push(
        await page.locator(':focus').evaluate((element) => {
          const { top, bottom } = element.getBoundingClientRect();
          return { top: top + scrollY, bottom: bottom + scrollY };
        }),
      );
      await page.keyboard.press('Tab');
    }
    expect(stops.length).toBeGreaterThan(VIEWS.length + 2);
    expect(stops.filter(({ bottom }, at) => at > 0 && bottom <= stops[at - 1].top)).toEqual([]);
  });
}
