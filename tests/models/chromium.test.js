// The checks with the real runtimes, in Chromium: on the page's thread, and in ORT's proxy worker.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';

const { outputFiles } = await build({
  entryPoints: [fileURLToPath(new URL('page.js', import.meta.url))],
  bundle: true,
  format: 'esm',
  // The shared test helpers read their settings from the environment.
  define: { 'process.env': '{}' },
  write: false,
});
const generated = { '/': '<link rel="icon" href="data:,">', '/page.js': outputFiles[0].text };

const server = createServer(async (request, response) => {
  const { pathname } = new URL(request.url, 'http://localhost');
  const types = { '/': 'text/html', js: 'text/javascript', sm: 'application/wasm' };
  const file = new URL(`.${pathname}`, import.meta.url);
  const body = generated[pathname] ?? (await readFile(file).catch(() => undefined));
  const type = types[pathname.slice(-2)] ?? 'application/octet-stream';
  response.writeHead(body ? 200 : 404, { 'content-type': type }).end(body);
});
const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
assert.ok(executablePath, 'Chromium is not on PATH: install it, or set CHROMIUM to its path');
const browser = await chromium.launch({ executablePath });
await once(server.listen(0, '127.0.0.1'), 'listening');

after(async () => {
  await browser.close();
  server.close();
});

for (const mode of ['direct', 'proxy']) {
  test(`Chromium, ${mode}`, async (context) => {
    const page = await browser.newPage();
    const errors = [];
    page.on('pageerror', (error) => errors.push(error));
    await page.goto(`http://127.0.0.1:${server.address().port}/?${mode}`);
    for (const name of await page.evaluate(async () => (await import('/page.js')).names)) {
      await context.test(name, () =>
        page.evaluate(async (name) => (await import('/page.js')).run(name), name),
      );
    }
    assert.equal(page.workers().length, mode === 'proxy' ? 1 : 0);
    assert.deepEqual(errors, []);
    await page.close();
  });
}
