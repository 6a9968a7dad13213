// Splitting what a run returns into a row for each sample.
import { Container } from '../../api/container.js';
import { scope } from '../../api/scope.js';
import type { Tensor } from '../../api/tensor.js';
import type { TensorDict } from '../../api/tensordict.js';
import { isPlainObject } from '../../base/arguments.js';
import { ARRAY_TYPES, numelOf, type TensorRecord } from '../../base/dtypes.js';
import { fail } from '../../base/errors.js';
import { bufferOf, byteOffsetOf, lengthOfArray } from '../../base/typed-arrays.js';
import { construct } from '../../core/rebuild.js';
import { readEntries, readEntry, type Draft } from '../../input/entries.js';
import { withPlace } from '../../collate/error-location.js';
import type { QueuedSample } from '../queue/samples.js';
import {
  checkTrim,
  gatherRows,
  splitContainer,
  splitEntry,
  splitLeaf,
  UNTRIMMED,
  zipColumns,
  type Trimmer,
  type Windows,
} from '../../collate/split-rows.js';
import { followsOf, trimmerFor, type TrimRules } from './trim.js';
import type { Follows, OtherAxis } from '../types.js';

const OTHER_AXIS = Symbol.for('tensordict-wasm.otherAxis');

/** The output as a record, if it has `count` rows along `axis` and they need no converting. */
function asPlainRecord(draft: Draft, axis: number, count: number): TensorRecord | undefined {
  if (draft.kind !== 'tensor') return undefined;
  const { data, from, dtype, shape } = draft.elements;
  const length = lengthOfArray(data);
  const isWhole = length === numelOf(shape) && shape.every((size) => size > 0);
  if (from !== dtype || shape[axis] !== count || !isWhole) return undefined;
  // A subclass may slice in its own way: a Buffer does not copy.
  const type = ARRAY_TYPES[dtype];
  return {
    data: new type(bufferOf(data), byteOffsetOf(data), length),
    shape,
    dtype,
  };
}

function splitOutput(op: string, key: string, draft: Draft, count: number, trimmer: Trimmer) {
  // Making it an entry of a dict checks that it has a row for each sample.
  const toEntry = (): Tensor => {
    const entries: [string, Draft][] = [[key, draft]];
    return construct<TensorDict>(op, { kind: 'dict', entries, batchSize: [count] }).get(key);
  };
  const record = asPlainRecord(draft, 0, count);
  if (!record) return splitEntry(op, toEntry(), [key], trimmer);
  return splitLeaf(op, { record, toTensor: toEntry }, [key], trimmer);
}

export interface SplitOutputs {
  rows: object[];
  /** By row, the error of each sample that could not be trimmed. */
  failures: Map<number, unknown>;
}

/** Notes the error of a row whose own windows are wrong, and leaves that row as it is. */
function failingAlone(
  op: string,
  windowsOf: Windows,
  path: string[],
  rowShape: number[],
  failures: Map<number, unknown>,
): Windows {
  return (row) => {
    try {
      const windows = windowsOf(row);
      for (const { dim, size } of windows) checkTrim(op, rowShape[dim], size);
      return windows;
    } catch (error) {
      if (!failures.has(row)) failures.set(row, withPlace(error, path));
      return [];
    }
  };
}

/** The outputs in a plain object, less any that is null. Anything else is given back as it is. */
export function entriesOf(outputs: unknown): unknown {
  if (outputs instanceof Container) return Object.fromEntries(outputs.entries());
  if (!isPlainObject(outputs)) return outputs;
  const present = Object.entries(outputs).filter(
    ([, value]) => value !== null && value !== undefined,
  );
  return Object.fromEntries(present);
}

/** `op` gave the outputs. Without `followsAt`, each carries what its runner knows of it. */
export function splitOutputs(
  op: string,
  outputs: unknown,
  batch: QueuedSample[],
  rules: TrimRules,
  followsAt?: (path: string[]) => Follows,
): SplitOutputs {
  let byKey: unknown;
  followsAt ??= (path) => followsOf((byKey as Record<string, unknown>)[path.join('.')]);
  const unusedRules = new Set(rules.keys());
  const trim = trimmerFor(op, rules, batch, followsAt);
  const failures = new Map<number, unknown>();
  const trimmer: Trimmer = (path, rowShape) => {
    unusedRules.delete(path.join('.'));
    const windowsOf = trim(path, rowShape);
    return windowsOf === UNTRIMMED
      ? windowsOf
      : failingAlone(op, windowsOf, path, rowShape, failures);
  };
  function splitOnAnyAxis(key: string, draft: Draft): unknown[] | undefined {
    const output = (byKey as Record<string, { [OTHER_AXIS]?: OtherAxis } | undefined>)[key];
    const other = output?.[OTHER_AXIS];
    if (!other) return splitOutput(op, key, draft, batch.length, trimmer);
    const record = rules.has(key) ? undefined : asPlainRecord(draft, other.axis, batch.length);
    const rowShape = record?.shape.filter((_, dim) => dim !== other.axis) ?? [];
    if (record && trimmer([key], rowShape) === UNTRIMMED) return gatherRows(record, other.axis);
    const moved = readEntry({ op, rank: 1 }, other.toBatchFirst());
    return splitOutput(op, key, moved, batch.length, trimmer);
  }

  let rows: object[] = [];
  // The rows are not returned from the scope, which would search them all for tensors.
  scope(() => {
    // A lazy stack's entries are copies, which the scope frees.
    byKey = entriesOf(outputs);
    if (outputs instanceof Container && outputs.batchSize[0] === batch.length) {
      rows = splitContainer(op, outputs, [], trimmer);
      return;
    }
    const { entries } = readEntries({ op, rank: 1 }, byKey);
    rows = zipColumns(
      batch.length,
      entries.map(([key, draft]) => [key, splitOnAnyAxis(key, draft)]),
    );
  });
  for (const name of unusedRules) fail(op, 'KEY', `trim names '${name}', which is no output`);
  return { rows, failures };
}
