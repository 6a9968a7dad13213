// The checks with the real runtimes, in Chromium: on the page's thread, and in ORT's proxy worker.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { findChromium, noChromium } from '../../scripts/lib/chromium.js';
import { WEBGPU_FLAGS } from './webgpu-flags.js';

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
const executablePath = findChromium() ?? assert.fail(noChromium);
const browser = await chromium.launch({ executablePath, args: WEBGPU_FLAGS });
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

test('TensorFlow.js on WebGPU is read without blocking', async () => {
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  const result = await page.evaluate(async () => (await import('/page.js')).sumOnWebGpu());
  assert.deepEqual(result, { backend: 'webgpu', ranKernels: true, totals: [6, 4] });
  await page.close();
});

test('a decoder on WebGPU steps with its cache there, and keeps none there for reuse', async () => {
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/?webgpu`);
  const result = await page.evaluate(async () => (await import('/page.js')).generate());
  assert.deepEqual(result, { batched: true, fedFromGpu: true, reused: true, leftOnGpu: 0 });
  await page.close();
});
