// Reading the arguments of the ops that work along a dimension.
import { NO_NODE } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { readFlag, readInt, readOptions, readReal, splitOptions } from '../base/arguments.js';
import { checked } from '../nodes/checked.js';
import { readTensorOperand } from '../input/entries.js';
import { nodeOf, wrapResult } from '../nodes/handles.js';
import { invoke, perform } from './call.js';

/** `args` are the method's: the dimension and the options, either of which may be left out. */
function readAlong<Name extends string>(
  op: string,
  args: unknown[],
  names: readonly Name[],
): [number, Partial<Record<Name, unknown>>] {
  const [[dim], options] = splitOptions(op, args, 1);
  return [readInt(op, 'dim', dim, -1), readOptions(op, options, names)];
}

export function softmax<Result>(
  op: 'softmax' | 'logSoftmax',
  receiver: object,
  args: unknown[],
): Result {
  const [dim, { mask }] = readAlong(op, args, ['mask']);
  return perform(
    op,
    receiver,
    (node, [flags]) => calls.softmax(node, dim, op === 'logSoftmax', flags),
    [mask === undefined ? undefined : readTensorOperand(op, 'mask', mask)],
  ) as Result;
}

export function cumsum<Result>(receiver: object, args: unknown[]): Result {
  const op = 'cumsum';
  const [dim] = readAlong(op, args, []);
  return perform(op, receiver, (node) => calls.cumsum(node, dim)) as Result;
}

export function normalize<Result>(receiver: object, args: unknown[]): Result {
  const op = 'normalize';
  const [dim, { p = 2, eps = 1e-12 }] = readAlong(op, args, ['p', 'eps']);
  const power = readReal(op, 'p', p);
  const leastNorm = readReal(op, 'eps', eps);
  return perform(op, receiver, (node) => calls.normalize(node, dim, power, leastNorm)) as Result;
}

interface Sorted<Values, Indices> {
  values: Values;
  indices: Indices;
}

function wrapSorted<V, I>(op: string, nodes: ReturnType<typeof calls.sort>): Sorted<V, I> {
  const { values, indices } = checked(op, nodes);
  return { values: wrapResult(values), indices: wrapResult(indices) };
}

function sortWhole(op: string, tensor: object, args: unknown[], givesValues: boolean) {
  const [dim, options] = readAlong(op, args, ['descending']);
  const descending = readFlag(op, 'descending', options.descending);
  return calls.sort(nodeOf(op, tensor), dim, undefined, descending, givesValues, NO_NODE);
}

export function sort<V, I>(tensor: object, args: unknown[]): Sorted<V, I> {
  return wrapSorted('sort', sortWhole('sort', tensor, args, true));
}

export function argsort<I>(tensor: object, args: unknown[]): I {
  return wrapResult(checked('argsort', sortWhole('argsort', tensor, args, false)).indices);
}

export function topk<V, I>(tensor: object, k: unknown, given: unknown): Sorted<V, I> {
  const op = 'topk';
  const count = readInt(op, 'k', k);
  const options = readOptions(op, given, ['dim', 'largest', 'mask']);
  const dim = readInt(op, 'dim', options.dim, -1);
  const descending = readFlag(op, 'largest', options.largest, true);
  const { mask } = options;
  const operands = [mask === undefined ? undefined : readTensorOperand(op, 'mask', mask)];
  const sorted = invoke(
    op,
    nodeOf(op, tensor),
    (node, [flags]) => calls.sort(node, dim, count, descending, true, flags),
    operands,
  );
  return wrapSorted(op, sorted);
}
