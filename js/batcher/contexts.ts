// Sharing a batcher between the HTTP requests of workerd, the runtime of Cloudflare Workers.
//
// There, every timer, promise and signal belongs to the context of one HTTP request. When that
// request ends, they stop without a word, and a request that only waits on another is cancelled.
// So each context that waits keeps a timer of its own ticking, and others hand it tasks to run on
// the next tick. A timer that stands still shows that its context has ended.
//
// Every other host has one context, where a task just runs at once.

/** A hold on the context that it was taken in. */
export interface ContextHold {
  /** Runs `task` in that context, unless the hold is released first. */
  post(task: () => void): void;
  release(): void;
  /** Another hold on the same context, or nothing if that seems to have ended. */
  share(onEnded: () => void): ContextHold | undefined;
}

export interface Contexts {
  readonly areSeparate: boolean;
  /** `onEnded` is called, from another context, if this one seems to end before the release. */
  hold(onEnded: () => void): ContextHold;
}

const ONLY_HOLD: ContextHold = {
  post: (task) => task(),
  release: () => undefined,
  share: () => ONLY_HOLD,
};

const ONE_CONTEXT: Contexts = { areSeparate: false, hold: () => ONLY_HOLD };

const TICK_MS = 1;
/** A context has ended if its timer stood still while another's ticked this often. */
const TICKS_PER_CHECK = 16;

interface Holder {
  tasks: (() => void)[];
  onEnded: () => void;
}

/** One context's timer. */
class Ticker {
  readonly #holders = new Set<Holder>();
  #ticksSinceCheck = 0;
  #hasTicked = true;
  readonly #alive: Set<Ticker>;

  /** `alive` holds the tickers of one batcher that have not been seen to stand still. */
  constructor(alive: Set<Ticker>) {
    this.#alive = alive;
    setTimeout(() => this.#tick(), TICK_MS);
    alive.add(this);
  }

  hold(onEnded: () => void): ContextHold {
    const holder: Holder = { tasks: [], onEnded };
    this.#holders.add(holder);
    return {
      post: (task) => void holder.tasks.push(task),
      release: () => void this.#holders.delete(holder),
      share: (onEnded) => (this.#alive.has(this) ? this.hold(onEnded) : undefined),
    };
  }

  #tick(): void {
    if (this.#holders.size === 0) {
      this.#alive.delete(this);
      return;
    }
    setTimeout(() => this.#tick(), TICK_MS);
    this.#alive.add(this);
    this.#hasTicked = true;
    for (const { tasks } of this.#holders) for (const task of tasks.splice(0)) task();
    this.#ticksSinceCheck++;
    if (this.#ticksSinceCheck >= TICKS_PER_CHECK) this.#checkOthers();
  }

  #checkOthers(): void {
    const ended = [...this.#alive].filter((ticker) => !ticker.#hasTicked);
    for (const ticker of this.#alive) {
      ticker.#hasTicked = false;
      ticker.#ticksSinceCheck = 0;
    }
    for (const ticker of ended) this.#alive.delete(ticker);
    for (const ticker of ended) for (const { onEnded } of [...ticker.#holders]) onEnded();
  }
}

class SeparateContexts implements Contexts {
  readonly areSeparate = true;
  readonly #alive = new Set<Ticker>();
  /** Holds that are taken in one go are of one context, so they share a timer. */
  #current: Ticker | undefined;

  hold(onEnded: () => void): ContextHold {
    if (!this.#current) {
      this.#current = new Ticker(this.#alive);
      queueMicrotask(() => (this.#current = undefined));
    }
    return this.#current.hold(onEnded);
  }
}

export function createContexts(): Contexts {
  // Unlike `navigator`, this global is there under every compatibility date.
  return 'WebSocketPair' in globalThis ? new SeparateContexts() : ONE_CONTEXT;
}
