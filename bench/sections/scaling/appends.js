// Buffers that grow by one row at a time: whether that is linear, and how much memory it takes.
import { TensorDict, full, lazyStack, memory, zerosLike } from 'tensordict-wasm';
import { times } from '../../lib/data.js';
import { duration, ratio } from '../../lib/format.js';
import { interleave } from '../../lib/timing.js';
import { collectGarbage, inNewMemory, processorTime } from './measure.js';

/**
 * @typedef {import('tensordict-wasm').Container} Container
 * @typedef {object} Appends
 * @property {number} count
 * @property {() => Container} step One row, which the buffer is made like.
 * @property {(buffer: Container, step: Container, turn: number) => unknown} [between]
 * @property {boolean} [hasObjects] Each row has a dict of its own, so its data is not all it takes.
 */

const WARM_UPS = 2;
const ROUNDS = 5;
const TARGET = { tenfold: 15, peak: 1.3 };

/** @type {(leaves: number, more?: Record<string, string[]>) => TensorDict} */
function stepOf(leaves, more) {
  const entries = times(leaves, (at) => [`leaf${at}`, full([1, 16], 1)]);
  return new TensorDict({ ...Object.fromEntries(entries), ...more }, { batchSize: [1] });
}

/** @type {Record<string, Appends>} */
const CASES = {
  'append-rows': { count: 100_000, step: () => stepOf(4) },
  'append-rows-50-leaves': { count: 20_000, step: () => stepOf(50) },
  'append-rows-strings': {
    count: 100_000,
    step: () => stepOf(4, { label: ['first'] }),
    between: (_, step, turn) => step.set_('label', `row ${turn}`),
  },
  'append-rows-views': {
    count: 100_000,
    step: () => stepOf(4),
    between: (buffer) => buffer.index(-1).dispose(),
  },
  'append-rows-live-views': {
    count: 20_000,
    step: () => stepOf(4),
    between: (buffer) => buffer.index(-1),
    hasObjects: true,
  },
  'append-rows-math': {
    count: 100_000,
    step: () => stepOf(4),
    between: (_, step) => step.add(1).dispose(),
  },
  'append-rows-lazy': {
    count: 20_000,
    step: () => lazyStack(stepOf(4).unbind()),
    hasObjects: true,
  },
};

/** @type {(appends: Appends, count: number) => { milliseconds: number, bytes: number, peak: number }} */
function fill({ step: makeStep, between }, count) {
  let [bytes, peak] = [0, 0];
  const milliseconds = inNewMemory(() => {
    const step = makeStep();
    const buffer = zerosLike(step, { batchSize: [0] });
    collectGarbage();
    const time = processorTime(() => {
      for (let turn = 0; turn < count; turn++) {
        buffer.append(step);
        between?.(buffer, step, turn);
      }
    });
    // Linear memory never shrinks, so its size now is its peak.
    bytes = memory.stats().linearBytes;
    peak = bytes / buffer.byteLength;
    if (buffer.get('leaf0').sum().item() !== 16 * count) throw new Error('a buffer lost rows');
    return time;
  });
  return { milliseconds, bytes, peak };
}

/** @type {(context: import('../../lib/report.js').Context) => Promise<import('../../lib/report.js').Table>} */
export async function appends(context) {
  const rows = [];
  for (const [name, each] of Object.entries(CASES)) {
    if (!context.wants(name)) continue;
    const { bytes, peak } = fill(each, context.smoke ? 100 : each.count);
    if (context.smoke) continue;
    for (let run = 0; run < WARM_UPS; run++) fill(each, each.count);
    const samples = [each.count / 10, each.count].map((n) => () => fill(each, n).milliseconds);
    const [few, many] = await interleave(samples, ROUNDS, context);
    const memoryRatio = bytes / fill(each, each.count / 10).bytes;
    const [peakCell, peakTarget] = each.hasObjects
      ? ['', '']
      : [`${peak.toFixed(2)}×`, `, ≤ ${TARGET.peak}×`];
    const isLinear = Math.max(many / few, memoryRatio) <= TARGET.tenfold;
    rows.push({
      cells: [
        ...[name, String(each.count), duration(many), ratio(many / few), ratio(memoryRatio)],
        ...[peakCell, `both ≤ ${TARGET.tenfold}×${peakTarget}`],
      ],
      met: isLinear && (each.hasObjects || peak <= TARGET.peak),
    });
  }
  const columns = [
    ...['case', 'n', 'time for n', 'time over n / 10', 'memory over n / 10'],
    ...['linear memory / data', 'targets'],
  ];
  return { columns, rows };
}
