// Every message is in view, covers no control that is in use, moves nothing, and goes again.

import { expect, type Locator } from '@playwright/test';
import { button, goTo, open, picture, SMALL_WINDOWS, test } from './page.js';
import { choose, drop } from './search-steps.js';

/** Scrolls a control to the foot of the window, and gives it the focus. */
async function useAtFoot(control: Locator): Promise<void> {
  await control.evaluate((element) => element.scrollIntoView({ block: 'end' }));
  await control.focus();
}

async function expectInViewBeside(message: Locator, control: Locator): Promise<void> {
  await expect(message).toBeInViewport({ ratio: 1 });
  await expect(control).toBeInViewport({ ratio: 0.9 });
  await expect(async () => {
    const [a, b] = [(await message.boundingBox())!, (await control.boundingBox())!];
    const isBeside = a.x + a.width <= b.x || b.x + b.width <= a.x;
    expect(isBeside || a.y + a.height <= b.y || b.y + b.height <= a.y).toBe(true);
  }).toPass({ timeout: 10_000 });
  await picture(message.page());
}

for (const size of SMALL_WINDOWS) {
  test.describe(`at ${size.width}×${size.height}`, () => {
    test.use({ viewport: size });

    test('a dropped file’s message is in view, and the next one replaces it', async ({ page }) => {
      await open(page, 'view=search');
      const alert = page.getByRole('alert');
      await drop(page, { 'cut.safetensors': 'cut' });
      await expect(alert).toContainText('cut.safetensors did not open');
      await expect(alert).toBeInViewport({ ratio: 1 });
      await picture(page);
      await drop(page, { 'blank.txt': ' ' });
      await expect(alert).toContainText('blank.txt has no lines');
      await drop(page, { 'good.txt': 'a line' });
      await expect(alert).toHaveCount(0);

      for (const leave of [() => button(page, 'Dismiss').click(), () => goTo(page, 'Pad')]) {
        await drop(page, { 'blank.txt': ' ' });
        await expect(alert).toHaveCount(1);
        await leave();
        await expect(alert).toHaveCount(0);
      }
    });

    for (const [view, label] of [
      ['search', 'Choose a text file'],
      ['search', 'Open an index'],
      ['pad', 'Use your own picture'],
    ]) {
      test(`a bad file for “${label}” at the foot of the window is explained`, async ({ page }) => {
        await open(page, `view=${view}`);
        await useAtFoot(page.getByLabel(label));
        await choose(page, label, 'empty', '');
        await expectInViewBeside(page.getByRole('alert'), page.getByLabel(label));
        // The message has moved to the top, where it must leave the links to the views free.
        await page.evaluate('scrollTo(0, 0)');
        await expectInViewBeside(page.getByRole('alert'), page.getByRole('navigation'));
      });
    }

    test('a refusal does not cover its slider', async ({ page }) => {
      await open(page, 'mode=reflect');
      const slider = page.getByRole('slider', { name: 'Columns after' });
      await useAtFoot(slider);
      await slider.press('End');
      await expectInViewBeside(page.getByRole('alert'), slider);
    });

    test('a refused value neither covers nor moves its field', async ({ page }) => {
      await open(page, 'bottom=4');
      const field = page.getByRole('textbox', { name: 'Value' });
      await useAtFoot(field);
      await field.selectText();
      const before = (await field.boundingBox())!;
      await field.pressSequentially('NaN');
      await expectInViewBeside(page.getByRole('alert'), field);
      expect(Math.abs((await field.boundingBox())!.y - before.y)).toBeLessThanOrEqual(1);
    });
  });
}
