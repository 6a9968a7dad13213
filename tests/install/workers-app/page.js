// Batchers with workers, as a page has them. It reports what each case gave.
import * as ort from 'onnxruntime-web/wasm';
import { createBatcher } from 'tensordict-wasm';
import { onnxRunner } from 'tensordict-wasm/onnx';
import { workerRunner } from 'tensordict-wasm/worker';
import { report } from '../report.js';

const MODEL = '/attention.onnx';
const collate = { fields: { input_ids: { mask: 'attention_mask' } } };
const samples = Array.from({ length: 60 }, (_, i) => ({ input_ids: Array(1 + (i % 9)).fill(i) }));

const modelWorker = (name) =>
  new Worker(new URL('./model.js', import.meta.url), /* @vite-ignore */ { type: 'module', name });
const faultyWorker = (name) =>
  new Worker(new URL('./faulty.js', import.meta.url), /* @vite-ignore */ { type: 'module', name });

/** It is not bundled, as Vite's default format for workers has no `await` at the top level. */
function awaitingWorker() {
  const source =
    "await new Promise((resolve) => setTimeout(resolve)); throw new Error('no model');";
  const url = URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));
  return new Worker(url, { type: 'module' });
}

const failureOf = (answer) =>
  answer.then(
    () => 'no failure',
    ({ name, code, message }) => `${name} ${code}: ${message}`,
  );

async function withRunners(workers, work) {
  const run = workers.map(workerRunner);
  try {
    return await work(run);
  } finally {
    await Promise.all(run.map((runner) => runner.close()));
  }
}

async function twoModels(runners) {
  const used = new Set();
  const run = runners.map((runner) => (batch, options) => {
    used.add(runner);
    return runner(batch, options);
  });
  const rows = await createBatcher({ run, collate, callCost: 1000 }).map(samples);
  const local = onnxRunner(ort, await ort.InferenceSession.create(MODEL));
  const expected = await createBatcher({ run: local, collate, maxBatchSize: 1 }).map(samples);
  const gaps = rows.flatMap(({ last_hidden_state: { data } }, row) =>
    Array.from(data, (value, i) => Math.abs(value - expected[row].last_hidden_state.data[i])),
  );
  return {
    workersUsed: used.size,
    lengths: rows.map((row) => row.last_hidden_state.shape[0]),
    agree: gaps.every((gap) => gap < 1e-4),
  };
}

/** The first worker gets `task`, and the second must then do all the rest. */
function besideSoundWorker(worker, task = 'echo') {
  return withRunners([worker, faultyWorker('')], async (run) => {
    const failure = await failureOf(createBatcher({ run: run[0] }).submit({ task }));
    const rest = await createBatcher({ run, maxBatchSize: 1 }).map(
      Array(10).fill({ task: 'echo' }),
    );
    return { failure, rest: rest.length };
  });
}

/** Nothing shows that such a worker will never serve, so it must be given no batch. */
function besideSilentWorker() {
  const url = URL.createObjectURL(new Blob([''], { type: 'text/javascript' }));
  return withRunners([new Worker(url), faultyWorker('')], async (run) => {
    const rows = await createBatcher({ run, maxBatchSize: 1 }).map(
      Array(10).fill({ task: 'echo' }),
    );
    return rows.length;
  });
}

function abortRun(worker) {
  return withRunners([worker], async (run) => {
    const batcher = createBatcher({ run });
    const controller = new AbortController();
    worker.onmessage = ({ data }) => data === 'listening' && controller.abort();
    await failureOf(batcher.submit({ task: 'listen' }, { signal: controller.signal }));
    return (await batcher.submit({ task: 'report' })).abortReason;
  });
}

async function closeRun([run]) {
  const answer = failureOf(createBatcher({ run }).submit({ task: 'listen' }));
  setTimeout(run.close, 300);
  return answer;
}

report(async () => ({
  isIsolated: crossOriginIsolated,
  twoModels: await withRunners([modelWorker(MODEL), modelWorker(MODEL)], twoModels),
  faults: {
    'run throws': await besideSoundWorker(faultyWorker(''), 'throw'),
    'uncaught error': await besideSoundWorker(faultyWorker(''), 'crash'),
    'throws at once': await besideSoundWorker(faultyWorker('throws at once')),
    'throws after an await': await besideSoundWorker(awaitingWorker()),
    'missing model': await besideSoundWorker(modelWorker('/missing.onnx')),
    'missing script': await besideSoundWorker(new Worker('/missing.js', { type: 'module' })),
  },
  besideSilent: await besideSilentWorker(),
  abortReason: await abortRun(faultyWorker('')),
  closed: await withRunners([faultyWorker('')], closeRun),
}));
