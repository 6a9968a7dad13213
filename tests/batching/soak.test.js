// 100,000 submits with every kind of fault mixed in.
import assert from 'node:assert/strict';
import { createBatcher, memory } from 'tensordict-wasm';
import { seededRandom, test } from '../support/index.js';
import { range } from './support.js';

const WAVES = 100;
const WAVE = 1000;

test('each submit settles with its own row or its own fault, in flat memory', async () => {
  const random = seededRandom(3);
  const doomed = new Set();
  const abortWhileRunning = new Map();
  const finished = new Set();
  const batcher = createBatcher({
    collate: { fields: { ids: { dtype: 'int32', mask: true }, id: { dtype: 'int32' } } },
    trim: { ids: true },
    // This run has side effects, so it must see each sample only once.
    batching: 'padded',
    async run(batch) {
      const members = batch.get('id').toList();
      for (const id of members) abortWhileRunning.get(id)?.abort('running');
      await null;
      if (random.fraction() > 0.02) return { ids: batch.get('ids').clone() };
      for (const id of members) doomed.add(id);
      throw new Error('run');
    },
    finish(row, { id }) {
      assert.ok(!finished.has(id));
      finished.add(id);
      return [...row.ids.data];
    },
  });

  const outcomes = { row: 0, run: 0, DTYPE: 0, queued: 0, running: 0 };
  async function request(id) {
    const ids = range(random.integer(1, 64), id);
    const fault = ['DTYPE', 'queued', 'running'][random.integer(0, 40)];
    const controller = fault && new AbortController();
    if (fault === 'running') abortWhileRunning.set(id, controller);
    const sample = { id, ids: fault === 'DTYPE' ? [...ids, 0.5] : ids };
    const answer = batcher.submit(sample, { signal: controller?.signal });
    if (fault === 'queued') controller.abort(fault);
    const got = await answer.catch((error) => error.code ?? error.message ?? error);
    assert.deepEqual(got, fault ?? (doomed.has(id) ? 'run' : ids));
    outcomes[Array.isArray(got) ? 'row' : got]++;
  }

  let warmBytes;
  for (let wave = 0; wave < WAVES; wave++) {
    await Promise.all(range(WAVE, wave * WAVE).map(request));
    if (wave === 5) warmBytes = memory.stats().linearBytes;
  }
  await batcher.close();

  assert.equal(memory.stats().linearBytes, warmBytes);
  for (const [outcome, count] of Object.entries(outcomes)) assert.ok(count > 500, outcome);
  const { completed, failed } = batcher.stats();
  assert.deepEqual([completed, finished.size], [outcomes.row, outcomes.row]);
  assert.equal(completed + failed, WAVES * WAVE);
});
