// What the Chromium section bundles and runs in a page: the same races as in Node.
import { setWasmPaths } from '@tensorflow/tfjs-backend-wasm';
import { env } from 'onnxruntime-web';
import { OP_RACES } from '../cases/ops.js';
import { PADDING_RACES } from '../cases/padding.js';
import { runRaces } from '../lib/race.js';
import { contextFor } from '../lib/section.js';

/** @param {import('../lib/timing.js').Options} options */
export async function runInPage(options) {
  setWasmPaths('/node_modules/@tensorflow/tfjs-backend-wasm/dist/');
  env.wasm.wasmPaths = '/node_modules/onnxruntime-web/dist/';
  const tables = [];
  for (const races of [PADDING_RACES, OP_RACES]) {
    tables.push((await runRaces(races, contextFor(options))).table);
  }
  return tables;
}
