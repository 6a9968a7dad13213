// The batcher's `windows`: the ways to merge, which fields are cut, the queue, and bad options.
import assert from 'node:assert/strict';
import { createBatcher, memory, nonTensorStack, planWindows, tensor } from 'tensordict-wasm';
import { failsWith, test } from '../support/index.js';
import { gated, MIB, nextTurn, range } from './support.js';

const echo = (batch) => batch;
const listOf = (record) => [...record.data];
const marked = { fields: { x: { mask: 'mask' } } };

test('planWindows gives ranges between the kept ends', () => {
  assert.deepEqual(planWindows(0, { length: 4 }), [{ start: 0, end: 0 }]);
  assert.deepEqual(planWindows(4, { length: 4, keep: [1, 1] }), [{ start: 1, end: 3 }]);
  assert.deepEqual(planWindows(7, { length: 4, overlap: 2 }), [
    { start: 0, end: 4 },
    { start: 2, end: 6 },
    { start: 4, end: 7 },
  ]);
  for (const [size, options, code, message] of [
    [9, { length: 4, overlap: 4 }, 'ARGUMENT', /overlap of 4 leaves no room/],
    [9, { length: 4, overlap: 2, keep: [1, 1] }, 'ARGUMENT', /overlap .* keep/],
    [9, { length: 4, keep: [2, 2] }, 'ARGUMENT', /keep takes 4/],
    [1, { length: 4, keep: [1, 1] }, 'SHAPE', /keep takes 2 .* only 1/],
    [9, {}, 'ARGUMENT', /length/],
    [2 ** 40, { length: 2 }, 'LIMIT', /2\^22/],
  ]) {
    assert.throws(() => planWindows(size, options), { code, message });
  }
});

test('each output is merged in its own way, and finish gets the ranges', async () => {
  const batcher = createBatcher({
    collate: marked,
    windows: { length: 4, overlap: 1, merge: { y: 'stitch', mean: 'mean', max: 'max' } },
    run(batch) {
      const [x, mask] = [batch.get('x'), batch.get('mask')];
      const mean = x.mean(1, { mask });
      return { y: x.mul(2), mean, max: mean, list: mean };
    },
    finish: (row, input, { windows }) => ({ ...row, input, windows }),
  });
  const sample = { x: [1, 2, 3, 4, 5, 6, 7, 8] };
  const [long, short] = await batcher.map([sample, { x: [3] }]);
  assert.deepEqual(long.y, {
    data: Float32Array.from(sample.x, (x) => 2 * x),
    shape: [8],
    dtype: 'float32',
  });
  assert.deepEqual(long.list.map(listOf), [[2.5], [5.5], [7.5]]);
  assert.deepEqual(long.mean, { data: Float32Array.of(4.7), shape: [], dtype: 'float32' });
  assert.deepEqual(long.max, { data: Float32Array.of(7.5), shape: [], dtype: 'float32' });
  assert.deepEqual(long.windows, planWindows(8, { length: 4, overlap: 1 }));
  assert.equal(long.input, sample);
  assert.deepEqual([short.y, ...short.list, short.mean, short.max].map(listOf), [
    [6],
    [3],
    [3],
    [3],
  ]);
});

test('the first half of an overlap comes from the earlier window, and the kept ends from the outer ones', async () => {
  const batcher = createBatcher({
    windows: { length: 7, overlap: 3, keep: [1, 1], merge: 'stitch' },
    // Every element gives the first element of its window that is not kept.
    run: (batch) => ({ y: batch.get('x').mul(0).add(batch.get('x').index(':', '1:2')) }),
  });
  const { y } = await batcher.submit({ x: range(11) });
  assert.deepEqual(listOf(y), [1, 1, 1, 1, 3, 3, 5, 5, 5, 5, 5]);
});

test('means and maxima take many windows, and every dtype', async () => {
  for (const [dtype, meanDType] of [
    ['int64', 'float32'],
    ['float16', 'float16'],
    ['bool', 'float32'],
  ]) {
    const batcher = createBatcher({
      windows: { length: 1, merge: { mean: 'mean', max: 'max' } },
      run: (batch) => ({ mean: batch.get('x').to(dtype), max: batch.get('x').to(dtype) }),
      finish: (row) => [row.mean, row.max].map((it) => [it.dtype, Number(tensor(it).item())]),
    });
    const result = await batcher.submit({ x: range(1000).map((i) => Number(i < 250)) });
    assert.deepEqual(result, [
      [meanDType, 0.25],
      [dtype, 1],
    ]);
  }
});

test('keep may depend on the sample, and fields that are not cut are repeated', async () => {
  const batcher = createBatcher({
    preprocess: ([question, text]) => ({ ids: [...question, ...text], question, topic: 'a' }),
    windows: { length: 4, fields: ['ids'], keep: ({ question }) => [question.length, 0] },
    run: echo,
  });
  const [first, second] = await batcher.map([
    [
      [7, 8],
      [1, 2, 3],
    ],
    [[9], [1, 2, 3, 4]],
  ]);
  assert.deepEqual(first.ids.map(listOf), [
    [7, 8, 1, 2],
    [7, 8, 3],
  ]);
  assert.deepEqual(first.question.map(listOf), [
    [7, 8],
    [7, 8],
  ]);
  assert.deepEqual(first.topic, ['a', 'a']);
  assert.deepEqual(second.ids.map(listOf), [
    [9, 1, 2, 3],
    [9, 4],
  ]);
});

test('strings, nested outputs, objects and empty lists pass through windows', async () => {
  const batcher = createBatcher({
    windows: {
      length: 2,
      fields: ['words', 'n'],
      merge: { words: 'stitch', n: 'stitch', 'n.top': 'max' },
    },
    run: (batch) => ({
      words: batch.get('words'),
      n: { x: batch.get(['n', 'x']), top: batch.get(['n', 'x']).amax(1) },
      note: nonTensorStack(
        batch
          .get(['n', 'x'])
          .toList()
          .map(([first]) => ({ [first]: true })),
      ),
    }),
  });
  const row = await batcher.submit({ words: ['a', 'b', 'c'], n: { x: [1, 5, 3] }, extra: [] });
  assert.deepEqual(row.words, ['a', 'b', 'c']);
  assert.deepEqual([row.n.x, row.n.top].map(listOf), [[1, 5, 3], [5]]);
  assert.deepEqual(row.note, [{ 1: true }, { 3: true }]);

  const empty = createBatcher({ windows: { length: 2, merge: 'stitch' }, run: echo });
  assert.deepEqual((await empty.submit([])).data.shape, [0]);
});

test("collate's sizes apply to each window", async () => {
  const run = (batch) => ({ width: batch.get('data').ge(0).sum(1) });
  const widths = async (collate) => {
    const { width } = await createBatcher({ collate, windows: { length: 4 }, run }).submit(
      range(9),
    );
    return width.map(({ data }) => Number(data[0]));
  };
  assert.deepEqual(await widths({ length: 6 }), [6, 6, 6]);
  assert.deepEqual(await widths({ maxLength: 4 }), [4, 4, 1]);
  assert.deepEqual(await widths({ pad: false }), [4, 4, 1]);
  assert.deepEqual(await widths({ maxLength: 3, truncation: 'right' }), [3, 3, 1]);
  await assert.rejects(widths({ maxLength: 3 }), { code: 'SHAPE', message: /past 3/ });
});

test('tiles are in row-major order, with a position for each padDim', async () => {
  const batcher = createBatcher({
    collate: { padDim: [1, 2] },
    windows: { length: [1, 2] },
    run: echo,
    finish: (row, _, { windows }) => [row.x.map(listOf), windows],
  });
  const [tiles, windows] = await batcher.submit({ x: { data: range(12), shape: [2, 2, 3] } });
  assert.deepEqual(tiles, [
    [0, 1, 6, 7],
    [2, 8],
    [3, 4, 9, 10],
    [5, 11],
  ]);
  assert.deepEqual(windows, [
    { start: [0, 0], end: [1, 2] },
    { start: [0, 2], end: [1, 3] },
    { start: [1, 0], end: [2, 2] },
    { start: [1, 2], end: [2, 3] },
  ]);
});

test('a short sample does not wait for all of a long one', async () => {
  let windowsRun = 0;
  const batcher = createBatcher({
    windows: { length: 2, merge: 'stitch' },
    maxBatchSize: 4,
    run: (batch) => ((windowsRun += batch.batchSize[0]), batch),
  });
  const long = batcher.submit(range(2000));
  await nextTurn();
  const before = windowsRun;
  await batcher.submit([1]);
  assert.ok(windowsRun - before < 20, `${windowsRun - before} windows ran first`);
  assert.deepEqual(listOf((await long).data), range(2000));
});

test('the queue, the progress and the counts go by samples', async () => {
  const run = gated(echo);
  const batcher = createBatcher({ windows: { length: 2 }, maxBatchSize: 2, maxQueue: 2, run });
  const answers = [batcher.submit(range(40)), batcher.submit(range(40))];
  await assert.rejects(batcher.submit([1]), { code: 'LIMIT' });
  await run.started;
  const { queued, running } = batcher.stats();
  assert.deepEqual([queued, running], [1, 1]);
  run.open();
  await Promise.all(answers);
  const progress = [];
  await batcher.map(
    range(3).map(() => range(9)),
    { onProgress: ({ done }) => progress.push(done) },
  );
  assert.deepEqual(progress, [1, 2, 3]);
  const stats = batcher.stats();
  assert.deepEqual([stats.queued, stats.running, stats.completed, stats.failed], [0, 0, 5, 1]);
});

test("one window's failure, or an abort, rejects its sample and drops the rest", async () => {
  const controller = new AbortController();
  const firsts = [];
  const batcher = createBatcher({
    windows: { length: 2, merge: 'stitch' },
    batching: 'alone',
    run(batch, { signal }) {
      const [[first]] = batch.get('data').toList();
      firsts.push(first);
      if (first === 4) throw new Error('a bad window');
      if (first === 104) controller.abort('aborted');
      assert.equal(signal.aborted, first === 104);
      return batch;
    },
  });
  const [failed, aborted, whole] = await Promise.allSettled([
    batcher.submit(range(50)),
    batcher.submit(range(50, 100), { signal: controller.signal }),
    batcher.submit(range(8, 200)),
  ]);
  await batcher.close();
  assert.deepEqual([failed.reason.message, aborted.reason], ['a bad window', 'aborted']);
  assert.deepEqual(listOf(whole.value.data), range(8, 200));
  assert.deepEqual(
    firsts.sort((a, b) => a - b),
    [0, 2, 4, 100, 102, 104, 200, 202, 204, 206],
  );
});

test('a long sample and its result never lie in linear memory', async () => {
  const windows = { length: 1000, overlap: 100, keep: [1, 1], merge: 'stitch' };
  const sample = Float32Array.from(range(MIB));
  memory.resetPeak();
  const before = memory.stats().peakLiveBytes;
  const answer = createBatcher({ windows, run: echo }).submit(sample);
  const copy = sample.slice();
  sample.fill(0);
  assert.deepEqual((await answer).data.data, copy);
  assert.ok(memory.stats().peakLiveBytes - before < sample.byteLength / 8);
});

test('bad options are refused at once, by name', () => {
  for (const [windows, message, others] of [
    [{}, /length/],
    [512, /windows/],
    [{ length: 4, overlap: 4 }, /overlap/],
    [{ length: [8, 2], overlap: 2 }, /overlap/],
    [{ length: [4, 4], overlap: [1, 1, 1] }, /overlap/],
    [{ length: 4, keep: [2, 2] }, /keep/],
    [{ length: 4, keep: 1 }, /keep/],
    [{ length: 4, fields: 'x' }, /fields/],
    [{ length: 4, merge: 'sum' }, /merge/],
    [{ length: 4, merge: { y: 'sum' } }, /merge/],
    [{ length: 4, stride: 1 }, /stride/],
    [{ length: 4, merge: 'stitch' }, /trim/, { trim: { y: false } }],
  ]) {
    assert.throws(() => createBatcher({ run: echo, windows, ...others }), {
      code: 'ARGUMENT',
      message,
    });
  }
});

test('a sample that its windows do not suit is rejected, by name', async () => {
  const x = range(9);
  const halved = { run: (batch) => ({ x: batch.get('x').index(':', '::2') }) };
  const shortened = { run: (batch) => ({ x: batch.get('x').index(':', '2:') }) };
  const stitch = { merge: 'stitch' };
  for (const [sample, windows, others, code, message] of [
    [{ x, y: [1] }, {}, {}, 'SHAPE', /'x' has \[9\] and 'y' has \[1\].*windows.fields/],
    [{ x: [1] }, { keep: [1, 1] }, {}, 'SHAPE', /keep takes 2/],
    [{ x }, { keep: () => [3, 1] }, {}, 'ARGUMENT', /keep takes 4/],
    [{ x }, { keep: () => undefined }, {}, 'ARGUMENT', /keep/],
    [{ x }, { fields: ['z'] }, {}, 'KEY', /fields names 'z'/],
    [{ x: 1 }, {}, {}, 'ARGUMENT', /no array to cut/],
    [{ x }, { length: [2, 2] }, {}, 'ARGUMENT', /length .* each padDim/],
    [{ x: [x] }, { keep: [1, 0] }, { collate: { padDim: [0, 1] } }, 'ARGUMENT', /keep .* tiles/],
    [{ x }, { merge: { z: 'max' } }, {}, 'KEY', /merge names 'z'/],
    [{ x }, { merge: 'mean' }, {}, 'SHAPE', /one window gives .*'x'/],
    [{ x: x.map(String) }, { merge: 'max' }, {}, 'DTYPE', /must be a tensor/],
    [{ x }, stitch, { collate: { maxLength: 3, truncation: 'right' } }, 'SHAPE', /maxLength/],
    [
      { x, y: x },
      { ...stitch, fields: ['x'] },
      { trim: { y: { like: 'y' } } },
      'ARGUMENT',
      /not cut/,
    ],
    [
      { x },
      { ...stitch, overlap: 1 },
      { ...halved, trim: { x: { length: (n) => Math.ceil(n / 2) } } },
      'ARGUMENT',
      /stride; change overlap/,
    ],
    [
      { x: range(12) },
      stitch,
      { ...shortened, trim: { x: { length: (n) => n - 2 } } },
      'ARGUMENT',
      /make overlap larger/,
    ],
  ]) {
    const batcher = createBatcher({ run: echo, windows: { length: 4, ...windows }, ...others });
    await assert.rejects(batcher.submit(sample), { code, message });
  }
});

test('an output that cannot be stitched gets a message that names merge', async () => {
  for (const pool of [(x) => x.sum(1), (x) => x.sum(1).unsqueeze(1)]) {
    const batcher = createBatcher({
      windows: { length: 4, merge: 'stitch' },
      run: (batch) => ({ each: batch.get('x'), pooled: pool(batch.get('x')) }),
    });
    await assert.rejects(batcher.submit({ x: range(8) }), failsWith('SHAPE', 'windows.merge'));
  }
});
