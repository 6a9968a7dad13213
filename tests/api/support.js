// Shorthands for the API and fault suites.
import assert from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import { memory, TensorDict } from 'tensordict-wasm';
import { failsWith, live } from '../support/index.js';

export const PAGE = 1 << 16;
export const MIB = 1 << 20;
export const inplace = true;

export function dict(entries, batchSize = [2]) {
  return new TensorDict(entries, { batchSize });
}

export function linearBytes() {
  return memory.stats().linearBytes;
}

/** `call` throws this error, and leaves as much alive as it found. */
export function refuses(call, code, ...mentions) {
  const before = live();
  assert.throws(call, failsWith(code, ...mentions));
  assert.deepEqual(live(), before, 'the refused call leaked');
}

export function assertDisposed(object, ...mentions) {
  assert.throws(() => object.ndim, failsWith('DISPOSED', ...mentions));
}

/** Starts from an arena of the smallest size, with no cap. Nothing may be alive. */
export function freshArena() {
  memory.configure({ maxBytes: Infinity });
  assert.ok(memory.release(), 'an earlier test left something alive');
}

/** Plain objects inside each other, `levels` deep, with `innermost` as the last. */
export function nestedObjects(levels, innermost = {}) {
  return levels === 1 ? innermost : { n: nestedObjects(levels - 1, innermost) };
}

export function detach(array) {
  structuredClone(array.buffer, { transfer: [array.buffer] });
  return array;
}

/** Runs the garbage collector, and the finalizers that it queues, until `isDone()`. */
export async function collectUntil(isDone) {
  for (let round = 0; round < 50; round++) {
    await setImmediate();
    gc();
    await setImmediate();
    if (isDone()) return;
  }
  assert.fail(`the collector never got to ${isDone}`);
}
