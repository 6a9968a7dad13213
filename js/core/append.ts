// Reading the rows that `append` is given.
import { Kind } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { checked } from '../nodes/checked.js';
import { readEntries, readEntry, type Draft } from '../input/entries.js';
import { targetsOf } from '../input/targets.js';
import { findHandle, nodeOf } from '../nodes/handles.js';
import { describe } from '../nodes/read.js';
import { buildDraft } from './build.js';

const OP = 'append';

function readRows(receiver: unknown, rows: unknown): Draft {
  const handle = findHandle(rows);
  if (handle) return { kind: 'node', handle };
  const { kind, shape } = describe(OP, nodeOf(OP, receiver));
  const reading = {
    op: OP,
    rank: shape.length,
    isOperand: true,
    targets: targetsOf(OP, receiver),
  };
  return kind >= Kind.dict ? readEntries(reading, rows) : readEntry(reading, rows);
}

export function append<T>(receiver: T, rows: unknown): T {
  const draft = readRows(receiver, rows);
  checked(OP, calls.appendRows(nodeOf(OP, receiver), buildDraft(OP, draft)));
  return receiver;
}
