// Runs PP-OCRv4's line recogniser through ONNX Runtime and the batcher, once for each strategy.
// The model and the runtime are fetched here, so the page loads neither until it is asked to.

import modelUrl from '@ocr-model/ch_PP-OCRv4_rec_infer.onnx?url';
import alphabetUrl from '@ocr-model/ppocr_keys_v1.txt?url';
import runtimeUrl from 'onnxruntime-web/ort-wasm-simd-threaded.wasm?url';
import * as ort from 'onnxruntime-web/wasm';
import { createBatcher, type Tensor } from 'tensordict-wasm';
import { onnxRunner } from 'tensordict-wasm/onnx';
import { serveJob } from '../shared/worker.js';
import type { OcrProgress, OcrRequest, OcrRun, Strategy } from './ocr.js';
import { inChunks, type PlanOptions } from './plan.js';

type Report = (progress: OcrProgress) => void;
type Sample = { x: { data: Float32Array; shape: number[] } };

interface Model {
  session: ort.InferenceSession;
  /** What each output class stands for. Class 0 is "nothing here". */
  symbols: string[];
}

/** A call so dear that the planner never splits what it is given. */
const NEVER_SPLIT = 1e9;

async function loadModel(report: Report): Promise<Model> {
  let done = 0;
  const download = async (url: string): Promise<ArrayBuffer> => {
    const response = await fetch(url);
    if (!response.ok || !response.body) throw new Error(`${url} gave HTTP ${response.status}`);
    const meter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        report({ stage: 'download', done: (done += chunk.length), total: MODEL_DOWNLOAD_BYTES });
        controller.enqueue(chunk);
      },
    });
    return new Response(response.body.pipeThrough(meter)).arrayBuffer();
  };
  const [runtime, weights, alphabet] = await Promise.all(
    [runtimeUrl, modelUrl, alphabetUrl].map(download),
  );
  report({ stage: 'start', done: 0, total: 1 });
  ort.env.wasm.wasmBinary = runtime;
  // Threads would need cross-origin isolation headers, which a static host may not send.
  ort.env.wasm.numThreads = 1;
  return {
    session: await ort.InferenceSession.create(weights, { logSeverityLevel: 3 }),
    symbols: ['', ...new TextDecoder().decode(alphabet).trimEnd().split('\n'), ' '],
  };
}

/** The model takes three planes of values from -1 to 1. */
function toSample({ data, width, height }: ImageData): Sample {
  const area = width * height;
  const planes = new Float32Array(3 * area).map(
    (_, i) => data[(i % area) * 4 + Math.floor(i / area)] / 127.5 - 1,
  );
  return { x: { data: planes, shape: [3, height, width] } };
}

/** Greedy CTC decoding: the likeliest class at each step, with repeats merged. */
function decode(scores: Float32Array, symbols: string[]): string {
  let text = '';
  let previous = 0;
  for (let start = 0; start < scores.length; start += symbols.length) {
    let best = 0;
    for (let i = 1; i < symbols.length; i++) if (scores[start + i] > scores[start + best]) best = i;
    if (best !== previous) text += symbols[best];
    previous = best;
  }
  return text.trim();
}

/** Hands the batcher one group at a time. How it splits a group is up to `options`. */
async function read(
  { session, symbols }: Model,
  groups: Sample[][],
  options: PlanOptions,
  onLine: (done: number) => void,
): Promise<Omit<OcrRun, 'strategy'>> {
  const [output] = session.outputNames;
  const runModel = onnxRunner(ort, session);
  let [calls, given, done] = [0, 0, 0];
  const batcher = createBatcher({
    ...options,
    collate: { padDim: 2 },
    // The model gives one step for every 8 pixels of width.
    trim: { [output]: { like: 'x', dim: 0, length: (width) => (width + 3) >> 3 } },
    run: (batch) => {
      calls++;
      given += (batch.get('x') as Tensor).numel;
      return runModel(batch);
    },
    finish: (row) => {
      onLine(++done);
      return decode(row[output].data as Float32Array, symbols);
    },
  });

  const readings: string[] = [];
  const start = performance.now();
  for (const group of groups) readings.push(...(await batcher.map(group)));
  const milliseconds = performance.now() - start;
  await batcher.close();
  const wanted = groups.flat().reduce((sum, { x }) => sum + x.data.length, 0);
  return { milliseconds, calls, padding: 1 - wanted / given, readings };
}

serveJob(async ({ pictures, ...planned }: OcrRequest, report: Report): Promise<OcrRun[]> => {
  const model = await loadModel(report);
  const samples = pictures.map(toSample);
  const fixed = { ...planned, callCost: NEVER_SPLIT };
  // Untimed, so that the first strategy does not pay for compiling the runtime's kernels.
  await read(model, inChunks(samples.slice(0, 3), 1), fixed, () => {});

  const strategies: [Strategy, Sample[][], PlanOptions][] = [
    ['arrival', inChunks(samples, planned.maxBatchSize), fixed],
    ['planned', [samples], planned],
    ['single', inChunks(samples, 1), fixed],
  ];
  const runs: OcrRun[] = [];
  for (const [strategy, groups, options] of strategies) {
    const onLine = (done: number): void => report({ stage: strategy, done, total: samples.length });
    onLine(0);
    runs.push({ strategy, ...(await read(model, groups, options, onLine)) });
  }
  return runs;
});
