// The page's side of the model run: draws lines as pictures, and has a Worker read them back.

import { runJob } from '../shared/worker.js';
import type { PlanOptions } from './plan.js';

/** The model takes seconds for a page of text, so a long paste is read only in part. */
export const MAX_READ_LINES = 16;
export const MAX_READ_LENGTH = 60;

const LINE_HEIGHT = 48;
const MARGIN = 8;
const FONT = '500 30px "JetBrains Mono", monospace';

export type Strategy = 'single' | 'arrival' | 'planned';

export interface OcrRequest extends PlanOptions {
  pictures: ImageData[];
}

export interface OcrProgress {
  stage: 'download' | 'start' | Strategy;
  done: number;
  total: number;
}

export interface OcrRun {
  strategy: Strategy;
  milliseconds: number;
  calls: number;
  /** The share of the pixels that the model was given which were padding. */
  padding: number;
  readings: string[];
}

function drawLine(text: string, width: number): ImageData {
  const context = new OffscreenCanvas(width + 2 * MARGIN, LINE_HEIGHT).getContext('2d')!;
  context.fillStyle = '#fff';
  context.fillRect(0, 0, context.canvas.width, LINE_HEIGHT);
  context.fillStyle = '#000';
  context.font = FONT;
  context.fillText(text, MARGIN, 35, width);
  return context.getImageData(0, 0, context.canvas.width, LINE_HEIGHT);
}

export async function readBack(
  lines: string[],
  { maxBatchSize, callCost }: PlanOptions,
  signal: AbortSignal,
  onProgress: (progress: OcrProgress) => void,
): Promise<OcrRun[]> {
  await document.fonts.load(FONT);
  const ruler = new OffscreenCanvas(1, 1).getContext('2d')!;
  ruler.font = FONT;
  const widthOf = (text: string): number => Math.ceil(ruler.measureText(text).width);
  const cell = widthOf('0');
  const fit = (text: string): number =>
    Math.min(Math.max(widthOf(text), cell), cell * MAX_READ_LENGTH);
  const request: OcrRequest = {
    pictures: lines.map((text) => drawLine(text, fit(text))),
    maxBatchSize,
    // The page counts lengths in characters, and the batcher here counts them in pixels.
    callCost: callCost * cell,
  };
  const worker = new Worker(new URL('./ocr.worker.ts', import.meta.url), { type: 'module' });
  return runJob(worker, request, signal, onProgress);
}
