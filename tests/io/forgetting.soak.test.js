// Loops that forget their tensors, and wait for nothing but saves and loads in memory.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { memory, TensorDict, zeros } from 'tensordict-wasm';
import { load, toBytes } from 'tensordict-wasm/io';

const MIB = 2 ** 20;
const oneMib = () => new TensorDict({ x: zeros([MIB], { dtype: 'uint8' }) });
const bytes = await toBytes(oneMib());

for (const [name, step] of Object.entries({
  load: () => load(bytes),
  toBytes: () => toBytes(oneMib()),
})) {
  test(`a loop of ${name} that forgets 2 GiB of tensors never holds a quarter of them`, async () => {
    memory.resetPeak();
    for (let count = 0; count < 2048; count++) await step();
    assert.ok(memory.stats().peakLiveBytes < 512 * MIB, `${memory.stats().peakLiveBytes} bytes`);
  });
}
