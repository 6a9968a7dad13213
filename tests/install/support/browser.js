// Opens a page in a headless browser and waits for what the page posts to /report. This needs no
// driver, so Chromium, Firefox and WebKit are treated alike.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { findChromium, noChromium } from '../../../scripts/lib/chromium.js';
import { findOnPath } from '../../../scripts/lib/project.js';
import { WEBGPU_FLAGS } from '../../models/webgpu-flags.js';
import { newDirectory } from './consumer.js';

// Each browser has the test's server as its proxy, so its own background requests go nowhere.
export function chromium(profile, port) {
  return [
    findChromium() ?? assert.fail(noChromium),
    '--headless',
    '--disable-gpu',
    '--disable-quic',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    `--proxy-server=127.0.0.1:${port}`,
    `--user-data-dir=${profile}`,
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ];
}

export function chromiumWithWebGpu(profile, port) {
  return [...chromium(profile, port).filter((flag) => flag !== '--disable-gpu'), ...WEBGPU_FLAGS];
}

export function firefox(profile, port) {
  const preferences = Object.entries({
    'network.proxy.type': 1,
    'network.proxy.http': '127.0.0.1',
    'network.proxy.http_port': port,
    'network.proxy.ssl': '127.0.0.1',
    'network.proxy.ssl_port': port,
    'network.proxy.allow_bypass': false,
    'network.proxy.failover_direct': false,
    'network.trr.mode': 5,
    'network.dns.forceResolve': '127.0.0.1',
    'network.dns.native_https_query': false,
    'network.captive-portal-service.enabled': false,
    'network.connectivity-service.enabled': false,
    'datareporting.policy.dataSubmissionEnabled': false,
  }).map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`);
  writeFileSync(join(profile, 'user.js'), preferences.join(''));
  const program = process.env.FIREFOX ?? findOnPath('firefox-esr') ?? 'firefox';
  return [program, '--headless', '--no-remote', '--profile', profile];
}

/** Safari's engine, in the small browser that comes with WebKitGTK. It needs a display. */
export function webkit(profile, port) {
  const installed = readdirSync('/usr/lib')
    .map((folder) => `/usr/lib/${folder}/webkit2gtk-4.1/MiniBrowser`)
    .find(existsSync);
  const program = process.env.WEBKIT ?? installed;
  assert.ok(program, "Install Debian's webkit2gtk-driver, or set WEBKIT to a MiniBrowser's path.");
  const folders = ['HOME', 'TMPDIR', 'XDG_DATA_HOME', 'XDG_CACHE_HOME'];
  return [
    ...['env', ...folders.map((name) => `${name}=${profile}`), 'xvfb-run', '--auto-servernum'],
    ...[program, `--proxy=http://127.0.0.1:${port}`, '--ignore-host=127.0.0.1'],
  ];
}

// The display's server removes its lock file only if it is asked to stop.
webkit.stopSignal = 'SIGTERM';

const contentTypes = {
  '.css': 'text/css',
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.wasm': 'application/wasm',
};

/** A request handler for the files of a directory. */
export function staticFiles(directory, headers = {}) {
  return async (request, response) => {
    const { pathname } = new URL(request.url, 'http://127.0.0.1');
    const body = await readFile(join(directory, pathname)).catch(() => null);
    const type = contentTypes[extname(pathname)] ?? 'text/plain';
    response.writeHead(body ? 200 : 404, { 'content-type': type, ...headers }).end(body);
  };
}

/** Serves pages with `handle`, opens `path` in `browser`, and resolves to the page's report. */
export async function visit(browser, handle, path, server = createServer()) {
  server.on('request', async (request, response) => {
    if (!request.url.startsWith('/')) return response.writeHead(403).end();
    if (request.url !== '/report') return handle(request, response);
    server.emit('report', await json(request));
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();

  const [program, ...args] = browser(newDirectory('profile'), port);
  const url = `http://127.0.0.1:${port}${path}`;
  const child = spawn(program, [...args, url], { detached: true, stdio: 'ignore' });
  const closed = once(child, 'close');
  try {
    const reported = once(server, 'report', { signal: AbortSignal.timeout(120_000) });
    const quit = closed.then(([code]) => Promise.reject(new Error(`${program} exited: ${code}`)));
    const [report] = await Promise.race([reported, quit]);
    return report;
  } finally {
    server.close();
    server.closeAllConnections();
    if (child.pid && child.exitCode === null)
      process.kill(-child.pid, browser.stopSignal ?? 'SIGKILL');
    await closed;
  }
}
