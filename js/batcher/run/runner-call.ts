// One call of a batcher's `run`, and the batch that it is lent.
import type { TensorDict } from '../../api/tensordict.js';
import { disposeReturned } from '../../base/returned.js';
import type { Runner } from '../types.js';

export class RunnerCall {
  readonly inputs: TensorDict;
  readonly #controller = new AbortController();
  #outputs: unknown;
  #isRunning = false;
  /** Whether the batcher has stopped waiting, so that the call must clean up after itself. */
  #isLeft = false;

  constructor(inputs: TensorDict) {
    this.inputs = inputs;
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
    this.#isRunning = true;
    try {
      this.#outputs = await runner(this.inputs, options);
      return this.#outputs;
    } finally {
      this.#isRunning = false;
      if (this.#isLeft) this.end();
    }
  }

  abort(reason: unknown): void {
    if (this.#isRunning) this.#controller.abort(reason);
  }

  /**
   * Frees the batch and the outputs. A call that is still running keeps its batch until it settles,
   * or until nothing can reach the batch and the garbage collector frees it.
   */
  end(): void {
    this.#isLeft = true;
    if (this.#isRunning) return;
    const outputs = this.#outputs;
    this.#outputs = undefined;
    this.inputs.dispose();
    disposeReturned(outputs);
  }
}
