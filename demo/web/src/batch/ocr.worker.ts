// Runs PP-OCRv4's line recogniser through ONNX Runtime and the batcher, once for each strategy.

import * as ort from 'onnxruntime-web/wasm';
import { createBatcher, prepareImage, type Tensor } from 'tensordict-wasm';
import { onnxRunner } from 'tensordict-wasm/onnx';
import { plural } from '../shared/format.js';
import { createSession } from '../shared/session.js';
import type { Report } from '../shared/task.js';
import { serveJob } from '../shared/worker.js';
import { STRATEGIES, STRATEGY_NAMES, withPlainSpaces } from './strategies.js';
import type { OcrJob, OcrRequest, OcrRun, OcrRuns, Strategy } from './strategies.js';

interface Model {
  session: ort.InferenceSession;
  /** What each output class stands for. Class 0 is "nothing here". */
  symbols: string[];
}

interface Way {
  options: { batching?: 'padded' | 'alone'; callCost?: number; maxBatchSize?: number };
  /** The lines that the batcher is given at once, as places in the pictures. */
  groups: number[][];
}

function waysOf({ texts, arrival, planned, maxBatchSize }: OcrJob): Record<Strategy, Way> {
  // The page has planned these batches. A call this dear keeps the batcher from splitting them.
  const padded = { batching: 'padded', callCost: 1e9 } as const;
  const all = [[...texts.keys()]];
  return {
    arrival: { options: padded, groups: arrival },
    planned: { options: padded, groups: planned },
    default: { options: { maxBatchSize }, groups: all },
    alone: { options: { batching: 'alone' }, groups: all },
  };
}

/** The model names a class at each step. One that lasts several steps counts once. */
function toText(steps: ArrayLike<number | bigint>, symbols: string[]): string {
  const merged = Array.from(steps, Number).filter((step, at, all) => step !== all[at - 1]);
  return merged.map((step) => symbols[step]).join('');
}

async function read(
  { session, symbols }: Model,
  pictures: ImageData[],
  { options, groups }: Way,
  onProgress: (done: number) => void,
): Promise<OcrRun> {
  const batcher = createBatcher({
    ...options,
    // The model takes three planes of values from -1 to 1.
    preprocess: (picture: ImageData) => ({
      x: prepareImage(picture, { channels: 'bgr', mean: 0.5, std: 0.5 }),
    }),
    collate: { padDim: 2 },
    run: onnxRunner(ort, session),
    postprocess(outputs) {
      const scores = outputs.get(session.outputNames[0]) as Tensor;
      if (scores.shape[2] !== symbols.length) throw new Error('The alphabet is not the model’s.');
      return { steps: scores.argmax(-1) };
    },
    // The model gives one step for every 8 pixels of width.
    trim: { steps: { like: 'x', dim: 0, length: (width) => width / 8 } },
    finish: ({ steps }) => withPlainSpaces(toText(steps.data, symbols)),
  });

  const readings: string[] = [];
  const start = performance.now();
  for (const places of groups) {
    const texts = await batcher.map(
      places.map((place) => pictures[place]),
      { onProgress: () => onProgress(batcher.stats().completed) },
    );
    places.forEach((place, row) => (readings[place] = texts[row]));
  }
  const milliseconds = performance.now() - start;
  const { batches, checks, elements, paddedElements, batching, batchingReason } = batcher.stats();
  await batcher.close();
  const padding = 1 - elements / paddedElements;
  return { milliseconds, calls: batches, checks, padding, readings, batching, batchingReason };
}

serveJob(async (request: OcrRequest, report: Report): Promise<OcrRuns> => {
  const { pictures } = request;
  const model = {
    session: await createSession(request.runtime, request.weights),
    symbols: ['', ...(await request.alphabet.text()).trimEnd().split(/\r?\n/), ' '],
  };
  // Untimed, so that the first strategy does not pay for compiling the runtime's kernels.
  await read(model, pictures, { options: { batching: 'alone' }, groups: [[0, 0, 0]] }, () => {});

  const ways = waysOf(request);
  const runs = {} as OcrRuns;
  for (const [turn, strategy] of STRATEGIES.entries()) {
    const onProgress = (done: number): void => {
      const label = `${STRATEGY_NAMES[strategy]}: ${done} of ${plural(pictures.length, 'line')}`;
      report({ label, share: (turn + done / pictures.length) / STRATEGIES.length });
    };
    onProgress(0);
    runs[strategy] = await read(model, pictures, ways[strategy], onProgress);
  }
  return runs;
});
