// Peak linear memory of each in-place op, on 16 equal leaves.
import { TensorDict, memory, tensor, zeros } from 'tensordict-wasm';
import { times } from '../lib/data.js';
import { mebibytes } from '../lib/format.js';
import { inFreshProcess } from '../lib/fresh-process.js';

const LEAVES = 16;
const SIZE = 16; // Of both batch dimensions.
const SLACK = 1.02;

const shuffled = times(SIZE, (at) => (at * 7 + 3) % SIZE);
const checkered = () => tensor(times(SIZE, (row) => times(SIZE, (at) => (row + at) % 2 === 0)));

/**
 * @typedef {object} Op
 * @property {(dict: TensorDict, options: { inplace: boolean }) => TensorDict} call
 * @property {'one leaf' | 'no leaf' | 'no storage'} spare What it may use beyond input or output.
 * @property {boolean} [transposed] Whether the input is strided.
 */

/** @type {Record<string, Op>} */
const OPS = {
  reshape: { call: (dict, how) => dict.reshape([SIZE / 2, -1], how), spare: 'no storage' },
  flatten: { call: (dict, how) => dict.flatten(0, 1, how), spare: 'no storage' },
  unflatten: { call: (dict, how) => dict.unflatten(0, [2, -1], how), spare: 'no storage' },
  contiguous: { call: (dict, how) => dict.contiguous(how), spare: 'no storage' },
  'reshape-strided': {
    call: (dict, how) => dict.reshape([-1], how),
    spare: 'one leaf',
    transposed: true,
  },
  'contiguous-strided': {
    call: (dict, how) => dict.contiguous(how),
    spare: 'one leaf',
    transposed: true,
  },
  repeat: { call: (dict, how) => dict.repeat([1, 2], how), spare: 'no leaf' },
  repeatInterleave: {
    call: (dict, how) => dict.repeatInterleave(2, { dim: 1, ...how }),
    spare: 'no leaf',
  },
  gather: {
    call: (dict, how) =>
      dict.gather(
        1,
        times(SIZE, () => shuffled),
        how,
      ),
    spare: 'one leaf',
  },
  indexSelect: { call: (dict, how) => dict.indexSelect(0, shuffled, how), spare: 'no leaf' },
  deleteRows: {
    call: (dict, { inplace }) =>
      inplace ? dict.deleteRows([0]) : dict.narrow(0, 1, SIZE - 1).clone(),
    spare: 'no leaf',
  },
  where: { call: (dict, how) => dict.where(checkered(), 0, how), spare: 'one leaf' },
  roll: { call: (dict, how) => dict.roll([5, 3], [0, 1], how), spare: 'no leaf' },
  'to-float16': { call: (dict, how) => dict.to('float16', how), spare: 'no leaf' },
  'to-float64': { call: (dict, how) => dict.to('float64', how), spare: 'one leaf' },
};

/**
 * @param {number} features
 * @param {boolean} [transposed]
 */
function makeDict(features, transposed) {
  const dict = new TensorDict({}, { batchSize: [SIZE, SIZE] });
  for (let leaf = 0; leaf < LEAVES; leaf++) {
    const base = zeros([SIZE, SIZE, features]);
    base.borrow((data) => {
      for (let at = 0; at < data.length; at++) data[at] = (at + leaf) % 2039;
    });
    dict.set(`leaf${leaf}`, transposed ? base.transpose(0, 1) : base);
    if (transposed) base.dispose();
  }
  return dict;
}

/**
 * Runs in a fresh process.
 * @param {{ name: string, features: number }} request
 */
export function measure({ name, features }) {
  const { call, transposed } = OPS[name];
  const dict = makeDict(features, transposed);
  const input = dict.byteLength;
  memory.resetPeak();
  const before = memory.stats().liveBytes;
  call(dict, { inplace: true });
  const { linearBytes, peakLiveBytes } = memory.stats();
  if (!dict.equals(call(makeDict(features, transposed), { inplace: false }))) {
    throw new Error(`${name} in place differs from ${name} out of place`);
  }
  return { input, output: dict.byteLength, peak: linearBytes, allocated: peakLiveBytes - before };
}

/** @type {import('../lib/report.js').Section} */
export async function run({ smoke, wants }) {
  const rows = [];
  for (const name of Object.keys(OPS).filter(wants)) {
    const request = { name, features: smoke ? 8 : 8192 };
    const { input, output, peak, allocated } = /** @type {ReturnType<typeof measure>} */ (
      await inFreshProcess(new URL(import.meta.url), 'measure', request)
    );
    const { spare } = OPS[name];
    const limit = (Math.max(input, output) + (spare === 'one leaf' ? input / LEAVES : 0)) * SLACK;
    rows.push({
      cells: [name, ...[input, output, peak].map(mebibytes), spare, `≤ ${mebibytes(limit)}`],
      met: peak <= limit && (spare !== 'no storage' || allocated === 0),
    });
  }
  return [{ columns: ['op', 'input', 'output', 'peak', 'may add', 'target'], rows }];
}
