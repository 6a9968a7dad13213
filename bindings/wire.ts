// The JavaScript side of the boundary: writing a call's arguments, and reading why it failed.
//
// No user code may run between `begin` and the call, since it could make a call of its own. So
// everything passed to these functions has been read and checked already.
import { ScalarKind, type Exports } from './abi.js';
import { atomOf, sweepAtomsIfDue, valueOf } from './atoms.js';
import { core, heap, slots } from './instance.js';

let block: Float64Array;
let next = 0;

export function begin(): Exports {
  sweepAtomsIfDue();
  block = slots();
  next = 0;
  return core();
}

/** NaN stands for an integer that was left out. */
export function putInt(value: number): void {
  block[next++] = value;
}

export function putInts(values: readonly number[]): void {
  block[next++] = values.length;
  for (let i = 0; i < values.length; i++) block[next++] = values[i];
}

export function putAtoms(values: readonly unknown[]): void {
  block[next++] = values.length;
  for (let i = 0; i < values.length; i++) block[next++] = atomOf(values[i]);
}

export function putScalar(value: number | bigint): void {
  if (typeof value === 'bigint' && value >= -(2n ** 63n) && value < 2n ** 64n) {
    block[next++] = value < 0n ? ScalarKind.signed : ScalarKind.unsigned;
    heap(BigUint64Array)[block.byteOffset / 8 + next++] = value;
  } else {
    block[next++] = typeof value === 'bigint' ? ScalarKind.huge : ScalarKind.real;
    block[next++] = Number(value);
  }
}

export function putAtomScalar(value: unknown): void {
  block[next++] = ScalarKind.atom;
  block[next++] = atomOf(value);
}

function spellOut(_: string, kind: string, digits: string): string {
  if (kind === 'real') return String(new Float64Array(BigUint64Array.of(BigInt(digits)).buffer)[0]);
  const value = valueOf(Number(digits));
  return typeof value === 'string' ? value : `of type ${value === null ? 'null' : typeof value}`;
}

export function lastFailure(): { status: number; message: string } {
  const text = heap(Uint8Array).subarray(core().last_message());
  const message = String.fromCharCode(...text.subarray(0, text.indexOf(0)));
  return { status: core().last_status(), message: message.replace(/{(\w+):(\d+)}/g, spellOut) };
}
