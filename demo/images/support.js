// What the tests of the examples share.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

/** @param {string} path */
export const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** @param {string[]} args */
export const runMain = (...args) =>
  spawnSync(process.execPath, [here('main.js'), ...args], { encoding: 'utf8' });
