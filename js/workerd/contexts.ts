// The contexts of workerd, the runtime of Cloudflare Workers.
//
// There, every timer, promise and signal belongs to the context of one HTTP request. When that
// request ends, they stop without a word, and a request that only waits on another is cancelled.
// So each context that waits keeps a timer of its own ticking, and others hand it tasks to run on
// the next tick. A timer that stands still shows that its context has ended.

/** A hold on the context that it was taken in. */
export interface Hold {
  readonly context: Context;
  /** Runs `task` in that context, unless the hold is released first. */
  post(task: () => void): void;
  release(): void;
}

const TICK_MS = 1;
/** A context has ended if its timer stood still while another's ticked this often. */
const TICKS_PER_CHECK = 16;

interface Holder {
  tasks: (() => void)[];
  onEnded: (() => void) | undefined;
}

export class Context {
  readonly holders = new Set<Holder>();
  ticksSinceCheck = 0;
  hasTicked = true;
}

/** The contexts that wait on one batcher. */
export class Contexts {
  /** Those that have not been seen to stand still. */
  readonly alive = new Set<Context>();
  /** Holds that are taken in one go are of one context, so they share a timer. */
  #current: Context | undefined;
  readonly #onTick: (context: Context) => void;

  constructor(onTick: (context: Context) => void) {
    this.#onTick = onTick;
  }

  /** `onEnded` is called, from another context, if this one seems to end before the release. */
  hold(onEnded?: () => void): Hold {
    const context = this.#current ?? this.#enter(this.#begin());
    const holder: Holder = { tasks: [], onEnded };
    context.holders.add(holder);
    return {
      context,
      post: (task) => void holder.tasks.push(task),
      release: () => void context.holders.delete(holder),
    };
  }

  #begin(): Context {
    const context = new Context();
    this.#keepTicking(context);
    return context;
  }

  #enter(context: Context): Context {
    this.#current = context;
    queueMicrotask(() => (this.#current = undefined));
    return context;
  }

  #keepTicking(context: Context): void {
    setTimeout(() => this.#tick(context), TICK_MS);
    this.alive.add(context);
  }

  #tick(context: Context): void {
    if (context.holders.size === 0) {
      this.alive.delete(context);
      return;
    }
    this.#keepTicking(this.#enter(context));
    context.hasTicked = true;
    for (const { tasks } of context.holders) for (const task of tasks.splice(0)) task();
    context.ticksSinceCheck++;
    if (context.ticksSinceCheck >= TICKS_PER_CHECK) this.#findEnded();
    this.#onTick(context);
  }

  #findEnded(): void {
    const ended = [...this.alive].filter((context) => !context.hasTicked);
    for (const context of this.alive) {
      context.hasTicked = false;
      context.ticksSinceCheck = 0;
    }
    for (const context of ended) this.alive.delete(context);
    for (const context of ended) for (const { onEnded } of [...context.holders]) onEnded?.();
  }
}
