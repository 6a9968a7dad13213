// Runs PP-OCRv4's line recogniser through ONNX Runtime and the batcher, once for each strategy.

import * as ort from 'onnxruntime-web/wasm';
import { createBatcher, prepareImage, type Tensor } from 'tensordict-wasm';
import { onnxRunner } from 'tensordict-wasm/onnx';
import { plural } from '../shared/format.js';
import { createSession } from '../shared/session.js';
import type { Report } from '../shared/task.js';
import { serveJob } from '../shared/worker.js';
import { STRATEGY_NAMES, withPlainSpaces, type OcrRequest, type OcrRun } from './strategies.js';

interface Model {
  session: ort.InferenceSession;
  /** What each output class stands for. Class 0 is "nothing here". */
  symbols: string[];
}

/** The page has planned the batches. A call this dear keeps the batcher from splitting them. */
const NEVER_SPLIT = 1e9;

/** The model names a class at each step. One that lasts several steps counts once. */
function toText(steps: ArrayLike<number | bigint>, symbols: string[]): string {
  const merged = Array.from(steps, Number).filter((step, at, all) => step !== all[at - 1]);
  return merged.map((step) => symbols[step]).join('');
}

/** Runs each of `batches`, which hold places in `pictures`, as one call. */
async function read(
  { session, symbols }: Model,
  pictures: ImageData[],
  batches: number[][],
  onProgress: (done: number) => void,
): Promise<Omit<OcrRun, 'strategy'>> {
  const batcher = createBatcher({
    // The model takes three planes of values from -1 to 1.
    preprocess: (picture: ImageData) => ({
      x: prepareImage(picture, { channels: 'bgr', mean: 0.5, std: 0.5 }),
    }),
    collate: { padDim: 2 },
    callCost: NEVER_SPLIT,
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
  for (const places of batches) {
    onProgress(batcher.stats().completed);
    const texts = await batcher.map(places.map((place) => pictures[place]));
    places.forEach((place, row) => (readings[place] = texts[row]));
  }
  const milliseconds = performance.now() - start;
  const { batches: calls, elements, paddedElements } = batcher.stats();
  await batcher.close();
  return { milliseconds, calls, padding: 1 - elements / paddedElements, readings };
}

serveJob(async (request: OcrRequest, report: Report): Promise<OcrRun[]> => {
  const { pictures, strategies } = request;
  const model = {
    session: await createSession(request.runtime, request.weights),
    symbols: ['', ...(await request.alphabet.text()).trimEnd().split(/\r?\n/), ' '],
  };
  // Untimed, so that the first strategy does not pay for compiling the runtime's kernels.
  await read(model, pictures, [[0], [0], [0]], () => {});

  const runs: OcrRun[] = [];
  for (const [strategy, batches] of strategies) {
    const onProgress = (done: number): void => {
      const label = `${STRATEGY_NAMES[strategy]}: ${done} of ${plural(pictures.length, 'line')}`;
      report({ label, share: (runs.length + done / pictures.length) / strategies.length });
    };
    runs.push({ strategy, ...(await read(model, pictures, batches, onProgress)) });
  }
  return runs;
});
