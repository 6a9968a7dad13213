// A stand-in for a decoder's session. Its next token is a hash of all that a row can see of its cache,
// so any wrong column, position or mask changes it. tests/models runs real graphs in real runtimes.
import { createDecoder } from 'tensordict-wasm/generate';
import { GpuTensor, ort, sessionOf, Tensor } from '../batching/stand-ins.js';
import { answerOf, eachAlone } from './reference.js';

export const VOCABULARY = 97;
export const [HEADS, HEAD_SIZE] = [2, 3];
const PARTS = ['key', 'value'];

/** A token's part of the cache differs by head and by element. Keys hold ids, and values positions. */
const cell = (number, head, element) => number * 8 + head * HEAD_SIZE + element + 1;

export function extend(past, data, numbers, count) {
  const [rows, , length] = past.dims;
  const values = [];
  for (let line = 0; line < rows * HEADS; line++) {
    values.push(...data.subarray(line * length * HEAD_SIZE, (line + 1) * length * HEAD_SIZE));
    for (let at = 0; at < count * HEAD_SIZE; at++) {
      const number = numbers[Math.floor(line / HEADS) * count + Math.floor(at / HEAD_SIZE)];
      values.push(cell(Number(number), line % HEADS, at % HEAD_SIZE));
    }
  }
  return new Tensor('float32', Float32Array.from(values), [rows, HEADS, length + count, HEAD_SIZE]);
}

function hashOfRow(present, mask, row) {
  const length = mask.dims[1];
  let hash = 0;
  for (const { data } of present) {
    for (let at = 0; at < HEADS * length * HEAD_SIZE; at++) {
      if (!mask.data[row * length + (Math.floor(at / HEAD_SIZE) % length)]) continue;
      hash = (hash * 31 + data[row * HEADS * length * HEAD_SIZE + at]) % 1000003;
    }
  }
  return hash;
}

/** Spread over a few units, with the greatest at `hash % VOCABULARY`. */
export const logitsOfHash = (hash) =>
  Array.from({ length: VOCABULARY }, (_, id) => -((id + (VOCABULARY - 1) * hash) % VOCABULARY) / 9);

export function declarations(vocabulary = VOCABULARY) {
  const cache = (prefix, length) =>
    PARTS.map((part) => [`${prefix}.0.${part}`, ['float32', 'rows', HEADS, length, HEAD_SIZE]]);
  return {
    inputs: {
      input_ids: ['int64', 'rows', 'new'],
      attention_mask: ['int64', 'rows', 'all'],
      position_ids: ['int64', 'rows', 'new'],
      ...Object.fromEntries(cache('past_key_values', 'past')),
    },
    outputs: {
      logits: ['float32', 'rows', 'new', vocabulary],
      ...Object.fromEntries(cache('present', 'all')),
    },
  };
}

/** Where a stand-in's outputs are, and what becomes of its inputs. */
export function deviceOf({ onGpu, transfers }) {
  const gpuData = new Map();
  const gpuTensors = [];

  function toGpu({ type, data, dims }) {
    const tensor = new GpuTensor(type, data, dims);
    gpuData.set(tensor, data);
    gpuTensors.push(tensor);
    return tensor;
  }

  function dataOf(tensor) {
    if (tensor.location !== 'gpu-buffer') return tensor.data;
    if (tensor.isFreed) throw new Error('The buffer was freed.');
    return gpuData.get(tensor);
  }

  function finish(feeds, results) {
    const transfer = transfers ? Object.values(feeds).map(({ data }) => data.buffer) : [];
    if (transfers) structuredClone(transfer, { transfer });
    return onGpu ? results.map(toGpu) : results;
  }
  return { gpuTensors, dataOf, finish };
}

/**
 * `runs` records each run. `beforeRun(run)` may throw or wait, and `logits(hash, lastId)` replaces
 * a row's logits. With `onGpu`, `gpuTensors` lists every output. With `transfers`, a run takes its
 * inputs' buffers, as in proxy mode. A run for which `isLong(feeds)` holds writes other positions.
 */
export function standIn(behaviour = {}) {
  const { beforeRun, logits = logitsOfHash, isLong } = behaviour;
  const vocabulary = logits(0, 0).length;
  const { inputs, outputs } = declarations(vocabulary);
  const device = deviceOf(behaviour);

  const session = sessionOf(inputs, outputs, async (feeds, fetches) => {
    const { input_ids: ids, attention_mask: mask, position_ids: positions } = feeds;
    const [rows, count] = ids.dims;
    const run = { feeds, fetches, rows, count, length: mask.dims[1] };
    session.runs.push(run);
    await beforeRun?.(run);
    const written = isLong?.(feeds) ? { data: positions.data.map((x) => x + 500n) } : positions;
    const present = [ids, written].map((numbers, at) => {
      const past = feeds[`past_key_values.0.${PARTS[at]}`];
      return extend(past, device.dataOf(past), numbers.data, count);
    });
    // Only the last position's logits may be used.
    const scores = new Float32Array(rows * count * vocabulary).fill(NaN);
    for (let row = 0; row < rows; row++) {
      const last = (row + 1) * count - 1;
      scores.set(logits(hashOfRow(present, mask, row), Number(ids.data[last])), last * vocabulary);
    }
    const results = [new Tensor('float32', scores, [rows, count, vocabulary]), ...present];
    const placed = device.finish(feeds, results);
    run.outputs = Object.fromEntries(Object.keys(outputs).map((name, at) => [name, placed[at]]));
    return run.outputs;
  });
  return Object.assign(session, { runs: [], gpuTensors: device.gpuTensors });
}

/** A decoder that makes no trial runs unless `batched` is undefined, and the record of its runs. */
export function setUp(options, behaviour) {
  const session = standIn(behaviour);
  const decoder = createDecoder(ort, session, { batched: true, ...options });
  return { decoder, session, runs: session.runs };
}

export const promptOf = (length) => Array.from({ length }, (_, at) => (at * 7 + length) % 90);
export const job = (length, maxNewTokens) => ({
  prompt: promptOf(length),
  options: { maxNewTokens },
});
export const expectedOf = (jobs) => eachAlone(ort, standIn(), jobs);
export const submitAll = (decoder, jobs) =>
  jobs.map(({ prompt, options }) => decoder.generate(prompt, options).then(answerOf));
export const generateAll = (decoder, jobs) => Promise.all(submitAll(decoder, jobs));

/** Each run as 'rows×new tokens/all columns'. */
export const shapesOf = (runs) =>
  runs.map(({ rows, count, length }) => `${rows}×${count}/${length}`);
