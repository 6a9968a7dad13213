// Telling those who wait for memory that a loan has ended, or that a batch has been freed.

const waiters = new Set<() => void>();

/** Calls `wake` at each announcement, until the returned function is called. */
export function waitForMemory(wake: () => void): () => void {
  waiters.add(wake);
  return () => waiters.delete(wake);
}

/** Says whether anybody was waiting. */
export function announceFreeMemory(): boolean {
  if (waiters.size === 0) return false;
  for (const wake of [...waiters]) wake();
  return true;
}
