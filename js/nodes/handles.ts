// The tie between a JavaScript object and its node, and who is to free that node.
//
// A root belongs to a scope, or else to the garbage collector as a backstop. An entry belongs to
// its tree: its handle and its parent's hold each other, so either keeps the whole tree alive.
import { Kind, NO_NODE, type NodePtr } from '../../bindings/generated/abi.js';
import { releaseObjectsSoon } from '../../bindings/atoms.js';
import * as calls from '../../bindings/generated/calls.js';
import { fail, refuse } from '../base/errors.js';
import { isPlainObject } from '../base/arguments.js';
import { followDisposeSymbol } from './dispose-symbol.js';

const HANDLE = Symbol('handle');

export interface Handle {
  readonly node: NodePtr;
  readonly serial: number;
  readonly object: object;
  parent: Handle | undefined;
  children: Map<NodePtr, Handle> | undefined;
  /** The list that a root is on, and its place there. */
  owner: Handle[] | undefined;
  slot: number;
  isWatched: boolean;
  disposedBy: string | undefined;
}

interface Wrapper {
  [HANDLE]?: Handle;
}

/** The prototype for each `node_family`. Each class enters its own. */
export const prototypes: object[] = [];

export function bind(object: object, node: NodePtr): Handle {
  followDisposeSymbol();
  return ((object as Wrapper)[HANDLE] = {
    node,
    serial: calls.nodeSerial(node),
    object,
    parent: undefined,
    children: undefined,
    owner: undefined,
    slot: 0,
    isWatched: false,
    disposedBy: undefined,
  });
}

/** The subclass that a container was made as, if any. */
export function classOf(node: NodePtr): { prototype: object } | undefined {
  return (calls.nodeTag(node) ?? undefined) as { prototype: object } | undefined;
}

function wrap(node: NodePtr): Handle {
  const prototype = classOf(node)?.prototype ?? prototypes[calls.nodeFamily(node)];
  return bind(Object.create(prototype) as object, node);
}

export function findHandle(value: unknown): Handle | undefined {
  const handle =
    typeof value === 'object' && value !== null ? (value as Wrapper)[HANDLE] : undefined;
  // A spread copies the handle into a plain object; a proxy of the real one is no plain object.
  return handle && (handle.object === value || !isPlainObject(value)) ? handle : undefined;
}

export function handleOf(op: string, value: unknown, what = 'the input'): Handle {
  return findHandle(value) ?? refuse(op, what, 'a tensor or a container', value);
}

export function isLive(handle: Handle): boolean {
  return handle.disposedBy === undefined && calls.nodeIsLive(handle.node, handle.serial);
}

/** The node, good until user code next runs. */
export function liveNode(op: string, handle: Handle): NodePtr {
  if (isLive(handle)) return handle.node;
  let above: Handle | undefined = handle;
  while (above && above.disposedBy === undefined) above = above.parent;
  const whose = above === handle || !above ? 'the object' : "the object's container";
  const cause = above?.disposedBy ?? 'an in-place op or edit that dropped it from its container';
  return fail(op, 'DISPOSED', `${whose} was disposed by ${cause}`);
}

export function nodeOf(op: string, value: unknown, what?: string): NodePtr {
  return liveNode(op, handleOf(op, value, what));
}

/** A method can be called on any receiver, and the core trusts the kinds that it is given. */
export function containerOf(op: string, value: unknown, what = 'the receiver'): Handle {
  const handle = handleOf(op, value, what);
  const isContainer = calls.nodeFamily(liveNode(op, handle)) >= Kind.dict;
  return isContainer ? handle : refuse(op, what, 'a container', value);
}

// ---- Roots ----

/** How many roots the garbage collector is left to free. */
let watchedCount = 0;

function freeIfAbandoned([node, serial]: [NodePtr, number]): void {
  watchedCount--;
  if (calls.nodeIsLive(node, serial) && calls.nodeParent(node) === NO_NODE) calls.nodeDispose(node);
}

let finalizer: FinalizationRegistry<[NodePtr, number]> | undefined;

/** Has the garbage collector free a root that its owner forgets. */
export function watch(handle: Handle): void {
  // Some edge runtimes have no finalizers. Scopes and `dispose` work there all the same.
  if (handle.isWatched || typeof FinalizationRegistry === 'undefined') return;
  finalizer ??= new FinalizationRegistry(freeIfAbandoned);
  finalizer.register(handle, [handle.node, handle.serial], handle);
  handle.isWatched = true;
  watchedCount++;
}

// A registration takes heap until its callback has run, which a loop of awaits never allows.
function unwatch(handle: Handle): void {
  if (!handle.isWatched) return;
  finalizer?.unregister(handle);
  handle.isWatched = false;
  watchedCount--;
}

// Registering a finalizer costs more than a small op, and none can run before this turn ends. So
// roots made outside a scope wait here, and only those that outlast the turn are registered.
const unwatched: Handle[] = [];
let isWatchQueued = false;

function watchSurvivors(): void {
  isWatchQueued = false;
  for (const handle of unwatched.splice(0)) {
    handle.owner = undefined;
    watch(handle);
  }
}

let runningScope: Handle[] | undefined;

/** Returns the scope that was running before. */
export function enterScope(scope: Handle[] | undefined): Handle[] | undefined {
  const outer = runningScope;
  runningScope = scope;
  return outer;
}

/** How many roots wait for a `dispose()`, and how many for the end of the running scope. */
export function countRoots(): { unscoped: number; scoped: number } {
  return { unscoped: unwatched.length + watchedCount, scoped: runningScope?.length ?? 0 };
}

export function isInScope(): boolean {
  return runningScope !== undefined;
}

function disown(handle: Handle): void {
  const { owner, parent } = handle;
  if (owner) {
    const last = owner.pop() as Handle;
    last.slot = handle.slot;
    if (last !== handle) owner[last.slot] = last;
  }
  if (parent?.children?.get(handle.node) === handle) parent.children.delete(handle.node);
  handle.owner = undefined;
  handle.parent = undefined;
  unwatch(handle);
}

/** Makes `handle` a root that belongs to `owner`: by default, the running scope if there is one. */
export function own(handle: Handle, owner = runningScope ?? unwatched): void {
  disown(handle);
  handle.owner = owner;
  handle.slot = owner.push(handle) - 1;
  if (owner === unwatched && !isWatchQueued) {
    isWatchQueued = true;
    queueMicrotask(watchSurvivors);
  }
}

/** Makes `handle` a root that only `dispose` or the garbage collector frees. */
export function ownOutsideScopes(handle: Handle): void {
  own(handle, unwatched);
}

/** The object for a node that a call has just made. */
export function wrapResult<T>(node: NodePtr): T {
  const handle = wrap(node);
  own(handle);
  return handle.object as T;
}

export function freeRoot(handle: Handle, disposedBy: string): void {
  if (isLive(handle)) calls.nodeDispose(handle.node);
  disown(handle);
  handle.disposedBy ??= disposedBy;
  handle.children = undefined;
  releaseObjectsSoon();
}

/** Whether the node was made after `next_serial` gave `serial`. Serials go round at 2^30. */
export function isMadeSince(handle: Handle, serial: number): boolean {
  const since = (later: number): number => (later - serial - 1) & (2 ** 30 - 1);
  return since(handle.serial) < since(calls.nextSerial() + 1);
}

/** Whether a container may take this very node, and not a new one on its storage. */
export function isAdoptable(handle: Handle): boolean {
  return !handle.parent && (!runningScope || handle.owner === runningScope);
}

// ---- Entries ----

/** Records where the core has put `handle`'s node, which is somewhere under `base`. */
export function attach(handle: Handle, base: Handle): void {
  const parent = lend(base, calls.nodeParent(handle.node));
  disown(handle);
  handle.parent = parent;
  parent.children ??= new Map();
  parent.children.set(handle.node, handle);
}

/** The handle that `parent` has lent for `node`, if any. */
export function lentHandle(parent: Handle, node: NodePtr): Handle | undefined {
  const handle = parent.children?.get(node);
  return handle?.serial === calls.nodeSerial(node) ? handle : undefined;
}

/** The one handle of a node at or under `base`. */
export function lend(base: Handle, node: NodePtr): Handle {
  if (node === base.node) return base;
  const parent = lend(base, calls.nodeParent(node));
  const known = lentHandle(parent, node);
  if (known) return known;
  const handle = wrap(node);
  attach(handle, parent);
  return handle;
}

export function rootOf(handle: Handle): Handle {
  return handle.parent ? rootOf(handle.parent) : handle;
}
