// Getting and editing entries, and keeping the handles in step with what the core did.
import { Kind, NO_NODE, type NodePtr } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { fail } from '../base/errors.js';
import { checked } from '../nodes/checked.js';
import {
  FIELDS,
  fieldOf,
  readEntry,
  type Draft,
  type Field,
  type FieldClass,
} from '../input/entries.js';
import { attachAdopted, buildDraft } from './build.js';
import {
  attach,
  classOf,
  freeRoot,
  handleOf,
  isInScope,
  lend,
  lentHandle,
  liveNode,
  own,
  wrapResult,
  type Handle,
} from '../nodes/handles.js';
import { describe, describeEntries, findNode } from '../nodes/read.js';

function refuseMissing(op: string, node: NodePtr, path: string[]): never {
  const above = path.slice(0, -1);
  const keys = describeEntries(
    op,
    describe(op, node, calls.has(node, above) ? above : []),
    false,
  ).map(([key]) => `'${key}'`);
  const known =
    keys.length === 0 ? 'none' : keys.slice(0, 20).join(', ') + (keys.length > 20 ? ', …' : '');
  return fail(op, 'KEY', `there is no entry '${path.join('.')}'; the keys are ${known}`);
}

/** The entry, lent; or across a lazy stack a copy, which is the caller's. */
export function getEntry(op: string, container: Handle, path: string[]): object {
  const node = liveNode(op, container);
  const entry = findNode(node, path);
  if (entry !== NO_NODE) return lend(container, entry).object;
  if (!calls.has(node, path)) refuseMissing(op, node, path);
  return wrapResult(checked(op, calls.getStacked(node, path)));
}

/** Passes what an edit took out to the running scope, or frees it. `popped` goes to the caller. */
function settleEvicted(op: string, container: Handle, popped?: object): void {
  for (;;) {
    const { entry, formerParent } = calls.takeEvicted();
    if (entry === NO_NODE) return;
    const handle = lentHandle(lend(container, formerParent), entry);
    if (!handle) calls.nodeDispose(entry);
    else if (isInScope() || handle.object === popped) own(handle);
    else freeRoot(handle, `${op}, which took it out of its container`);
  }
}

/** Sets the entry at `path`, or with no path merges in a draft of entries. */
export function enterDraft(op: string, container: Handle, draft: Draft, path?: string[]): void {
  const node = liveNode(op, container);
  const adopted = new Set<Handle>();
  const isWholeContainer = !path && draft.kind === 'node';
  const built = buildDraft(op, draft, isWholeContainer ? undefined : adopted, path);
  if (draft.kind === 'node') calls.unshareDraft(built);
  checked(op, path ? calls.set(node, path, built) : calls.update(node, built));
  attachAdopted(adopted, container);
  settleEvicted(op, container);
}

/** The class of the container at `path`, or of a lazy stack's members. */
export function fieldClassOf(
  op: string,
  node: NodePtr,
  path: string[] = [],
): FieldClass | undefined {
  const keysLike = calls.has(node, path) ? describe(op, node, path).keysLike : NO_NODE;
  return keysLike === NO_NODE ? undefined : classOf(keysLike);
}

export function setEntry(op: string, container: Handle, path: string[], value: unknown): void {
  // The deepest container that is already there says what the entry must be.
  let home = liveNode(op, container);
  let depth = 0;
  for (; depth < path.length - 1; depth++) {
    const next = findNode(home, [path[depth]]);
    if (next === NO_NODE || calls.nodeFamily(next) < Kind.dict) break;
    home = next;
  }
  let field: Field | undefined = fieldClassOf(op, home);
  for (const key of path.slice(depth)) {
    field = typeof field === 'function' ? fieldOf(op, field, key) : undefined;
  }
  const rank = describe(op, home).shape.length;
  enterDraft(op, container, readEntry({ op, rank }, value, path, field), path);
}

export function removeEntry(op: string, container: Handle, path: string[], popped?: object): void {
  const node = liveNode(op, container);
  checked(op, calls.removeKey(node, path));
  settleEvicted(op, container, popped);
}

export function popEntry(op: string, container: Handle, path: string[]): object {
  const entry = handleOf(op, getEntry(op, container, path));
  const isCopy = !entry.parent;
  try {
    removeEntry(op, container, path, entry.object);
  } catch (error) {
    if (isCopy) freeRoot(entry, op);
    throw error;
  }
  // The stack has no such entry now, so no write to the copy can be lost.
  if (isCopy) calls.setReadOnly(entry.node, false);
  return entry.object;
}

export function renameEntry(op: string, container: Handle, from: string[], to: string[]): void {
  const node = liveNode(op, container);
  if (to.length === 1) fieldOf(op, fieldClassOf(op, node), to[0]);
  const nests = to.length > from.length && from.every((key, i) => key === to[i]);
  if (nests && fieldClassOf(op, node, from.slice(0, -1))?.[FIELDS])
    fail(op, 'KEY', `the field '${from.join('.')}' cannot become a nested dict`);
  const entry = findNode(node, from);
  const moved = entry === NO_NODE ? undefined : lend(container, entry);
  checked(op, calls.renameKey(node, from, to));
  if (moved && calls.nodeParent(entry) !== NO_NODE) attach(moved, container);
  settleEvicted(op, container);
}
