// What the page and the model's worker say to each other.

export const STRATEGY_NAMES = {
  arrival: 'Padded, in arrival order',
  planned: 'Padded, as planned',
  default: 'The default batcher',
  alone: 'Each line alone',
};

/** A picture shows a gap, but not what kind of space made it, or how many. */
export const withPlainSpaces = (text: string): string => text.replace(/\s+/g, ' ').trim();

export type Strategy = keyof typeof STRATEGY_NAMES;
export const STRATEGIES = Object.keys(STRATEGY_NAMES) as Strategy[];

/** What to read. The two plans are lists of batches, which hold places in `texts`. */
export interface OcrJob {
  texts: string[];
  arrival: number[][];
  planned: number[][];
  maxBatchSize: number;
}

export interface OcrRequest extends OcrJob {
  pictures: ImageData[];
  runtime: Blob;
  weights: Blob;
  alphabet: Blob;
}

export interface OcrRun {
  milliseconds: number;
  calls: number;
  /** The further calls, by which the batcher tested that sharing one changes nothing. */
  checks: number;
  /** The share of the pixels that the model was given which were padding. */
  padding: number;
  readings: string[];
  /** How the batcher let lines share a call, and why, in its own words. */
  batching: string;
  batchingReason: string;
}

export type OcrRuns = Record<Strategy, OcrRun>;
