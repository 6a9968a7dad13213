// What must hold with the real runtimes. Node and Chromium run the same checks, so they use no
// assertion library: each takes its host and throws on failure.
import * as tf from '@tensorflow/tfjs-core';
import '@tensorflow/tfjs-backend-cpu';
import * as transformers from '@huggingface/transformers';
import { collate, createBatcher, memory } from 'tensordict-wasm';
import { fromOutputs, onnxRunner, toFeeds } from 'tensordict-wasm/onnx';
import * as tfjsAdapter from 'tensordict-wasm/tfjs';
import * as transformersAdapter from 'tensordict-wasm/transformers';
import { DECODER_CHECKS } from './decoder-checks.js';
import { expect, expectEqual, expectRefusal } from './expect.js';
import {
  attention,
  audioFrame,
  FILES,
  largestDifference,
  ocr,
  openSession,
  sentences,
  vad,
} from './workloads.js';

function expectClose(rows, expectedRows) {
  const difference = largestDifference(rows, expectedRows);
  expect(difference < 1e-4, `the rows differ by less than 1e-4, not ${difference}`);
}

const mapTogether = (run, samples) =>
  createBatcher({ run, callCost: 1e6, batching: 'padded' }).map(samples);

async function oneAtATime(workload, samples) {
  const rows = [];
  for (const sample of samples) rows.push(...(await workload.byHand([sample])));
  return rows;
}

const CHECKS = {
  async 'Silero VAD batched equals one at a time, carrying its state'(host) {
    const workload = await vad(host, 7);
    // A batch of 2 is where a state on the wrong axis would go unnoticed.
    const batcher = createBatcher({ ...workload.options, maxBatchSize: 5, callCost: 1e4 });
    const advance = (rows, step) =>
      rows.map((row, speaker) => ({ input: audioFrame(speaker, step), state: row.stateN }));
    let batched = await batcher.map(workload.samples);
    let alone = await oneAtATime(workload, workload.samples);
    expectClose(batched, alone);
    const speech = batched.map((row) => row.output.data[0]);
    expect(Math.max(...speech) - Math.min(...speech) > 0.05, `the streams differ: ${speech}`);
    for (let step = 1; step < 6; step++) {
      batched = await batcher.map(advance(batched, step));
      alone = await oneAtATime(workload, advance(alone, step));
      expectClose(batched, alone);
    }
    expectEqual(batcher.stats().batches, 12);
  },

  async 'Silero VAD that is set up wrongly is refused with the option to set'(host) {
    const { session, samples, options } = await vad(host, 2);
    const constants = { sr: new host.ort.Tensor('int64', [16000n], []) };
    const noAxis = onnxRunner(host.ort, session, { constants });
    await expectRefusal(
      () => mapTogether(noAxis, samples),
      '[2, ?, 128]',
      'batchAxis: { state: 1 }',
    );
    const noRate = onnxRunner(host.ort, session, { batchAxis: { state: 1, stateN: 1 } });
    await expectRefusal(() => mapTogether(noRate, samples), "'sr'", 'constants');
    for (const shape of [[2, 1, 128], [256]]) {
      const sample = { ...samples[0], state: { data: new Float32Array(256), shape } };
      await expectRefusal(() => mapTogether(options.run, [sample]), 'batchAxis', '[2, 128]');
    }
  },

  async 'strings that batch on their second axis come back to their own callers'(host) {
    const session = await openSession(host, FILES.strings);
    const samples = [{ x: ['a', 'b'] }, { x: ['c', 'd'] }, { x: ['é'] }];
    const run = onnxRunner(host.ort, session, { batchAxis: { x: 1, y: 1 } });
    expectEqual(
      await mapTogether(run, samples),
      samples.map(({ x }) => ({ y: x, first: x[0] })),
    );
    await expectRefusal(() => mapTogether(onnxRunner(host.ort, session), samples), 'batchAxis');
  },

  async 'sequences, maps, scalars and constants are left out of the rows'(host) {
    const session = await openSession(host, FILES.mixedOutputs);
    for (const outputs of [undefined, ['doubled'], { doubled: 'float32' }]) {
      const run = onnxRunner(host.ort, session, { outputs });
      expectEqual(await mapTogether(run, [{ x: [4] }, { x: [1, 2] }]), [
        { doubled: { data: Float32Array.of(8), shape: [1], dtype: 'float32' } },
        { doubled: { data: Float32Array.of(2, 4), shape: [2], dtype: 'float32' } },
      ]);
    }
  },

  async "Transformers.js's outputs may hold null, arrays and a cache, but are not one tensor"() {
    const { fromTensors } = transformersAdapter;
    const of = (x) => new transformers.Tensor('float32', [x], [1]);
    const cache = new transformers.DynamicCache({ key: of(3) });
    const outputs = fromTensors({ hidden_states: null, attentions: [of(1), of(2)], cache });
    expectEqual(outputs.toList(), { attentions: { 0: [1], 1: [2] }, cache: { key: [3] } });
    outputs.dispose();
    await expectRefusal(async () => fromTensors(of(1)), 'got one tensor');
  },

  async 'PP-OCRv4 reads lines of different widths as it does alone'(host) {
    const workload = await ocr(host, 6);
    const { samples, options } = workload;
    const batcher = createBatcher({ ...options, callCost: 150 });
    const texts = samples.map(({ text }) => text);
    expectEqual(await batcher.map(samples), await oneAtATime(workload, samples));
    expectEqual((await batcher.map(samples)).join().toLowerCase(), texts.join());
    const { elements, paddedElements } = batcher.stats();
    expectEqual(paddedElements, elements);
  },

  async 'attention batched equals one at a time, padded on either side'(host) {
    const workload = await attention(host, 24);
    const alone = await oneAtATime(workload, workload.samples);
    for (const paddingSide of ['left', 'right']) {
      const { run, collate } = workload.options;
      const batcher = createBatcher({ run, collate: { ...collate, paddingSide }, callCost: 1e4 });
      expectClose(await batcher.map(workload.samples), alone);
      expectEqual(batcher.stats().batches, 1);
    }
  },

  async "Transformers.js's ragged columns feed the model, and its tensors come back"(host) {
    const workload = await attention(host, 0);
    const json = JSON.parse(new TextDecoder().decode(await host.read(FILES.tokenizer)));
    const tokenizer = new transformers.PreTrainedTokenizer(json, { pad_token: '[PAD]' });
    const texts = sentences(5, 2, 20);
    const batch = collate(tokenizer(texts, { return_tensor: false }), { dtype: 'int64' });

    const ours = transformersAdapter.toTensors(transformers, batch);
    const theirs = tokenizer(texts, { padding: true });
    expect(ours.input_ids instanceof transformers.Tensor, 'its own class is used');
    expectEqual(ours.input_ids.tolist(), theirs.input_ids.tolist());
    const back = transformersAdapter.fromTensors(theirs, { batchSize: [5] });
    expect(back.equals(batch), 'its padded tensors equal the batch');

    const { session } = workload;
    const outputs = fromOutputs(await session.run(toFeeds(host.ort, batch, { session })));
    const { last_hidden_state: hidden } = transformersAdapter.toTensors(transformers, outputs);
    const pooled = transformers.mean_pooling(hidden, ours.attention_mask).tolist();
    const [row] = await workload.byHand([{ ids: tokenizer.encode(texts[0]) }]);
    const { data, shape } = row.last_hidden_state;
    const mean = data.reduce((sum, x, i) => sum + (i % shape[1] ? 0 : x), 0) / shape[0];
    expect(Math.abs(pooled[0][0] - mean) < 1e-4, `${pooled[0][0]} is ${mean}`);
    for (const dict of [batch, back, outputs]) dict.dispose();
  },

  async 'TensorFlow.js computes on a batch, in the dtypes that it has'() {
    await tf.setBackend('cpu');
    const fields = {
      ids: { dtype: 'int64', mask: true, paddingValue: 9 },
      x: { dtype: 'float16' },
    };
    const batch = collate({ ids: [[1, 2], [3]], x: [[0.5], [1.5]] }, { fields });
    const { ids, ids_mask: mask, x } = tfjsAdapter.toTensors(tf, batch);
    // Its CPU backend keeps the arrays that it is given, so they must not be the batch's own.
    batch.zero_();
    batch.dispose();
    expectEqual([ids.dtype, mask.dtype, x.dtype], ['int32', 'bool', 'float32']);
    const total = tf.sum(tf.mul(ids, tf.cast(mask, 'int32')), 1);
    const outputs = tfjsAdapter.fromTensors({ total, more: { x, mask } }, { batchSize: [2] });
    expectEqual(outputs.toList(), {
      total: [3, 3],
      more: {
        x: [[0.5], [1.5]],
        mask: [
          [true, true],
          [true, false],
        ],
      },
    });
    outputs.dispose();
  },

  ...DECODER_CHECKS,
};

export const CHECK_NAMES = Object.keys(CHECKS);

export async function runCheck(name, host) {
  const before = memory.stats().liveNodes;
  await CHECKS[name](host);
  expectEqual(memory.stats().liveNodes, before);
}
