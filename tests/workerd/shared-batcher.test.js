// One batcher, shared by overlapping requests in the runtime of Cloudflare Workers.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

const workerd = createRequire(import.meta.url)('workerd').default;

/** Before promises could cross requests; before finalizers; and with MessageChannel. */
const DATES = ['2023-01-01', '2025-01-01', '2025-09-01'];

/** Bundles worker.js under the export conditions that Cloudflare's Wrangler sets. */
function bundleInto(folder) {
  buildSync({
    entryPoints: [fileURLToPath(new URL('worker.js', import.meta.url))],
    outfile: join(folder, 'worker.js'),
    bundle: true,
    format: 'esm',
    conditions: ['workerd', 'worker', 'browser'],
    external: ['./tensordict.wasm'],
  });
  const wasm = new URL(import.meta.resolve('tensordict-wasm/tensordict.wasm'));
  copyFileSync(wasm, join(folder, 'tensordict.wasm'));
}

const configFor = (date) => `
using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [(name = "main", worker = (compatibilityDate = "${date}", modules = [
    (name = "worker.js", esModule = embed "worker.js"),
    (name = "tensordict.wasm", wasm = embed "tensordict.wasm"),
  ]))],
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
);`;

/** Serves worker.js until the test ends, and gives a function that asks it for a path. */
async function serve(context, date) {
  const folder = mkdtempSync(join(tmpdir(), 'tensordict-workerd-'));
  bundleInto(folder);
  writeFileSync(join(folder, 'config.capnp'), configFor(date));
  const server = spawn(workerd, ['serve', 'config.capnp', '--control-fd=3'], {
    cwd: folder,
    stdio: ['ignore', 'inherit', 'inherit', 'pipe'],
  });
  context.after(() => {
    server.kill('SIGKILL');
    rmSync(folder, { recursive: true });
  });
  const [message] = await once(server.stdio[3], 'data');
  const { port } = JSON.parse(message);
  return async (path) => (await fetch(`http://127.0.0.1:${port}/${path}`)).json();
}

const range = (count) => Array.from({ length: count }, (_, i) => i);
const options = { timeout: 60_000 };

for (const date of DATES) {
  test(`${date}: overlapping requests share batches, one at a time`, options, async (context) => {
    const ask = await serve(context, date);
    const submits = range(40).map((id) => sleep(id).then(() => ask(`submit/${id}`)));
    assert.deepEqual(await Promise.all(submits), range(40));
    const { batches } = await ask('stats');
    assert.ok(batches < 40, `${batches} batches`);
    const others = await Promise.all(['map/100', 'stream/7', 'map/70'].map(ask));
    assert.deepEqual(others, [range(100), 7, range(70)]);
    const { mostRunning, liveNodes } = await ask('stats');
    assert.deepEqual({ mostRunning, liveNodes }, { mostRunning: 1, liveNodes: 0 });
  });

  test(`${date}: a request that ends early holds nobody up`, options, async (context) => {
    const ask = await serve(context, date);
    for (const ms of range(16)) {
      assert.equal(await ask(`leave/${ms}`), ms);
      assert.equal(await ask(`submit/${ms}`), ms);
    }
    await ask('leave/8');
    assert.equal(await ask('close/0'), 'closed');
    assert.equal((await ask('stats')).liveNodes, 0);
  });

  test(`${date}: a stuck run is aborted by its sample, or by close`, options, async (context) => {
    const ask = await serve(context, date);
    assert.equal(await ask('stuck/500'), 'TimeoutError');
    assert.equal(await ask('submit/1'), 1);
    const stuck = ask('stuck/50000');
    while ((await ask('stats')).running === 0) await sleep(5);
    assert.equal(await ask('close/1'), 'closed');
    assert.equal(await stuck, 'DISPOSED');
  });
}
