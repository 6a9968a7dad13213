// Races continuous batching against one prompt at a time and against static batches, on a real model.
import { createDecoder } from 'tensordict-wasm/generate';
import { randomIntegers, sum, times } from '../lib/data.js';
import { percent, ratio } from '../lib/format.js';
import { inFreshProcess } from '../lib/fresh-process.js';
import { median } from '../lib/timing.js';

const PROMPTS = 16;
const AT_ONCE = 8;
const ROUNDS = 3;
const MOST_OUTSIDE_RUNS = 0.1;

/** @typedef {{ prompt: number[], options: { maxNewTokens: number } }} Job */

/** @param {string} path */
const fromTests = (path) => import(new URL(`../../tests/${path}`, import.meta.url).href);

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

/**
 * Gives a function that times some work, and the share of that time outside the session's runs.
 * @param {{ run: (...args: unknown[]) => Promise<unknown> }} session
 */
function stopwatchOn(session) {
  const run = session.run.bind(session);
  let inside = 0;
  session.run = async (...args) => {
    const start = performance.now();
    return run(...args).finally(() => (inside += performance.now() - start));
  };
  return async (/** @type {() => Promise<number[][]>} */ work) => {
    inside = 0;
    const start = performance.now();
    const tokens = await work();
    const milliseconds = performance.now() - start;
    return { tokens, milliseconds, outside: 1 - inside / milliseconds };
  };
}

/** @type {(values: number[]) => string} */
const range = (values) => `${Math.min(...values)} to ${Math.max(...values)}`;

/** @type {(smoke: boolean) => Promise<import('../lib/report.js').Table>} */
async function race(smoke) {
  const { chat, ort, session, staticBatch } = await fromTests('models/generation-reference.js');
  const { eachAlone } = await fromTests('generate/reference.js');
  const all = await raggedJobs(chat.toPrompt);
  const few = all.slice(0, 2).map(({ prompt }) => ({ prompt, options: { maxNewTokens: 3 } }));
  const decoder = createDecoder(ort, session, { maxBatchSize: AT_ONCE });
  const tokensOf = (/** @type {{ tokens: number[] }[]} */ all) => all.map(({ tokens }) => tokens);

  /** @type {{ name: string, target?: number, generate: (jobs: Job[]) => Promise<number[][]> }[]} */
  const contenders = [
    {
      name: 'ours',
      generate: (jobs) =>
        Promise.all(jobs.map((job) => decoder.generate(job.prompt, job.options))).then(tokensOf),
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
      const [found, ours] = [results.at(-1), results[0]].map((x) => JSON.stringify(x?.tokens));
      if (found !== ours) throw new Error(`${name}: the tokens are ${found}, but ours are ${ours}`);
    }
    return results;
  }
  // This is also everyone's warm-up, in which the decoder makes its trial of padding.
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
          cells: [...figures, '', `outside ≤ ${100 * MOST_OUTSIDE_RUNS}%`],
          met: outside <= MOST_OUTSIDE_RUNS,
        }
      : { cells: [...figures, ratio(lead), `lead ≥ ${target}×`], met: lead >= target };
  });
  const note =
    `${PROMPTS} prompts of ${range(all.map(({ prompt }) => prompt.length))} tokens, with greedy answers of ${range(answers)}, ${AT_ONCE} at a time. ` +
    "All get the same tokens from one session of SmolLM2-135M-Instruct, in float32 on one thread of ONNX Runtime's native build. The time includes reading the prompts.";
  const columns = ['contender', 'tokens a second', 'outside `session.run`', 'our lead', 'target'];
  return { columns, rows, note };
}

/** @type {import('../lib/report.js').Section} */
export async function run({ smoke, wants }) {
  const tables = [];
  if (wants('speed')) tables.push(await race(smoke));
  if (wants('memory') && !smoke) {
    const table = await inFreshProcess(new URL('memory.js', import.meta.url), 'measureMemory');
    tables.push(/** @type {import('../lib/report.js').Table} */ (table));
  }
  return tables;
}
