// What the Memory view measures: the terms that the page and its workers share.

import type { Settings } from '../settings.js';
import type { Refusal } from '../shared/refusal.js';

export const METHODS = ['outOfPlace', 'leafByLeaf', 'inPlace'] as const;
export type Method = (typeof METHODS)[number];

export type Operation = Settings['operation'];

/** Every leaf is [ROWS, STEPS, features]. It gains EXTRA_STEPS, or loses DELETED_ROW. */
export const ROWS = 64;
export const STEPS = 64;
export const EXTRA_STEPS = 16;
/** An early one, so that nearly all the others have to move. */
export const DELETED_ROW = 3;

/** The result's size, as a multiple of the input's. */
export const GROWTH: Record<Operation, number> = {
  pad: (STEPS + EXTRA_STEPS) / STEPS,
  delete: (ROWS - 1) / ROWS,
};

/** How the data is split between leaves, in sixteenths. */
export const SHARES: Record<Settings['layout'], number[]> = {
  dominant: [14, 1, 1],
  four: [4, 4, 4, 4],
  sixteen: Array<number>(16).fill(1),
};

/** Caps as multiples of the input: one that a padded dict fits under, and one that it does not. */
export const CAP_FACTORS: Record<Settings['cap'], number> = {
  none: Infinity,
  snug: 1.625,
  tight: 1.125,
};

export interface Experiment {
  operation: Operation;
  method: Method;
  bytes: number;
  shares: number[];
  maxBytes: number;
}

export interface Block {
  offset: number;
  byteLength: number;
  /** The leaf that it holds. The tree's own records have none. */
  leaf?: { name: string; changed: boolean };
}

export interface Arena {
  linearBytes: number;
  blocks: Block[];
}

export interface Measurement {
  before: Arena;
  after: Arena;
  refusal?: Refusal;
  /** After a refusal, the method's peak with no cap. */
  uncappedBytes?: number;
  leaves: number;
  /** How many leaves the caller has in their new form at the end. */
  changedLeaves: number;
  /** Whether every element, read back at the end, held the value that it should. */
  verified: boolean;
}
