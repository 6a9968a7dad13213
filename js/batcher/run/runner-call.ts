// One call of a batcher's `run`, here or in a worker: the batch that it is lent, and all that it makes.
import { CallScope } from '../../api/scope.js';
import type { TensorDict } from '../../api/tensordict.js';
import { disposeReturned } from '../../base/returned.js';
import type { Runner } from '../types.js';

export class RunnerCall {
  isRunning = false;
  readonly #controller = new AbortController();
  readonly #scope = new CallScope('run');
  readonly #batch: TensorDict;
  #outputs: unknown;
  /** Whether the batcher has stopped waiting, so that the call must clean up after itself. */
  #isLeft = false;

  constructor(batch: TensorDict) {
    this.#batch = batch;
    this.#scope.adopt(batch);
  }

  /** Resolves to the outputs, which last until `end`. */
  async start(runner: Runner): Promise<unknown> {
    const controller = this.#controller;
    // Node makes a controller's signal only when it is read, which most runners never do.
    const options = {
      get signal() {
        return controller.signal;
      },
    };
    this.isRunning = true;
    try {
      this.#outputs = await this.#scope.run(() => runner(this.#batch, options));
      return this.#outputs;
    } finally {
      this.isRunning = false;
      if (this.#isLeft) this.end();
    }
  }

  abort(reason: unknown): void {
    if (this.isRunning) this.#controller.abort(reason);
  }

  /**
   * Frees the batch, the outputs and what else the runner made. A call that is still running keeps
   * them until it settles, or until nothing can reach them and the garbage collector frees them.
   */
  end(): void {
    this.#isLeft = true;
    if (this.isRunning) return this.#scope.watch();
    const outputs = this.#outputs;
    this.#outputs = undefined;
    this.#scope.end();
    disposeReturned(outputs);
  }

  /** For a call that can never settle. */
  drop(): void {
    this.#scope.end();
  }
}
