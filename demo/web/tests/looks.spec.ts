// Every view and state passes axe-core and fits a phone. The model's results are checked where
// the model runs, in batch.spec.ts.

import { checkLooks, measured, open, paste, test } from './page.js';

for (const [state, fragment] of Object.entries({
  'the opening page': '',
  'the widest pad': 'top=4&bottom=4&left=4&right=4&value=-123456789&container=lazy',
  'a crop': 'top=-1&left=-2&right=3&mode=reflect',
  'a refusal and a mangled link': `right=4&mode=reflect&${'x'.repeat(500)}=1`,
})) {
  test(`Pad: ${state}`, async ({ page }) => {
    await open(page, fragment);
    await page.locator('.cell').last().focus();
    await checkLooks(page);
  });
}

for (const cap of ['none', 'tight']) {
  test(`Memory: cap ${cap}`, async ({ page }) => {
    await open(page, `view=memory&size=16&layout=sixteen&cap=${cap}`);
    await measured(page);
    await checkLooks(page);
  });
}

test('Batch: the sample, and a long line', async ({ page }) => {
  await open(page, 'view=batch');
  await checkLooks(page);
  await paste(page, `short\n${'long'.repeat(100)}`);
  await checkLooks(page);
});
