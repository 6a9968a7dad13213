// Telling whether memory that a sample lacks may come free, and how long to wait for that.
import { memory } from '../../api/memory.js';
import { TensorDictError } from '../../base/errors.js';
import type { Lane } from '../policy/lanes.js';

/** Nothing shows whether the holder is itself waiting for the sample, so the wait must end. */
const LONGEST_WAIT_MS = 3000;

/** The lanes, of all batchers, whose runner has a batch now. */
export const holdingLanes = new Set<Lane>();

function codeOf(error: unknown): unknown {
  return (error as Partial<TensorDictError> | null | undefined)?.code;
}

function hasLoans(): boolean {
  return memory.blocks().some(({ lent }) => lent);
}

/** Whether less work, or the same work later, might not fail so. */
export function isShortage(error: unknown): boolean {
  return codeOf(error) === 'OUT_OF_MEMORY' || (codeOf(error) === 'BORROWED' && hasLoans());
}

/** Whether a loan or another run has the memory, and so will give it back. */
export function isHeldUp(error: unknown): boolean {
  return codeOf(error) === 'BORROWED' ? hasLoans() : holdingLanes.size > 0;
}

export function longestWaitMs(): number {
  return Math.max(LONGEST_WAIT_MS, ...[...holdingLanes].map((lane) => lane.patienceMs));
}

export function withHintOfWait(error: unknown, waitedMs: number): unknown {
  if (!(error instanceof TensorDictError)) return error;
  const holder = error.code === 'BORROWED' ? 'the loan' : 'another run';
  const hint = `the batcher waited ${Math.round(waitedMs / 1000)} s for ${holder} to end`;
  return new TensorDictError(error.code, `${error.message} (${hint}; is that waiting for it?)`);
}
