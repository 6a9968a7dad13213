// Races the decoder against one text at a time, on a model with an encoder.
import { createDecoder } from 'tensordict-wasm/generate';
import { sum } from '../lib/data.js';
import { percent, ratio } from '../lib/format.js';
import { median } from '../lib/timing.js';
import { fromTests, MOST_OUTSIDE_RUNS, OUTSIDE_TARGET, range, stopwatchOn } from './shared.js';

const ROUNDS = 3;
const LEAST_LEAD = 1.6;

/** @typedef {{ prompt: number[], options: { input: { input_ids: number[] } } }} Job */

/** @type {(smoke: boolean) => Promise<import('../lib/report.js').Table>} */
export async function translation(smoke) {
  const { encoder, jobs: all, ort, session } = await fromTests('models/t5.js');
  const { eachAlone } = await fromTests('generate/reference.js');
  const decoder = createDecoder(ort, session, { encoder });
  const time = stopwatchOn(session, encoder);

  /** @param {Job[]} jobs */
  async function round(jobs) {
    const ours = await time(() =>
      Promise.all(jobs.map((job) => decoder.generate(job.prompt, job.options))),
    );
    /** @type {typeof ours} */
    const plain = await time(() => eachAlone(ort, session, jobs, encoder));
    const [found, expected] = [ours, plain].map(({ value }) =>
      JSON.stringify(value.map((each) => each.tokens)),
    );
    if (found !== expected) throw new Error(`our tokens are ${found}, not ${expected}`);
    return [ours, plain];
  }
  await round(all.slice(0, 2));
  if (smoke) return { columns: [], rows: [] };

  const rounds = /** @type {Awaited<ReturnType<typeof round>>[]} */ ([]);
  while (rounds.length < ROUNDS) rounds.push(await round(all));
  const answers = rounds[0][0].value.map(({ tokens }) => tokens.length);
  const [ours, plain] = [0, 1].map((at) => ({
    speed: median(rounds.map((results) => (1000 * sum(answers)) / results[at].milliseconds)),
    outside: median(rounds.map((results) => results[at].outside)),
  }));
  const lead = ours.speed / plain.speed;
  const rows = [
    {
      cells: ['ours', ours.speed.toFixed(1), percent(ours.outside), '', OUTSIDE_TARGET],
      met: ours.outside <= MOST_OUTSIDE_RUNS,
    },
    {
      cells: [
        'one text at a time, in a plain loop',
        plain.speed.toFixed(1),
        percent(plain.outside),
        ratio(lead),
        `lead ≥ ${LEAST_LEAD}×`,
      ],
      met: lead >= LEAST_LEAD,
    },
  ];
  const lengths = /** @type {Job[]} */ (all).map(({ options }) => options.input.input_ids.length);
  const note =
    `t5-small translates ${all.length} texts of ${range(lengths)} tokens into answers of ${range(answers)}, with the default options. ` +
    "Both get the same tokens, in float32 on one thread of ONNX Runtime's native build. The time includes the encoder.";
  return {
    columns: ['t5', 'tokens a second', 'outside `session.run`', 'our lead', 'target'],
    rows,
    note,
  };
}
