// Scopes: freeing everything that a piece of code made, but for what it returns.
import * as calls from '../../bindings/generated/calls.js';
import { disposeSymbol } from '../nodes/dispose-symbol.js';
import {
  enterScope,
  findHandle,
  freeRoot,
  handleOf,
  isLive,
  liveNode,
  own,
  ownOutsideScopes,
  rootOf,
  watch,
  type Handle,
} from '../nodes/handles.js';
import { eachReturned, isAsyncFunction, isThenable } from '../base/returned.js';
import { fail } from '../base/errors.js';
import { readFunction } from '../base/arguments.js';

function refuseAsync(op: string): never {
  return fail(op, 'ARGUMENT', 'the callback must not be async; use openScope() around async code');
}

/** The handles in `result` that would be freed with `made`, less those inside another of them. */
function findKept(result: unknown, made: Handle[]): Handle[] {
  const found = new Set<Handle>();
  eachReturned(result, (value) => {
    const handle = findHandle(value);
    if (handle) found.add(handle);
  });
  const isCovered = ({ parent }: Handle): boolean =>
    !!parent && (found.has(parent) || isCovered(parent));
  return [...found].filter(
    (each) => rootOf(each).owner === made && isLive(each) && !isCovered(each),
  );
}

/** The entries that were given to `keep`. Each stays in its container until a scope frees that. */
const keptEntries = new WeakSet<Handle>();

function takeOutKeptEntries({ children }: Handle): void {
  for (const child of [...(children?.values() ?? [])]) {
    if (!keptEntries.has(child)) {
      takeOutKeptEntries(child);
    } else if (isLive(child)) {
      calls.nodeDetach(child.node);
      ownOutsideScopes(child);
    }
  }
}

function freeAll(handles: Handle[], disposedBy: string): void {
  while (handles.length > 0) {
    const handle = handles[handles.length - 1];
    if (handle.children) takeOutKeptEntries(handle);
    freeRoot(handle, disposedBy);
  }
}

/** Hands what `result` has of `made` to its next owner. */
function passOn(result: unknown, made: Handle[], take: (handle: Handle) => void): void {
  for (const handle of made.length > 0 ? findKept(result, made) : []) {
    if (handle.parent) calls.nodeDetach(handle.node);
    take(handle);
  }
}

function runScope<T>(op: string, fn: () => T, take: (handle: Handle) => void): T {
  if (isAsyncFunction(readFunction(op, fn))) refuseAsync(op);
  const made: Handle[] = [];
  const outer = enterScope(made);
  try {
    const result = fn();
    if (isThenable(result)) {
      // The rest of it will fail on disposed objects, and the error below is the one to see.
      result.then(undefined, () => undefined);
      refuseAsync(op);
    }
    enterScope(outer);
    passOn(result, made, take);
    return result;
  } finally {
    enterScope(outer);
    freeAll(made, 'the end of its scope');
  }
}

/**
 * Runs `fn`, and then frees the tensors and containers that it made, even if it throws. What `fn`
 * returns is kept, whether alone or inside arrays, plain objects, Maps and Sets. An entry that is
 * returned without its container is taken out of that container first.
 *
 * `fn` must not be async. Around an `await`, use {@link openScope}.
 *
 * @example
 * const padded = scope(() => ones([2]).mul(3).pad([0, 1])); // The two steps before pad are freed.
 * console.log(padded.toList()); // [3, 3, 0]
 * padded.dispose();
 */
export function scope<T>(fn: () => T): T {
  return runScope('scope', fn, own);
}

/**
 * Takes a tensor or a container out of every scope, and returns it. It is then yours to dispose. Use
 * it for what must outlive a scope, or a batcher's `run` or `finish`, and is not returned from there.
 * An entry stays in its container, and is taken out if a scope frees that. The outputs of `run` are
 * freed even so, so keep a clone of those.
 *
 * @example
 * let weights = ones([0]);
 * scope(() => {
 *   weights = keep(ones([2]).mul(3));
 * });
 * console.log(weights.toList()); // [3, 3]
 * weights.dispose();
 */
export function keep<T extends object>(value: T): T {
  const handle = handleOf('keep', value, 'the value');
  liveNode('keep', handle);
  if (handle.parent) keptEntries.add(handle);
  else ownOutsideScopes(handle);
  return value;
}

/**
 * The scope of a callback that may be async. It has what the callback makes before its first `await`.
 * @internal
 */
export class CallScope {
  readonly #made: Handle[] = [];

  /** `callback` is its name in messages. */
  constructor(readonly callback: string) {}

  /** Takes a tensor or container that only the callback will have. */
  adopt(value: unknown): void {
    const handle = findHandle(value);
    if (handle && !handle.parent) own(handle, this.#made);
  }

  run<T>(fn: () => T): T {
    const outer = enterScope(this.#made);
    try {
      return fn();
    } finally {
      enterScope(outer);
    }
  }

  /** Leaves it all to the garbage collector, in case the callback never settles. */
  watch(): void {
    this.#made.forEach(watch);
  }

  /** Frees all but what is in `result`. If that has any, it gives a function that frees those too. */
  end(result?: unknown): (() => void) | undefined {
    if (this.#made.length === 0) return undefined;
    const spared: Handle[] = [];
    passOn(result, this.#made, (handle) => {
      ownOutsideScopes(handle);
      spared.push(handle);
    });
    const hint = 'give keep() what must last longer';
    const disposedBy = `the batcher, once ${this.callback} had settled; ${hint}`;
    freeAll(this.#made, disposedBy);
    if (spared.length === 0) return undefined;
    return () => {
      for (const handle of spared) if (isLive(handle) && !handle.parent) own(handle, this.#made);
      freeAll(this.#made, disposedBy);
    };
  }
}

/** A scope for async code, which {@link openScope} makes. */
export interface OpenScope {
  /**
   * Runs `fn` as {@link scope} does, and keeps what it returns until this scope is disposed.
   *
   * @example
   * const open = openScope();
   * console.log(open.run(() => ones([2]).add(1)).toList()); // [2, 2]
   * open.dispose();
   */
  run<T>(fn: () => T): T;
  /**
   * Frees everything that `run` has returned. After this, `run` throws `DISPOSED`.
   *
   * @example
   * const open = openScope();
   * const t = open.run(() => ones([2]));
   * open.dispose();
   * console.log(t); // Tensor (disposed)
   */
  dispose(): void;
  /**
   * Does what `dispose` does, at the end of a block with a `using` declaration.
   *
   * @example
   * const open = openScope();
   * const t = open.run(() => ones([2]));
   * open[Symbol.dispose](); // `using open = openScope()` makes this call for you.
   * console.log(t); // Tensor (disposed)
   */
  [Symbol.dispose](): void;
}

/**
 * Opens a scope whose tensors can outlive an `await`. Make them inside its `run`, and free them all
 * with its `dispose`.
 *
 * @example
 * const open = openScope();
 * try {
 *   const batch = open.run(() => collate([[1, 2], [3]]));
 *   await new Promise((resolve) => setTimeout(resolve, 1));
 *   console.log(batch.toList()); // { data: [[1, 2], [3, 0]] }
 * } finally {
 *   open.dispose();
 * }
 */
export function openScope(): OpenScope {
  const kept: Handle[] = [];
  let isOpen = true;
  const dispose = (): void => {
    isOpen = false;
    freeAll(kept, 'the dispose() of its open scope');
  };
  const take = (handle: Handle): void => {
    own(handle, kept);
    watch(handle);
    if (!isOpen) dispose();
  };
  const disposeKey: typeof Symbol.dispose = disposeSymbol();
  return {
    run: (fn) =>
      isOpen ? runScope('run', fn, take) : fail('run', 'DISPOSED', 'the scope was disposed'),
    dispose,
    [disposeKey]: dispose,
  };
}
