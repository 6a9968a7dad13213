// Calling a batcher's `postprocess`, in a scope that also splits its result into rows.
import { Container } from '../../api/container.js';
import { scope } from '../../api/scope.js';
import type { Shaped } from '../../api/shaped.js';
import { Tensor } from '../../api/tensor.js';
import { TensorDict } from '../../api/tensordict.js';
import { showList, TensorDictError } from '../../base/errors.js';
import { callSynchronous } from '../../base/returned.js';
import { descriptionOf, type OutputDescription } from '../../base/runners.js';
import { construct } from '../../core/rebuild.js';
import { findHandle, nodeOf } from '../../nodes/handles.js';
import { describe } from '../../nodes/read.js';
import type { Answers } from '../check/batch-test.js';
import type { QueuedSample } from '../queue/samples.js';
import { entriesOf, readOutputs, splitOutputs } from './outputs.js';
import type { TrimRules } from './trim.js';

export type Postprocess = (outputs: TensorDict, batch: TensorDict) => unknown;

const op = 'postprocess';

function toDict(outputs: unknown, count: number): TensorDict {
  if (outputs instanceof TensorDict && outputs.batchSize[0] === count) return outputs;
  const draft = readOutputs('run', entriesOf(outputs));
  try {
    return construct('run', { ...draft, batchSize: [count] });
  } catch (error) {
    if (!(error instanceof TensorDictError && error.code === 'SHAPE')) throw error;
    // `postprocess` may drop or rearrange an output that has no row for each sample.
    return construct('run', { ...draft, batchSize: [] });
  }
}

/** Whether `value` is that very output, or an alias of it such as `select` makes. */
function isHandedOn(output: Shaped, value: unknown): boolean {
  if (!findHandle(value) || value instanceof Container) return false;
  const layoutOf = (leaf: unknown): string => {
    const { shape, strides } = describe(op, nodeOf(op, leaf));
    return showList([...shape, ...strides]);
  };
  // An output fills its storage, so only one view of that has its shape and strides.
  return output.sharesStorage(value as Shaped) && layoutOf(output) === layoutOf(value);
}

/** The outputs that their runner has described, as aliases that `postprocess` cannot replace. */
function describedOutputs(outputs: unknown, dict: TensorDict): [Shaped, OutputDescription][] {
  return dict.keys().flatMap((key): [Shaped, OutputDescription][] => {
    const description = descriptionOf(entryAt(outputs, key));
    return description?.follows.length ? [[dict.select(key).get(key), description]] : [];
  });
}

function entryAt(value: unknown, key: string): unknown {
  if (value instanceof Container || value instanceof Map) return value.get(key);
  return (value as Record<string, unknown>)[key];
}

/** Copies of the floats in these rows, by their places in the batch. */
function copyFloatRows(dict: TensorDict, rows: number[], count: number): (object | undefined)[] {
  if (rows.length === 0) return [];
  const floats = dict.keys({ nested: true, leavesOnly: true }).flatMap((key) => {
    const leaf: unknown = dict.get(key);
    const isWanted = leaf instanceof Tensor && leaf.shape[0] === count;
    if (!isWanted || !(leaf as Tensor).dtype.includes('float')) return [];
    return { name: [key].flat().join('.'), leaf: leaf as Tensor };
  });
  const copyRow = (row: number): object =>
    Object.fromEntries(floats.map(({ name, leaf }) => [name, leaf.index(row).toObject()]));
  return Array.from({ length: count }, (_, row) => (rows.includes(row) ? copyRow(row) : undefined));
}

/** One run of the model. */
interface Ran {
  outputs: unknown;
  inputs: TensorDict;
  samples: QueuedSample[];
  /** The rows whose floats a test wants as they were before `postprocess`. */
  modelRows: number[];
}

export function splitPostprocessed(postprocess: Postprocess, ran: Ran, rules: TrimRules): Answers {
  const { outputs, inputs, samples } = ran;
  let answers!: Answers;
  scope(() => {
    const dict = toDict(outputs, samples.length);
    const modelRows = copyFloatRows(dict, ran.modelRows, samples.length);
    const described = describedOutputs(outputs, dict);
    const result = callSynchronous(op, postprocess, dict, inputs);
    const descriptionAt = (path: string[]): OutputDescription | undefined =>
      described.find(([output]) => isHandedOn(output, path.reduce(entryAt, result)))?.[1];
    answers = { ...splitOutputs(op, result, samples, rules, descriptionAt), modelRows };
  });
  return answers;
}
