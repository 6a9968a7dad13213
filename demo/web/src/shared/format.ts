// How figures are written, the same on every view.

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

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
