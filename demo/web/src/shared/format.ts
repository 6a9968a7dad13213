// How figures and faults are written, the same on every view.

export const MiB = 2 ** 20;

export const count = (value: number): string => value.toLocaleString('en');
export const list = (values: readonly number[]): string => `[${values.join(', ')}]`;
export const mebibytes = (bytes: number): string => `${(bytes / MiB).toFixed(1)} MiB`;
export const percent = (share: number): string => `${Math.round(share * 100)}%`;
/** A share as a CSS length, unrounded. */
export const extent = (share: number): string => `${share * 100}%`;

export function plural(amount: number, one: string, many = `${one}s`): string {
  return `${count(amount)} ${amount === 1 ? one : many}`;
}

/** Throws an Error for the visitor, before any of the file is read. */
export function checkSize(file: File, limit: number): void {
  if (file.size <= limit) return;
  const sizes = `${mebibytes(file.size)}, and the limit is ${mebibytes(limit)}`;
  throw new Error(`${file.name} is too large: it is ${sizes}.`);
}

export const DAMAGED_MODEL = 'The model’s file is damaged. Trying again downloads it again.';

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error);
}
