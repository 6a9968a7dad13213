// The page's side of the model run: draws lines as pictures, and has a Worker read them back.

import fontUrl from '@fontsource-variable/jetbrains-mono/files/jetbrains-mono-latin-wght-normal.woff2?url';
import weightsUrl from '@ocr-model/ch_PP-OCRv4_rec_infer.onnx?url';
import alphabetUrl from '@ocr-model/ppocr_keys_v1.txt?url';
import runtimeUrl from 'onnxruntime-web/ort-wasm-simd-threaded.wasm?url';
import { downloadAll } from '../shared/large-files.js';
import type { Report } from '../shared/task.js';
import { runJob } from '../shared/worker.js';
import { planBothWays, textOf, type Line, type Plan, type PlanOptions } from './plan.js';
import type { OcrJob, OcrRequest, OcrRuns } from './strategies.js';

/** The model takes seconds for a page of text, so of a long paste it reads the first lines. */
const MAX_READ_LINES = 16;
/** The most for lines × longest, which bounds the memory of any batch. */
const MAX_READ_CELLS = 1600;

export const DOWNLOAD_BYTES = RUNTIME_BYTES + OCR_BYTES;

const LINE_HEIGHT = 48;
const FONT_SIZE = 30;
const MARGIN = 8;

export function linesToRead(lines: Line[]): Line[] {
  let longest = 0;
  return lines.slice(0, MAX_READ_LINES).filter(({ tokens }, index) => {
    longest = Math.max(longest, tokens.length);
    return (index + 1) * longest <= MAX_READ_CELLS;
  });
}

/** The padded runs are the very batches that the page draws for these lines. */
export function jobFor(lines: Line[], options: PlanOptions): OcrJob {
  const placesIn = ({ batches }: Plan): number[][] =>
    batches.map((batch) => batch.lines.map((line) => lines.indexOf(line)));
  const [arrival, planned] = planBothWays(lines, options).map(placesIn);
  const texts = lines.map(({ tokens }) => textOf(tokens));
  return { texts, arrival, planned, maxBatchSize: options.maxBatchSize };
}

function drawLine(text: string): ImageData {
  const context = new OffscreenCanvas(1, LINE_HEIGHT).getContext('2d')!;
  const font = `500 ${FONT_SIZE}px Specimen, monospace`;
  context.font = font;
  // A few characters are many times as wide as the others, and are squeezed.
  const width = Math.min(context.measureText(text).width, FONT_SIZE * [...text].length);
  // The model takes steps of 8 pixels. Resizing a canvas also resets its font.
  context.canvas.width = Math.ceil(width / 8) * 8 + 2 * MARGIN;
  context.fillStyle = '#fff';
  context.fillRect(0, 0, context.canvas.width, LINE_HEIGHT);
  context.fillStyle = '#000';
  context.font = font;
  context.fillText(text, MARGIN, 35, width);
  return context.getImageData(0, 0, context.canvas.width, LINE_HEIGHT);
}

/** The font is made anew for each run, since a browser never tries a failed one again. */
async function drawLines(texts: string[], fontFile: Blob): Promise<ImageData[]> {
  const font = new FontFace('Specimen', await fontFile.arrayBuffer(), { weight: '100 800' });
  document.fonts.add(await font.load());
  try {
    return texts.map(drawLine);
  } finally {
    document.fonts.delete(font);
  }
}

export async function readBack(job: OcrJob, signal: AbortSignal, report: Report): Promise<OcrRuns> {
  const urls = [runtimeUrl, weightsUrl, alphabetUrl, fontUrl];
  const [runtime, weights, alphabet, font] = await downloadAll(
    urls,
    DOWNLOAD_BYTES,
    signal,
    report,
  );
  report({ label: 'Warming up ONNX Runtime' });
  const pictures = await drawLines(job.texts, font);
  const request: OcrRequest = { ...job, pictures, runtime, weights, alphabet };
  const worker = new Worker(new URL('./ocr.worker.ts', import.meta.url), { type: 'module' });
  return runJob(worker, request, signal, report);
}
