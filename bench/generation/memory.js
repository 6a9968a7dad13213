// Whether memory stays flat over many requests to one decoder.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { memory } from 'tensordict-wasm';
import { createDecoder } from 'tensordict-wasm/generate';
import { randomIntegers, times } from '../lib/data.js';
import { mebibytes, MIB, ratio } from '../lib/format.js';
import { fromTests } from './shared.js';

const REQUESTS = 1000;
const EARLY = 200;
const CALLERS = 12;
const MOST_GROWTH = 1.1;
/** Small enough to be full at the first reading. */
const KEPT_BYTES = 32 * MIB;

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

async function reading() {
  // Buffers are given back a little after the collection that finds them.
  for (let pass = 0; pass < 3; pass++) {
    collectGarbage();
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  const { heapUsed, external, rss } = process.memoryUsage();
  return {
    'linear memory': memory.stats().linearBytes,
    'JavaScript heap and buffers': heapUsed + external,
    'the whole process': rss,
  };
}

/** @returns {Promise<import('../lib/report.js').Table>} */
export async function measureMemory() {
  const { ort, session } = await fromTests('models/generation-reference.js');
  const decoder = createDecoder(ort, session, { reuse: { maxBytes: KEPT_BYTES } });
  const next = randomIntegers(9);
  // One signal for all, as a server has for shutting down.
  const { signal } = new AbortController();
  let started = 0;

  /** @param {number} total */
  async function callUntil(total) {
    while (started < total) {
      const isLeft = ++started % 10 === 0;
      const prompt = times(next(1, 6), () => next(100, 9999));
      const stream = decoder.stream(prompt, { maxNewTokens: next(2, 5), signal });
      if (isLeft) await stream.next().then(() => stream.return());
      else await stream.result;
    }
  }

  const readings = [];
  for (const total of [EARLY, REQUESTS]) {
    await Promise.all(times(CALLERS, () => callUntil(total)));
    readings.push(await reading());
  }
  const [early, late] = readings.map((each) => Object.entries(each));
  const rows = early.map(([name, before], at) => {
    const after = late[at][1];
    return {
      cells: [
        name,
        mebibytes(before),
        mebibytes(after),
        ratio(after / before),
        `≤ ${MOST_GROWTH}×`,
      ],
      met: after / before <= MOST_GROWTH,
    };
  });
  const buffersWhileOpen = process.memoryUsage().arrayBuffers;
  await decoder.close();
  await reading();
  const kept = buffersWhileOpen - process.memoryUsage().arrayBuffers;
  rows.push({
    cells: ['kept caches', '', mebibytes(kept), '', `≤ ${mebibytes(KEPT_BYTES)}`],
    met: kept <= KEPT_BYTES,
  });
  const columns = ['memory', `after ${EARLY} requests`, `after ${REQUESTS}`, 'growth', 'target'];
  const note = `Short requests to the same model from ${CALLERS} callers, of which every tenth is cancelled. \`maxBytes\` is ${KEPT_BYTES / MIB} MiB, and the kept caches are the buffers that \`close\` frees.`;
  return { columns, rows, note };
}
