// Waiting for memory that a loan, or another runner's batch, keeps from a sample.
import { memory } from '../../api/memory.js';
import { TensorDictError } from '../../base/errors.js';
import type { ContextHold } from '../contexts.js';
import { nextTask, sleep } from '../../async/turns.js';

/** Nothing shows whether the holder is itself waiting for the sample, so the wait must end. */
const LONGEST_WAIT_MS = 3000;
/** A loan says nothing when it ends, so it is looked for this often. */
const POLL_MS = 10;

/** A batch that some batcher's `run` has now. */
export interface HeldBatch {
  /** How long that batcher's runs may be expected to take. */
  readonly patienceMs: number;
}

export const heldBatches = new Set<HeldBatch>();
const waiters = new Set<() => void>();

function codeOf(error: unknown): unknown {
  return (error as Partial<TensorDictError> | null | undefined)?.code;
}

function hasLoans(): boolean {
  return memory.blocks().some(({ lent }) => lent);
}

/**
 * Whether a runner has refused a batch because it can never run again. `workerRunner` marks such an
 * error, and not itself, so that a function which wraps it is retired too.
 */
export function isGone(error: unknown): boolean {
  return Symbol.for('tensordict-wasm.gone') in Object(error);
}

/** Whether less work, or the same work later, might not fail so. */
export function isShortage(error: unknown): boolean {
  if (isGone(error)) return false;
  return codeOf(error) === 'OUT_OF_MEMORY' || (codeOf(error) === 'BORROWED' && hasLoans());
}

function isHeldUp(error: unknown): boolean {
  return codeOf(error) === 'BORROWED' ? hasLoans() : heldBatches.size > 0;
}

/** After a batch has been freed, lets those who wait try before the next batch takes its place. */
export function offerMemory(): Promise<void> | undefined {
  if (waiters.size === 0) return undefined;
  for (const wake of waiters) wake();
  return nextTask();
}

/** One runner's wait. Samples that are held up one after another share its time limit. */
export class MemoryWait {
  #since: number | undefined;

  reset(): void {
    this.#since = undefined;
  }

  /** Resolves when it is worth trying again, or `isUnwanted`. Throws if the shortage must stand. */
  async outlast(error: unknown, context: ContextHold, isUnwanted: () => boolean): Promise<void> {
    if (!isHeldUp(error)) throw error;
    this.#since ??= performance.now();
    let wake = (): void => undefined;
    const waiter = (): void => context.post(wake);
    waiters.add(waiter);
    try {
      do {
        checkTimeLimit(error, performance.now() - this.#since);
        const wasOffered = await sleep(POLL_MS, (given) => (wake = given));
        if (wasOffered) return;
      } while (!isUnwanted() && isHeldUp(error));
    } finally {
      waiters.delete(waiter);
    }
  }
}

function checkTimeLimit(error: unknown, waitedMs: number): void {
  const limit = Math.max(LONGEST_WAIT_MS, ...[...heldBatches].map((held) => held.patienceMs));
  if (waitedMs < limit) return;
  if (!(error instanceof TensorDictError)) throw error;
  const holder = error.code === 'BORROWED' ? 'the loan' : 'another run';
  const hint = `the batcher waited ${Math.round(waitedMs / 1000)} s for ${holder} to end`;
  throw new TensorDictError(error.code, `${error.message} (${hint}; is that waiting for it?)`);
}
