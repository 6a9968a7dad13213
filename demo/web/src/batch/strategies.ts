// What the page and the model's worker say to each other.

export const STRATEGY_NAMES = {
  arrival: 'Arrival order',
  planned: 'Planned',
  single: 'One at a time',
};

/** A picture shows a gap, but not what kind of space made it, or how many. */
export const withPlainSpaces = (text: string): string => text.replace(/\s+/g, ' ').trim();

export type Strategy = keyof typeof STRATEGY_NAMES;

/** What to read. Each strategy is a list of batches, which hold places in `texts`. */
export interface OcrJob {
  texts: string[];
  strategies: [Strategy, number[][]][];
}

export interface OcrRequest {
  pictures: ImageData[];
  strategies: OcrJob['strategies'];
  runtime: Blob;
  weights: Blob;
  alphabet: Blob;
}

export interface OcrRun {
  strategy: Strategy;
  milliseconds: number;
  calls: number;
  /** The share of the pixels that the model was given which were padding. */
  padding: number;
  readings: string[];
}
