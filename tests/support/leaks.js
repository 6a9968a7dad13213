// Test wrappers that fail when a test leaves tensors, containers or storage alive.
import assert from 'node:assert/strict';
import { test as nodeTest } from 'node:test';
import { memory, scope } from 'tensordict-wasm';

/** What is alive now, for comparing with an earlier moment. */
export function live() {
  const { liveNodes, liveBytes } = memory.stats();
  return { liveNodes, liveBytes };
}

/** `node:test`'s test, sync or async. `body` must dispose all that it makes. */
export function test(name, body) {
  return nodeTest(name, async (context) => {
    const before = live();
    await body(context);
    assert.deepEqual(live(), before, 'the test leaked');
  });
}

/** A synchronous test inside a scope, so only what a scope fails to free counts as a leak. */
export function scopedTest(name, body) {
  return test(name, (context) => {
    scope(() => {
      body(context);
    });
  });
}
