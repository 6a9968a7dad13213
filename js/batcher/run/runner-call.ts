// One call of a batcher's `run`, and the batch that it is lent.
import type { TensorDict } from '../../api/tensordict.js';
import { eachReturned } from '../../base/returned.js';
import type { ContextHold } from '../contexts.js';
import type { Request } from '../queue/request.js';
import { heldBatches, type HeldBatch } from './shortage.js';
import type { Runner } from '../types.js';

/** Stands for the outputs of a run that the batcher has stopped waiting for. */
export const ABANDONED = Symbol('abandoned');

function disposeAll(inputs: TensorDict, outputs: unknown): void {
  inputs.dispose();
  eachReturned(outputs, (output) => (output as { dispose?(): void }).dispose?.());
}

export class Run implements HeldBatch {
  readonly #controller = new AbortController();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #stopWaiting: (() => void) | undefined;
  #isAbandoned = false;
  #isDropped = false;
  #isOver = false;
  #outputs: unknown;
  readonly #requests: Request[];
  readonly #inputs: TensorDict;
  readonly #context: ContextHold;

  constructor(
    requests: Request[],
    inputs: TensorDict,
    context: ContextHold,
    readonly patienceMs: number,
  ) {
    this.#requests = requests;
    this.#inputs = inputs;
    this.#context = context;
  }

  /**
   * Resolves to the outputs. Once no request wants them, the runner is told so, and it has
   * `patienceMs` to settle, since the next run would overlap it. Then this gives `ABANDONED`.
   */
  start(runner: Runner): Promise<unknown> {
    const controller = this.#controller;
    const requests = this.#requests;
    heldBatches.add(this);
    return new Promise((resolve, reject) => {
      this.#stopWaiting = () => resolve(ABANDONED);
      const abort = (reason: unknown): void => {
        if (this.#isOver) return;
        this.#timer = setTimeout(() => this.abandon(), this.patienceMs);
        controller.abort(reason);
      };
      let wanted = requests.filter((request) => !request.isSettled).length;
      const onRejected = (reason: unknown): void => {
        wanted--;
        if (wanted === 0) this.#context.post(() => abort(reason));
      };
      for (const request of requests) request.onRejected = onRejected;

      const onSettled = (outputs: unknown, passOn: () => void): void => {
        this.#isOver = true;
        this.#outputs = outputs;
        if (this.#isAbandoned || this.#isDropped) disposeAll(this.#inputs, outputs);
        else passOn();
      };
      // Node makes a controller's signal only when it is read, which most runners never do.
      const options = {
        get signal() {
          return controller.signal;
        },
      };
      Promise.resolve(runner(this.#inputs, options))
        .then(
          (outputs) => onSettled(outputs, () => resolve(outputs)),
          (error: Error) => onSettled(undefined, () => reject(error)),
        )
        // What fails here is an output's own `dispose`, when nobody is left to tell.
        .catch(() => undefined);
    });
  }

  abandon(): void {
    this.#context.post(() => {
      if (this.#isOver) return;
      this.#isAbandoned = true;
      this.#stopWaiting?.();
    });
  }

  /**
   * Frees the batch and the outputs. An abandoned run keeps its batch until it settles, or until
   * nothing can reach the batch and the garbage collector frees it.
   */
  end(): void {
    clearTimeout(this.#timer);
    this.#detach();
    if (!this.#isAbandoned) disposeAll(this.#inputs, this.#outputs);
  }

  /** Ends a run whose context has ended, so that it can never settle. */
  drop(): void {
    this.#isDropped = true;
    this.#detach();
    this.#inputs.dispose();
  }

  #detach(): void {
    this.#isOver = true;
    heldBatches.delete(this);
    for (const request of this.#requests) request.onRejected = undefined;
  }
}
