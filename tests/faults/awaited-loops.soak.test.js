// Loops that only ever await, and so never give finalizers a turn.
import assert from 'node:assert/strict';
import { nonTensor, nonTensorStack, openScope, TensorDict, zeros } from 'tensordict-wasm';
import { collectUntil, MIB } from '../api/support.js';
import { test } from '../support/index.js';

const TURNS = 200_000;

function heapUsed() {
  gc();
  return process.memoryUsage().heapUsed;
}

const TURN_BY_OWNER = {
  async dispose() {
    const made = zeros([2]);
    await null;
    made.dispose();
  },
  async 'a dict that adopts it'() {
    const made = zeros([2]);
    await null;
    new TensorDict({ made }).dispose();
  },
  async 'an open scope'() {
    const open = openScope();
    open.run(() => zeros([2]));
    await null;
    open.dispose();
  },
};

for (const [owner, turn] of Object.entries(TURN_BY_OWNER)) {
  test(`the JavaScript heap stays flat when ${owner} frees what outlived an await`, async () => {
    const before = heapUsed();
    for (let i = 0; i < TURNS; i++) await turn();
    const growth = heapUsed() - before;
    assert.ok(growth < 4 * MIB, `${growth} bytes`);
  });
}

test('an object is let go beside a great many strings, once enough has been freed', async () => {
  const strings = nonTensorStack(Array.from({ length: 20_000 }, (_, i) => `text ${i}`));
  const hold = (value) => [nonTensor(value), new WeakRef(value)];
  const [entry, held] = hold({});
  zeros([1]).dispose();
  await null;
  entry.dispose();
  for (let i = 0; i < 20_000; i++) zeros([1]).dispose();
  await collectUntil(() => held.deref() === undefined);
  strings.dispose();
});
