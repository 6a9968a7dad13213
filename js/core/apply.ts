// `apply`: the one walk of a tree that JavaScript drives, since it calls back at each entry.
import { Kind, type NodePtr } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { fail, isOutOfRoom } from '../base/errors.js';
import { checked } from '../nodes/checked.js';
import { readFlag, readFunction, readInPlace, readInts, readOptions } from '../base/arguments.js';
import { readEntry, type DictDraft, type Draft } from '../input/entries.js';
import { build } from './build.js';
import {
  containerOf,
  findHandle,
  freeRoot,
  handleOf,
  isAdoptable,
  isLive,
  isMadeSince,
  liveNode,
  rootOf,
  wrapResult,
  type Handle,
} from '../nodes/handles.js';
import { childNodes, describe, isContainer, keyOf } from '../nodes/read.js';
import { construct, lentChildren, redraft, standInOf } from './rebuild.js';

const OP = 'apply';

interface Applying {
  fn: (entry: object) => unknown;
  callOnNested: boolean;
  keepsSkipped: boolean;
  /** The old number of batch dimensions and the sizes that take their place, if those change. */
  rebatch?: { rank: number; batchSize: number[] };
  /** What is to be freed at the end, unless the result adopts it. */
  temporaries: Handle[];
  /** In place, each entry that the callback has had, as it was when the callback returned. */
  visits: Visit[];
}

interface Visit {
  entry: Handle;
  version: number;
  result: unknown;
}

function applyToEntry(
  applying: Applying,
  entry: Handle,
  key: string,
  rank: number,
): Draft | undefined {
  const { fn, callOnNested, rebatch } = applying;
  const info = describe(OP, liveNode(OP, entry));
  const itself = { kind: 'node', handle: entry, isView: true } as const;
  if (isContainer(info) && !callOnNested) return applyToContainer(applying, entry);
  const isValues = !isContainer(info) && !info.dtype;
  // Out of place, a whole batch's value is the result's own, and no view of the receiver's.
  if (info.kind === Kind.constant) {
    return applying.keepsSkipped ? itself : { kind: 'constant', value: info.constant };
  }
  if (isValues && !callOnNested && !rebatch) return itself;
  const serial = calls.nextSerial();
  const result = fn(entry.object);
  if (applying.keepsSkipped && isLive(entry)) {
    applying.visits.push({ entry, version: calls.storageVersion(entry.node), result });
  }
  if (result === undefined || result === null) return applying.keepsSkipped ? itself : undefined;
  const handle = findHandle(result);
  if (handle && isMadeSince(handle, serial)) applying.temporaries.push(handle);
  // A source is copied at once: the callback may fill the same array again.
  const draft = readEntry({ op: OP, rank }, result, [key]);
  if (draft.kind !== 'tensor') return draft;
  const copy = handleOf(OP, wrapResult(build(OP, draft)));
  applying.temporaries.push(copy);
  return { kind: 'node', handle: copy };
}

function applyToContainer(applying: Applying, container: Handle): Draft {
  const { rebatch } = applying;
  const { node, kind, shape } = describe(OP, liveNode(OP, container));
  const batchSize = rebatch ? [...rebatch.batchSize, ...shape.slice(rebatch.rank)] : shape;
  // To change a stack dimension, the callback has to see it, so it gets stacked entries.
  if (rebatch && kind === Kind.lazy) {
    container = handleOf(OP, wrapResult(checked(OP, calls.toDense(node))));
    applying.temporaries.push(container);
  }
  const entriesOf = (dict: Handle): DictDraft['entries'] =>
    lentChildren(OP, dict)
      .map((entry) => [keyOf(entry.node), entry] as const)
      .flatMap(([key, entry]): DictDraft['entries'] => {
        const result = applyToEntry(applying, entry, key, batchSize.length);
        return result ? [[key, result]] : [];
      });
  const draft = redraft(OP, container, false, entriesOf, (dict) => applyToStandIn(applying, dict));
  return rebatch ? { ...(draft as DictDraft), batchSize, names: undefined } : draft;
}

/**
 * A stack with no members hands the callback the empty entries that a dense dict would have. One
 * that is written for members may not cope with those, and then the result has no keys.
 */
function applyToStandIn(applying: Applying, dict: Handle): Draft | undefined {
  try {
    const result = handleOf(OP, wrapResult(build(OP, applyToContainer(applying, dict))));
    applying.temporaries.push(result);
    return { kind: 'node', handle: result };
  } catch (error) {
    if (isOutOfRoom(error)) throw error;
    return undefined;
  }
}

/** Cuts a dense result into members again, where `container` is a lazy stack. Consumes `result`. */
function restack(container: Handle, result: NodePtr): NodePtr {
  const { kind, stackDim } = describe(OP, container.node);
  const made = describe(OP, result);
  if (kind !== Kind.lazy || made.kind === Kind.lazy || made.shape.length === 0) return result;
  const dim = Math.min(stackDim, made.shape.length - 1);
  const dense = handleOf(OP, wrapResult(result));
  try {
    if (made.shape[dim] > 0) return checked(OP, calls.unbind(result, dim));
    const stack = { dim, memberShape: made.shape.filter((_, d) => d !== dim) };
    return build(OP, { kind: 'list', items: [], stack, standIn: { kind: 'node', handle: dense } });
  } finally {
    freeRoot(dense, OP);
  }
}

/** All that an edit could change, down to the entries that the callback is given. */
function outlineOf(node: NodePtr, callOnNested: boolean): unknown[] {
  const info = describe(OP, node);
  const { kind, shape, names } = info;
  const standIn = standInOf(info);
  if (standIn !== undefined) return outlineOf(standIn, callOnNested);
  const entries = childNodes(node).map((child) => {
    const isEntered = kind === Kind.lazy || (!callOnNested && calls.nodeFamily(child) >= Kind.dict);
    const key = kind === Kind.dict ? keyOf(child) : null;
    return [key, calls.nodeSerial(child), isEntered ? outlineOf(child, callOnNested) : null];
  });
  return [shape, names, entries];
}

/** Whether an entry was written to after the callback had made the result that is to replace it. */
function losesWrite(visits: Visit[]): boolean {
  return visits.some(({ entry, version, result }) => {
    if (result === undefined || result === null || !isLive(entry)) return false;
    if (calls.storageVersion(entry.node) === version) return false;
    const shares = (other: Handle | undefined): boolean =>
      other !== undefined && isLive(other) && calls.sharesStorage(entry.node, other.node);
    // A result that is a view has the write too. And it may have gone to another entry's elements.
    const isOfOtherEntry = visits.some((other) => other.entry !== entry && shares(other.entry));
    return !shares(findHandle(result)) && !isOfOtherEntry;
  });
}

export function apply<T>(receiver: T, fn: (entry: never) => unknown, options: unknown): T {
  const given = readOptions(OP, options, ['batchSize', 'callOnNested', 'inplace', 'safe']);
  const inPlace = readInPlace(OP, given);
  const callOnNested = readFlag(OP, 'callOnNested', given.callOnNested);
  const { batchSize: wanted } = given;
  const batchSize = wanted === undefined ? undefined : readInts(OP, 'batchSize', wanted);
  const container = containerOf(OP, receiver);
  const { node, shape, kind } = describe(OP, liveNode(OP, container));
  const applying: Applying = {
    fn: readFunction(OP, fn) as Applying['fn'],
    callOnNested,
    keepsSkipped: inPlace,
    rebatch: batchSize && { rank: shape.length, batchSize },
    temporaries: [],
    visits: [],
  };
  if (inPlace) checked(OP, calls.checkUnlocked(node));
  const outline = (): string => JSON.stringify(outlineOf(liveNode(OP, container), callOnNested));
  const before = inPlace ? outline() : undefined;
  try {
    const draft = applyToContainer(applying, container);
    // The receiver's own tree is never adopted, even if the callback hands it back.
    if (!inPlace && !(batchSize && kind === Kind.lazy))
      return construct(OP, draft, rootOf(container));
    liveNode(OP, container);
    if (inPlace && (outline() !== before || losesWrite(applying.visits))) {
      fail(
        OP,
        'ARGUMENT',
        'the callback edited the container, and in place the results would undo that; the edit stays, and no result was used',
      );
    }
    if (!inPlace) return wrapResult(restack(container, build(OP, draft)));
    // Disposing the old data, through an alias, lets small views of it keep only their own bytes.
    const old = checked(OP, calls.nodeAlias(node));
    try {
      checked(OP, calls.replace(node, restack(container, build(OP, draft))));
    } finally {
      calls.nodeDispose(old);
    }
    return receiver;
  } finally {
    for (const handle of applying.temporaries) {
      if (isAdoptable(handle)) freeRoot(handle, 'apply, whose callback returned it');
    }
  }
}
