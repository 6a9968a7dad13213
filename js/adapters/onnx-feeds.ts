// From a dict to a session's feeds. Every feed is a copy on a buffer of its own, because in proxy
// mode the runtime transfers each input's buffer to its worker.
import { NonTensor, scope, Tensor } from '../index.js';
import type { Container, DType, Key, Shaped } from '../index.js';
import { isFixed, rowShapeOf, showShape, type Declared } from './onnx-session.js';
import type { OnnxTensor } from './onnx-types.js';
import { isOnDevice, readAs } from './shared.js';
import { fail } from '../base/errors.js';

export type TensorClass = new (type: string, data: unknown, dims: readonly number[]) => OnnxTensor;
export type Feeds = Record<string, OnnxTensor>;
export type Leaf = Tensor | NonTensor;

/** A view of `leaf` with its dimension `from` moved to `to`. */
export function moveAxis(op: string, name: string, leaf: Leaf, from: number, to: number): Leaf {
  const axis = Math.max(from, to);
  if (axis === 0) return leaf;
  const order = leaf.shape.map((_, dim) => dim);
  if (axis >= order.length) {
    fail(op, 'INDEX', `batchAxis ${axis} is past the ${order.length} dimensions of '${name}'`);
  }
  order.splice(from, 1);
  order.splice(to, 0, from);
  return leaf.permute(order);
}

/** A batch of nothing but `[]` has no inner sizes of its own, so it takes the session's. */
function shapeEmptyLists(leaf: Leaf, input: Declared): Leaf {
  const { shape } = leaf;
  if (shape.length !== 2 || shape[1] !== 0) return leaf;
  const sizes = rowShapeOf(input).map((size) => (isFixed(size) ? size : 0));
  return sizes.includes(0) ? leaf.reshape([shape[0], ...sizes]) : leaf;
}

function adviceOnShape(op: string, input: Declared, found: readonly number[]): string {
  const hasBatchesOfOne = input.shape.length === 2 && found.length === 3 && found[1] === 1;
  if (hasBatchesOfOne) return '; if it is from a tokenizer, call that with return_tensor: false';
  if (op !== 'onnxRunner') return '';
  const sample = `each sample must be ${showShape(rowShapeOf(input))}`;
  return `; with the batch on axis ${input.axis}, which batchAxis sets, ${sample}`;
}

function checkShape(op: string, input: Declared, found: readonly number[]): void {
  const { name, shape } = input;
  const fits =
    shape.length === found.length && shape.every((size, d) => !isFixed(size) || size === found[d]);
  // The runtime reports an unknown rank as it does a scalar's.
  if (fits || shape.length === 0) return;
  const shapes = `${showShape(shape)}, got ${showShape(found)}${adviceOnShape(op, input, found)}`;
  fail(op, 'SHAPE', `expected the input '${name}' to have the shape ${shapes}`);
}

/** Each element in row-major order, with '' for padding. Undefined if one is not a string. */
function stringsOf(leaf: Leaf): string[] | undefined {
  // A list with nothing in it is collated as numbers.
  if (leaf instanceof Tensor) return leaf.numel === 0 ? [] : undefined;
  const values: unknown[] = [leaf.toList({ expand: true })].flat(leaf.shape.length);
  const strings = values.map((value) => value ?? '');
  return strings.every((value) => typeof value === 'string') ? strings : undefined;
}

/** Undefined if the leaf is neither numbers nor strings, or is not the one that `type` asks for. */
function toFeed(op: string, Class: TensorClass, name: string, leaf: Leaf, type?: string) {
  if (leaf instanceof Tensor && type !== 'string') {
    const own = leaf.dtype === 'bfloat16' ? 'float32' : leaf.dtype;
    const { dtype, data, shape } = readAs(op, name, leaf, (type as DType | undefined) ?? own);
    return new Class(dtype, data, shape);
  }
  const strings = (type ?? 'string') === 'string' ? stringsOf(leaf) : undefined;
  return strings && new Class('string', strings, leaf.shape);
}

function pathsByName(td: Container): Map<string, Key> {
  const keys = td.keys({ nested: true, leavesOnly: true });
  return new Map(keys.map((key) => [[key].flat().join('.'), key]));
}

/** The feeds of a session's inputs, in its dtypes and with the batch on each one's axis. */
export function feedsFor(
  op: string,
  Class: TensorClass,
  td: Container,
  inputs: readonly Declared[],
): Feeds {
  let paths: Map<string, Key> | undefined;

  function findLeaf(name: string): Leaf {
    const entry = td.get<Shaped>(name, undefined);
    if (entry instanceof Tensor || entry instanceof NonTensor) return entry as Leaf;
    paths ??= pathsByName(td);
    const path = paths.get(name);
    if (path !== undefined) return td.get<Leaf>(path);
    const keys = `the keys are ${[...paths.keys()].join(', ')}`;
    const advice = op === 'onnxRunner' ? '; if all samples share it, give it in constants' : '';
    return fail(op, 'KEY', `the input '${name}' is missing; ${keys}${advice}`);
  }

  const feeds: [string, OnnxTensor][] = [];
  scope(() => {
    for (const input of inputs) {
      const { name, type, axis } = input;
      const leaf = moveAxis(op, name, shapeEmptyLists(findLeaf(name), input), 0, axis);
      const feed = toFeed(op, Class, name, leaf, type);
      if (!feed) fail(op, 'DTYPE', `expected the input '${name}' to be ${type ?? 'a tensor'}`);
      checkShape(op, input, feed.dims);
      feeds.push([name, feed]);
    }
  });
  return Object.fromEntries(feeds);
}

/** The feeds of all that a dict holds, but for values that no model can take. */
export function feedsOfAll(op: string, Class: TensorClass, td: Container): Feeds {
  const feeds: [string, OnnxTensor][] = [];
  scope(() => {
    for (const [name, path] of pathsByName(td)) {
      const leaf = td.get<Leaf>(path);
      // A value with no dimensions belongs to no batch: it is a note on the dict.
      if (leaf instanceof NonTensor && leaf.shape.length === 0) continue;
      const feed = toFeed(op, Class, name, leaf);
      if (feed) feeds.push([name, feed]);
    }
  });
  return Object.fromEntries(feeds);
}

/** What is on the GPU is never transferred, so it needs no copy. */
export function copyConstant(Class: TensorClass, constant: OnnxTensor): OnnxTensor {
  if (isOnDevice(constant)) return constant;
  return new Class(constant.type, (constant.data as Uint8Array).slice(), constant.dims);
}
