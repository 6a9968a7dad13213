// Calling a batcher's `preprocess` and `postprocess`, each in a scope that also reads its result.
import { Kind } from '../../../bindings/generated/abi.js';
import * as calls from '../../../bindings/generated/calls.js';
import { Container } from '../../api/container.js';
import { scope } from '../../api/scope.js';
import { TensorDict } from '../../api/tensordict.js';
import { fail, TensorDictError } from '../../base/errors.js';
import { checked } from '../../nodes/checked.js';
import { construct } from '../../core/rebuild.js';
import { isAsyncFunction, isThenable } from '../../base/returned.js';
import { readEntries } from '../../input/entries.js';
import { findHandle, nodeOf, wrapResult } from '../../nodes/handles.js';
import { describe } from '../../nodes/read.js';
import { entriesOf, splitOutputs, type SplitOutputs } from './outputs.js';
import { withPlace } from '../../collate/error-location.js';
import type { QueuedSample, SampleReader } from '../queue/samples.js';
import { followsOf, type TrimRules } from './trim.js';
import type { Follows } from '../types.js';

export type Preprocess = (input: unknown) => unknown;
export type Postprocess = (outputs: TensorDict, batch: TensorDict) => unknown;

function callSynchronous<Args extends unknown[]>(
  op: string,
  callback: (...args: Args) => unknown,
  ...args: Args
): unknown {
  // An async function is not even started, since what it made after an `await` would have no scope.
  if (!isAsyncFunction(callback)) {
    const result = callback(...args);
    if (!isThenable(result)) return result;
    result.then(undefined, () => undefined);
  }
  return fail(op, 'ARGUMENT', 'the callback must not be async, or return a promise');
}

export function readPreprocessed(
  preprocess: Preprocess,
  reader: SampleReader,
  input: unknown,
  index: number,
): QueuedSample {
  let queued!: QueuedSample;
  // The copy is not returned from the scope, which would search it for tensors.
  scope(() => {
    let sample: unknown;
    try {
      sample = callSynchronous('preprocess', preprocess, input);
    } catch (error) {
      throw withPlace(error, [], index);
    }
    queued = reader.read(sample, index);
  });
  return queued;
}

function toDict(outputs: unknown, count: number): TensorDict {
  const op = 'run';
  if (outputs instanceof TensorDict && outputs.batchSize[0] === count) return outputs;
  const draft = readEntries({ op, rank: 1 }, entriesOf(outputs));
  try {
    return construct(op, { ...draft, batchSize: [count] });
  } catch (error) {
    if (!(error instanceof TensorDictError && error.code === 'SHAPE')) throw error;
    // `postprocess` may drop or rearrange an output that has no row for each sample.
    return construct(op, { ...draft, batchSize: [] });
  }
}

/** Says which elements a tensor shows, and how. It is equal for a tensor and its plain aliases. */
function viewKeyOf(op: string, value: unknown): string | undefined {
  if (!findHandle(value)) return undefined;
  const { node, kind, dtype, shape, strides } = describe(op, nodeOf(op, value));
  if (kind !== Kind.leaf) return undefined;
  return JSON.stringify([calls.nodeData(node), dtype, shape, strides]);
}

function entryAt(value: unknown, key: string): unknown {
  if (value instanceof Container || value instanceof Map) return value.get(key);
  return (value as Record<string, unknown>)[key];
}

export function splitPostprocessed(
  postprocess: Postprocess,
  outputs: unknown,
  inputs: TensorDict,
  batch: QueuedSample[],
  rules: TrimRules,
): SplitOutputs {
  const op = 'postprocess';
  let split!: SplitOutputs;
  scope(() => {
    const dict = toDict(outputs, batch.length);
    const followsByView = new Map<string | undefined, Follows>();
    for (const [key, entry] of dict.entries()) {
      const follows = followsOf(entryAt(outputs, key));
      const view = follows.length > 0 && viewKeyOf(op, entry);
      if (!view) continue;
      followsByView.set(view, follows);
      // An alias keeps the storage until the scope ends, so no new tensor can take its address.
      wrapResult(checked(op, calls.nodeAlias(nodeOf(op, entry))));
    }
    const result = callSynchronous(op, postprocess, dict, inputs);
    const followsAt = (path: string[]): Follows =>
      followsByView.get(viewKeyOf(op, path.reduce(entryAt, result))) ?? [];
    split = splitOutputs(op, result, batch, rules, followsAt);
  });
  return split;
}
