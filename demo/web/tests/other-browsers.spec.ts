// The first job in Firefox and WebKit. Playwright drives only its own builds of those, so a script
// in the page does the visitor's part and reports.

import { readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@playwright/test';
import { firefox, staticFiles, visit, webkit } from '../../../tests/install/support/browser.js';

const dist = fileURLToPath(new URL('../dist', import.meta.url));

async function followTheTour(): Promise<void> {
  const pause = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 50));
  const textOf = (selector: string): string => document.querySelector(selector)?.textContent ?? '';
  while (textOf('h1') === '') await pause();
  const sizes: string[] = [];
  for (const step of document.querySelectorAll<HTMLElement>('.step')) {
    step.click();
    while (step.getAttribute('aria-pressed') !== 'true') await pause();
    sizes.push(textOf('[data-testid=batch-size] b'));
  }
  const report = { sizes, message: textOf('[role=alert] strong') };
  await fetch('/report', { method: 'POST', body: JSON.stringify(report) });
}

for (const browser of [firefox, webkit]) {
  test(`${browser.name}: the Pad view’s examples give their shapes`, async () => {
    const page = readFileSync(`${dist}/index.html`, 'utf8');
    const files = staticFiles(dist);
    const serve = (request: IncomingMessage, response: ServerResponse): unknown =>
      request.url === '/'
        ? response
            .writeHead(200, { 'content-type': 'text/html' })
            .end(`${page}<script>(${followTheTour})()</script>`)
        : files(request, response);
    expect(await visit(browser, serve, '/')).toEqual({
      sizes: ['[4, 6]', '[5, 8]', '[3, 6]', '[5, 5]', '[3, 4]'],
      message: 'These columns are refused, so nothing has changed.',
    });
  });
}
