// Figures as the tables show them: three significant digits and a unit.

export const KIB = 1024;
export const MIB = 1024 * KIB;

/** @param {number} value */
const rounded = (value) => (value >= 99.95 ? value.toFixed(0) : value.toPrecision(3));

/** @param {number} milliseconds */
export function duration(milliseconds) {
  if (milliseconds >= 1000) return `${rounded(milliseconds / 1000)} s`;
  if (milliseconds >= 1) return `${rounded(milliseconds)} ms`;
  return `${rounded(milliseconds * 1000)} µs`;
}

/** @param {number} value */
export const ratio = (value, decimals = value < 10 ? 2 : 1) => `${value.toFixed(decimals)}×`;

/** @param {number} fraction */
export const percent = (fraction) => `${(fraction * 100).toFixed(1)}%`;

/** @param {number} bytes */
export const mebibytes = (bytes) => `${(bytes / MIB).toFixed(1)} MiB`;
