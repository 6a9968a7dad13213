// Reading our own tensors and containers, where a sample holds them, as plain records and objects.
import { isList } from '../base/arguments.js';
import { findHandle, liveNode } from '../nodes/handles.js';
import {
  describe,
  describeEntries,
  isContainer,
  readList,
  readRecord,
  setOwn,
  type Info,
} from '../nodes/read.js';

/** One string that stands for each element of a batch of this shape. */
export class SharedString {
  constructor(
    readonly text: string,
    readonly shape: number[],
  ) {}
}

function readEntry(op: string, info: Info): unknown {
  if (isContainer(info)) {
    const object: Record<string, unknown> = {};
    for (const [key, entry] of describeEntries(op, info, true)) {
      setOwn(object, key, readEntry(op, entry));
    }
    return object;
  }
  if (info.dtype) return readRecord(op, info);
  const value = readList(op, info);
  return typeof value === 'string' ? new SharedString(value, info.shape) : value;
}

/** Anything else is given back as it is. */
export function toPlain(op: string, value: unknown): unknown {
  const handle = isList(value) ? undefined : findHandle(value);
  return handle ? readEntry(op, describe(op, liveNode(op, handle), [], true)) : value;
}
