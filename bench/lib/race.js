// A race: every contender's output is checked against the plain loop's, then all are timed in
// turn with a memcpy of the output's size. Runs in Node and in the browser.
import { startPeers } from './contenders.js';
import { assertClose, assertSameBytes } from './data.js';
import { MIB, duration, ratio } from './format.js';
import { memcpyJob, timeJobs } from './timing.js';

/**
 * @typedef {import('./contenders.js').Contender} Contender
 * @typedef {object} Field Those who run one case. A peer that lacks the op is left out.
 * @property {Contender} ours
 * @property {Contender} loop
 * @property {Contender} [tfjs]
 * @property {Contender} [jax]
 * @property {Contender} [numpy]
 * @property {Contender} [transformers]
 * @property {Contender | Promise<Contender>} [onnx]
 *
 * @typedef {object} Race
 * @property {string} name
 * @property {string} input
 * @property {number} [target] The least lead over the fastest peer.
 * @property {number} [mostOverMemcpy] A second target: the most that our time may be over memcpy's.
 * @property {number} [tolerance] For `assertClose`. Without it, outputs must agree byte for byte.
 * @property {number} [memcpyBytes] What memcpy copies, where that is not the output's size.
 * @property {boolean} [againstLibraries] The plain loop is shown, but does not count in the lead.
 * @property {() => Field} prepare Makes the inputs, untimed.
 */

const TITLES = {
  tfjs: 'TF.js',
  jax: 'jax-js',
  numpy: 'numpy-ts',
  transformers: 'Transformers.js',
  onnx: 'ORT',
  loop: 'plain loop',
};
const EFFORT = { rounds: 15, sampleMs: 5, settles: true };
// A small case is mostly JS, which takes thousands of calls to reach its final speed.
const WARM_UP_MS = { small: 300, large: 40 };

/**
 * @param {Race} race
 * @param {import('./report.js').Context} context
 * @returns {Promise<Record<string, number>>} Milliseconds an op, by contender.
 */
async function runRace(race, context) {
  const field = race.prepare();
  const expected = await field.loop.outputs();
  const contenders = await Promise.all(Object.values(field));
  const names = Object.keys(field);
  for (const [at, contender] of contenders.entries()) {
    if (contender === field.loop) continue;
    const [what, outputs] = [`${race.name}, ${names[at]}`, await contender.outputs()];
    if (race.tolerance === undefined) assertSameBytes(what, outputs, expected);
    else assertClose(what, outputs, expected, race.tolerance);
  }
  if (context.smoke) return {};
  const bytes =
    race.memcpyBytes ?? expected.reduce((total, output) => total + output.byteLength, 0);
  const jobs = [...contenders.map(({ job }) => job), memcpyJob(bytes)];
  const warmUpMs = bytes < MIB ? WARM_UP_MS.small : WARM_UP_MS.large;
  const times = await timeJobs(jobs, { ...EFFORT, warmUpMs }, context);
  return Object.fromEntries(
    [...names, 'memcpy'].map((name, at) => [name, times[at] / (contenders[at]?.opsPerJob ?? 1)]),
  );
}

/**
 * @param {Race[]} races
 * @param {import('./report.js').Context} context
 * @returns {Promise<{ table: import('./report.js').Table, bars: import('./chart.js').Bar[] }>}
 */
export async function runRaces(races, context) {
  await startPeers();
  /** @type {(Race & { times: Record<string, number> })[]} */
  const results = [];
  for (const race of races.filter(({ name }) => context.wants(name))) {
    const times = await runRace(race, context);
    if (!context.smoke) results.push({ ...race, times });
  }
  const peers = Object.entries(TITLES).filter(([peer]) =>
    results.some(({ times }) => peer in times),
  );
  const titles = peers.map(([, title]) => title);
  /** @type {import('./chart.js').Bar[]} */
  const bars = [];
  const rows = results.map(({ name, input, target, mostOverMemcpy, againstLibraries, times }) => {
    const rivals = peers.filter(([peer]) => !(againstLibraries && peer === 'loop'));
    const lead = Math.min(...rivals.map(([peer]) => times[peer] ?? Infinity)) / times.ours;
    const overMemcpy = times.ours / times.memcpy;
    const figures = [times.memcpy, times.ours, ...peers.map(([peer]) => times[peer])];
    const cells = [name, input, ...figures.map((ms) => (ms ? duration(ms) : '–'))];
    const verdicts = [];
    const targets = [];
    if (target !== undefined) {
      bars.push({ label: name, lead });
      targets.push(`lead ≥ ${target}×`);
      verdicts.push(lead >= target);
    }
    if (mostOverMemcpy !== undefined) {
      targets.push(`≤ ${mostOverMemcpy}× memcpy`);
      verdicts.push(overMemcpy <= mostOverMemcpy);
    }
    return {
      cells: [...cells, ratio(lead), ratio(overMemcpy), targets.join(', ')],
      met: verdicts.length > 0 ? verdicts.every(Boolean) : undefined,
    };
  });
  const columns = ['case', 'input', 'memcpy', 'ours', ...titles, 'lead', 'over memcpy', 'target'];
  return { table: { columns, rows }, bars };
}
