// The Pad view: what it draws is what the library gives, and what its snippet gives.

import { execFileSync } from 'node:child_process';
import { expect, type Locator, type Page } from '@playwright/test';
import { arange, scope } from 'tensordict-wasm';
import { button, copyCode, open, test } from './page.js';

const grid = (page: Page, name: string): Locator => page.getByRole('grid', { name });
const cell = (page: Page, row: number, column: number): Locator =>
  grid(page, 'ids').getByRole('row').nth(row).getByRole('gridcell').nth(column);

/** The text of a leaf's cells of some kinds, row by row. */
function drawn(page: Page, name: string, kinds = '.original, .padded'): Promise<string[][]> {
  return grid(page, name)
    .getByRole('row')
    .evaluateAll(
      (rows, selector) =>
        rows
          .map((row) => [...row.querySelectorAll(selector)])
          .filter((cells) => cells.length > 0)
          .map((cells) => cells.map((at) => at.textContent.replace('\n', ','))),
      kinds,
    );
}

const asText = (rows: unknown): string[][] =>
  (rows as unknown[][]).map((row) =>
    row.map((value) => (value === true ? 'T' : value === false ? 'F' : String(value))),
  );

const INPUT = asText([
  [1, 2, 3, 4],
  [5, 6, 7, 8],
  [9, 10, 11, 12],
]);

function print(input: string): string {
  const options = { input, stdio: 'pipe', env: { ...process.env, FORCE_COLOR: '0' } } as const;
  return execFileSync(process.execPath, ['--input-type=module'], options).toString();
}

/** The values that the snippet prints, by leaf. */
function runSnippet(code: string): Record<string, unknown[]> {
  const leaves = print(code)
    .trim()
    .split(/\n(?=\S)/)
    .map((leaf) => leaf.split('\n'));
  return Object.fromEntries(
    leaves.map(([head, ...rows]) => [head.split(' ')[0], rows.map((row) => JSON.parse(row))]),
  );
}

for (const mode of ['constant', 'replicate', 'reflect', 'symmetric', 'circular'] as const) {
  test(`${mode}: the grids equal the library's result and the snippet's`, async ({ page }) => {
    const value = mode === 'constant' ? -7 : 0;
    const ids = scope(() =>
      arange(1, 13, 1, { dtype: 'int32' })
        .reshape([3, 4])
        .pad([2, -1, -1, 3], { mode, value })
        .toList(),
    );
    await open(page, `top=2&bottom=-1&left=-1&right=3&mode=${mode}&value=-7`);
    for (const container of ['Dense', 'Lazy stack']) {
      for (const result of ['In place', 'A new dict']) {
        await page.getByRole('radio', { name: container }).check();
        await page.getByRole('radio', { name: result }).check();
        const summary = page.getByTestId('batch-size');
        await expect(summary).toContainText('[3, 4] → [4, 6]');
        await expect(summary).toContainText(result === 'In place' ? 'the same' : 'still [3, 4]');
        await expect(summary).toContainText(container === 'Dense' ? 'dict' : '4 members');

        const snippet = runSnippet((await page.locator('.snippet').textContent())!);
        expect(snippet.ids).toEqual(ids);
        expect(await drawn(page, 'ids')).toEqual(asText(ids));
        expect(await drawn(page, 'mask')).toEqual(asText(snippet.mask));
        expect(await drawn(page, 'obs.xy')).toEqual(asText(snippet['obs.xy']));
      }
    }
  });
}

test('original, padded and cropped cells are told apart', async ({ page }) => {
  await open(page, 'top=-1&bottom=0&left=-2&right=1&value=9');
  expect(await drawn(page, 'ids', '.original')).toEqual([
    ['7', '8'],
    ['11', '12'],
  ]);
  expect(await drawn(page, 'ids', '.cropped')).toEqual([INPUT[0], ['5', '6'], ['9', '10']]);
  expect(await drawn(page, 'ids', '.padded')).toEqual([['9'], ['9']]);
  expect(await drawn(page, 'mask', '.padded')).toEqual([['F'], ['F']]);
});

test('pointing at a padded cell shows its source, even a cropped one', async ({ page }) => {
  await open(page, 'bottom=0&left=-3&right=3&mode=reflect');
  await cell(page, 1, 5).hover();
  await expect(page.locator('.inspector')).toHaveText(
    'ids[1, 2] = 6 is padding, copied from input cell [1, 1].',
  );
  await expect(cell(page, 1, 1)).toHaveAttribute('data-mark', 'source');
  await expect(page.locator('[data-mark=source]')).toHaveCount(3);
});

test('sliders, choices and cells work by keyboard', async ({ page }) => {
  await open(page);
  await page.getByRole('slider', { name: 'Columns after' }).press('ArrowRight');
  await page.keyboard.press('Tab');
  await page.keyboard.press('ArrowRight');
  await expect(page.locator('.call')).toContainText("[0, 1, 0, 3], { mode: 'replicate'");
  for (const key of ['Tab', 'Tab', 'Tab', ...Array<string>(5).fill('ArrowDown')]) {
    await page.keyboard.press(key);
  }
  await expect(cell(page, 3, 0)).toBeFocused();
  await expect(page.locator('.inspector')).toContainText('copied from input cell [2, 0]');
});

for (const [fragment, code] of [
  ['right=4&mode=reflect', 'SHAPE'],
  ['top=-3&bottom=-1&container=lazy', 'SHAPE'],
  ['value=NaN', 'DTYPE'],
]) {
  test(`${fragment} shows the library's refusal beside unchanged data`, async ({ page }) => {
    await open(page, fragment);
    await expect(page.getByRole('alert')).toContainText('refused, so nothing has changed');
    const thrown = await page.getByTestId('thrown').innerText();
    const message = thrown.replace(`throws ${code}: `, '');
    const snippet = await page.locator('.snippet').innerText();
    expect(() => runSnippet(snippet)).toThrow(`TensorDictError: ${message}\n`);
    expect(await drawn(page, 'ids')).toEqual(INPUT);
  });
}

for (const container of ['dense', 'lazy']) {
  test(`a ${container} dict can be cropped to nothing`, async ({ page }) => {
    await open(page, `top=-3&bottom=0&container=${container}`);
    await expect(page.getByTestId('batch-size')).toContainText('→ [0, 6]');
    expect(await drawn(page, 'ids', '.cell')).toEqual(INPUT);
    await expect(grid(page, 'ids').locator('.cropped')).toHaveCount(12);
  });
}

test('only the last example is refused', async ({ page }) => {
  await open(page);
  const examples = await page.getByRole('group', { name: 'Examples' }).getByRole('button').all();
  for (const example of examples) {
    await example.click();
    await expect(example).toHaveAttribute('aria-pressed', 'true');
    await expect(page.getByRole('alert')).toHaveCount(example === examples.at(-1) ? 1 : 0);
  }
});

test('a value is used once it is a number', async ({ page }) => {
  await open(page, 'bottom=0&right=1');
  const field = page.getByRole('textbox', { name: 'Value' });
  await field.fill('-');
  await expect(field).toHaveAccessibleDescription(/Not a number/);
  await field.pressSequentially('2.5');
  await expect(field).toHaveValue('-2.5');
  expect((await drawn(page, 'ids', '.padded'))[0]).toEqual(['-2']);
  expect((await drawn(page, 'obs.xy', '.padded'))[0]).toEqual(['-2.5,-2.5']);
});

test('the copied snippet prints the page’s shapes and values', async ({ page }) => {
  await open(page);
  await expect(page.getByText('Save it as pad.mjs')).toBeVisible();
  const printed = print(await copyCode(page));
  expect(printed.match(/^\S.*/gm)).toEqual([
    'ids int32 [ 4, 6 ]',
    'mask bool [ 4, 6 ]',
    'obs.xy float32 [ 4, 6, 2 ]',
  ]);
  expect(printed).toContain('[[0,0.5],[1,1.5],[2,2.5],[3,3.5],[0,0],[0,0]]');
});

test('what is said of the mask is what is drawn, in every mode', async ({ page }) => {
  await open(page);
  const note = page.getByText('true in the padding too');
  await expect(page.locator('.lesson')).toContainText('A constant pad marks new cells false');
  expect(new Set((await drawn(page, 'mask', '.padded')).flat())).toEqual(new Set('F'));
  await expect(note).toHaveCount(0);
  for (const mode of ['replicate', 'reflect', 'symmetric', 'circular']) {
    await page.getByRole('radio', { name: mode }).check();
    expect(new Set((await drawn(page, 'mask', '.padded')).flat())).toEqual(new Set('T'));
    await expect(note).toBeVisible();
    await expect(page.locator('.lesson')).not.toContainText('false');
  }
});

for (const [value, sentence] of [
  [255, '= 255 is padding, filled with 255.'],
  [-100, '= -100 is padding, filled with -100.'],
  [1.5, '= 1 is padding, filled with 1.5, less the fraction that int32 cannot hold.'],
] as const) {
  test(`the value ${value} is explained truly, and fits the smallest cells`, async ({ page }) => {
    await page.setViewportSize({ width: 390, height: 800 });
    await open(page, `left=4&right=4&value=${value}`);
    await cell(page, 0, 0).hover();
    await expect(page.locator('.inspector')).toHaveText(`ids[0, 0] ${sentence}`);
    await grid(page, 'mask').locator('.padded').first().hover();
    await expect(page.locator('.inspector')).toContainText(
      '= false is padding, which a mask marks',
    );
    const overflowing = await page
      .locator('.cell')
      .evaluateAll((cells) => cells.filter((at) => at.scrollWidth > at.clientWidth).length);
    expect(overflowing).toBe(0);
  });
}

test('on a phone, a refusal is beside its control and in its words', async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 660 });
  await open(page, 'mode=reflect');
  const alert = page.getByRole('alert');
  await page.getByRole('slider', { name: 'Columns after' }).press('End');
  await expect(alert).toContainText('The 4 columns cannot take 0 before and 4 after in reflect');
  await expect(alert).not.toContainText('dimension');
  await expect(alert).toBeInViewport({ ratio: 1 });
  await page.getByRole('slider', { name: 'Rows before' }).press('End');
  await expect(alert).toContainText('The 3 rows cannot take 4 before and 1 after');

  await button(page, 'Add cells').click();
  const field = page.getByRole('textbox', { name: 'Value' });
  await field.click();
  await field.fill('NaN');
  await expect(alert).toContainText('NaN does not fit in ids');
  await expect(alert).toBeInViewport({ ratio: 1 });
  await expect(field).toBeInViewport();
});

for (const width of [390, 1280]) {
  test(`at ${width} px, a cell’s source is on screen below a large grid`, async ({ page }) => {
    await page.setViewportSize({ width, height: 600 });
    await open(page, 'top=3&bottom=3&left=3&right=3&mode=circular');
    await grid(page, 'obs.xy').locator('.cell').last().hover();
    await expect(page.locator('.inspector')).toContainText('copied from input cell [2, 2]');
    await expect(page.locator('.inspector')).toBeInViewport({ ratio: 0.99 });
  });
}

test('a thousand changes are each drawn before the next task, and leak nothing', async ({
  page,
}) => {
  await open(page);
  const alive = await page.getByTestId('alive').innerText();
  const seen = await page.evaluate(async () => {
    const sliders = [...document.querySelectorAll<HTMLInputElement>('[type=range]')];
    const radios = [...document.querySelectorAll<HTMLInputElement>('[type=radio]')];
    const text = (selector: string): string => document.querySelector(selector)!.textContent;
    const found = { stale: 0, refused: 0, alive: new Set<string>() };
    for (let change = 0; change < 1000; change++) {
      const slider = sliders[change % 4];
      slider.value = String(((change * 7) % 9) - 4);
      slider.dispatchEvent(new Event('input', { bubbles: true }));
      if (change % 5 === 0) radios[((change / 5) * 4) % radios.length].click();
      // Only microtasks run here, so no frame can have been painted with the old state.
      await Promise.resolve();
      if (!text('.call').includes(`[${sliders.map(({ value }) => value).join(', ')}]`)) {
        found.stale++;
      }
      if (document.querySelector('.alert')) found.refused++;
      found.alive.add(text('[data-testid=alive]'));
    }
    return { ...found, alive: [...found.alive] };
  });
  expect(seen).toMatchObject({ stale: 0, alive: [alive] });
  expect(seen.refused).toBeGreaterThan(100);
  expect(seen.refused).toBeLessThan(900);
});

test('the URL holds the state', async ({ page }) => {
  await open(page);
  await button(page, 'Crop and wrap').click();
  await page.getByRole('radio', { name: 'A new dict' }).check();
  await expect(page).toHaveURL(/left=-1&right=3&mode=circular&inplace=false$/);
  await page.reload();
  await page.getByRole('link', { name: 'Batch' }).click();
  await page.goBack();
  await expect(page.locator('.call')).toContainText("[0, 0, -1, 3], { mode: 'circular' })");
});

test('a mangled URL is explained, and its good parts are kept', async ({ page }) => {
  await open(page, 'top=2&left=1e9&mode=<b>bold</b>&__proto__=1&value=%E0%A4%A&view=');
  const alert = page.getByRole('alert');
  await expect(alert).toContainText('“left” must be a whole number from -4 to 4, not “1e9”');
  await expect(alert).toContainText('not “<b>bold</b>”');
  await expect(alert).toContainText('no setting called “__proto__”');
  await expect(page.getByTestId('batch-size')).toContainText('→ [6, 6]');
  await button(page, 'Mirror').click();
  await expect(alert).toHaveCount(0);
});

test('the arrow keys start from the focus, wherever the mouse is', async ({ page }) => {
  await open(page);
  const cells = page.getByRole('grid').first().locator('.cell');
  await cells.first().focus();
  await cells.nth(8).hover();
  await page.keyboard.press('ArrowRight');
  await expect(cells.nth(1)).toBeFocused();
});
