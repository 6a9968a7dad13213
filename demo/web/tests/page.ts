// A `test` that also fails on any console error, uncaught exception or outside request.

import { AxeBuilder } from '@axe-core/playwright';
import { expect, test as base, type Locator, type Page } from '@playwright/test';

const site = (): string => process.env.DEMO_URL!;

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

/** Puts text on the clipboard and pastes it over the Batch view's lines, as a visitor would. */
export async function paste(page: Page, text: string): Promise<void> {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.getByRole('textbox').selectText();
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.keyboard.press('ControlOrMeta+V');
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
  }
}
