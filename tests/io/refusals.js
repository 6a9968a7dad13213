// What the tests of damaged files share.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { load } from 'tensordict-wasm/io';
import { failsWith } from '../support/index.js';
import { fixture, streamOf } from './support.js';

export const read = (path) => new Uint8Array(fs.readFileSync(fixture(path)));

/** From a source whose size is known, and from one whose size is not. */
export async function assertRefused(bytes, code, ...mentions) {
  for (const source of [bytes, streamOf(bytes, 2 ** 16)]) {
    await assert.rejects(load(source), failsWith(code, /^load: /, ...mentions));
  }
}
