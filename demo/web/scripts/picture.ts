// `npm run picture`: makes docs/demo.png, the README's picture, from the built demo.

import { fileURLToPath } from 'node:url';
import { open, test } from '../tests/page.js';

test.use({ viewport: { width: 1200, height: 900 }, deviceScaleFactor: 1.5, colorScheme: 'light' });

test('docs/demo.png', async ({ page }) => {
  await open(page, 'top=1&bottom=0&left=-1&right=3&mode=reflect');
  await page
    .getByRole('grid', { name: 'ids' })
    .getByRole('row')
    .nth(2)
    .getByRole('gridcell')
    .nth(5)
    .hover();
  await page.evaluate(() => document.fonts.ready);
  const { y, height } = (await page.locator('.workbench').boundingBox())!;
  await page.screenshot({
    path: fileURLToPath(new URL('../../../docs/demo.png', import.meta.url)),
    clip: { x: 0, y: 0, width: 1200, height: y + height + 14 },
    fullPage: true,
  });
});
