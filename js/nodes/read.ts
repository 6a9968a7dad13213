// Reading trees out into JavaScript values. None of it allocates in linear memory.
import {
  Kind,
  NO_NODE,
  DTYPE_NAMES,
  SCRATCH_BYTES,
  type NodePtr,
} from '../../bindings/generated/abi.js';
import { valueOf } from '../../bindings/atoms.js';
import * as calls from '../../bindings/generated/calls.js';
import { heap } from '../../bindings/instance.js';
import {
  ARRAY_TYPES,
  dtypeCode,
  newArray,
  numelOf,
  type AnyArray,
  type ArrayType,
  type DType,
  type TensorRecord,
} from '../base/dtypes.js';
import { fail, showList } from '../base/errors.js';
import { checked } from './checked.js';

// Past this, nested arrays would exhaust the JavaScript heap, which no program can catch.
const MAX_LIST_ELEMENTS = 2 ** 25;
// An array takes as much room as this many elements.
const ROW_COST = 4;

/** An entry, as the core describes it. `path` is empty unless it lies across a lazy stack. */
export interface Info {
  node: NodePtr;
  path: readonly string[];
  kind: Kind;
  /** Undefined for a container or a non-tensor. */
  dtype: DType | undefined;
  shape: number[];
  strides: number[];
  names: (string | null)[];
  constant: unknown;
  stackDim: number;
  isContiguous: boolean;
  isLocked: boolean;
  keysLike: NodePtr;
}

const NO_PATH: readonly string[] = [];

/** With `uniform`, it fails where the members of a lazy stack differ. */
export function describe(op: string, node: NodePtr, path = NO_PATH, uniform = false): Info {
  const found = checked(op, calls.describe(node, path, uniform));
  const dtype = DTYPE_NAMES[found.dtype];
  return {
    node,
    path,
    kind: found.kind,
    dtype: dtype === 'non-tensor' ? undefined : dtype,
    shape: found.shape,
    strides: found.strides,
    names: found.names as Info['names'],
    constant: found.constant,
    stackDim: found.stackDim,
    isContiguous: found.isContiguous,
    isLocked: found.isLocked,
    keysLike: found.keysLike,
  };
}

export function isContainer(info: Info): boolean {
  return info.kind >= Kind.dict;
}

export function childNodes(node: NodePtr): NodePtr[] {
  const children: NodePtr[] = [];
  for (let child = calls.nodeFirst(node); child !== NO_NODE; child = calls.nodeNext(child)) {
    children.push(child);
  }
  return children;
}

export function keyOf(node: NodePtr): string {
  return calls.nodeKey(node) as string;
}

/** The entry's own node, or none if it is missing or lies across a lazy stack. */
export function findNode(node: NodePtr, path: readonly string[]): NodePtr {
  return calls.find(node, path);
}

/** A container's entries. Without `uniform`, a key that only some members have is left out. */
export function describeEntries(op: string, container: Info, uniform: boolean): [string, Info][] {
  const { node, path, keysLike } = container;
  const entries: [string, Info][] = [];
  for (const child of keysLike === NO_NODE ? [] : childNodes(keysLike)) {
    const key = keyOf(child);
    if (keysLike === node) {
      entries.push([key, describe(op, child, NO_PATH, uniform)]);
    } else if (uniform || calls.has(node, [...path, key])) {
      entries.push([key, describe(op, node, [...path, key], uniform)]);
    }
  }
  return entries;
}

/** A view of a contiguous leaf where it lies in linear memory. */
export function viewInPlace(info: Info, type: ArrayType): AnyArray {
  const numel = numelOf(info.shape);
  const address = numel > 0 ? calls.nodeData(info.node) : 0;
  return new type(heap(Uint8Array).buffer, address, numel);
}

function copyOut(op: string, info: Info, type: ArrayType, first = 0): AnyArray {
  // Unlike `slice`, the constructor does not clear the array that it is about to fill.
  if (info.isContiguous) return new type(viewInPlace(info, type));
  const out = newArray(op, type, numelOf(info.shape));
  const most = SCRATCH_BYTES / type.BYTES_PER_ELEMENT;
  for (let start = 0; start < out.length; start += most) {
    const count = Math.min(most, out.length - start);
    calls.read(info.node, info.path, first + start, count, calls.scratchAddress());
    out.set(new type(heap(Uint8Array).buffer, calls.scratchAddress(), count), start);
  }
  return out;
}

export function readRecord(op: string, info: Info): TensorRecord {
  const dtype = info.dtype as DType;
  return { data: copyOut(op, info, ARRAY_TYPES[dtype]), shape: info.shape, dtype };
}

function widenHalves(bits: AnyArray, dtype: DType): Float32Array {
  const scratch = calls.scratchAddress();
  const reals = new Float32Array(bits.length);
  for (let start = 0; start < bits.length; start += SCRATCH_BYTES / 4) {
    const piece = bits.subarray(start, start + SCRATCH_BYTES / 4) as Uint16Array;
    heap(Uint16Array).set(piece, scratch / 2);
    calls.convert(scratch, dtypeCode('float32'), scratch, dtypeCode(dtype), piece.length);
    reals.set(new Float32Array(heap(Uint8Array).buffer, scratch, piece.length), start);
  }
  return reals;
}

/** Refuses a shape whose nested arrays would be too large. */
export function checkListSize(op: string, shape: readonly number[]): void {
  let cost = numelOf(shape);
  for (let d = 0; d < shape.length; d++) cost += ROW_COST * numelOf(shape.slice(0, d));
  if (cost > MAX_LIST_ELEMENTS) {
    fail(op, 'LIMIT', `the shape ${showList(shape)} is past the limit of 2^25 elements in a list`);
  }
}

/** A leaf's elements as JavaScript values, in row-major order. `first` is for `readElement`. */
export function readElements(op: string, info: Info, first = 0): ArrayLike<unknown> {
  const { dtype, shape } = info;
  checkListSize(op, shape);
  const data = copyOut(op, info, ARRAY_TYPES[dtype ?? 'uint32'], first);
  if (dtype === 'float16' || dtype === 'bfloat16') return widenHalves(data, dtype);
  if (dtype === 'bool') return Array.from(data as Uint8Array, Boolean);
  return dtype ? data : Array.from(data as Uint32Array, valueOf);
}

/** The one element at a row-major `index`. */
export function readElement(op: string, info: Info, index: number): unknown {
  return readElements(op, { ...info, shape: [], isContiguous: false }, index)[0];
}

/** Row-major elements as nested arrays. */
export function readNested(elements: ArrayLike<unknown>, shape: readonly number[]): unknown {
  let next = 0;
  const nest = (depth: number): unknown => {
    if (depth === shape.length) return elements[next++];
    const row = new Array<unknown>(shape[depth]);
    for (let i = 0; i < row.length; i++) row[i] = nest(depth + 1);
    return row;
  };
  return nest(0);
}

export function readList(op: string, info: Info): unknown {
  return info.kind === Kind.constant
    ? info.constant
    : readNested(readElements(op, info), info.shape);
}

/** Plain assignment would take the key `__proto__` for the prototype. */
export function setOwn(object: Record<string, unknown>, key: string, value: unknown): void {
  if (key in Object.prototype) {
    Object.defineProperty(object, key, {
      value,
      writable: true,
      enumerable: true,
      configurable: true,
    });
  } else {
    object[key] = value;
  }
}

/** A tree as plain objects, with each tensor as `readTensor` gives it. */
export function readTree(
  op: string,
  info: Info,
  readTensor: (op: string, info: Info) => unknown,
  readNonTensor = readList,
): unknown {
  if (!isContainer(info)) return info.dtype ? readTensor(op, info) : readNonTensor(op, info);
  const tree: Record<string, unknown> = {};
  for (const [key, entry] of describeEntries(op, info, true)) {
    setOwn(tree, key, readTree(op, entry, readTensor, readNonTensor));
  }
  return tree;
}
