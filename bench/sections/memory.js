// Peak memory of padding 256 MiB by an eighth, for each layout of leaves and each method.
import { TensorDict, full, memory } from 'tensordict-wasm';
import { times } from '../lib/data.js';
import { KIB, MIB, ratio } from '../lib/format.js';
import { inFreshProcess } from '../lib/fresh-process.js';

/** @typedef {import('tensordict-wasm').Tensor} Tensor */

const [ROWS, LENGTH, WIDTH] = [4, 8, 1];
const PAD = [0, 0, 0, WIDTH];
const TARGET = { linear: 1.02, resident: 1.1 };

/** @param {number} count */
const equalShares = (count) => times(count, () => 1 / count);

/** @type {Record<string, { shares: number[], bytesBetween?: number }>} */
const LAYOUTS = {
  '16-equal': { shares: equalShares(16) },
  '4-equal': { shares: equalShares(4) },
  'one-dominant': { shares: times(17, (leaf) => (leaf === 8 ? 15 / 16 : 1 / 256)) },
  '4096-small': { shares: equalShares(4096) },
  'others-between': { shares: equalShares(16), bytesBetween: 64 * KIB },
};

/** @type {Record<string, (dict: TensorDict) => TensorDict>} */
const METHODS = {
  'out of place': (dict) => dict.pad(PAD),
  'leaf by leaf'(dict) {
    const padded = new TensorDict({}, { batchSize: [ROWS, LENGTH + WIDTH] });
    for (const key of dict.keys()) {
      const leaf = /** @type {Tensor} */ (dict.pop(key));
      padded.set(key, leaf.pad(PAD));
      leaf.dispose();
    }
    return padded;
  },
  'in place': (dict) => dict.pad(PAD, { inplace: true }),
};

/**
 * Reads the leaves where they lie: a copy would be counted as resident memory.
 * @param {TensorDict} padded
 * @param {number} leaves
 */
function checkPadded(padded, leaves) {
  for (let leaf = 0; leaf < leaves; leaf++) {
    /** @type {Tensor} */ (padded.get(`leaf${leaf}`)).borrow((data) => {
      const row = data.length / ROWS;
      const kept = (row / (LENGTH + WIDTH)) * LENGTH;
      for (let start = 0; start < data.length; start += row) {
        for (let at = 0; at < row; at++) {
          if (data[start + at] === (at < kept ? leaf + 1 : 0)) continue;
          throw new Error(`leaf${leaf} is wrong at element ${start + at}`);
        }
      }
    });
  }
}

/**
 * Runs in a fresh process.
 * @param {{ layout: string, method: string, bytes: number }} request
 * @returns The two peaks, over the size of the padded data.
 */
export function measure({ layout, method, bytes }) {
  const { shares, bytesBetween } = LAYOUTS[layout];
  full([1], 0).dispose(); // The module is instantiated before the baseline is taken.
  const baseline = process.memoryUsage.rss();
  const dict = new TensorDict({}, { batchSize: [ROWS, LENGTH] });
  /** @type {Tensor[]} */
  const others = [];
  shares.forEach((share, leaf) => {
    const features = (share * bytes) / (ROWS * LENGTH * 4);
    dict.set(`leaf${leaf}`, full([ROWS, LENGTH, features], leaf + 1));
    if (bytesBetween) others.push(full([bytesBetween / 4], -1));
  });
  const padded = METHODS[method](dict);
  const resident = process.resourceUsage().maxRSS * KIB - baseline;
  const linear = memory.stats().linearBytes;
  checkPadded(padded, shares.length);
  if (others.some((other) => other.toTypedArray().some((value) => value !== -1))) {
    throw new Error('a tensor between the leaves has changed');
  }
  return { linear: linear / padded.byteLength, resident: resident / padded.byteLength };
}

/** @type {import('../lib/report.js').Section} */
export async function run({ smoke, wants }) {
  const bytes = (smoke ? 1 : 256) * MIB;
  const rows = [];
  for (const layout of Object.keys(LAYOUTS).filter(wants)) {
    const peaks = [];
    for (const method of Object.keys(METHODS)) {
      const peak = await inFreshProcess(new URL(import.meta.url), 'measure', {
        layout,
        method,
        bytes,
      });
      peaks.push(/** @type {ReturnType<typeof measure>} */ (peak));
    }
    const inPlace = peaks[peaks.length - 1];
    rows.push({
      cells: [
        layout,
        ...peaks.map(({ linear, resident }) => `${ratio(linear, 3)} (${ratio(resident)})`),
        `≤ ${TARGET.linear}× (${TARGET.resident}×)`,
      ],
      met: inPlace.linear <= TARGET.linear && inPlace.resident <= TARGET.resident,
    });
  }
  const note = 'Peak linear memory over the padded size, with resident memory in brackets.';
  return [{ columns: ['leaves', ...Object.keys(METHODS), 'target, in place'], rows, note }];
}
