// The packed tarball in browsers, with no bundler.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { chromium, firefox, staticFiles, visit, webkit } from './support/browser.js';
import { install, pack } from './support/consumer.js';
import { expected } from './support/expected.js';

const project = install(pack());
const report = { page: expected, worker: expected, oneArena: true };
const policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";

for (const browser of [chromium, firefox, webkit]) {
  test(`${browser.name}: a module script and a module Worker run the job`, async () => {
    const files = staticFiles(project);
    assert.deepEqual(await visit(browser, files, '/plain.html'), { ...report, canEval: true });
  });

  test(`${browser.name}: they do under the policy ${policy}`, async () => {
    const files = staticFiles(project, { 'content-security-policy': policy });
    assert.deepEqual(await visit(browser, files, '/plain.html'), { ...report, canEval: false });
  });
}
