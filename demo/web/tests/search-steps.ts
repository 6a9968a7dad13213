// What a visitor does in the Search view.

import { readFileSync } from 'node:fs';
import { expect, type Locator, type Page } from '@playwright/test';
import { button, open } from './page.js';

/** Three lines and the real model's vectors, as the page of version 0.1.0 kept them in storage. */
export const OLD_INDEX = new URL('stored-by-0.1.0.safetensors', import.meta.url);

export const matches = (page: Page): Locator => page.locator('.matches li');
export const linesBox = (page: Page): Locator => page.getByRole('textbox');

export function expectSize(page: Page, size: number, timeout?: number): Promise<void> {
  const shapes = `text [${size}], vector [${size}, 384]`;
  return expect(page.getByTestId('index-shapes')).toHaveText(shapes, { timeout });
}

export async function openWithModel(page: Page, fragment = ''): Promise<void> {
  await open(page, `view=search&${fragment}`);
  await button(page, 'Download the model').click();
  await expect(page.getByText('Ready.')).toBeVisible({ timeout: 90_000 });
}

export async function add(page: Page, lines?: string): Promise<void> {
  if (lines) await linesBox(page).fill(lines);
  await button(page, 'Add to the index').click();
  await expect(page.getByText('All are in the index.')).toBeVisible({ timeout: 90_000 });
}

export async function expectBest(page: Page, query: string, best: string | RegExp): Promise<void> {
  await page.getByRole('searchbox').fill(query);
  await expect(page.locator('.matches')).toHaveAttribute('aria-busy', 'false');
  await expect(matches(page).first()).toContainText(best);
}

export function choose(
  page: Page,
  label: string,
  name: string,
  data: Uint8Array | string,
): Promise<void> {
  const file = { name, mimeType: 'application/octet-stream', buffer: Buffer.from(data) };
  return page.getByLabel(label).setInputFiles(file);
}

export async function drop(page: Page, files: Record<string, Uint8Array | string>): Promise<void> {
  const contents = Object.entries(files).map(
    ([name, data]) => [name, new Uint8Array(Buffer.from(data))] as const,
  );
  const dataTransfer = await page.evaluateHandle((named) => {
    const transfer = new DataTransfer();
    for (const [name, bytes] of named) transfer.items.add(new File([bytes], name));
    return transfer;
  }, contents);
  await page.getByRole('heading', { level: 1 }).dispatchEvent('drop', { dataTransfer });
}

export async function downloadIndex(page: Page): Promise<Buffer> {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    button(page, 'Download as safetensors').click(),
  ]);
  expect(download.suggestedFilename()).toBe('index.safetensors');
  return readFileSync(await download.path());
}

export const manyLines = (count: number): string =>
  Array.from({ length: count }, (_, at) => `note ${at} is ${'very '.repeat(at % 13)}short`).join(
    '\n',
  );
