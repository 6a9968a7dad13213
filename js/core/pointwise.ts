// Reading the arguments of the ops that work element by element.
import { NO_NODE, PointwiseOp, type NodePtr } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { fail } from '../base/errors.js';
import { readEntry, readValuesOf, type Draft } from '../input/entries.js';
import { targetsOf } from '../input/targets.js';
import { findHandle, nodeOf } from '../nodes/handles.js';
import { describe } from '../nodes/read.js';
import { perform, type CoreCall } from './call.js';

type PointwiseName = keyof typeof PointwiseOp;

function performPointwise(
  op: string,
  which: PointwiseOp,
  receiver: object,
  others: unknown[],
  inPlace: boolean,
): object {
  const compares = which === PointwiseOp.eq || which === PointwiseOp.ne;
  const targets = compares ? targetsOf(op, receiver) : undefined;
  const operands = others.map((other) =>
    readEntry({ op, rank: 0, isOperand: true, targets }, other),
  );
  return perform(
    op,
    receiver,
    (node, [first = NO_NODE, second = NO_NODE]) =>
      calls.pointwise(which, node, first, second, inPlace),
    operands,
  );
}

export function pointwise<Result>(
  name: PointwiseName,
  receiver: object,
  others: unknown[],
): Result {
  return performPointwise(name, PointwiseOp[name], receiver, others, false) as Result;
}

/** A non-tensor may hold anything, so here a number is a value too. */
export function compareValues<Result>(op: 'eq' | 'ne', nonTensor: object, other: unknown): Result {
  const handle = findHandle(other);
  const rank = describe(op, nodeOf(op, nonTensor)).shape.length;
  const values: Draft = handle ? { kind: 'node', handle } : readValuesOf(op, other, rank);
  const call: CoreCall<NodePtr> = (node, [others]) =>
    calls.pointwise(PointwiseOp[op], node, others, NO_NODE, false);
  return perform(op, nonTensor, call, [values]) as Result;
}

export function pointwiseInPlace<T extends object>(
  name: PointwiseName,
  receiver: T,
  others: unknown[],
): T {
  return performPointwise(`${name}_`, PointwiseOp[name], receiver, others, true) as T;
}

/** With only one bound, it is a maximum or a minimum. */
export function clamp(receiver: object, min: unknown, max: unknown, inPlace: boolean): object {
  const op = inPlace ? 'clamp_' : 'clamp';
  const bounds = [min, max].filter((bound) => bound !== null && bound !== undefined);
  if (bounds.length === 0) fail(op, 'ARGUMENT', 'expected a min or a max, got neither');
  const oneSided = Object.is(bounds[0], min) ? PointwiseOp.maximum : PointwiseOp.minimum;
  const which = bounds.length === 2 ? PointwiseOp.clamp : oneSided;
  return performPointwise(op, which, receiver, bounds, inPlace);
}
