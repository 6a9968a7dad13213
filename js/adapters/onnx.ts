// The adapter for ONNX Runtime.
import { TensorDict } from '../index.js';
import type { Container, DType, OwnRecord, Strings, SubmitOptions, Tensor } from '../index.js';
import { toEntries } from './entries.js';
import { feedsFor, feedsOfAll, type TensorClass } from './onnx-feeds.js';
import { isTensor } from './onnx-outputs.js';
import { makeRunner } from './onnx-runner.js';
import { readyToFeed } from './onnx-runtime.js';
import { checkSession, declaredBy } from './onnx-session.js';
import type { OnnxRunnerOptions, OnnxRuntime, OnnxSession, OnnxTensor } from './onnx-types.js';
import { checkContainer, checkOnCpu, checkRuntime, readEntries } from './shared.js';
import type { FromOptions } from './shared.js';

export type { OnnxRunnerOptions, OnnxRuntime, OnnxSession, OnnxTensor };

/** A `run` whose outputs have these names. */
type Runner<Name extends PropertyKey> = {
  (batch: Container, options: SubmitOptions): Promise<Record<Name, OnnxTensor | Tensor>>;
  (batch: Container): Promise<Record<Name, OnnxTensor | Tensor>>;
};

/**
 * Copies a dict's tensors and strings into `ort.Tensor`s by name, ready for `session.run`. Nested
 * keys are joined with dots, and strings are padded with `''`.
 *
 * With the option `session`, it gives only that session's inputs, each converted to its dtype. An
 * input that is missing, has the wrong shape or would lose a value throws. Without a session, it
 * gives every tensor, and every string that has a dimension.
 *
 * @example
 * import * as ort from 'onnxruntime-web';
 * import { collate } from 'tensordict-wasm';
 * import { toFeeds } from 'tensordict-wasm/onnx';
 *
 * const feeds = toFeeds(ort, collate({ x: [[1, 2, 3], [4]] }));
 * console.log(feeds.x.type, feeds.x.dims); // float32 [2, 3]
 */
export function toFeeds<T>(
  ort: OnnxRuntime<T>,
  td: Container,
  options?: { session?: OnnxSession },
): Record<string, T> {
  const op = 'toFeeds';
  checkRuntime(op, ort?.Tensor, 'ONNX Runtime');
  checkContainer(op, td);
  const Class = ort.Tensor as unknown as TensorClass;
  const session = readEntries(op, 'the options', options, ['session']).get('session');
  if (session !== undefined) checkSession(op, session);
  const feeds = session
    ? feedsFor(op, Class, td, declaredBy(op, session, 'input'))
    : feedsOfAll(op, Class, td);
  return readyToFeed(ort, feeds) as Record<string, T>;
}

/**
 * Copies a session's outputs into a dict. For an output that is on the GPU, await its `getData()`
 * first. The option `batchSize` is the dict's batch size, and is `[]` by default.
 *
 * @example
 * import * as ort from 'onnxruntime-web';
 * import { fromOutputs } from 'tensordict-wasm/onnx';
 *
 * const outputs = { scores: new ort.Tensor('float32', [1, 2, 3, 4], [2, 2]) };
 * console.log(fromOutputs(outputs, { batchSize: [2] }).index(1).toList()); // { scores: [3, 4] }
 */
export function fromOutputs(
  outputs: Readonly<Record<string, OnnxTensor>>,
  options?: FromOptions,
): TensorDict {
  const op = 'fromOutputs';
  const toSource = (output: object, name: string): object => {
    checkOnCpu(op, name, output, 'getData()');
    return output;
  };
  return new TensorDict(toEntries(op, outputs, { isTensor, toSource }), options);
}

/** If the option `outputs` gives dtypes, TypeScript knows the types of the batcher's rows. */
export function onnxRunner<T, Outputs extends Readonly<Record<string, DType | 'string'>>>(
  ort: OnnxRuntime<T>,
  session: OnnxSession,
  options: OnnxRunnerOptions & { outputs: Outputs },
): Runner<keyof Outputs> & {
  /** Only a type, from which a batcher infers that of its rows. */
  readonly rowType:
    | undefined
    | {
        [Name in keyof Outputs]: Outputs[Name] extends DType
          ? OwnRecord<Outputs[Name]>
          : string | Strings;
      };
};
/**
 * Makes a batcher's `run` from an ONNX Runtime session. It feeds the session's inputs from the
 * batch as {@link toFeeds} does, and downloads any outputs that are on the GPU. Where an output's
 * dimension has the symbolic name and the size of a padded input's dimension, the batcher trims the
 * padding off it.
 *
 * A model with a fixed batch size gets batches of just that size, whose spare rows repeat a sample.
 * A fixed size in a padded dimension acts as collate's `length`, if the model takes the mask.
 *
 * ONNX Runtime Web cannot overlap two runs, so all the runners of one `ort` take turns. Do not call
 * `session.run` or `InferenceSession.create` yourself while such a batcher is running.
 *
 * @example
 * import * as ort from 'onnxruntime-web';
 * import { createBatcher } from 'tensordict-wasm';
 * import { onnxRunner } from 'tensordict-wasm/onnx';
 *
 * const session = await ort.InferenceSession.create('doubling.onnx'); // It doubles its input, x.
 * const batcher = createBatcher({ run: onnxRunner(ort, session) });
 * const rows = await batcher.map([{ x: [1, 2, 3] }, { x: [4] }]);
 * console.log(rows.map((row) => [...row.doubled.data])); // [[2, 4, 6], [8]]
 */
export function onnxRunner<T>(
  ort: OnnxRuntime<T>,
  session: OnnxSession,
  options?: OnnxRunnerOptions,
): Runner<string> & {
  // Were this a bare function type, TypeScript would type a batcher's `finish` before this call.
  readonly rowType?: never;
};
export function onnxRunner(
  ort: OnnxRuntime<unknown>,
  session: OnnxSession,
  options?: unknown,
): unknown {
  checkRuntime('onnxRunner', ort?.Tensor, 'ONNX Runtime');
  checkSession('onnxRunner', session);
  return makeRunner(ort, session, options);
}
