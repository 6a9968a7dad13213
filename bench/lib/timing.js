// Interleaved timing, the same in Node and in a browser. Taking turns spreads the machine's drift
// over all contenders, so their ratios hold where their times do not.

/**
 * @typedef {object} Options What the command line asked of a section.
 * @property {boolean} smoke Check outputs and time nothing.
 * @property {boolean} fastest Report the fastest sample, not the median: for a busy machine.
 * @property {string[]} cases The cases to run; all of them when empty.
 */

const PAGE = 4096;
/** A measurement stops after this long, so that a slow peer does not hold up the run. */
const PATIENCE = { milliseconds: 300, leastSamples: 3 };

/** @param {number[]} values */
export function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * Samples each measurement once a round, starting each round with the next one.
 * @param {(() => number | Promise<number>)[]} measurements Each gives milliseconds.
 * @param {number} rounds
 * @param {Options} options
 * @returns {Promise<number[]>} One figure for each measurement.
 */
export async function interleave(measurements, rounds, { fastest }) {
  const samples = measurements.map(() => /** @type {number[]} */ ([]));
  const spent = measurements.map(() => 0);
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < measurements.length; turn++) {
      const which = (round + turn) % measurements.length;
      if (round >= PATIENCE.leastSamples && spent[which] > PATIENCE.milliseconds) continue;
      const milliseconds = await measurements[which]();
      samples[which].push(milliseconds);
      spent[which] += milliseconds;
    }
  }
  return samples.map((values) => (fastest ? Math.min(...values) : median(values)));
}

/**
 * @param {() => unknown} job Awaited only when it returns a promise.
 * @param {number} calls
 * @returns {Promise<number>} Milliseconds a call.
 */
export async function timeCalls(job, calls) {
  const start = performance.now();
  for (let call = 0; call < calls; call++) {
    const pending = job();
    if (pending instanceof Promise) await pending;
  }
  return (performance.now() - start) / calls;
}

/**
 * Warms each job up, sizes its samples to `sampleMs`, and times the jobs in turn.
 * @param {(() => unknown)[]} jobs
 * @param {{ rounds: number, sampleMs: number, warmUpMs: number, settles?: boolean }} effort
 *   With `settles`, an untimed sample first brings a quick job's data back into the caches.
 * @param {Options} options
 * @returns {Promise<number[]>} Milliseconds a call, for each job.
 */
export async function timeJobs(jobs, { rounds, sampleMs, warmUpMs, settles }, options) {
  const measurements = [];
  for (const job of jobs) {
    let calls = 1;
    const sample = async () => {
      if (settles && calls > 1) await timeCalls(job, calls);
      const each = await timeCalls(job, calls);
      // A browser's coarse clock can read zero, so the count grows by bounded steps.
      calls = Math.min(calls * 8, Math.ceil(sampleMs / each));
      return each;
    };
    const warmAt = performance.now() + warmUpMs;
    while (performance.now() < warmAt) await sample();
    measurements.push(sample);
  }
  return interleave(measurements, rounds, options);
}

/**
 * A copy between two buffers that are already paged in: the limit for an op that writes `bytes`.
 * @param {number} bytes
 */
export function memcpyJob(bytes) {
  // Some processors copy many times slower between nearly equal offsets within their pages.
  const distance = (Math.ceil(bytes / PAGE) + 0.5) * PAGE;
  const buffer = new Uint8Array(distance + bytes).fill(1);
  return () => buffer.copyWithin(distance, 0, bytes);
}
