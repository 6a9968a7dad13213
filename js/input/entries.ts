// Reading a user's entries and operands into drafts: plain descriptions of the nodes to make.
// All of the user's code (getters, proxies) runs here, before anything in the core is touched.
import { Kind, MAX_DEPTH } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { findHandle, liveNode, type Handle } from '../nodes/handles.js';
import { describe, readList } from '../nodes/read.js';
import { numelOf, type DType } from '../base/dtypes.js';
import { fail, refuse, showList, TensorDictError } from '../base/errors.js';
import { isList, isPlainObject, isScalar, readInts } from '../base/arguments.js';
import { probe, readValues } from './lists.js';
import { asRecord, dtypeOfArray, isHalf, readSource, type Elements } from './source.js';

export interface DictDraft {
  kind: 'dict';
  entries: [string, Draft][];
  cls?: object;
  /** Left out, it is the parent's. */
  batchSize?: number[];
  names?: (string | null)[];
}

export interface ListDraft {
  kind: 'list';
  items: Draft[];
  /** Makes it a lazy stack. `memberShape` counts only when there are no items. */
  stack?: { dim: number; memberShape: number[] };
  /** For a lazy stack with no members: a dict of its batch size, which has its keys. */
  standIn?: Draft;
  /** The lazy stack whose members the items are views of. */
  viewsOf?: Handle;
  names?: (string | null)[];
}

export interface NodeDraft {
  kind: 'node';
  handle: Handle;
  /** As an entry of a dict, it goes on sharing its whole-batch values with `handle`. */
  isView?: boolean;
}

export type Draft =
  | DictDraft
  | ListDraft
  | NodeDraft
  // A literal is an operand of plain numbers, whose dtype only carries them.
  | { kind: 'tensor'; elements: Elements; isLiteral?: boolean }
  | { kind: 'scalar'; value: number | bigint; isBoolean?: boolean }
  | { kind: 'constant'; value: unknown }
  | { kind: 'values'; values: unknown[]; shape: number[]; replaces?: Handle };

/** Where a tensorclass keeps its fields. */
export const FIELDS = Symbol('fields');
export type Field = DType | 'string' | FieldClass;
export interface FieldClass {
  readonly prototype: object;
  readonly [FIELDS]?: ReadonlyMap<string, Field>;
}

// One object can be reached by more paths than there is time to follow.
const MAX_REPEATED_ENTRIES = 2 ** 17;

/** What the receiver of a write holds at some keys. Each gives undefined for another kind of entry. */
export interface Targets {
  dtypeAt(keys: string[]): DType | undefined;
  nonTensorRankAt(keys: string[]): number | undefined;
}

export interface Reading {
  op: string;
  /** The number of batch dimensions, which says how deep a nonTensorStack's arrays go. */
  rank: number;
  /** An operand's scalars stay scalars, and its plain numbers stay exact. */
  isOperand?: boolean;
  /** It is an item to join, where an empty array takes its dtype and rank from the other items. */
  isJoined?: boolean;
  /** A tensorclass's fields may be missing. */
  isPartial?: boolean;
  /** The class of the container that a nested object will be merged into. */
  classAt?: (keys: string[]) => FieldClass | undefined;
  /** For a write: what is there to take the values. */
  targets?: Targets;
}

interface Trail {
  objects: object[];
  keys: string[];
  seen: Set<object>;
  repeats: number;
}

/** Runs `step`. If that throws, the error gains the keys that it had gone down to. */
export function blamingKeys<T>(keys: string[], step: () => T): T {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof TensorDictError) || keys.length === 0) throw error;
    throw new TensorDictError(error.code, `${error.message} (key '${keys.join('.')}')`);
  }
}

export function fieldOf(op: string, cls: FieldClass | undefined, key: string): Field | undefined {
  const fields = cls?.[FIELDS];
  if (!fields || fields.has(key)) return fields?.get(key);
  return fail(op, 'KEY', `'${key}' is not one of the fields ${[...fields.keys()].join(', ')}`);
}

export function checkFieldsGiven(
  op: string,
  cls: FieldClass | undefined,
  entries: DictDraft['entries'],
): void {
  for (const key of cls?.[FIELDS]?.keys() ?? []) {
    if (!entries.some(([given]) => given === key)) fail(op, 'KEY', `the field '${key}' is missing`);
  }
}

function readObject({ op, rank }: Reading, handle: Handle, field: Field | undefined): Draft {
  const node = liveNode(op, handle);
  const family = calls.nodeFamily(node);
  if (family !== Kind.constant && field === undefined) return { kind: 'node', handle };
  const info = describe(op, node);
  const found = info.dtype ?? (family === Kind.constant ? 'string' : 'a container');
  if (typeof field === 'function') {
    if (family !== Kind.lazy && !(handle.object instanceof field)) {
      fail(op, 'DTYPE', "expected an instance of the field's class, or a plain object");
    }
  } else if (field !== undefined && field !== found) {
    fail(op, 'DTYPE', `expected the field to be ${field as string}, got ${found}`);
  }
  if (found !== 'string' || info.kind !== Kind.leaf || info.shape.length >= rank) {
    return { kind: 'node', handle };
  }
  const nested = readList(op, info);
  const { shape } = probe(op, nested, rank);
  if (shape.length < rank) return { kind: 'node', handle };
  return { kind: 'values', values: readValues(op, nested, shape), shape, replaces: handle };
}

/** Arrays of strings, with null for padding, or undefined if `value` is something else. */
function readStrings(op: string, value: unknown, isExpected: boolean): Draft | undefined {
  if (!Array.isArray(value)) return undefined;
  const { shape, first } = probe(op, value);
  if (!isExpected && typeof first !== 'string' && first !== null) return undefined;
  const values = readValues(op, value, shape);
  for (const each of values) {
    if (isList(each)) fail(op, 'SHAPE', 'ragged rows: expected a string, got an array');
    if (typeof each !== 'string' && each !== null) refuse(op, 'each element', 'a string', each);
  }
  return { kind: 'values', values, shape };
}

function readLeaf(
  { op, isOperand, isJoined }: Reading,
  value: unknown,
  field: Field | undefined,
): Draft {
  if (typeof field === 'function') refuse(op, 'the field', 'a container or a plain object', value);
  if (field === undefined || field === 'string') {
    if (typeof value === 'string') return { kind: 'constant', value };
    const record = asRecord(value);
    const saysString = record?.dtype === 'string';
    const strings = readStrings(op, saysString ? record.data : value, saysString || !!field);
    if (strings?.kind === 'values' && record) {
      strings.shape = readInts(op, 'shape', record.shape);
      if (numelOf(strings.shape) !== strings.values.length) {
        fail(op, 'SHAPE', `the shape ${showList(strings.shape)} does not hold the strings given`);
      }
    }
    if (strings) return strings;
    if (field) fail(op, 'DTYPE', 'expected the field to be a string, or an array of strings');
  }
  if (isOperand && typeof value === 'boolean')
    return { kind: 'scalar', value: Number(value), isBoolean: true };
  if (isOperand && (typeof value === 'number' || typeof value === 'bigint'))
    return { kind: 'scalar', value };
  if (isOperand) return readOperandSource(op, value);
  const elements = readSource(op, value, { dtype: field as DType | undefined });
  const isEmpty = isJoined && elements.shape.includes(0);
  return { kind: 'tensor', elements, isLiteral: isEmpty && isLiteral(op, value) };
}

/** Plain numbers stay exact, in float64, until the op knows which dtype they are meant for. */
function readOperandSource(op: string, value: unknown): Draft {
  const elements = readSource(op, value, { plain: 'float64' });
  return { kind: 'tensor', elements, isLiteral: isLiteral(op, value) };
}

/** Rows that are TypedArrays give a source a dtype of its own. */
function isLiteral(op: string, source: unknown): boolean {
  return Array.isArray(source) && !ArrayBuffer.isView(probe(op, source).firstRow);
}

function isDictLike(value: unknown): value is Record<string, unknown> | Map<unknown, unknown> {
  return isPlainObject(value) || value instanceof Map;
}

/** One value of any kind, or arrays of them that nest at most `rank` deep. */
export function readValuesOf(op: string, value: unknown, rank: number): Draft {
  const { shape } = probe(op, value, rank);
  if (shape.length === 0) return { kind: 'constant', value };
  return { kind: 'values', values: readValues(op, value, shape), shape };
}

/** Objects and lists are ordinary values where they are bound for a non-tensor. Numbers are not. */
function readNonTensor(reading: Reading, keys: string[], value: unknown): Draft | undefined {
  const { op, targets } = reading;
  if (!targets || typeof value !== 'object' || ArrayBuffer.isView(value)) return undefined;
  if (Array.isArray(value) && isScalar(value[0])) return undefined;
  const rank = targets.nonTensorRankAt(keys);
  if (rank === undefined || asRecord(value)?.dtype === 'string') return undefined;
  return isScalar(probe(op, value, rank).first) ? undefined : readValuesOf(op, value, rank);
}

/** 16-bit floats are read out as a Uint16Array of their bits, and so are written back as such. */
function readBits({ op, targets }: Reading, keys: string[], value: unknown): Draft | undefined {
  if (!targets || typeof value !== 'object') return undefined;
  const record = asRecord(value);
  const data = record ? record.data : value;
  const firstRow = Array.isArray(data) ? probe(op, data).firstRow : data;
  if (dtypeOfArray(firstRow) !== 'uint16' || record?.dtype !== undefined) return undefined;
  const dtype = targets.dtypeAt(keys);
  return isHalf(dtype) ? { kind: 'tensor', elements: readSource(op, value, { dtype }) } : undefined;
}

function readValue(reading: Reading, trail: Trail, value: unknown, field?: Field): Draft {
  const handle = findHandle(value);
  if (handle) return readObject(reading, handle, field);
  const forTarget =
    readNonTensor(reading, trail.keys, value) ?? readBits(reading, trail.keys, value);
  if (forTarget) return forTarget;
  if (!isDictLike(value) || asRecord(value)) return readLeaf(reading, value, field);
  if (typeof field === 'string')
    fail(reading.op, 'DTYPE', `expected ${field}, got a nested object`);
  return readDict(reading, trail, value, field ?? reading.classAt?.(trail.keys));
}

function readDict(reading: Reading, trail: Trail, object: object, cls?: FieldClass): DictDraft {
  const { op } = reading;
  if (trail.objects.includes(object)) fail(op, 'ARGUMENT', 'an object inside itself makes a cycle');
  if (trail.objects.push(object) > MAX_DEPTH) {
    fail(op, 'LIMIT', `the objects nest past the limit of ${MAX_DEPTH} levels`);
  }
  const isRepeat = trail.seen.has(object);
  trail.seen.add(object);
  const entries: [string, Draft][] = [];
  for (const [key, value] of object instanceof Map ? [...object] : Object.entries(object)) {
    if (typeof key !== 'string') refuse(op, 'each key', 'a string', key);
    if (isRepeat && ++trail.repeats > MAX_REPEATED_ENTRIES) {
      fail(op, 'LIMIT', 'objects given more than once add entries past the limit of 2^17');
    }
    const field = fieldOf(op, cls, key);
    trail.keys.push(key);
    entries.push([key, readValue(reading, trail, value, field)]);
    trail.keys.pop();
  }
  if (!reading.isPartial) checkFieldsGiven(op, cls, entries);
  trail.objects.pop();
  return { kind: 'dict', entries, cls };
}

/** A tensor, a container, a source, a plain object or a non-tensor, for the entry at `keys`. */
export function readEntry(
  reading: Reading,
  value: unknown,
  keys: string[] = [],
  field?: Field,
): Draft {
  const trail = { objects: [], keys: [...keys], seen: new Set<object>(), repeats: 0 };
  return blamingKeys(trail.keys, () => readValue(reading, trail, value, field));
}

/** The top level of a dict's entries, which is never taken for a record. */
export function readEntries(reading: Reading, entries: unknown, cls?: FieldClass): DictDraft {
  if (!isDictLike(entries)) refuse(reading.op, 'the entries', 'a plain object', entries);
  const trail = { objects: [], keys: [], seen: new Set<object>(), repeats: 0 };
  return blamingKeys(trail.keys, () => readDict(reading, trail, entries, cls));
}

/** An index, a mask or some counts: a tensor, or a source for one. */
export function readTensorOperand(op: string, what: string, value: unknown): Draft {
  const handle = findHandle(value);
  if (!handle) return readOperandSource(op, value);
  if (calls.nodeFamily(liveNode(op, handle)) === Kind.leaf) return { kind: 'node', handle };
  return fail(
    op,
    'ARGUMENT',
    `expected ${what} to be a tensor or an array, got another kind of entry`,
  );
}

/** What to write or mix in. A plain object becomes a dict of `batchSize`. */
export function readOperand(
  op: string,
  value: unknown,
  batchSize: number[] = [],
  targets?: Targets,
): Draft {
  const draft = readEntry({ op, rank: batchSize.length, isOperand: true, targets }, value);
  return draft.kind === 'dict' ? { ...draft, batchSize } : draft;
}

/**
 * Tensors or containers to join. A plain object becomes a dict with no batch dimensions; with
 * `areDicts`, even one that looks like a record.
 */
export function readItems(
  op: string,
  list: unknown,
  { areDicts = false, isJoined = true } = {},
): ListDraft {
  if (!Array.isArray(list)) refuse(op, 'the list', 'an array', list);
  const reading = { op, rank: 0, isJoined };
  const items: Draft[] = [];
  try {
    for (const { length } = list; items.length < length;) {
      const item: unknown = list[items.length];
      const draft =
        areDicts && isDictLike(item) ? readEntries(reading, item) : readEntry(reading, item);
      if (draft.kind === 'dict') draft.batchSize = [];
      items.push(draft);
    }
  } catch (error) {
    if (!(error instanceof TensorDictError)) throw error;
    throw new TensorDictError(error.code, `${error.message} (item ${items.length})`);
  }
  return { kind: 'list', items };
}

/** A fill value by key, as a draft of scalars. */
export function readFillTree(op: string, what: string, value: object): Draft {
  const check = (draft: Draft): void => {
    if (draft.kind === 'dict') draft.entries.forEach(([, entry]) => check(entry));
    else if (draft.kind !== 'scalar') fail(op, 'ARGUMENT', `expected ${what} to hold only numbers`);
  };
  const draft = readEntries({ op, rank: 0, isOperand: true }, value);
  check(draft);
  return draft;
}
