// Files, fetch and the origin private file system, in real browsers.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { root } from '../../scripts/lib/project.js';
import { chromium, firefox, staticFiles, visit } from '../install/support/browser.js';

const eachFormat = { privateFile: true, stream: true, file: true, url: true, cut: 'FORMAT' };

for (const browser of [chromium, firefox]) {
  test(`${browser.name} saves and loads every format`, async () => {
    assert.deepEqual(await visit(browser, staticFiles(root), '/tests/exchange/page/index.html'), {
      safetensors: eachFormat,
      npz: eachFormat,
      tdz: eachFormat,
      npy: eachFormat,
      words: [
        ['', 'é✓𝄞', 'a\0b'],
        ['x', ' y ', 'longest'],
      ],
      missing: 'ARGUMENT load: the response has the status 404 Not Found',
      page: 'FORMAT load: this seems to be an HTML or XML page, such as an error from a server',
      path: "ARGUMENT save: expected the target to be a WritableStream, or in Node a path, got 'x.npz'",
      liveNodes: 0,
    });
  });
}
