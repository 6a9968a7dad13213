// The Pad view's picture: the visitor's own file, good or bad.

import { truncateSync, writeFileSync } from 'node:fs';
import { expect, type Page } from '@playwright/test';
import { scope, tensor } from 'tensordict-wasm';
import { button, checkLooks, coloursIn, goTo, open, test } from './page.js';
import { drop } from './search-steps.js';

const svg = (width: number, height: number, more = ''): Buffer =>
  Buffer.from(
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">` +
      `<rect width="100%" height="100%" fill="red"/>${more}</svg>`,
  );

function choose(page: Page, name: string, buffer: Buffer): Promise<void> {
  const mimeType = name.endsWith('.svg') ? 'image/svg+xml' : 'image/png';
  return page.getByLabel('Use your own picture').setInputFiles({ name, mimeType, buffer });
}

async function pixels(page: Page): Promise<{ data: Buffer; shape: number[] }> {
  const { bytes, shape } = await page.locator('canvas').evaluate((canvas: HTMLCanvasElement) => {
    // Reading a copy keeps Chromium from warning about repeated readbacks.
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d')!;
    copy.drawImage(canvas, 0, 0);
    const { data, height, width } = copy.getImageData(0, 0, canvas.width, canvas.height);
    return { bytes: new Uint8Array(data.buffer), shape: [height, width, 4] };
  });
  return { data: Buffer.from(bytes), shape };
}

test('the drawn pixels are the library’s pad of the picture', async ({ page }) => {
  await open(page, 'bottom=0&right=0');
  const input = await pixels(page);
  const expected = scope(() =>
    tensor(input).pad([60, 0, -60, 120], { mode: 'reflect' }).toObject(),
  );
  await open(page, 'top=1&bottom=0&left=-1&right=2&mode=reflect');
  await expect(
    page.getByText("pad(picture, [60, 0, -60, 120], { mode: 'reflect' })"),
  ).toBeVisible();
  const { data, shape } = await pixels(page);
  expect(shape).toEqual(expected.shape);
  expect(data.equals(expected.data as Uint8Array)).toBe(true);
});

test('a visitor’s picture is scaled, padded and kept across views and reloads', async ({
  page,
}) => {
  await open(page, 'mode=replicate');
  await choose(
    page,
    'tall.png',
    await page.screenshot({ clip: { x: 0, y: 0, width: 300, height: 900 } }),
  );
  await expect(page.getByText('[240, 80, 4] → [320, 120, 4]')).toBeVisible();
  await choose(page, 'thin.svg', svg(4000, 1));
  await expect(page.getByText('[3, 240, 4] →')).toBeVisible();
  await goTo(page, 'Batch');
  await page.reload();
  await goTo(page, 'Pad');
  await expect(page.getByText('[3, 240, 4] → [4, 360, 4]')).toBeVisible();
  expect([...(await pixels(page)).data.subarray(-4)]).toEqual([255, 0, 0, 255]);
});

test('a value that only the picture cannot hold is refused for it alone', async ({ page }) => {
  await open(page, 'value=-1');
  const own = page.getByRole('group', { name: 'The picture’s own call' });
  await expect(own).toContainText("pad(picture, [0, 60, 0, 120], { mode: 'constant', value: -1 })");
  await expect(own).toContainText('refused: a picture’s bytes hold 0 to 255, and not -1');
  await expect(page.locator('main')).not.toContainText('rgba');
  await expect(page.getByTestId('batch-size')).toContainText('→ [4, 6]');
});

test('a picture’s transparent pixels do not look like its padding', async ({ page }) => {
  await open(page, 'bottom=0&right=4');
  const clear = await page.evaluate(async () => {
    const { canvas } = new OffscreenCanvas(80, 60).getContext('2d')!;
    return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
  });
  await choose(page, 'clear.png', Buffer.from(clear));
  await expect.poll(async () => (await pixels(page)).data.some(Boolean)).toBe(false);
  // The padding's hatching is orange, and the picture's checks are gray.
  const [own, padding] = await coloursIn(page.locator('canvas'), [0.25, 0.75]);
  expect(Math.abs(own[0] - own[2])).toBeLessThan(15);
  expect(padding[0] - padding[2]).toBeGreaterThan(30);
  await checkLooks(page);
});

for (const type of ['jpeg', 'png'] as const) {
  test(`a whole ${type} is taken, and one that is cut short is refused`, async ({ page }) => {
    await open(page);
    const whole = await page.screenshot({ type, clip: { x: 0, y: 0, width: 600, height: 600 } });
    await choose(page, `cut.${type}`, whole.subarray(0, whole.length / 2));
    await expect(page.getByRole('alert')).toContainText(`cut.${type} is cut short`);
    // Cameras write more after a picture's end.
    await choose(page, `whole.${type}`, Buffer.concat([whole, Buffer.from('trailer')]));
    await expect(page.getByText('[240, 240, 4] →')).toBeVisible();
  });
}

for (const [name, contents, message] of [
  ['<i>notes.png', () => Buffer.from('not a picture'), '<i>notes.png is not a picture'],
  ['empty.png', () => Buffer.alloc(0), 'empty.png is not a picture'],
  ['page.svg', () => svg(40, 30, '<foreignObject/>'), 'page.svg embeds a web page'],
  ['wide.svg', () => svg(30_000, 30_000), 'too large: 30,000 × 30,000 pixels'],
] as const) {
  test(`${name} is refused, and the page goes on`, async ({ page }) => {
    await open(page);
    await choose(page, name, contents());
    await expect(page.getByRole('alert')).toContainText(message);
    await button(page, 'Mirror').click();
    await expect(page.getByText('[180, 240, 4] → [300, 480, 4]')).toBeVisible();
  });
}

test('a dropped picture is taken, and two are refused', async ({ page }) => {
  await open(page);
  const clip = { x: 0, y: 0, width: 300, height: 300 };
  const picture = await page.screenshot({ clip });
  await drop(page, { 'a.png': picture, 'b.png': picture });
  await expect(page.getByRole('alert')).toContainText('one picture at a time');
  await drop(page, { 'a.png': picture });
  await expect(page.getByText('[240, 240, 4] →')).toBeVisible();
  await expect(page.getByRole('alert')).toHaveCount(0);
});

test('the last choice wins over a picture that is still being read', async ({ page }) => {
  await open(page);
  await page.evaluate(() => {
    const { arrayBuffer } = Blob.prototype;
    const released = new Promise((release) => Object.assign(window, { release }));
    Blob.prototype.arrayBuffer = async function () {
      const bytes = await arrayBuffer.call(this);
      Object.assign(window, { isHeld: true });
      await released;
      return bytes;
    };
  });
  await choose(page, 'slow.svg', svg(100, 100));
  await page.waitForFunction('window.isHeld');
  await button(page, 'Built-in').click();
  await page.evaluate('release(), new Promise((resolve) => setTimeout(resolve, 100))');
  await expect(page.getByText('[180, 240, 4] →')).toBeVisible();
});

test('a huge file is refused unread', async ({ page }, info) => {
  const path = info.outputPath('heavy.png');
  writeFileSync(path, '');
  truncateSync(path, 33 * 2 ** 20);
  await open(page);
  await page.getByLabel('Use your own picture').setInputFiles(path);
  await expect(page.getByRole('alert')).toContainText('heavy.png is too large: it is 33.0 MiB');
});
