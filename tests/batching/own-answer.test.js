// batching: 'auto'. Each caller gets the answer that its sample gives alone.
import assert from 'node:assert/strict';
import { createBatcher, nonTensorStack, tensor, TensorDict, zeros, stack } from 'tensordict-wasm';
import { onnxRunner } from 'tensordict-wasm/onnx';
import { failsWith, seededRandom, test } from '../support/index.js';
import { ort, sessionOf, Tensor } from './stand-ins.js';
import { nextTurn, range } from './support.js';

const MASKED = { fields: { x: { mask: 'mask' } } };
const fours = (...lengths) => lengths.map((length) => ({ x: Array(length).fill(4) }));
const ramps = (...lengths) => lengths.map((length) => ({ x: range(length, length) }));
const listOfY = (row) => [...row.y.data];
const together = (options) =>
  createBatcher({ collate: MASKED, callCost: 1e9, finish: listOfY, ...options });
const maskedMean = (batch) => batch.get('x').mean(1, { mask: batch.get('mask') });
const plainMean = (batch) => ({ y: batch.get('x').mean(1) });

function assertChoice(batcher, batching, reason = /./) {
  assert.equal(batcher.stats().batching, batching);
  assert.match(batcher.stats().batchingReason, reason);
}

const BY_TOKEN = ['float32', 'batch', 'n'];
const echoSession = (inputs = { x: BY_TOKEN, mask: ['bool', 'batch', 'n'] }) =>
  sessionOf(inputs, { y: BY_TOKEN }, async ({ x }) => ({ y: new Tensor(x.type, x.data, x.dims) }));

test('with no mask, only equal sizes share a batch', async () => {
  const batcher = together({ collate: undefined, run: plainMean });
  assertChoice(batcher, 'equal', /No mask/);
  assert.deepEqual(await batcher.map(fours(3, 40, 3, 4000)), [[4], [4], [4], [4]]);
  assertChoice(batcher, 'equal', /No mask.*give the field a mask/);
  assert.deepEqual([batcher.stats().batches, batcher.stats().checks], [3, 0]);
});

test('padToMultipleOf makes buckets under equal, and alone keeps each sample by itself', async () => {
  for (const [batching, batches] of Object.entries({ padded: 1, equal: 2, alone: 4 })) {
    const batcher = together({ batching, collate: { padToMultipleOf: 4 }, run: plainMean });
    await batcher.map(ramps(1, 4, 5, 8));
    assertChoice(batcher, batching, /taken on trust/);
    assert.deepEqual([batcher.stats().batches, batcher.stats().checks], [batches, 0]);
  }
  assert.throws(
    () => together({ run: plainMean, batching: true }),
    failsWith('ARGUMENT', 'batching'),
  );
});

test('a mask, lengths or a mask of the samples mark the padding', async () => {
  const run = (batch) => ({ y: batch.get('x').sum(1) });
  for (const [collate, extra] of [
    [MASKED],
    [{ fields: { x: { lengths: true } } }],
    [undefined, 'attention_mask'],
  ]) {
    const batcher = together({ collate, run });
    const samples = fours(1, 3).map(({ x }) => (extra ? { x, [extra]: x } : { x }));
    assert.deepEqual(await batcher.map(samples), [[4], [12]]);
    assertChoice(batcher, 'padded');
    const { batches, checks, elements, paddedElements } = batcher.stats();
    assert.deepEqual([batches, checks, elements, paddedElements], [1, 2, 4, 6]);
  }
});

test('a mask that the model does not take marks nothing', async () => {
  const batcher = together({ run: onnxRunner(ort, echoSession({ x: BY_TOKEN })) });
  await batcher.map(ramps(1, 3));
  assertChoice(batcher, 'equal', /takes no input 'mask'/);
  assert.deepEqual([batcher.stats().batches, batcher.stats().checks], [2, 0]);
});

test('a postprocess that forgets the mask steps down, and the callbacks run once each', async () => {
  const calls = { preprocess: 0, finish: 0 };
  const batcher = together({
    preprocess: (sample) => (calls.preprocess++, sample),
    run: onnxRunner(ort, echoSession()),
    postprocess: (outputs) => ({ y: outputs.get('y').mean(1) }),
    finish: (row) => (calls.finish++, listOfY(row)),
  });
  assert.deepEqual(await batcher.map(fours(1, 3, 9)), [[4], [4], [4]]);
  assertChoice(batcher, 'equal', /Padding changed the output 'y'/);
  assert.deepEqual(calls, { preprocess: 3, finish: 3 });
  const { batches, checks, elements, paddedElements } = batcher.stats();
  assert.deepEqual([batches, checks, elements, paddedElements], [3, 3, 13, 13]);
});

test('a scale that the batch shares steps down to alone, whichever row sets it', async () => {
  const run = (batch) => ({ y: batch.get('x').div(batch.get('x').amax()) });
  for (const values of [
    [1, 2],
    [2, 1],
    [1, 3, 2],
    [3, 3, 1],
  ]) {
    const batcher = together({ run });
    const rows = await batcher.map(values.map((value) => ({ x: [value] })));
    assert.deepEqual(rows, Array(values.length).fill([1]));
    assertChoice(batcher, 'alone', /other samples of a batch changed the output 'y'/);
  }
});

test('n samples cost O(log n) extra runs, and more padding is tested at once', async () => {
  // It ignores its mask only where less than a tenth of a row is real.
  const run = (batch) => {
    const isShort = batch.get('mask').sum(1).mul(10).lt(batch.get('x').shape[1]);
    return { y: maskedMean(batch).maskedFill_(isShort, 0) };
  };
  const batcher = together({ run });
  await batcher.map(range(5000).map((i) => ({ x: range(5 + (i % 4), i) })));
  assertChoice(batcher, 'padded');
  const { checks } = batcher.stats();
  assert.ok(checks >= 4 && checks <= 10, `${checks} checks`);
  assert.deepEqual(await batcher.map(fours(1, 20)), [[4], [4]]);
  assertChoice(batcher, 'equal');
});

test('a batch that is much longer, or has many more samples, is tested at once', async () => {
  for (const [dim, late] of [
    [0, range(8).map((i) => ({ x: Array(4 + (i % 2)).fill(4) }))],
    [1, fours(6, 10)],
  ]) {
    const run = (batch) => ({ y: maskedMean(batch).mul(batch.get('x').shape[dim] > 7 ? 2 : 1) });
    const batcher = together({ run });
    for (let i = 0; i < 12; i++) await batcher.map(fours(2, 5));
    assertChoice(batcher, 'padded');
    assert.deepEqual((await batcher.map(late))[0], [4]);
  }
});

test('samples that are empty or all zeros do not vouch for the others', async () => {
  const run = (batch) => ({
    y: batch
      .get('x')
      .sum(1)
      .div(Math.max(batch.get('x').shape[1], 1)),
  });
  for (const x of [[], [0]]) {
    const rows = await together({ run }).map([{ x }, { x }, ...fours(3, 4)]);
    assert.deepEqual(rows, [[0], [0], [4], [4]]);
    const batcher = together({ run });
    await batcher.map([{ x }, ...fours(4, 4, 4)]);
    assertChoice(batcher, 'padded');
    assert.deepEqual(await batcher.map(fours(3, 4)), [[4], [4]]);
  }

  const scaled = together({
    windows: { length: 1, merge: 'stitch' },
    run: (batch) => ({ y: batch.get('x').div(batch.get('x').amax().maximum(1)) }),
  });
  assert.deepEqual(await scaled.submit({ x: [0, 0, 2, 4] }), [0, 0, 1, 1]);

  const often = together({ run: (batch) => ({ y: batch.get('x').sum(1) }) });
  for (let i = 0; i < 100; i++) await often.map([{ x: [0] }, ...fours(8, 9)]);
  assert.ok(often.stats().checks < 12, `${often.stats().checks} checks`);
});

test("a plain run's output for the whole batch is not dealt out on a chance match", async () => {
  const samples = [{ x: [1, 2] }, { x: [3, 4] }];
  for (const asOutput of [(range) => range, (range) => range.toObject()]) {
    const run = (batch) => {
      const x = batch.get('x');
      return { y: x.sum(1), range: asOutput(stack([x.amin(), x.amax()])) };
    };
    const batcher = createBatcher({ run });
    for (const answer of samples.map((sample) => batcher.submit(sample))) {
      await assert.rejects(answer, {
        code: 'SHAPE',
        message: /'range' is \[2\] for one sample too/,
      });
    }
  }

  // This one fails alone too, but only because it loses its batch dimension there.
  const squeezing = createBatcher({ run: (batch) => ({ y: batch.get('x').squeeze() }) });
  assert.deepEqual([...(await squeezing.map(samples))[1].y.data], [3, 4]);
});

test('a value that fits 16 bits by chance does not widen the tolerance', async () => {
  const run = (batch) => ({ y: maskedMean(batch).add((batch.get('x').shape[1] - 2) * 0.01) });
  const rows = await together({ run }).map([{ x: [2, 3] }, { x: range(5) }]);
  assert.deepEqual(rows[0], [2.5]);
});

test('16-bit rounding is allowed for after a postprocess, whichever sample is tested', async () => {
  const batcher = together({
    run: (batch) => ({
      y: batch
        .get('x')
        .sum(1)
        .add(batch.batchSize[0] > 1 ? 0.305 : 0.3)
        .to('float16'),
    }),
    postprocess: (outputs) => ({ y: outputs.get('y').to('float32').div(3) }),
  });
  await batcher.map([{ x: [0] }, ...range(12).map((i) => ({ x: [0.1, 0.01 * i] }))]);
  assertChoice(batcher, 'padded');
});

test('an output that follows its input only up to some size steps down there', async () => {
  const batcher = together({ run: (batch) => ({ y: batch.get('x').index(':', ':4') }) });
  for (const lengths of [
    [1, 4],
    [3, 5],
  ]) {
    const rows = await batcher.map(fours(...lengths));
    assert.deepEqual(rows, [Array(lengths[0]).fill(4), [4, 4, 4, 4]]);
  }
});

test('each field is tested by the sample that is padded most in it', async () => {
  const batcher = together({
    collate: { fields: { x: { mask: 'mask' }, other: true } },
    run: (batch) => ({ y: maskedMean(batch).add(batch.get('other').mean(1)) }),
  });
  const samples = [
    { x: [1], other: [2, 2] },
    { x: [1, 1, 1, 1], other: [2] },
  ];
  assert.deepEqual(await batcher.map(samples), [[3], [3]]);
});

test('each runner is tested, and a step down holds for a batch that another is running', async () => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const slow = async (batch) => {
    const outputs = plainMean(batch);
    await released;
    return outputs;
  };
  const batcher = together({ run: [slow, plainMean], maxBatchSize: 2 });
  const rows = batcher.map(fours(1, 2, 5, 6));
  while (batcher.stats().batching === 'padded') await nextTurn();
  release();
  assert.deepEqual(await rows, [[4], [4], [4], [4]]);

  const mixed = together({
    run: [(batch) => ({ y: maskedMean(batch) }), plainMean],
    maxBatchSize: 2,
  });
  assert.deepEqual(await mixed.map(fours(1, 2, 5, 6)), [[4], [4], [4], [4]]);
});

test('rounding, NaN and masking values are no difference, and hide none', async () => {
  const noisy = (values, noise, dtype) => (batch) => {
    const [count] = batch.batchSize;
    const row = values.map((value) => value * (count > 1 ? 1 + noise : 1));
    return { y: tensor(Array(count).fill(row), { dtype: 'float64' }).to(dtype ?? 'float32') };
  };
  const asFloat32 = (run) => (batch) => ({ y: run(batch).y.to('float32') });
  for (const [run, batching] of [
    [noisy([0.3, NaN, Infinity, -1e9], 5e-4), 'padded'],
    [noisy([0.3, NaN, Infinity, -1e9], 5e-3), 'alone'],
    [(batch) => ({ y: noisy([0.3], 5e-3)(batch).y.pad([0, 0, 0, 1], { value: -1e9 }) }), 'alone'],
    [noisy([0.3], NaN), 'alone'],
    [noisy([0.3], 1e-2, 'float16'), 'padded'],
    [noisy([0.3], 1e-2, 'bfloat16'), 'padded'],
    [asFloat32(noisy([0.3], 1e-2, 'float16')), 'padded'],
    [noisy([0.3], 5e-2, 'float16'), 'alone'],
    [noisy([100], 1e-2), 'alone'],
  ]) {
    const batcher = together({ run });
    await batcher.map([{ x: [1] }, { x: [2] }, { x: [2, 3] }]);
    assertChoice(batcher, batching);
  }
});

test("a value near zero is judged by the batch's scale, but not by that of its padding", async () => {
  const run = (batch) => ({ y: batch.get('x').add(batch.batchSize[0] * 1e-5) });
  const batcher = together({ run });
  await batcher.map([{ x: [0] }, { x: [0.7, 0.9] }]);
  assertChoice(batcher, 'padded');

  const loudPadding = (batch) => ({
    y: batch
      .get('x')
      .add(batch.get('x').shape[1] * 0.1)
      .maskedFill_(batch.get('mask').logicalNot(), 1e6),
  });
  for (const trim of [undefined, { y: false }]) {
    const other = together({ run: loudPadding, trim });
    await other.map(ramps(1, 2, 3));
    assertChoice(other, 'equal');
  }
});

test("labels that hide a difference are seen through, by run's floats", async () => {
  const batcher = together({
    run: plainMean,
    postprocess: (outputs) => ({ y: outputs.get('y').mul_(-1).lt(0) }),
  });
  await batcher.map(fours(2, 3));
  assertChoice(batcher, 'equal', /run's output 'y'/);
});

test('labels alone count once a second sample differs, and the first gets its own', async () => {
  const widthOf = (batch) => Array(batch.batchSize[0]).fill(BigInt(batch.get('x').shape[1]));
  for (const [run, finish] of [
    [(batch) => ({ y: widthOf(batch) }), (row) => Number(row.y.data[0])],
    [(batch) => ({ y: widthOf(batch).map(String) }), (row) => Number(row.y)],
    [
      (batch) => ({ y: nonTensorStack(widthOf(batch).map((n) => ({ n }))) }),
      (row) => Number(row.y.n),
    ],
  ]) {
    const batcher = together({ run, finish });
    assert.deepEqual(await batcher.map(fours(1, 3)), [1, 3]);
    assertChoice(batcher, 'padded');
    assert.deepEqual(await batcher.map(fours(2, 3)), [2, 3]);
    assertChoice(batcher, 'equal');
    assert.deepEqual(await together({ run, finish }).map(fours(1, 2, 3)), [1, 2, 3]);
  }
});

test('outputs that do not repeat are left out, and the others decide', async () => {
  const random = seededRandom(1);
  const noise = (batch) => range(batch.batchSize[0]).map(() => random.fraction());
  for (const [mean, batching] of [
    [maskedMean, 'padded'],
    [(batch) => plainMean(batch).y, 'equal'],
  ]) {
    const batcher = together({ run: (batch) => ({ noise: noise(batch), y: mean(batch) }) });
    assert.deepEqual(await batcher.map(fours(1, 3)), [[4], [4]]);
    assertChoice(batcher, batching, batching === 'equal' ? /'y'/ : undefined);
  }
});

test('a test that throws rejects nobody, and is tried with another sample or ever more rarely', async () => {
  const refusing = (isRefused) => (batch) => {
    if (isRefused(...batch.get('x').shape)) throw new Error('refused');
    return plainMean(batch);
  };
  const tooShort = together({ run: refusing((_, length) => length < 2) });
  const [, ...others] = await Promise.allSettled(fours(1, 2, 3).map((it) => tooShort.submit(it)));
  assert.deepEqual(
    others.map(({ value }) => value),
    [[4], [4]],
  );
  assertChoice(tooShort, 'equal');

  const manyShort = together({ run: refusing((_, length) => length < 3) });
  const settled = await Promise.allSettled(fours(1, 2, 3, 4).map((it) => manyShort.submit(it)));
  assert.deepEqual(settled[2].value, [4]);

  const neverAlone = together({ run: refusing((count) => count === 1) });
  await neverAlone.map(range(3200).map((i) => ({ x: [i] })));
  const { checks, failed } = neverAlone.stats();
  assert.ok(failed === 0 && checks > 0 && checks <= 16, `${checks} checks`);
});

test('an output that is longer only by the padding is cut, on either side', async () => {
  for (const paddingSide of ['left', 'right']) {
    const batcher = together({
      collate: { ...MASKED, paddingSide },
      run: onnxRunner(ort, echoSession()),
      postprocess(outputs) {
        const y = outputs.get('y');
        const words = y.toList().map((row) => row.map(String));
        return { y: y.neg(), deep: { square: y.unsqueeze(1).mul(y.unsqueeze(2)), words } };
      },
      finish: ({ y, deep }) => [[...y.data], [...deep.square.data], deep.words],
    });
    for (const pass of range(3)) {
      const [short] = await batcher.map(ramps(2, 3 + pass));
      assert.deepEqual(short, [
        [-2, -3],
        [4, 6, 6, 9],
        ['2', '3'],
      ]);
    }
    assertChoice(batcher, 'padded');
    assert.equal(batcher.stats().batches, 3);
  }
});

test('where an output may follow either of two fields, a sample that tells them apart is tested', async () => {
  const batcher = together({
    collate: { fields: { a: { mask: true }, b: { mask: true } } },
    run: (batch) => ({ y: batch.get('b').clone() }),
  });
  const sample = (a, b) => ({ a: range(a, 1), b: range(b, 1) });
  assert.deepEqual(await batcher.map([sample(1, 1), sample(4, 4)]), [[1], [1, 2, 3, 4]]);
  assert.deepEqual(await batcher.map([sample(3, 4), sample(4, 3)]), [
    [1, 2, 3, 4],
    [1, 2, 3],
  ]);
  assertChoice(batcher, 'padded');
});

test('an output of another length than its input needs trim, and false hands the padding on', async () => {
  const run = (batch) => ({ y: batch.get('x').index(':', '::2') });
  const untrimmed = together({ run });
  assert.deepEqual(await untrimmed.map(ramps(2, 6)), [[2], [6, 8, 10]]);
  assertChoice(untrimmed, 'equal', /give trim a length/);
  // The first test passes, as 9 and 10 both give 5, and the second batch has no more padding.
  const unseen = together({ run });
  await unseen.map(ramps(9, 10));
  assert.equal((await unseen.map(ramps(12, 13)))[0].length, 6);
  for (const [rule, short] of [
    [{ length: (n) => Math.ceil(n / 2) }, [2]],
    [false, [2, 0, 0]],
  ]) {
    const batcher = together({ run, trim: { y: rule } });
    assert.deepEqual(await batcher.map(ramps(2, 6)), [short, [6, 8, 10]]);
    assertChoice(batcher, 'padded');
  }
});

test('a run that writes into its batch, or transfers it, cannot spoil the test', async () => {
  const transferring = sessionOf(
    { x: BY_TOKEN, mask: ['bool', 'batch', 'n'] },
    { y: BY_TOKEN },
    async ({ x }) => ({
      y: new Tensor(x.type, structuredClone(x.data, { transfer: [x.data.buffer] }), x.dims),
    }),
  );
  for (const [run, expected, batching] of [
    [
      (batch) => ({
        y: batch
          .get('x')
          .add_(1)
          .mean(1, { mask: batch.get('mask') }),
      }),
      [[5], [5]],
      'padded',
    ],
    [
      (batch) => ({ y: batch.get('x').add_(1).mean(1), z: batch.zero_().get('x').sum(1) }),
      [[5], [5]],
      'equal',
    ],
    [onnxRunner(ort, transferring), [[4], [4, 4]], 'padded'],
  ]) {
    const batcher = together({ run });
    assert.deepEqual(await batcher.map(fours(1, 2)), expected);
    assertChoice(batcher, batching);
  }
});

test('an abort during a test frees all, and holds nobody else up', async () => {
  const controller = new AbortController();
  const run = (batch, { signal }) => {
    if (batch.batchSize[0] > 1 || controller.signal.aborted) return { y: maskedMean(batch) };
    zeros([8]);
    queueMicrotask(() => controller.abort('enough'));
    return new Promise((_, reject) => (signal.onabort = () => reject(signal.reason)));
  };
  const batcher = together({ run });
  await assert.rejects(batcher.map(fours(1, 2), { signal: controller.signal }), /enough/);
  assert.deepEqual(await batcher.map(fours(1, 2)), [[4], [4]]);
});

test('lists of different lengths from run get a message that names nonTensorStack', async () => {
  for (const postprocess of [undefined, (outputs) => new TensorDict({ y: outputs.get('y') })]) {
    const batcher = together({ run: () => ({ y: [[1], [1, 2]] }), postprocess });
    await assert.rejects(batcher.map(fours(1, 2)), failsWith('SHAPE', 'nonTensorStack'));
  }
});
