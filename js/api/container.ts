// The methods that every kind of container has.
import { Kind } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { apply } from '../core/apply.js';
import { perform } from '../core/call.js';
import {
  enterDraft,
  fieldClassOf,
  getEntry,
  popEntry,
  removeEntry,
  renameEntry,
  setEntry,
} from '../core/edit.js';
import { containerOf, findHandle, nodeOf } from '../nodes/handles.js';
import { flattenedDraft, readSeparator, unflattenedDraft } from '../core/key-text.js';
import { toList } from '../core/lists.js';
import { toRows } from '../core/rows.js';
import { borrow } from '../core/loan.js';
import {
  describe,
  describeEntries,
  isContainer,
  keyOf,
  readRecord,
  readTree,
  type Info,
} from '../nodes/read.js';
import { construct, lentChildren } from '../core/rebuild.js';
import { pack } from '../core/transfer.js';
import type { DType, Scalar } from '../base/dtypes.js';
import { checked } from '../nodes/checked.js';
import {
  readFlag,
  readInts,
  readKey,
  readNames,
  readOptions,
  readScalar,
} from '../base/arguments.js';
import {
  FIELDS,
  readEntries,
  readEntry,
  type Draft,
  type FieldClass,
  type Reading,
} from '../input/entries.js';
import { targetsOf } from '../input/targets.js';
import { limitArguments } from './arity.js';
import { Numeric } from './numeric.js';
import type { DTypeRule, MATH_RESULT } from './pointwise.js';
import { scope } from './scope.js';
import {
  assign,
  assignCast,
  castTo,
  shapeOf,
  type Entries,
  type EntrySource,
  type Shaped,
  type WriteSource,
} from './shaped.js';
import type { Tensor } from './tensor.js';
import type {
  BorrowOptions,
  CastOptions,
  InPlaceOptions,
  Ints,
  Key,
  ToListOptions,
} from './types.js';

/** The options of `keys` and `entries`. */
export interface KeysOptions {
  /**
   * With `true`, the keys inside nested containers are listed too, each as a path. The default is
   * `false`.
   */
  nested?: boolean;
  /** With `true`, the keys that hold containers are left out. The default is `false`. */
  leavesOnly?: boolean;
}

/**
 * The options of `apply`. With `inplace`, the results replace the entries' contents once every call
 * of the callback has returned.
 */
export interface ApplyOptions extends InPlaceOptions {
  /**
   * The batch size of the result, for a callback that changes it. Nested containers keep their
   * extra dimensions, and dimension names are dropped. The callback then also gets the non-tensors
   * that have a value for each element, and gets a lazy stack's entries stacked.
   */
  batchSize?: Ints;
  /**
   * With `true`, the callback gets each nested container whole, so it can call that container's own
   * methods. It then also gets the non-tensors that have a value for each element. The default is
   * `false`.
   */
  callOnNested?: boolean;
}

/** A container's values as a plain object, whose keys TypeScript does not know. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type PlainTree = Record<string, any>;

/** The two arguments for `postMessage(value, transfer)`. */
export interface Transfer {
  /** The message, which `TensorDict.fromTransferable` turns back into a container. */
  value: object;
  /** The buffers in the message, which can move to the other thread without a copy. */
  transfer: ArrayBuffer[];
}

function infoOf(op: string, container: Container, uniform = false): Info {
  return describe(op, containerOf(op, container).node, [], uniform);
}

function listKeys(op: string, container: Container, options: unknown): (string | string[])[] {
  const given = readOptions(op, options, ['nested', 'leavesOnly']);
  const nested = readFlag(op, 'nested', given.nested);
  const leavesOnly = readFlag(op, 'leavesOnly', given.leavesOnly);
  const keys: (string | string[])[] = [];
  const visit = (info: Info, above: string[]): void => {
    for (const [key, entry] of describeEntries(op, info, false)) {
      if (!leavesOnly || !isContainer(entry)) keys.push(above.length > 0 ? [...above, key] : key);
      if (nested && isContainer(entry)) visit(entry, [...above, key]);
    }
  };
  visit(infoOf(op, container), []);
  return keys;
}

function underPath(path: string[], draft: Draft): Draft {
  return path.reduceRight<Draft>(
    (entry, key) => ({ kind: 'dict', entries: [[key, entry]] }),
    draft,
  );
}

/** A draft with a constant at each path. A path inside another one adds nothing. */
function keyTree(paths: string[][], depth = 0): Draft {
  if (depth > 0 && paths.some((path) => path.length === depth)) return { kind: 'scalar', value: 0 };
  const byKey = new Map<string, string[][]>();
  for (const path of paths) {
    const group = byKey.get(path[depth]) ?? [];
    byKey.set(path[depth], group);
    group.push(path);
  }
  return {
    kind: 'dict',
    entries: [...byKey].map(([key, group]) => [key, keyTree(group, depth + 1)]),
  };
}

function filterKeys<T>(op: 'select' | 'exclude', container: T, keys: Key[]): T {
  const named = keyTree(keys.map((key) => readKey(op, key)));
  const excludes = op === 'exclude';
  containerOf(op, container);
  return perform(op, container, (node, [tree]) => calls.selectKeys(node, tree, excludes), [named]);
}

/** Another container as it is, or a plain object's entries. */
function readOther(reading: Reading, other: unknown, cls?: FieldClass): Draft {
  if (!findHandle(other)) return readEntries(reading, other, cls);
  const handle = containerOf(reading.op, other, 'the entries');
  if (!cls?.[FIELDS] || calls.nodeFamily(handle.node) === Kind.lazy)
    return { kind: 'node', handle };
  const entries = lentChildren(reading.op, handle).map(
    (each) => [keyOf(each.node), each.object] as const,
  );
  return readEntries(reading, new Map(entries), cls);
}

function writeAt<T>(op: string, container: T, key: Key, value: unknown): T {
  const path = readKey(op, key);
  const rank = shapeOf(op, container).length;
  const entry = readEntry(
    { op, rank, isOperand: true, targets: targetsOf(op, container) },
    value,
    path,
  );
  return assign(op, container, underPath(path, entry));
}

function setLocked<T>(op: string, container: T, locked: boolean): T {
  checked(op, calls.setLocked(containerOf(op, container).node, locked));
  return container;
}

function rekey<T>(op: string, container: T, separator: unknown, draftOf: typeof flattenedDraft): T {
  const text = readSeparator(op, separator);
  // The scope frees any copies taken from a nested lazy stack, should a later key clash.
  return scope(() => construct<T>(op, draftOf(op, containerOf(op, container), text)));
}

/**
 * The methods that every kind of container has. A container holds entries under keys, and the shape
 * of each entry starts with the container's batch size. A key is a string, or an array of strings
 * for a path into nested containers.
 *
 * @example
 * const td = new TensorDict({ obs: { position: [1, 2] } }, { batchSize: [2] });
 * console.log(td.get(['obs', 'position']).toList()); // [1, 2]
 */
export abstract class Container extends Numeric {
  declare readonly [MATH_RESULT]: Record<DTypeRule, this> & { dtype: never };

  static {
    limitArguments(this.prototype, {
      get: 2,
      pop: 2,
      fill_: 2,
      select: Infinity,
      exclude: Infinity,
    });
  }

  /**
   * The sizes of the dimensions that all the entries share. You can assign any sizes that every
   * entry's shape starts with, and other sizes throw.
   *
   * @example
   * const td = new TensorDict({ ids: zeros([2, 3]) }, { batchSize: [2] });
   * td.batchSize = [2, 3];
   * console.log(td.batchSize); // [2, 3]
   */
  get batchSize(): number[] {
    return shapeOf('batchSize', this);
  }

  set batchSize(batchSize: Ints) {
    const op = 'batchSize';
    const sizes = readInts(op, 'the batch size', batchSize);
    checked(op, calls.setBatchSize(containerOf(op, this).node, sizes));
  }

  /**
   * The name of each batch dimension, or `null` where it has none. You can assign a list with one
   * item for each batch dimension, or `null` to remove all names.
   *
   * @example
   * const td = new TensorDict({ ids: zeros([2, 3]) }, { batchSize: [2, 3] });
   * td.names = ['batch', 'time'];
   * console.log(td.transpose(0, 1).names); // ['time', 'batch']
   */
  get names(): (string | null)[] {
    return infoOf('names', this).names;
  }

  set names(names: readonly (string | null)[] | null) {
    const op = 'names';
    const given = readNames(op, names);
    const { node, shape } = infoOf(op, this);
    checked(op, calls.setNames(node, given ?? shape.map(() => null)));
  }

  /**
   * Says whether the container is locked against changes.
   *
   * @example
   * console.log(new TensorDict({ x: [1] }).isLocked); // false
   */
  get isLocked(): boolean {
    return infoOf('isLocked', this).isLocked;
  }

  /**
   * Locks the container and everything nested in it, and returns it. Edits such as `set`, and
   * operations with `{ inplace: true }`, then throw `LOCKED`. Methods that only write values, such
   * as `fill_`, still work.
   *
   * @example
   * const td = new TensorDict({ x: [1] }).lock();
   * try {
   *   td.delete('x');
   * } catch (error) {
   *   console.log(error instanceof TensorDictError && error.code); // LOCKED
   * }
   */
  lock(): this {
    return setLocked('lock', this, true);
  }

  /**
   * Unlocks the container and everything nested in it, and returns it.
   *
   * @example
   * const td = new TensorDict({ x: [1] }).lock();
   * console.log(td.unlock().isLocked); // false
   */
  unlock(): this {
    return setLocked('unlock', this, false);
  }

  /**
   * Gives the entry at `key`. A missing key throws `KEY`, unless you give a `fallback` to return
   * instead.
   *
   * The entry still belongs to the container, so you need not free it, and it follows the
   * container's in-place operations. A string or another non-tensor comes as a {@link NonTensor}.
   *
   * A lazy stack has to stack its members' entries, so it gives a copy, which is yours to free.
   * Writing into that copy throws `LOCKED`. Use `set_`, or write into a member.
   *
   * @example
   * const td = new TensorDict({ obs: { pixels: zeros([8, 8]) } });
   * console.log(td.get(['obs', 'pixels']).shape); // [8, 8]
   * console.log(td.get('reward', null)); // null
   */
  get<Entry extends Shaped = Tensor>(key: Key): Entry;
  get<Entry extends Shaped = Tensor, Fallback = undefined>(
    key: Key,
    fallback: Fallback,
  ): Entry | Fallback;
  get(key: Key, ...fallback: unknown[]): unknown {
    const path = readKey('get', key);
    if (fallback.length > 0 && !calls.has(nodeOf('get', this), path)) return fallback[0];
    return getEntry('get', containerOf('get', this), path);
  }

  /**
   * Says whether there is an entry at `key`.
   *
   * @example
   * const td = new TensorDict({ obs: { x: [1] } });
   * console.log(td.has(['obs', 'x']), td.has('x')); // true false
   */
  has(key: Key): boolean {
    const path = readKey('has', key);
    return calls.has(nodeOf('has', this), path);
  }

  /**
   * Puts `value` at `key`, in place of any entry that is there, and returns the container. It makes
   * any nested dicts that the path needs.
   *
   * The container takes over a tensor or a container that you give it, so you need not free that.
   * If the value already belongs to a container, or is older than the running scope, this container
   * gets a view of it instead.
   *
   * @example
   * const td = new TensorDict({}, { batchSize: [2] });
   * td.set(['next', 'reward'], [0, 1]);
   * console.log(td.toList()); // { next: { reward: [0, 1] } }
   */
  set(key: Key, value: EntrySource): this {
    setEntry('set', containerOf('set', this), readKey('set', key), value);
    return this;
  }

  /**
   * Sets every entry of `other`, as `set` does, and returns the container. Nested containers are
   * merged, not replaced.
   *
   * @example
   * const td = new TensorDict({ obs: { x: 1 } });
   * td.update({ obs: { y: 2 }, done: false });
   * console.log(td.toList()); // { obs: { x: 1, y: 2 }, done: false }
   */
  update(other: Container | Entries): this {
    const op = 'update';
    const classAt = (keys: string[]): FieldClass | undefined =>
      fieldClassOf(op, nodeOf(op, this), keys);
    const reading = { op, rank: infoOf(op, this).shape.length, isPartial: true, classAt };
    const draft = readOther(reading, other, classAt([]));
    enterDraft(op, containerOf(op, this), draft);
    return this;
  }

  /**
   * Removes the entry at `key`, and returns the container. The entry is freed at the end of the
   * running scope, or at once if there is no scope.
   *
   * @example
   * console.log(new TensorDict({ x: 1, y: 2 }).delete('x').keys()); // ['y']
   */
  delete(key: Key): this {
    removeEntry('delete', containerOf('delete', this), readKey('delete', key));
    return this;
  }

  /**
   * Removes the entry at `key` and returns it, after which it is yours to free. A missing key
   * throws `KEY`, unless you give a `fallback` to return instead.
   *
   * @example
   * const td = new TensorDict({ ids: [1, 2], labels: [0, 1] });
   * console.log(td.pop('labels').toList(), td.keys()); // [0, 1] ['ids']
   */
  pop<Entry extends Shaped = Tensor>(key: Key): Entry;
  pop<Entry extends Shaped = Tensor, Fallback = undefined>(
    key: Key,
    fallback: Fallback,
  ): Entry | Fallback;
  pop(key: Key, ...fallback: unknown[]): unknown {
    const op = 'pop';
    const path = readKey(op, key);
    if (fallback.length > 0 && !calls.has(nodeOf(op, this), path)) return fallback[0];
    return popEntry(op, containerOf(op, this), path);
  }

  /**
   * Moves an entry to another key, and returns the container. It replaces any entry that is at
   * `to`. A path below the entry's own key nests it, but a dict that holds the entry throws `KEY`. An
   * entry that is moved out of a nested lazy stack is stacked into a copy, which earlier views do
   * not share.
   *
   * @example
   * console.log(new TensorDict({ ids: [1] }).rename('ids', 'input_ids').keys()); // ['input_ids']
   */
  rename(from: Key, to: Key): this {
    const op = 'rename';
    renameEntry(op, containerOf(op, this), readKey(op, from), readKey(op, to));
    return this;
  }

  /**
   * Gives an array of the keys, in the order in which they were added. For a lazy stack, these are
   * the keys that every member has.
   *
   * @example
   * const td = new TensorDict({ id: 1, obs: { x: 2 } });
   * console.log(td.keys()); // ['id', 'obs']
   * console.log(td.keys({ nested: true, leavesOnly: true })); // ['id', ['obs', 'x']]
   */
  keys(options?: KeysOptions & { nested?: false }): string[];
  keys(options: KeysOptions): (string | string[])[];
  keys(options?: KeysOptions): (string | string[])[] {
    return listKeys('keys', this, options);
  }

  /**
   * Gives an array of `[key, entry]` pairs, where each entry is what `get` gives for its key.
   *
   * @example
   * const td = new TensorDict({ ids: zeros([4]), pixels: zeros([8, 8]) });
   * console.log(td.entries().map(([key, entry]) => `${key}: ${entry.numel}`));
   * // ['ids: 4', 'pixels: 64']
   */
  entries<Entry extends Shaped = Tensor>(
    options?: KeysOptions & { nested?: false },
  ): [string, Entry][];
  entries<Entry extends Shaped = Tensor>(options: KeysOptions): [string | string[], Entry][];
  entries(options?: KeysOptions): [string | string[], object][] {
    const op = 'entries';
    const keys = listKeys(op, this, options);
    return scope(() =>
      keys.map((key) => [key, getEntry(op, containerOf(op, this), readKey(op, key))]),
    );
  }

  /**
   * Gives a new container that has only the entries at `keys`. It shares their storage with this
   * one.
   *
   * @example
   * console.log(new TensorDict({ x: 1, y: 2, z: 3 }).select('x', 'z').toList()); // { x: 1, z: 3 }
   */
  select(...keys: Key[]): this {
    return filterKeys('select', this, keys);
  }

  /**
   * Gives a new container that has all the entries except those at `keys`. It shares their storage
   * with this one.
   *
   * @example
   * console.log(new TensorDict({ x: 1, y: 2, z: 3 }).exclude('y').toList()); // { x: 1, z: 3 }
   */
  exclude(...keys: Key[]): this {
    return filterKeys('exclude', this, keys);
  }

  /**
   * Gives a new container with no nesting, in which each path is joined into one key. The separator
   * is `'.'` by default, and empty dicts are dropped.
   *
   * The result shares its storage with this container. The exception is a nested lazy stack, whose
   * entries are stacked into copies, so a write to one of those does not reach the members.
   *
   * @example
   * console.log(new TensorDict({ obs: { x: 1, y: 2 } }).flattenKeys().keys());
   * // ['obs.x', 'obs.y']
   */
  flattenKeys(separator?: string): this {
    return rekey('flattenKeys', this, separator, flattenedDraft);
  }

  /**
   * Gives a new container in which each key is split into a path of nested dicts. The separator is
   * `'.'` by default. The result shares its storage with this container.
   *
   * @example
   * console.log(new TensorDict({ 'obs.x': 1 }).unflattenKeys().toList()); // { obs: { x: 1 } }
   */
  unflattenKeys(separator?: string): this {
    return rekey('unflattenKeys', this, separator, unflattenedDraft);
  }

  /**
   * Calls `fn` on each tensor, and gives a container of the same class with the results. An entry
   * for which `fn` returns nothing is left out, or in place is left as it is. You need not free
   * what `fn` makes.
   *
   * In place, it throws `ARGUMENT` if `fn` has edited the container itself, and that edit stays.
   *
   * @example
   * const td = new TensorDict({ x: [1, 2], obs: { y: [3, 4] } }, { batchSize: [2] });
   * console.log(td.apply((t) => t.mul(10)).toList()); // { x: [10, 20], obs: { y: [30, 40] } }
   */
  apply<Entry extends Shaped = Tensor>(
    fn: (entry: Entry) => EntrySource | null | undefined | void,
    options?: ApplyOptions,
  ): this {
    return apply(this, fn, options);
  }

  /**
   * Makes a copy with every tensor converted to `dtype`, as {@link Tensor.to} does. The option
   * `only` limits that to the floats or to the integers.
   *
   * @example
   * const td = new TensorDict({ x: [0.5], ids: [7n] }).to('float16', { only: 'float' });
   * console.log(td.get('x').dtype, td.get('ids').dtype); // float16 int64
   */
  to(dtype: DType, options?: CastOptions): this {
    return castTo(this, dtype, options);
  }

  /**
   * Writes `value` into every element of every tensor, and returns the container. Called as
   * `fill_(key, value)`, it writes only into the entry at that key. Non-tensors are left alone.
   *
   * @example
   * const td = new TensorDict({ x: [1, 2], y: [3, 4] });
   * console.log(td.fill_('y', 9).toList()); // { x: [1, 2], y: [9, 9] }
   */
  override fill_(...args: [value: Scalar] | [key: Key, value: Scalar]): this {
    const op = 'fill_';
    const value = readScalar(op, 'value', args.at(-1));
    const fill: Draft = { kind: 'scalar', value };
    return assignCast(op, this, args.length === 1 ? fill : underPath(readKey(op, args[0]), fill));
  }

  /**
   * Writes `value` into the storage of the entry at `key`, and returns the container. The key must
   * exist and the shapes must match. The entry keeps its dtype, by the rule of `setAt_`, and views
   * of it see the change.
   *
   * @example
   * const td = new TensorDict({ x: [1, 2] }, { batchSize: [2] });
   * const first = td.index(0);
   * td.set_('x', [8, 9]);
   * console.log(first.toList()); // { x: 8 }
   */
  set_(key: Key, value: WriteSource): this {
    return writeAt('set_', this, key, value);
  }

  /**
   * Writes every entry of `other` into the existing storage, as `set_` does, and returns the
   * container.
   *
   * @example
   * const td = new TensorDict({ x: [1, 2], y: [3, 4] });
   * console.log(td.update_({ y: [0, 0] }).toList()); // { x: [1, 2], y: [0, 0] }
   */
  update_(other: Container | Entries | Readonly<Record<string, WriteSource>>): this {
    const op = 'update_';
    const reading = {
      op,
      rank: shapeOf(op, this).length,
      isOperand: true,
      targets: targetsOf(op, this),
    };
    return assign(op, this, readOther(reading, other));
  }

  /**
   * Copies the container into plain objects, with a record `{ data, shape, dtype }` for each
   * tensor. Non-tensors come as their values.
   *
   * @example
   * console.log(new TensorDict({ ids: Int32Array.of(1, 2) }).toObject());
   * // { ids: { data: Int32Array(2) [1, 2], shape: [2], dtype: 'int32' } }
   */
  toObject(): PlainTree {
    return readTree('toObject', infoOf('toObject', this, true), readRecord) as PlainTree;
  }

  /**
   * Copies the container into plain objects, with nested arrays for each tensor. Non-tensors come
   * as their values.
   *
   * @example
   * const td = new TensorDict({ x: [1, 2], split: 'train' }, { batchSize: [2] });
   * console.log(td.toList()); // { x: [1, 2], split: 'train' }
   * console.log(td.toList({ expand: true })); // { x: [1, 2], split: ['train', 'train'] }
   */
  toList(options?: ToListOptions): PlainTree {
    containerOf('toList', this);
    return toList(this, options) as PlainTree;
  }

  /**
   * Gives an array with the `toList()` of each row along the first batch dimension. The members of a
   * lazy stack may differ in their keys and shapes. With no batch dimension, it throws `SHAPE`.
   *
   * @example
   * const td = new TensorDict({ x: [1, 2], text: ['a', 'b'] }, { batchSize: [2] });
   * console.log(td.toRows()); // [{ x: 1, text: 'a' }, { x: 2, text: 'b' }]
   */
  toRows(): PlainTree[] {
    containerOf('toRows', this);
    return toRows(this) as PlainTree[];
  }

  /**
   * Lends `fn` the data of all the tensors without a copy, and returns what `fn` returns. The
   * argument looks like the result of `toObject()`, but each `data` is a live, writable view of
   * linear memory. The rules of {@link Tensor.borrow} apply. A lazy stack cannot be borrowed.
   *
   * @example
   * const td = new TensorDict({ x: [1, 2] });
   * td.borrow(({ x }) => {
   *   x.data[0] = 9;
   * });
   * console.log(td.toList()); // { x: [9, 2] }
   */
  borrow<Result>(fn: (views: PlainTree) => Result, options?: BorrowOptions): Result {
    return borrow(this, fn, options);
  }

  /**
   * Copies the container into a form for `postMessage(value, transfer)`. On the other side,
   * {@link TensorDict.fromTransferable} rebuilds it. Locks and classes do not travel. `value`
   * carries a format version, which is 1.
   *
   * @example
   * const { value, transfer } = new TensorDict({ x: [1, 2] }).toTransferable();
   * const received = structuredClone(value, { transfer }); // This is what postMessage does.
   * console.log(TensorDict.fromTransferable(received).toList()); // { x: [1, 2] }
   */
  toTransferable(): Transfer {
    return pack('toTransferable', nodeOf('toTransferable', this));
  }
}
