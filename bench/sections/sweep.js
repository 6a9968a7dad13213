// Pads rows of 1 byte to 4 KiB in every element size, mode and side, to find shapes that are slow.
// Naming modes, as in `sweep:reflect`, lists every shape.
import { tensor } from 'tensordict-wasm';
import { assertSameBytes, bytesOf, randomIntegers, times } from '../lib/data.js';
import { KIB, ratio } from '../lib/format.js';
import { median, memcpyJob, timeJobs } from '../lib/timing.js';

// Powers of two, and lengths just past them, where a kernel changes its method.
const ROW_BYTES = [
  1, 2, 3, 4, 6, 8, 12, 16, 17, 24, 32, 40, 64, 72, 128, 136, 256, 328, 520, 1024, 4096,
];
const ARRAYS = [Uint8Array, Uint16Array, Uint32Array, BigUint64Array];
const SIDES = { before: [1, 0], after: [0, 1], both: [1, 1] };
const EFFORT = { rounds: 3, sampleMs: 0.25, warmUpMs: 0.25 };
// One shape takes a few milliseconds, which a single burst of other work can cover. So the whole
// sweep is made several times, and each shape's figure is the median of its own.
const PASSES = 5;
const MOST_OVER_MEMCPY = 4;

/**
 * Which of a row's `n` elements a mode puts at position `at`; -1 for the constant.
 * @satisfies {Record<string, (at: number, n: number) => number>}
 */
const MODES = {
  constant: (at, n) => (at >= 0 && at < n ? at : -1),
  replicate: (at, n) => Math.min(Math.max(at, 0), n - 1),
  reflect: (at, n) => (at < n ? Math.abs(at) : 2 * (n - 1) - at),
  symmetric: (at, n) => (at < 0 ? -at - 1 : Math.min(at, 2 * n - 1 - at)),
  circular: (at, n) => (at + n) % n,
};

/**
 * @typedef {keyof typeof MODES} Mode
 * @typedef {{ mode: Mode, size: number, side: string, rowBytes: number }} Shape
 * @typedef {Shape & { costs: number[] }} Point
 *   `costs` are times over memcpy's, out of place and in place.
 */

/**
 * @param {Uint8Array} input
 * @param {{ mode: Mode, size: number, length: number, before: number, after: number }} shape
 */
function padByBytes(input, { mode, size, length, before, after }) {
  const sources = Int32Array.from({ length: (before + length + after) * size }, (_, byte) => {
    const element = MODES[mode](Math.floor(byte / size) - before, length);
    return element < 0 ? -1 : element * size + (byte % size);
  });
  const out = new Uint8Array((input.length / (length * size)) * sources.length);
  for (let from = 0, to = 0; to < out.length; from += length * size) {
    for (let at = 0; at < sources.length; at++, to++) {
      if (sources[at] >= 0) out[to] = input[from + sources[at]];
    }
  }
  return out;
}

/**
 * Makes one shape: rows that gain a quarter of their length on each padded side.
 * @param {Uint8Array<ArrayBuffer>} noise As long as the output should be.
 * @param {Shape} shape
 */
function prepare(noise, { mode, size, side, rowBytes }) {
  const length = rowBytes / size;
  const sides = SIDES[/** @type {keyof typeof SIDES} */ (side)];
  const [before, after] = sides.map((padded) => padded * Math.ceil(length / 4));
  const paddedBytes = (before + length + after) * size;
  const rows = Math.floor(noise.length / paddedBytes);
  const data = new ARRAYS[Math.log2(size)](noise.buffer, 0, rows * length);
  const input = tensor(data, { shape: [rows, length] });
  return {
    data,
    input,
    outputBytes: rows * paddedBytes,
    padByHand: () => padByBytes(bytesOf(data), { mode, size, length, before, after }),
    pad: (inplace = false) => input.pad([0, 0, before, after], { mode, inplace }),
    crop: () => input.pad([0, 0, -before, -after], { inplace: true }),
  };
}

/** @type {(noise: Uint8Array<ArrayBuffer>, shape: Shape) => void} */
function check(noise, shape) {
  const { data, input, padByHand, pad, crop } = prepare(noise, shape);
  const what = `${shape.mode} ${shape.side}, ${shape.size}-byte elements in rows of ${shape.rowBytes}`;
  const [expected, padded] = [padByHand(), pad()];
  assertSameBytes(what, [padded.toTypedArray()], [expected]);
  padded.dispose();
  assertSameBytes(`${what}, in place`, [pad(true).toTypedArray()], [expected]);
  assertSameBytes(`${what}, cropped`, [crop().toTypedArray()], [data]);
  input.dispose();
}

/**
 * @param {Uint8Array<ArrayBuffer>} noise
 * @param {Shape} shape
 * @param {import('../lib/report.js').Context} context
 */
async function measure(noise, shape, context) {
  const { input, outputBytes, pad, crop } = prepare(noise, shape);
  const jobs = [memcpyJob(outputBytes), () => pad().dispose(), () => pad(true) && crop()];
  const [memcpy, outOfPlace, padAndCrop] = await timeJobs(jobs, EFFORT, context);
  input.dispose();
  return [outOfPlace / memcpy, padAndCrop / 2 / memcpy];
}

/**
 * @param {Point[]} points
 * @param {number} placement An index into a point's costs.
 * @returns {import('../lib/report.js').Table}
 */
function tabulate(points, placement) {
  const columnOf = (/** @type {Point} */ { size, side }) => `${size} B ${side}`;
  const columns = [...new Set(points.map(columnOf))].sort();
  const rows = ROW_BYTES.map((rowBytes) => {
    const inRow = points.filter((point) => point.rowBytes === rowBytes);
    const cells = columns.map((column) => {
      const here = inRow.filter((point) => columnOf(point) === column);
      if (here.length === 0) return '–';
      return ratio(Math.max(...here.map(({ costs }) => costs[placement])), 1);
    });
    const met = inRow.every(({ costs }) => costs[placement] <= MOST_OVER_MEMCPY);
    return { cells: [String(rowBytes), ...cells, `≤ ${MOST_OVER_MEMCPY}×`], met };
  });
  const title = `row bytes, ${placement === 0 ? 'out of place' : 'in place'}`;
  return { columns: [title, ...columns, 'target'], rows };
}

/**
 * One row for each mode, out of place and in place together.
 * @param {Point[]} points
 * @returns {import('../lib/report.js').Table}
 */
function summarise(points) {
  const rows = Object.keys(MODES).map((mode) => {
    const own = points.filter((point) => point.mode === mode);
    const costs = own.flatMap((point) => point.costs);
    const worst = Math.max(...costs);
    const { rowBytes } = /** @type {Point} */ (own.find((point) => point.costs.includes(worst)));
    const over = costs.filter((cost) => cost > MOST_OVER_MEMCPY).length;
    const figures = [ratio(median(costs), 1), `${ratio(worst, 1)} at ${rowBytes} B`];
    return {
      cells: [mode, ...figures, `${over} of ${costs.length}`, `worst ≤ ${MOST_OVER_MEMCPY}×`],
      met: over === 0,
    };
  });
  return { columns: ['mode', 'median', 'worst', 'shapes over the target', 'target'], rows };
}

/** @type {import('../lib/report.js').Section} */
export async function run(context) {
  const next = randomIntegers(5);
  const noise = Uint8Array.from(times((context.smoke ? 16 : 512) * KIB, () => next(1, 255)));
  const modes = /** @type {Mode[]} */ (Object.keys(MODES)).filter(context.wants);
  const shapes = ROW_BYTES.flatMap((rowBytes) =>
    modes.flatMap((mode) =>
      ARRAYS.flatMap(({ BYTES_PER_ELEMENT: size }) =>
        Object.keys(SIDES).map((side) => ({ mode, size, side, rowBytes })),
      ),
    ),
  ).filter(
    ({ mode, size, rowBytes }) => rowBytes % size === 0 && (mode !== 'reflect' || rowBytes > size),
  );
  // Checking first also lets the engine optimise every kernel before it is timed.
  for (const shape of shapes) check(noise, shape);
  if (context.smoke || shapes.length === 0) return [];
  const passes = shapes.map(() => /** @type {number[][]} */ ([]));
  for (let pass = 0; pass < PASSES; pass++) {
    for (const [at, shape] of shapes.entries())
      passes[at].push(await measure(noise, shape, context));
  }
  const points = shapes.map((shape, at) => ({
    ...shape,
    costs: [0, 1].map((placement) => median(passes[at].map((costs) => costs[placement]))),
  }));
  if (context.cases.length === 0) return [summarise(points)];
  return [0, 1].map((placement) => tabulate(points, placement));
}
