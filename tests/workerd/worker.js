// A Cloudflare Worker whose requests share one batcher. Each path uses it in another way.
import { createBatcher, init, memory } from 'tensordict-wasm';
import module from './tensordict.wasm';

init(module);

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const sample = (id) => ({ ids: [id] });
const STUCK = -1;

let running = 0;
let mostRunning = 0;
let abortedRuns = 0;
const batcher = createBatcher({
  maxBatchSize: 4,
  maxWaitMs: 5,
  maxQueue: 64,
  async run(batch, { signal }) {
    signal.addEventListener('abort', () => abortedRuns++);
    if (batch.toList().ids.flat().includes(STUCK)) return new Promise(() => {});
    running++;
    mostRunning = Math.max(mostRunning, running);
    await sleep(5);
    running--;
    return batch;
  },
  async finish(row) {
    await sleep(1);
    return row.ids.data[0];
  },
});

const ROUTES = {
  submit: (id) => batcher.submit(sample(id)),
  map: (count) => batcher.map(Array.from({ length: count }, (_, id) => sample(id))),
  async stream(id) {
    const source = new ReadableStream({ start: (stream) => stream.enqueue(sample(id)) });
    for await (const result of batcher.stream(source)) return result;
  },
  /** Answers after `ms`, whatever has become of its sample. */
  async leave(ms) {
    batcher.submit(sample(0));
    await sleep(ms);
    return ms;
  },
  stuck: (ms) => batcher.submit(sample(STUCK), { signal: AbortSignal.timeout(ms) }),
  close: (abort) => batcher.close({ abort: abort === 1 }).then(() => 'closed'),
  stats: () => ({ ...batcher.stats(), ...memory.stats(), mostRunning, abortedRuns }),
};

export default {
  async fetch(request) {
    const [, route, argument] = new URL(request.url).pathname.split('/');
    let answer;
    try {
      answer = await ROUTES[route](Number(argument));
    } catch (error) {
      answer = error.name === 'TensorDictError' ? error.code : error.name;
    }
    return new Response(JSON.stringify(answer));
  },
};
