// A seeded generator, so that a failing test fails the same way again.

/** Marsaglia's xorshift32, started from a scrambled seed. */
export function seededRandom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  const word = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state >>> 0;
  };
  /** In [0, 1). */
  const fraction = () => word() / 2 ** 32;
  /** From `low` to `high`, both included. */
  const integer = (low, high) => low + Math.floor(fraction() * (high - low + 1));
  const pick = (items) => items[integer(0, items.length - 1)];
  const bytes = (count) => {
    const result = new Uint8Array(count);
    for (let i = 0; i < count; i++) result[i] = word() >>> 24;
    return result;
  };
  return { fraction, integer, pick, bytes };
}

/** fast-check's parameters. PROPERTY_SEED and PROPERTY_RUNS explore further than the usual run. */
export const PROPERTY_RUNS = {
  seed: Number(process.env.PROPERTY_SEED ?? 1),
  numRuns: Number(process.env.PROPERTY_RUNS ?? 120),
};
