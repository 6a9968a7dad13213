// Looks for costs that grow faster than the work, or that depend on what else is in the arena.
// Every sample starts from a new, empty linear memory, so neither size inherits the other's room.
import {
  TensorDict,
  collate,
  full,
  lazyStack,
  memory,
  padSequence,
  scope,
  stack,
} from 'tensordict-wasm';
import { times } from '../lib/data.js';
import { MIB, duration, ratio } from '../lib/format.js';
import { interleave } from '../lib/timing.js';

const ROUNDS = 7;
const STEPS = 1000;
const TARGET = { tenfold: 15, beside: 2 };
const PAD = [0, 0, 0, 4];

/**
 * @typedef {(shape: number[]) => import('tensordict-wasm').Tensor} MakeLeaf
 * @typedef {object} Workload
 * @property {number} count The smaller of the two sizes.
 * @property {(count: number, leaf: MakeLeaf) => () => { byteLength: number }} prepare
 * @property {number} bytesEach What the result holds for each of `count`, as a check.
 */

/** @type {(count: number, leaf: MakeLeaf, features?: number) => TensorDict} */
function dictOf(count, leaf, features = 8) {
  const entries = times(count, (at) => [`leaf${at}`, leaf([4, 12, features])]);
  return new TensorDict(Object.fromEntries(entries), { batchSize: [4, 12] });
}

/** @type {(count: number, leaf: MakeLeaf) => TensorDict[]} */
const dictsOf = (count, leaf) => times(count, () => dictOf(1, leaf));

/**
 * @template T
 * @param {number} count
 * @param {number} bytesEach
 * @param {(count: number, leaf: MakeLeaf) => T} makeInput
 * @param {(input: T) => { byteLength: number }} op
 * @returns {Workload}
 */
const workload = (count, bytesEach, makeInput, op) => ({
  count,
  bytesEach,
  prepare(size, leaf) {
    const input = makeInput(size, leaf);
    return () => op(input);
  },
});

/** @type {(count: number, leaf: MakeLeaf) => TensorDict} */
const mebibytesOf = (count, leaf) => dictOf(16, leaf, count * 256);
/** @param {TensorDict} dict */
const padInPlace = (dict) => dict.pad(PAD, { inplace: true });

/** @type {Record<string, Workload>} */
const WORKLOADS = {
  'leaves-create': {
    count: 1000,
    bytesEach: 1536,
    prepare: (count, leaf) => () => dictOf(count, leaf),
  },
  'leaves-pad': workload(1000, 2048, dictOf, (dict) => dict.pad(PAD)),
  'leaves-pad-in-place': workload(1000, 2048, dictOf, padInPlace),
  'members-pad-in-place': workload(
    1000,
    2048,
    (count, leaf) => lazyStack(dictsOf(count, leaf)),
    (members) => members.pad([0, 0, ...PAD], { inplace: true }),
  ),
  'members-stack': workload(1000, 1536, dictsOf, (dicts) => stack(dicts)),
  'samples-padSequence': workload(1000, 1536, dictsOf, (dicts) => padSequence(dicts)),
  'samples-collate': workload(
    1000,
    256,
    (count, leaf) => times(count, (at) => leaf([1 + (at % 64)]).toTypedArray()),
    (samples) => collate(samples),
  ),
  'MiB-pad': workload(20, MIB, mebibytesOf, (dict) => dict.pad(PAD)),
  'MiB-pad-in-place': workload(20, MIB, mebibytesOf, padInPlace),
};

/**
 * @param {() => unknown} job
 * @returns {number} Milliseconds of processor time, which other programs disturb less.
 */
function processorTime(job) {
  const start = process.cpuUsage();
  job();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

/** @param {() => number} measure */
function inNewMemory(measure) {
  const milliseconds = scope(measure);
  memory.release();
  return milliseconds;
}

/**
 * In a fragmented arena, every leaf has a live tensor and a hole beside it.
 * @param {string} name
 * @param {number} count
 * @param {boolean} fragmented
 */
function timeWorkload(name, count, fragmented) {
  const { prepare, bytesEach } = WORKLOADS[name];
  return inNewMemory(() => {
    /** @type {import('tensordict-wasm').Tensor[]} */
    const holes = [];
    const job = prepare(count, (shape) => {
      if (fragmented) {
        holes.push(full([16 + (holes.length % 7) * 32], 0));
        full([16], 0);
      }
      return full(shape, 1);
    });
    for (const hole of holes) hole.dispose();
    let bytes = 0;
    const milliseconds = processorTime(() => (bytes = job().byteLength));
    if (bytes !== count * bytesEach) throw new Error(`${name} made ${bytes} bytes`);
    return milliseconds;
  });
}

/**
 * Grows a small dict, step by step, that lies under another tensor in memory.
 * @param {number} neighbourBytes
 * @param {(slowestFirst: number[]) => number} summarise
 */
function timeBeside(neighbourBytes, summarise) {
  return inNewMemory(() => {
    const dict = dictOf(3, (shape) => full(shape, 1), 1);
    full([neighbourBytes / 4], 1);
    const pads = times(STEPS, () => processorTime(() => dict.pad([0, 0, 0, 1], { inplace: true })));
    if (dict.batchSize[1] !== 12 + STEPS) throw new Error(`padded to [${dict.batchSize}]`);
    return summarise(pads.sort((a, b) => b - a));
  });
}

/** @type {import('../lib/report.js').Section} */
export async function run(context) {
  const { smoke, wants } = context;
  const rounds = smoke ? 1 : ROUNDS;
  /** @type {(cells: string[], pair: number[], target: number) => import('../lib/report.js').Row} */
  const row = (cells, [first, second], target) => ({
    cells: [...cells, duration(first), duration(second), ratio(second / first), `≤ ${target}×`],
    met: second / first <= target,
  });

  const tenfold = [];
  for (const name of Object.keys(WORKLOADS).filter(wants)) {
    const { count } = WORKLOADS[name];
    if (!smoke) timeWorkload(name, 10 * count, false); // Warms the code up.
    for (const fragmented of [false, true]) {
      const sizes = smoke ? [count] : [count, 10 * count];
      const measurements = sizes.map((size) => () => timeWorkload(name, size, fragmented));
      const pair = await interleave(measurements, rounds, context);
      if (smoke) continue;
      tenfold.push(
        row([name, fragmented ? 'fragmented' : 'packed', String(count)], pair, TARGET.tenfold),
      );
    }
  }

  const beside = [];
  if (wants('beside')) {
    /** @param {(slowestFirst: number[]) => number} summarise */
    const measure = (summarise) =>
      interleave(
        [64, (smoke ? 1 : 256) * MIB].map((bytes) => () => timeBeside(bytes, summarise)),
        Math.min(rounds, 3),
        context,
      );
    const slowest = await measure((pads) => pads[0]);
    const others = await measure((pads) => pads.slice(1).reduce((sum, pad) => sum + pad));
    beside.push(
      {
        cells: [
          'beside',
          'the slowest',
          ...slowest.map(duration),
          ratio(slowest[1] / slowest[0]),
          '',
        ],
      },
      row(['beside', `the other ${STEPS - 1}`], others, TARGET.beside),
    );
  }
  return [
    { columns: ['case', 'arena', 'n', 'time for n', 'for 10 n', 'ratio', 'target'], rows: tenfold },
    {
      columns: ['case', 'pads in place', 'under 64 bytes', 'under 256 MiB', 'ratio', 'target'],
      rows: beside,
    },
  ];
}
