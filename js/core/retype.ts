// Taking an existing container as the entries of a new one, perhaps of another class.
import { Kind } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { checked } from '../nodes/checked.js';
import {
  blamingKeys,
  checkFieldsGiven,
  fieldOf,
  readEntry,
  type DictDraft,
  type Draft,
  type FieldClass,
} from '../input/entries.js';
import { handleOf, liveNode, wrapResult, type Handle } from '../nodes/handles.js';
import { describe, keyOf } from '../nodes/read.js';
import { lentChildren, namesIfAny } from './rebuild.js';

/**
 * A draft of class `cls` with the container's entries, on their own storage. A lazy stack is first
 * made dense, and that copy is added to `temporaries`, for the caller to free.
 */
export function retypedDraft(
  op: string,
  container: Handle,
  cls: FieldClass | undefined,
  temporaries: Handle[],
  path: string[] = [],
): DictDraft {
  const info = describe(op, liveNode(op, container));
  if (info.kind === Kind.lazy) {
    const dense = handleOf(op, wrapResult(checked(op, calls.toDense(info.node))));
    temporaries.push(dense);
    return retypedDraft(op, dense, cls, temporaries, path);
  }
  const entries = lentChildren(op, container).map((entry): [string, Draft] => {
    const key = keyOf(entry.node);
    const field = blamingKeys(path, () => fieldOf(op, cls, key));
    const isRetyped = typeof field === 'function' && calls.nodeFamily(entry.node) === Kind.dict;
    if (isRetyped && !(entry.object instanceof field)) {
      return [key, retypedDraft(op, entry, field, temporaries, [...path, key])];
    }
    return [key, readEntry({ op, rank: info.shape.length }, entry.object, [...path, key], field)];
  });
  blamingKeys(path, () => checkFieldsGiven(op, cls, entries));
  return { kind: 'dict', entries, cls, batchSize: info.shape, names: namesIfAny(info) };
}
