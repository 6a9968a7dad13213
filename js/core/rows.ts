// Finding rows by their values, deleting them, and reading them out one by one.
import { IndexKind } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { isList, isScalar } from '../base/arguments.js';
import { fail, refuse } from '../base/errors.js';
import { readOperand, readTensorOperand, type Draft } from '../input/entries.js';
import { probe, readValues } from '../input/lists.js';
import { checked } from '../nodes/checked.js';
import { findHandle, nodeOf } from '../nodes/handles.js';
import { checkListSize, describe, readList, readTree } from '../nodes/read.js';
import { perform, performWrite } from './call.js';

export function deleteRows<T>(receiver: T, rows: unknown): T {
  const op = 'deleteRows';
  const operands = [readTensorOperand(op, 'the rows', rows)];
  return performWrite(op, receiver, (node, [gone]) => calls.deleteRows(node, gone), operands);
}

function isin<Result>(receiver: unknown, values: Draft): Result {
  return perform('isin', receiver, (node, [among]) => calls.isin(node, among), [values]) as Result;
}

const listed = (values: unknown): unknown => (values instanceof Set ? [...values] : values);

export function numbersAreIn<Result>(tensor: object, values: unknown): Result {
  const given = isScalar(values) ? [values] : listed(values);
  return isin(tensor, readOperand('isin', given));
}

export function valuesAreIn<Result>(nonTensor: object, values: unknown): Result {
  const op = 'isin';
  const handle = findHandle(values);
  if (handle) return isin(nonTensor, { kind: 'node', handle });
  const list = listed(values);
  if (!isList(list)) refuse(op, 'the values', 'an array, a Set or a non-tensor', values);
  const { shape } = probe(op, list, 1);
  return isin(nonTensor, { kind: 'values', values: readValues(op, list, shape), shape });
}

/** It reads a view of each row in turn, so the members of a lazy stack may differ. */
export function toRows(container: object): unknown[] {
  const op = 'toRows';
  const node = nodeOf(op, container);
  const { shape } = describe(op, node);
  if (shape.length === 0) fail(op, 'SHAPE', 'there is no batch dimension; use toList()');
  checkListSize(op, [shape[0], 1]);
  return Array.from({ length: shape[0] }, (_, start) => {
    const row = checked(op, calls.index(node, [{ kind: IndexKind.at, start }]));
    try {
      return readTree(op, describe(op, row, [], true), readList);
    } finally {
      calls.nodeFree(row);
    }
  });
}
