// Giving the event loop a turn, on every host.

/** A channel is new each time, because Node delivers one channel's messages with no turn between. */
function afterMessage(resolve: () => void): void {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    resolve();
  };
  port2.postMessage(0);
}

/**
 * For hosts with no MessageChannel, such as jsdom. A test's fake timers never fire by themselves,
 * so the timer races the compiling of an empty module, which also ends in a task of its own.
 */
function afterTimer(resolve: () => void): void {
  const timer = setTimeout(resolve, 0);
  const emptyModule = Uint8Array.of(0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0);
  WebAssembly.compile(emptyModule).then(
    () => {
      clearTimeout(timer);
      resolve();
    },
    // A host that forbids compiling is left with the timer.
    () => undefined,
  );
}

/** A turn of the event loop. In a browser a timer would take 4 ms, and a second in a hidden tab. */
export function nextTask(): Promise<void> {
  return new Promise(typeof MessageChannel === 'function' ? afterMessage : afterTimer);
}

const TURN_EVERY_MS = 16;

/** Tells long work when to stop for a turn. All who share a pacer share the time between turns. */
export class Pacer {
  #lastTurn = performance.now();
  #coming: Promise<void> | undefined;

  get isTurnDue(): boolean {
    return performance.now() - this.#lastTurn >= TURN_EVERY_MS;
  }

  turn(): Promise<void> {
    this.#coming ??= nextTask().finally(() => {
      this.#coming = undefined;
      this.#lastTurn = performance.now();
    });
    return this.#coming;
  }
}

/** Lets any number of tasks sleep until something they wait for may have changed. */
export class Wakeup {
  #sleepers: (() => void)[] = [];

  next(): Promise<void> {
    return new Promise((resolve) => this.#sleepers.push(resolve));
  }

  notify(): void {
    if (this.#sleepers.length > 0) for (const wake of this.#sleepers.splice(0)) wake();
  }
}
