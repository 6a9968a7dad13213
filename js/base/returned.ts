// Looking through what a callback returned.
import { isPlainObject } from './arguments.js';
import { fail } from './errors.js';

/** Visits every object in `result`, going into arrays, plain objects, Maps and Sets. */
export function eachReturned(result: unknown, visit: (value: object) => void): void {
  if (typeof result !== 'object' || result === null) return;
  const seen = new Set<object>([result]);
  // A Set's iterator takes in what is added on the way, so no depth can overflow the stack.
  for (const value of seen) {
    visit(value);
    const isCollection = value instanceof Map || value instanceof Set;
    if (!isCollection && !Array.isArray(value) && !isPlainObject(value)) continue;
    for (const inner of isCollection ? value.values() : Object.values(value)) {
      if (typeof inner === 'object' && inner !== null) seen.add(inner as object);
    }
  }
}

/** Disposes all that has a `dispose` in `result`, be it ours or a runtime's. */
export function disposeReturned(result: unknown): void {
  eachReturned(result, (value) => (value as { dispose?(): void }).dispose?.());
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === 'function';
}

export function isAsyncFunction(fn: object): boolean {
  return (fn as { [Symbol.toStringTag]?: string })[Symbol.toStringTag] === 'AsyncFunction';
}

/** For a callback that runs in a scope. */
export function callSynchronous<Args extends unknown[]>(
  op: string,
  callback: (...args: Args) => unknown,
  ...args: Args
): unknown {
  // An async function is not even started, since what it made after an `await` would have no scope.
  if (!isAsyncFunction(callback)) {
    const result = callback(...args);
    if (!isThenable(result)) return result;
    result.then(undefined, () => undefined);
  }
  return fail(op, 'ARGUMENT', 'the callback must not be async, or return a promise');
}
