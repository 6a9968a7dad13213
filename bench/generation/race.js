// Races continuous batching against one prompt at a time and against static batches, on a real model.
import { createDecoder } from 'tensordict-wasm/generate';
import { randomIntegers, sum, times } from '../lib/data.js';
import { percent, ratio } from '../lib/format.js';
import { median } from '../lib/timing.js';
import { fromTests, MOST_OUTSIDE_RUNS, OUTSIDE_TARGET, range, stopwatchOn } from './shared.js';

const PROMPTS = 16;
const AT_ONCE = 8;
const ROUNDS = 3;

/** @typedef {{ prompt: number[], options: { maxNewTokens: number } }} Job */

/**
 * Questions of 4 to 64 words and answers of 8 to 64 tokens. Each doubling is equally likely.
 * @param {(question: string) => number[]} toPrompt
 * @returns {Promise<Job[]>}
 */
async function raggedJobs(toPrompt) {
  const { sentences } = await fromTests('models/workloads.js');
  const next = randomIntegers(5);
  return /** @type {string[]} */ (sentences(PROMPTS, 4, 64)).map((text) => ({
    prompt: toPrompt(text),
    options: { maxNewTokens: Math.round(2 ** (next(300, 600) / 100)) },
  }));
}

/** @type {(smoke: boolean) => Promise<import('../lib/report.js').Table>} */
export async function race(smoke) {
  const { ask, ort, session, staticBatch } = await fromTests('models/generation-reference.js');
  const { eachAlone } = await fromTests('generate/reference.js');
  const all = await raggedJobs(ask);
  const few = all.slice(0, 2).map(({ prompt }) => ({ prompt, options: { maxNewTokens: 3 } }));
  const tokensOf = (/** @type {{ tokens: number[] }[]} */ all) => all.map(({ tokens }) => tokens);

  /** @type {{ name: string, target?: number, generate: (jobs: Job[]) => Promise<number[][]> }[]} */
  const contenders = [
    {
      name: 'ours',
      generate(jobs) {
        // A new decoder has kept nothing of the last round. So its trials are timed too.
        const decoder = createDecoder(ort, session, { maxBatchSize: AT_ONCE });
        return Promise.all(jobs.map((job) => decoder.generate(job.prompt, job.options))).then(
          tokensOf,
        );
      },
    },
    {
      name: 'a plain loop, one at a time',
      target: 1.6,
      generate: (jobs) => eachAlone(ort, session, jobs).then(tokensOf),
    },
    {
      name: `Transformers.js, in batches of ${AT_ONCE}`,
      target: 1,
      async generate(jobs) {
        const tokens = [];
        for (let start = 0; start < jobs.length; start += AT_ONCE) {
          tokens.push(...(await staticBatch(jobs.slice(start, start + AT_ONCE))));
        }
        return tokens;
      },
    },
  ];

  const time = stopwatchOn(session);
  /** @param {Job[]} jobs */
  async function round(jobs) {
    const results = [];
    for (const { name, generate } of contenders) {
      results.push(await time(() => generate(jobs)));
      const [found, ours] = [results.at(-1), results[0]].map((x) => JSON.stringify(x?.value));
      if (found !== ours) throw new Error(`${name}: the tokens are ${found}, but ours are ${ours}`);
    }
    return results;
  }
  // This is also everyone's warm-up.
  await round(few);
  if (smoke) return { columns: [], rows: [] };

  const rounds = /** @type {Awaited<ReturnType<typeof round>>[]} */ ([]);
  while (rounds.length < ROUNDS) rounds.push(await round(all));
  const answers = all.map(({ options }) => options.maxNewTokens);
  const speeds = times(contenders.length, (at) =>
    median(rounds.map((results) => (1000 * sum(answers)) / results[at].milliseconds)),
  );
  const rows = contenders.map(({ name, target }, at) => {
    const outside = median(rounds.map((results) => results[at].outside));
    const lead = speeds[0] / speeds[at];
    const figures = [name, speeds[at].toFixed(1), percent(outside)];
    return target === undefined
      ? {
          cells: [...figures, '', OUTSIDE_TARGET],
          met: outside <= MOST_OUTSIDE_RUNS,
        }
      : { cells: [...figures, ratio(lead), `lead ≥ ${target}×`], met: lead >= target };
  });
  const note =
    `${PROMPTS} prompts of ${range(all.map(({ prompt }) => prompt.length))} tokens, with greedy answers of ${range(answers)}, ${AT_ONCE} at a time. ` +
    "All get the same tokens from one session of SmolLM2-135M-Instruct, in float32 on one thread of ONNX Runtime's native build. The time includes reading the prompts, and a new decoder's trials.";
  const columns = ['contender', 'tokens a second', 'outside `session.run`', 'our lead', 'target'];
  return { columns, rows, note };
}
