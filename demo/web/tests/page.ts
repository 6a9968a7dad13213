// A `test` that also fails on any console error, uncaught exception or outside request.

import { AxeBuilder } from '@axe-core/playwright';
import { expect, test as base, type Locator, type Page } from '@playwright/test';

export const site = (): string => process.env.DEMO_URL!;

export const test = base.extend<{ faults: string[] }>({
  faults: [
    async ({ page, context }, use) => {
      const faults: string[] = [];
      page.on('pageerror', (error) => faults.push(error.message));
      page.on('console', (message) => {
        if (['error', 'warning'].includes(message.type())) faults.push(message.text());
      });
      context.on('request', (request) => {
        const url = request.url();
        if (/^https?:/.test(url) && !url.startsWith(site())) faults.push(`requested ${url}`);
      });
      await use(faults);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});

/** Takes the console's report of a failure that the test has caused out of `faults`. */
export function excuse(faults: string[], pattern: RegExp): void {
  faults.splice(0, Infinity, ...faults.filter((fault) => !pattern.test(fault)));
}

export async function open(page: Page, fragment = ''): Promise<void> {
  await page.goto(`${site()}#${fragment}`);
  await expect(page.getByRole('heading', { level: 1 })).toBeVisible();
}

/** Waits until the Memory view has all its measurements. */
export async function measured(page: Page): Promise<void> {
  await expect(page.locator('.peak .verdict')).toHaveCount(3);
}

export function button(page: Page, name: string): Locator {
  return page.getByRole('button', { name });
}

export function goTo(page: Page, view: string): Promise<void> {
  return page.getByRole('link', { name: view }).click();
}

/** Presses the copy button, and gives what is then on the clipboard. */
export async function copyCode(page: Page): Promise<string> {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await button(page, 'Copy code').click();
  await expect(page.getByText('Copied.')).toBeVisible();
  return page.evaluate(() => navigator.clipboard.readText());
}

/** Puts text on the clipboard and pastes it over the view's lines, as a visitor would. */
export async function paste(page: Page, text: string): Promise<void> {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.getByRole('textbox').selectText();
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.keyboard.press('ControlOrMeta+V');
}

/** A small laptop, and a phone with its browser's bars. */
export const SMALL_WINDOWS = [
  { width: 1280, height: 720 },
  { width: 390, height: 664 },
];

let pictures = 0;

/** With PICTURES set, leaves a screenshot for a person to look at. No test compares them. */
export async function picture(page: Page, fullPage = false): Promise<void> {
  const path = base.info().outputPath(`${++pictures}.png`);
  if (process.env.PICTURES) await page.screenshot({ path, fullPage });
}

/** Dark on a phone, and light on a desktop: no axe-core violation, and no sideways scroll. */
export async function checkLooks(page: Page): Promise<void> {
  for (const [colorScheme, width] of [
    ['dark', 390],
    ['light', 1280],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    const { violations } = await new AxeBuilder({ page })
      .setLegacyMode() // The page has no frames, so axe needs no second page to merge results in.
      .options({ resultTypes: ['violations'] })
      .analyze();
    const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
    expect(found, `${colorScheme}, ${width} px`).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    await picture(page, true);
  }
}

/** The colours on screen along the middle of an element, at shares of its width. */
export async function coloursIn(element: Locator, shares: number[]): Promise<number[][]> {
  const png = new Uint8Array(await element.screenshot());
  return element.page().evaluate(
    async ([bytes, places]) => {
      const bitmap = await createImageBitmap(new Blob([bytes]));
      const context = new OffscreenCanvas(bitmap.width, 1).getContext('2d')!;
      context.drawImage(bitmap, 0, -Math.floor(bitmap.height / 2));
      const { data } = context.getImageData(0, 0, bitmap.width, 1);
      const starts = places.map((share) => 4 * Math.floor(share * bitmap.width));
      return starts.map((start) => [...data.subarray(start, start + 3)]);
    },
    [png, shares] as const,
  );
}
