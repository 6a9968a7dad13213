// What the measurements of the decoder have in common.

export const MOST_OUTSIDE_RUNS = 0.1;
export const OUTSIDE_TARGET = `outside ≤ ${100 * MOST_OUTSIDE_RUNS}%`;

/** @param {string} path */
export const fromTests = (path) => import(new URL(`../../tests/${path}`, import.meta.url).href);

/** @type {(values: number[]) => string} */
export const range = (values) => `${Math.min(...values)} to ${Math.max(...values)}`;

/**
 * Gives a function that times some work. It also gives the share of that time outside the sessions'
 * runs, and the number of tokens that they were fed.
 * @param {{ run: (feeds: any, ...rest: unknown[]) => Promise<unknown> }[]} sessions
 */
export function stopwatchOn(...sessions) {
  /**
   * @template T
   * @param {() => Promise<T>} work
   */
  async function time(work) {
    let [inside, fed] = [0, 0];
    const runs = sessions.map(({ run }) => run);
    for (const [at, session] of sessions.entries()) {
      session.run = (feeds, ...rest) => {
        const start = performance.now();
        fed += feeds.input_ids.size;
        return runs[at]
          .call(session, feeds, ...rest)
          .finally(() => (inside += performance.now() - start));
      };
    }
    const start = performance.now();
    const value = await work();
    const milliseconds = performance.now() - start;
    for (const [at, session] of sessions.entries()) session.run = runs[at];
    return { value, milliseconds, outside: 1 - inside / milliseconds, fed };
  }
  return time;
}
