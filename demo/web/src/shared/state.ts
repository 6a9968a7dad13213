// The one way that the views keep state. A State lives outside the components, so it outlasts a
// change of view. One made by `kept` also lives in IndexedDB, so it outlasts a reload.

import { createStore, get, promisifyRequest } from 'idb-keyval';
import { useLayoutEffect, useState } from 'preact/hooks';
import { messageOf } from './format.js';

export class State<T> {
  #value: T;
  readonly #listeners = new Set<(value: T) => void>();

  constructor(initial: T) {
    this.#value = initial;
  }

  get value(): T {
    return this.#value;
  }

  set(value: T): void {
    this.#value = value;
    for (const listener of this.#listeners) listener(value);
  }

  /** Returns the function that stops the calls. */
  watch(listener: (value: T) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

/** The state's value. The component is drawn again when it changes. */
export function useValue<T>(state: State<T>): T {
  const [, redraw] = useState(() => state.value);
  useLayoutEffect(() => {
    redraw(() => state.value);
    return state.watch((value) => redraw(() => value));
  }, [state]);
  return state.value;
}

export const database = createStore('tensordict-wasm-demo', 'state');
const restorers: (() => Promise<void>)[] = [];

/** For each kept state whose last change was not stored, the browser's reason. */
export const storageFaults = new State<Record<string, string>>({});

/** Says whether the value was stored. `name` is what the visitor is told if it was not. */
export async function store(name: string, value: unknown, key = name): Promise<boolean> {
  try {
    await database('readwrite', (table) => {
      table.put(value, key);
      // Committing at once lets the write finish even if the page is being left.
      table.transaction.commit();
      return promisifyRequest(table.transaction);
    });
    const others = Object.entries(storageFaults.value).filter(([key]) => key !== name);
    if (name in storageFaults.value) storageFaults.set(Object.fromEntries(others));
    return true;
  } catch (error) {
    storageFaults.set({ ...storageFaults.value, [name]: messageOf(error) });
    return false;
  }
}

/** `name` is its key, and names it to the visitor. Give it a new one when its type changes. */
export function kept<T>(name: string, initial: T): State<T> {
  const state = new State(initial);
  restorers.push(async () => {
    try {
      const stored = await get<T>(name, database);
      if (stored !== undefined) state.set(stored);
    } catch {
      // A browser that refuses storage has nothing to restore. The first write reports it.
    }
    state.watch((value) => void store(name, value));
  });
  return state;
}

/** Call it once, before the first drawing. */
export async function restoreKeptStates(): Promise<void> {
  await Promise.all(restorers.map((restore) => restore()));
}
