// Splitting what a run returns into a row for each sample.
import { Container } from '../../api/container.js';
import { scope } from '../../api/scope.js';
import { Tensor } from '../../api/tensor.js';
import type { TensorDict } from '../../api/tensordict.js';
import { isPlainObject } from '../../base/arguments.js';
import { ARRAY_TYPES, numelOf, type TensorRecord } from '../../base/dtypes.js';
import { fail, showList, TensorDictError } from '../../base/errors.js';
import { descriptionOf, type OutputDescription } from '../../base/runners.js';
import { bufferOf, byteOffsetOf, lengthOfArray } from '../../base/typed-arrays.js';
import { construct } from '../../core/rebuild.js';
import { readEntries, type Draft } from '../../input/entries.js';
import { withPlace } from '../../collate/error-location.js';
import type { Answers } from '../check/batch-test.js';
import { shapeOf } from '../queue/row-values.js';
import type { QueuedSample } from '../queue/samples.js';
import {
  checkTrim,
  splitContainer,
  splitEntry,
  splitLeaf,
  UNTRIMMED,
  zipColumns,
  type Trimmer,
  type Windows,
} from '../../collate/split-rows.js';
import { trimmerFor, type TrimRules } from './trim.js';

/** The output as a record, if it has `count` rows and they need no converting. */
function asPlainRecord(draft: Draft, count: number): TensorRecord | undefined {
  if (draft.kind !== 'tensor') return undefined;
  const { data, from, dtype, shape } = draft.elements;
  const length = lengthOfArray(data);
  const isWhole = length === numelOf(shape) && shape.every((size) => size > 0);
  if (from !== dtype || shape[0] !== count || !isWhole) return undefined;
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
  const record = asPlainRecord(draft, count);
  if (!record) return splitEntry(op, toEntry(), [key], trimmer);
  return splitLeaf(op, { record, toTensor: toEntry }, [key], trimmer);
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

/** Reads outputs by key. Lists of different lengths are a common thing for a `run` to return. */
export function readOutputs(op: string, byKey: unknown): ReturnType<typeof readEntries> {
  try {
    return readEntries({ op, rank: 1 }, byKey);
  } catch (error) {
    if (!(error instanceof TensorDictError && error.message.includes('ragged rows'))) throw error;
    const hint = 'to give each sample a list of its own length, wrap the lists in nonTensorStack';
    throw new TensorDictError(error.code, `${error.message}; ${hint}`);
  }
}

/** A runner hands on outputs that belong to the whole batch only if it has no others. */
function refuseRowless(op: string, key: string, draft: Draft): never {
  const shape = draft.kind === 'tensor' ? ` ${showList(draft.elements.shape)}` : '';
  const advice = 'if the batch is on another axis than 0, set batchAxis';
  return fail(op, 'SHAPE', `the output '${key}'${shape} has no row for each sample; ${advice}`);
}

/** By the error that it caused, an output that has another number of rows than its batch. */
const misfits = new WeakMap<object, { key: string; shape: number[] }>();

function noteMisfit(error: unknown, key: string, value: unknown, draft: Draft): unknown {
  const shape =
    draft.kind === 'tensor' ? draft.elements.shape : value instanceof Tensor && value.shape;
  if (shape && error instanceof TensorDictError) misfits.set(error, { key, shape: [...shape] });
  return error;
}

/**
 * Takes the error of a sample's run alone, and the rows of its batch. It throws if an output was as
 * large alone as for the whole batch, since the batch's size then matched it by chance.
 */
export function refuseChanceMatch(error: unknown, rows: object[]): void {
  const misfit = misfits.get(error as object);
  if (!misfit) return;
  const { key, shape } = misfit;
  const inBatch = [rows.length, ...shapeOf((rows[0] as Record<string, unknown>)[key])];
  if (showList(shape) !== showList(inBatch)) return;
  const cause = `the output '${key}' is ${showList(shape)} for one sample too`;
  fail('run', 'SHAPE', `${cause}, so it has no row for each sample; leave it out`);
}

/** `op` gave the outputs. Without `descriptionAt`, each carries what its runner knows of it. */
export function splitOutputs(
  op: string,
  outputs: unknown,
  batch: QueuedSample[],
  rules: TrimRules,
  descriptionAt?: (path: string[]) => OutputDescription | undefined,
): Answers {
  let byKey: unknown;
  const describe =
    descriptionAt ?? ((path) => descriptionOf((byKey as Record<string, unknown>)[path.join('.')]));
  const unusedRules = new Set(rules.keys());
  const trim = trimmerFor(op, rules, batch, (path) => describe(path)?.follows ?? []);
  const failures = new Map<number, unknown>();
  const trimmer: Trimmer = (path, rowShape) => {
    unusedRules.delete(path.join('.'));
    const windowsOf = trim(path, rowShape);
    return windowsOf === UNTRIMMED
      ? windowsOf
      : failingAlone(op, windowsOf, path, rowShape, failures);
  };

  let rows: object[] = [];
  // The rows are not returned from the scope, which would search them all for tensors.
  scope(() => {
    // A lazy stack's entries are copies, which the scope frees.
    byKey = entriesOf(outputs);
    if (outputs instanceof Container && outputs.batchSize[0] === batch.length) {
      rows = splitContainer(op, outputs, [], trimmer);
      return;
    }
    const { entries } = readOutputs(op, byKey);
    for (const [key, draft] of entries) {
      if (describe([key])?.hasRows === false) refuseRowless(op, key, draft);
    }
    const columns = entries.map(([key, draft]): [string, unknown[] | undefined] => {
      try {
        return [key, splitOutput(op, key, draft, batch.length, trimmer)];
      } catch (error) {
        throw noteMisfit(error, key, (byKey as Record<string, unknown>)[key], draft);
      }
    });
    rows = zipColumns(batch.length, columns);
  });
  for (const name of unusedRules) fail(op, 'KEY', `trim names '${name}', which is no output`);
  return { rows, failures };
}
