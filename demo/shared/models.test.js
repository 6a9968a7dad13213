// The download and its cache, against a stand-in for the hub.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { ensureModel, writeWhole } from './models.js';

const hashOf = (algorithm, text) => `"${createHash(algorithm).update(text).digest('hex')}"`;

/** How a server describes the file "whole", as a status and headers. */
const DESCRIPTIONS = {
  'a small file on the hub': [200, { 'x-repo-commit': '1', etag: hashOf('sha1', 'blob 5\0whole') }],
  'a large file on the hub': [302, { location: '/', 'x-linked-etag': hashOf('sha256', 'whole') }],
  'a plain file server': [200, { 'content-length': 5, etag: hashOf('sha1', 'its own scheme') }],
};

/** Ends the answer in good order, with no length ahead of it. */
const withoutLength = (text) => (response) => response.write(text, () => response.end());

const FAULTS = {
  'a refusal': [(response) => response.writeHead(403).end(), /403/],
  'a sign-in page': [
    (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<p>'),
    /web page/,
  ],
  'a cut connection': [
    (response) =>
      response.writeHead(200, { 'content-length': 99 }).write('half', () => response.destroy()),
    /cannot download/,
  ],
  'a cut answer with no length': [withoutLength('who'), /3 of 5 bytes|checksum is wrong/],
  'an empty answer with no length': [withoutLength(''), /is empty/],
};

function newFolder(context) {
  const folder = mkdtempSync(join(tmpdir(), 'model-cache-'));
  context.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Serves "whole" for every file, but lets `misbehave` answer the first request for the weights. */
async function startHub(context, description, misbehave) {
  const requests = [];
  const server = createServer(({ method, url }, response) => {
    if (method === 'HEAD') return response.writeHead(...description).end();
    const isFirstTry = !requests.includes(url);
    requests.push(url);
    if (isFirstTry && url.endsWith('.onnx')) misbehave(response);
    else response.end('whole');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  context.mock.method(console, 'error', () => {});
  context.after(() => {
    server.close();
    server.closeAllConnections();
  });
  const hub = `http://127.0.0.1:${server.address().port}`;
  return { requests, options: { hub, cache: newFolder(context) } };
}

for (const [kind, description] of Object.entries(DESCRIPTIONS)) {
  for (const [name, [misbehave, message]] of Object.entries(FAULTS)) {
    test(`${kind}: after ${name}, only the missing file is fetched again`, async (context) => {
      const { requests, options } = await startHub(context, description, misbehave);
      await assert.rejects(ensureModel(options), message);
      const folder = await ensureModel(options);
      assert.equal(await ensureModel(options), folder);
      assert.deepEqual(
        requests.slice(3),
        Array(2).fill('/Xenova/all-MiniLM-L6-v2/resolve/main/onnx/model.onnx'),
      );
      assert.deepEqual(readdirSync(join(folder, 'onnx')), ['model.onnx']);
      assert.equal(readFileSync(join(folder, 'onnx/model.onnx'), 'utf8'), 'whole');
    });
  }
}

test('a file of the right size with a changed byte is refused', async (context) => {
  const description = DESCRIPTIONS['a large file on the hub'];
  const { options } = await startHub(context, description, (response) => response.end('whale'));
  await assert.rejects(ensureModel(options), /model\.onnx: its checksum is wrong/);
});

test('a file that cannot be checked is not kept', async (context) => {
  const { options } = await startHub(context, [200, {}]);
  await assert.rejects(ensureModel(options), /neither its size nor its checksum/);
  assert.deepEqual(readdirSync(options.cache), []);
});

test("what an ended process left is removed, and a running one's file is not", async (context) => {
  const folder = newFolder(context);
  const ended = spawnSync(process.execPath, ['--version']).pid;
  const [left, inUse] = [ended, process.ppid].map((id) => `model.onnx.${id}.partial`);
  for (const name of [left, inUse]) writeFileSync(join(folder, name), 'half');
  await writeWhole(join(folder, 'model.onnx'), 'whole');
  assert.deepEqual(readdirSync(folder).sort(), ['model.onnx', inUse]);
});
