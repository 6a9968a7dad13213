// Keeping a tensor's values as they are now, for a save that will read them later.
import * as calls from '../../bindings/generated/calls.js';
import { nodeOf } from '../nodes/handles.js';
import { perform } from './call.js';

/** A view that gets a copy of its values before anything overwrites them. It is only to be read. */
export function snapshotOf<T extends object>(tensor: T): T {
  return perform('snapshot', tensor, (node) => calls.snapshot(node));
}

/** Whether a loan is open on the tensor's storage, through which it can change unseen. */
export function isLent(tensor: object): boolean {
  return calls.isLent(nodeOf('snapshot', tensor));
}
