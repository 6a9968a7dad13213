// Text generation with tiny decoders in each kind of export, which fixtures/generate_decoders.py writes.
import { createBatcher } from 'tensordict-wasm';
import { createDecoder } from 'tensordict-wasm/generate';
import {
  answerOf,
  checkUnderTraffic,
  eachAlone,
  plainLoop,
  randomJobs,
  relatedJobs,
  unreliable,
} from '../generate/reference.js';
import { seededRandom } from '../support/random.js';
import { expect, expectEqual, expectRefusal } from './expect.js';
import { attention, openSession } from './workloads.js';

const VOCABULARY = 50;
const POSITIONS = 160;

/** Whether each kind can be batched. */
const KINDS = {
  usual: true,
  float16: true,
  positions_from_mask: true,
  positions_from_columns: false,
  float16_from_columns: false,
  merged: true,
  fused: true,
  quantised: false,
  one_row: false,
  switch_by_position: true,
  switch_by_mask: true,
};

/** The kinds whose logits depend on how a prompt is divided among runs. */
const READ_WHOLE = ['merged', 'quantised'];
/** About 200 tokens of a float32 cache, so that kept ones are evicted all the time. */
const KEPT_BYTES = 100_000;

const randomIds = (random, most) =>
  Array.from({ length: random.integer(1, most) }, () => random.integer(0, VOCABULARY - 1));
const randomText = (random) => ({ input_ids: randomIds(random, 30) });

function randomAudio(random) {
  const data = Float32Array.from({ length: 4 * 12 }, random.fraction);
  return { input_features: { data, dims: [4, 12] } };
}

/** The kinds with an encoder: which encoder, and a maker of its input. */
const ENCODED_KINDS = {
  text_to_text: ['text_encoder', randomText],
  masked_text_to_text: ['text_encoder', randomText],
  audio_to_text: ['audio_encoder', randomAudio],
  no_cross_cache: ['audio_encoder', randomAudio],
};

const pathOf = (kind) => `fixtures/decoders/${kind}.onnx`;
const open = (host, kind) => openSession(host, pathOf(kind));

/** Runs the jobs under traffic, and with `failsOneIn` also under failures of the runtime. */
async function checkJobs(host, session, { jobs, expected }, { failsOneIn, ...options }) {
  const random = seededRandom(3);
  const used = failsOneIn ? unreliable(session, random, failsOneIn) : session;
  const decoder = createDecoder(host.ort, used, { maxBatchSize: 5, ...options });
  try {
    const stopped = await checkUnderTraffic(decoder, jobs, expected, random);
    expect(stopped > 0, 'some requests were stopped');
    expect(!failsOneIn || used.faults > 1, 'some runs failed');
  } finally {
    await decoder.close({ abort: true });
  }
  return decoder.stats();
}

/** Gives a function that checks the same jobs with any options, and gives the decoder's stats. */
async function checkerOf(host, kind) {
  const session = await open(host, kind);
  const solve = ({ prompt, options }) => plainLoop(host.ort, session, prompt, options);
  const work = await relatedJobs(seededRandom(3), 40, VOCABULARY, solve);
  const limits = { contextLength: POSITIONS, reuse: { maxBytes: KEPT_BYTES } };
  return (options) => checkJobs(host, session, work, { ...limits, ...options });
}

/** Runs a decoder whose cache stays on the GPU, and says what became of that cache. */
export async function generateOnWebGpu(host) {
  const { ort } = host;
  const file = await host.read(pathOf('usual'));
  const random = seededRandom(5);
  const jobs = randomJobs(random, 4, VOCABULARY);
  const expected = await eachAlone(ort, await open(host, 'usual'), jobs);
  const options = { executionProviders: ['webgpu'], preferredOutputLocation: 'gpu-buffer' };
  const session = await ort.InferenceSession.create(file, options);
  const run = session.run.bind(session);
  const [keys, fedFrom] = [[], new Set()];
  session.run = async (feeds) => {
    fedFrom.add(feeds['past_key_values.0.key'].location);
    const outputs = await run(feeds);
    keys.push(outputs['present.0.key']);
    return outputs;
  };
  const decoder = createDecoder(ort, session);
  await checkUnderTraffic(decoder, jobs, expected, random);
  const [{ prompt, options: request }] = jobs;
  const again = await decoder.generate(prompt, request);
  expectEqual(answerOf(again), expected[0]);

  // The last cache is downloaded and kept a little after its answer. Closing would hide any that stay.
  const onGpu = () => keys.filter(({ location }) => location === 'gpu-buffer').length;
  for (let wait = 0; wait < 500 && onGpu() > 0; wait++) {
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  const leftOnGpu = onGpu();
  await decoder.close();
  return {
    batched: decoder.stats().batched,
    fedFromGpu: fedFrom.has('gpu-buffer'),
    reused: again.reusedTokens > 0,
    leftOnGpu,
  };
}

export const DECODER_CHECKS = {
  async 'padding on the wrong side would change the tokens of these decoders'(host) {
    for (const kind of ['fused', 'positions_from_columns']) {
      const session = await open(host, kind);
      const jobs = [[7], [1, 2, 3, 4, 5, 6, 8]].map((prompt) => ({
        prompt,
        options: { maxNewTokens: 8 },
      }));
      const [alone] = await eachAlone(host.ort, session, jobs);
      const decoder = createDecoder(host.ort, session, { batched: true });
      const [padded] = await Promise.all(
        jobs.map((job) => decoder.generate(job.prompt, job.options)),
      );
      expect(String(padded.tokens) !== String(alone.tokens), `padding changes '${kind}'`);
    }
  },

  async "a request that outgrows a decoder's positions fails alone"(host) {
    const session = await open(host, 'usual');
    const jobs = randomJobs(seededRandom(1), 6, VOCABULARY);
    const expected = await eachAlone(host.ort, session, jobs);
    const decoder = createDecoder(host.ort, session);
    const tooLong = [POSITIONS - 3, POSITIONS + 1].map((length) =>
      expectRefusal(() => decoder.generate(Array(length).fill(1)), 'Gather'),
    );
    const results = jobs.map(({ prompt, options }) =>
      decoder.generate(prompt, options).then(answerOf),
    );
    expectEqual(await Promise.all(results), expected);
    await Promise.all(tooLong);
  },

  async 'a decoder shares its runtime with a batcher'(host) {
    const session = await open(host, 'usual');
    const jobs = randomJobs(seededRandom(2), 4, VOCABULARY);
    const expected = await eachAlone(host.ort, session, jobs);
    const { samples, options } = await attention(host, 12);
    const decoder = createDecoder(host.ort, session);
    const [rows, ...results] = await Promise.all([
      createBatcher({ ...options, maxBatchSize: 1 }).map(samples),
      ...jobs.map((job) => decoder.generate(job.prompt, job.options).then(answerOf)),
    ]);
    expectEqual([rows.length, results], [12, expected]);
  },
};

for (const [kind, canBeBatched] of Object.entries(KINDS)) {
  DECODER_CHECKS[`the '${kind}' decoder gives each prompt the tokens that it has alone`] = async (
    host,
  ) => {
    const check = await checkerOf(host, kind);
    const { batched, steps, generatedTokens, reusedTokens } = await check();
    expectEqual(batched, canBeBatched);
    expectEqual(generatedTokens > 1.5 * steps, canBeBatched);
    expectEqual(reusedTokens > 0, !READ_WHOLE.includes(kind));
    await check({ failsOneIn: 30, contextLength: undefined });
    if (!kind.startsWith('switch')) return;
    for (const options of [{ batched: false }, { maxBatchSize: 1 }]) {
      expect((await check(options)).reusedTokens > 0, 'short prompts are still reused');
    }
  };
}

for (const [kind, [encoderName, inputOf]] of Object.entries(ENCODED_KINDS)) {
  DECODER_CHECKS[`the '${kind}' model gives each input the tokens that it has alone`] = async (
    host,
  ) => {
    const [session, encoder] = [await open(host, kind), await open(host, encoderName)];
    const random = seededRandom(6);
    const jobs = randomJobs(random, 40, VOCABULARY).map(({ options }) => ({
      prompt: random.pick([[0], [0], [0], [0], [3, 1, 4], randomIds(random, 70)]),
      options: { ...options, input: inputOf(random) },
    }));
    const work = { jobs, expected: await eachAlone(host.ort, session, jobs, encoder) };
    const stats = await checkJobs(host, session, work, { encoder });
    expectEqual([stats.batched, stats.reusedTokens], [true, 0]);
    expect(stats.generatedTokens - jobs.length > 1.1 * stats.steps, 'rows shared steps');
    await checkJobs(host, session, work, { encoder, failsOneIn: 30 });
  };
}
