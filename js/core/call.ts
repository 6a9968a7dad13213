// The one way that ops are called: build the operands, call the core, and free the operands.
import { NO_NODE, type NodePtr } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { fail } from '../base/errors.js';
import { checked } from '../nodes/checked.js';
import type { Draft } from '../input/entries.js';
import { handleOf, liveNode, nodeOf, wrapResult, type Handle } from '../nodes/handles.js';
import { childNodes } from '../nodes/read.js';
import { build } from './build.js';

/** The drafts of an op's operands. One that is left out reaches the core as no node. */
export type Operands = readonly (Draft | undefined)[];

/**
 * Calls the core with the receiver's node and those of the operands. It must use only values that
 * were read beforehand: a getter of the user's could dispose the nodes that it has been given.
 */
export type CoreCall<Result> = (node: NodePtr, operands: NodePtr[]) => Result | undefined | false;

const NO_NODES: NodePtr[] = [];

export function invoke<Result>(
  op: string,
  node: NodePtr,
  call: CoreCall<Result>,
  operands?: Operands,
): Result {
  if (!operands) return checked(op, call(node, NO_NODES));
  const built: NodePtr[] = [];
  try {
    for (const draft of operands) built.push(draft ? build(op, draft) : NO_NODE);
    return checked(op, call(node, built));
  } finally {
    for (const operand of built) calls.nodeFree(operand);
  }
}

/** Gives the object for the op's result, which is the receiver if the op worked in place. */
export function perform<T>(
  op: string,
  receiver: T,
  call: CoreCall<NodePtr>,
  operands?: Operands,
): T {
  const node = nodeOf(op, receiver);
  const result = invoke(op, node, call, operands);
  return result === node ? receiver : wrapResult<T>(result);
}

/** For an op that writes into the receiver's storage. */
export function performWrite<T>(
  op: string,
  receiver: T,
  call: CoreCall<boolean>,
  operands?: Operands,
): T {
  invoke(op, nodeOf(op, receiver), call, operands);
  return receiver;
}

/** For an op that gives a list. */
export function performEach<T>(
  op: string,
  receiver: T,
  call: CoreCall<NodePtr>,
  operands?: Operands,
): T[] {
  const list = invoke(op, nodeOf(op, receiver), call, operands);
  const pieces = childNodes(list).map((piece) => {
    calls.nodeDetach(piece);
    return wrapResult<T>(piece);
  });
  calls.nodeFree(list);
  return pieces;
}

export function readOut(op: string, out: unknown, inPlace = false): Handle | undefined {
  if (out === undefined) return undefined;
  if (inPlace) fail(op, 'ARGUMENT', 'out and inplace cannot both be given');
  return handleOf(op, out, 'out');
}

/** Hands a result to the caller, or writes it into `out` and gives that. */
export function deliver<T>(op: string, result: NodePtr, out: Handle | undefined): T {
  if (!out) return wrapResult<T>(result);
  try {
    checked(op, calls.assignOut(liveNode(op, out), result));
    return out.object as T;
  } finally {
    calls.nodeFree(result);
  }
}

/** For an op whose receiver is a list of items. */
export function invokeOnItems(
  op: string,
  items: Draft,
  call: CoreCall<NodePtr>,
  operands?: Operands,
): NodePtr {
  const list = build(op, items);
  try {
    return invoke(op, list, call, operands);
  } finally {
    calls.nodeFree(list);
  }
}
