// What `workerRunner` and `serve` say to each other.
//
// A browser drops a message that comes before its listener, and either side may be first. So `serve`
// reports each state that it enters, and again when asked, and no batch is sent before it is ready.
import type { RunnerDescription } from '../base/runners.js';
import type { PackedError } from './errors.js';
import type { PackedOutputs } from './outputs.js';

export type ToWorker =
  | { kind: 'ask' }
  | { kind: 'exit' }
  | { kind: 'run'; id: number; batch: object }
  | { kind: 'abort'; id: number; reason: PackedError };

export type FromWorker =
  | { kind: 'loading'; usesAddon: boolean }
  | { kind: 'ready'; usesAddon: boolean; description: RunnerDescription }
  | { kind: 'gone'; error: PackedError }
  | { kind: 'done'; id: number; outputs: PackedOutputs }
  | { kind: 'failed'; id: number; error: PackedError };

export interface Port {
  postMessage(message: unknown, transfer: ArrayBuffer[]): void;
}

/** Our messages go under this key, so a program can send its own through the same worker. */
const KEY = 'tensordict-wasm';

export function send(
  port: Port,
  message: ToWorker | FromWorker,
  transfer: ArrayBuffer[] = [],
): void {
  port.postMessage({ [KEY]: message }, transfer);
}

/** Undefined for a message that is not ours. */
export function open<Message>(data: unknown): Message | undefined {
  return (data as { [KEY]?: Message } | null | undefined)?.[KEY];
}
