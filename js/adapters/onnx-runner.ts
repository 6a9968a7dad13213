// A batcher's `run` for a session. All that the session alone decides is worked out once.
import type { DescribedRunner, RunnerDescription } from '../base/runners.js';
import { scope } from '../index.js';
import type { Container, SubmitOptions } from '../index.js';
import { madeUpLike, piecesOf, toOutputs } from './onnx-batches.js';
import { copyConstant, feedsFor } from './onnx-feeds.js';
import type { Feeds, TensorClass } from './onnx-feeds.js';
import { checkDType, chooseOutputs, download, isTensor } from './onnx-outputs.js';
import type { Fetched, Output } from './onnx-outputs.js';
import { RowEvidence } from './onnx-rows.js';
import { readyToFeed } from './onnx-runtime.js';
import {
  declaredBy,
  describeInput,
  findWrongAxis,
  fixedBatchSizeOf,
  showShape,
  type Declared,
} from './onnx-session.js';
import { turnsOf, type InTurn } from './onnx-turns.js';
import type { OnnxRuntime, OnnxSession, OnnxTensor } from './onnx-types.js';
import { checkContainer, isOnDevice, readEntries } from './shared.js';
import { fail } from '../base/errors.js';

const op = 'onnxRunner';

function readRunnerOptions({ inputNames, outputNames }: OnnxSession, options: unknown) {
  const given = readEntries(op, 'the options', options, ['batchAxis', 'constants', 'outputs']);
  const names = [...inputNames, ...outputNames];
  const axes = readEntries(op, 'batchAxis', given.get('batchAxis'), names) as Map<string, number>;
  for (const [name, axis] of axes) {
    if (Number.isInteger(axis) && axis >= 0) continue;
    fail(op, 'ARGUMENT', `expected the batchAxis of '${name}' to be a whole number from 0`);
  }
  const constants = readEntries(op, 'constants', given.get('constants'), inputNames);
  for (const [name, value] of constants) {
    if (isTensor(value)) continue;
    fail(op, 'ARGUMENT', `expected the constant '${name}' to be an ort.Tensor`);
  }
  return { axes, constants: constants as Map<string, OnnxTensor>, picked: given.get('outputs') };
}

/** A state that comes back on another axis passes any size check when the sizes agree. */
function checkListed(output: Output, inputOfItsRank: Declared | undefined): void {
  if (output.isListed || !inputOfItsRank) return;
  const listed = `batchAxis lists '${inputOfItsRank.name}'`;
  fail(op, 'ARGUMENT', `${listed}, so it must list the output '${output.name}'`);
}

/** Refuses outputs that `batchAxis` should list and does not. */
function checkAxes(outputs: Output[], listedInputs: Declared[]): void {
  for (const output of outputs) {
    const rank = output.shape.length;
    const twin = listedInputs.find(({ shape }) => shape.length === rank);
    if (rank > 0) checkListed(output, twin);
  }
  const misplaced = outputs.find((output) => output.isBatched && output.isOnOtherAxis);
  if (!misplaced) return;
  const { name, shape } = misplaced;
  fail(op, 'ARGUMENT', `the output '${name}' is ${showShape(shape)}, so batchAxis must list it`);
}

class SessionRunner {
  readonly description: RunnerDescription;
  readonly #ort: OnnxRuntime<unknown>;
  readonly #session: OnnxSession;
  readonly #constants: Map<string, OnnxTensor>;
  readonly #inputs: Declared[];
  readonly #listedInputs: Declared[];
  readonly #outputs: Output[];
  readonly #wrongInputAxis: string | undefined;
  readonly #inTurn: InTurn;
  readonly #evidence: RowEvidence;

  constructor(ort: OnnxRuntime<unknown>, session: OnnxSession, options: unknown) {
    const { axes, constants, picked } = readRunnerOptions(session, options);
    const inputs = declaredBy(op, session, 'input', axes).filter(
      ({ name }) => !constants.has(name),
    );
    this.#ort = ort;
    this.#session = session;
    this.#constants = constants;
    this.#inputs = inputs;
    this.#listedInputs = inputs.filter(({ isListed }) => isListed);
    this.#outputs = chooseOutputs(picked, declaredBy(op, session, 'output', axes), inputs);
    checkAxes(this.#outputs, this.#listedInputs);
    this.#wrongInputAxis = findWrongAxis(inputs);
    this.#inTurn = turnsOf(ort);
    this.#evidence = new RowEvidence(this.#outputs);
    this.description = {
      batchSize: fixedBatchSizeOf(inputs),
      inputs: inputs.map(describeInput),
      outputs: this.#outputs.map(({ description }) => description),
    };
    if (this.description.batchSize) this.#evidence.stopTrying();
  }

  async run(batch: Container, signal: AbortSignal | undefined): Promise<object> {
    checkContainer(op, batch);
    signal?.throwIfAborted();
    // A dict with no batch size is taken as it is laid out.
    const count = batch.batchSize.at(0);
    if (count && this.#wrongInputAxis) fail(op, 'SHAPE', this.#wrongInputAxis);
    if (!count) {
      const fetched = await this.#fetch(this.#feedsFor(batch), signal);
      return scope(() => toOutputs([fetched], () => true));
    }

    // All the feeds are made before the first wait, after which the batch may have been freed.
    const size = this.description.batchSize ?? count;
    const trialSize = this.#evidence.sizeOfTrial(count);
    const allFeeds = scope(() =>
      (size === count ? [batch] : piecesOf(batch, count, size)).map((it) => this.#feedsFor(it)),
    );
    const trialFeeds = trialSize && scope(() => this.#feedsFor(madeUpLike(batch, trialSize)));
    const runs: Fetched[] = [];
    for (const feeds of allFeeds) runs.push(await this.#fetch(feeds, signal));
    for (const fetched of runs) this.#evidence.record(size, fetched);
    if (trialFeeds && this.#evidence.sizeOfTrial(count))
      await this.#try(trialSize, trialFeeds, signal);
    const hasRows = (output: Output): boolean => this.#evidence.hasRows(output);
    return scope(() => toOutputs(runs, hasRows, size === count ? undefined : count));
  }

  #feedsFor(batch: Container): Feeds {
    const Class = this.#ort.Tensor as TensorClass;
    const feeds = feedsFor(op, Class, batch, this.#inputs);
    for (const [name, constant] of this.#constants) feeds[name] = copyConstant(Class, constant);
    return readyToFeed(this.#ort, feeds);
  }

  async #try(size: number, feeds: Feeds, signal: AbortSignal | undefined): Promise<void> {
    try {
      this.#evidence.record(size, await this.#fetch(feeds, signal));
    } catch {
      signal?.throwIfAborted();
      this.#evidence.stopTrying();
    }
  }

  async #runSession(feeds: Feeds): Promise<Record<string, unknown>> {
    const fetchesAll = this.#outputs.length === this.#session.outputNames.length;
    const fetches = fetchesAll ? [] : [this.#outputs.map(({ name }) => name)];
    const results = await this.#session.run(feeds as never, ...(fetches as []));
    const values = Object.values(results);
    if (values.some(isOnDevice)) await download(values);
    return results;
  }

  async #fetch(feeds: Feeds, signal: AbortSignal | undefined): Promise<Fetched> {
    const results = await this.#inTurn(() => this.#runSession(feeds), signal);
    const fetched: Fetched = new Map();
    for (const output of this.#outputs) {
      const tensor = results[output.name];
      if (!isTensor(tensor)) {
        if (!output.isBatched) continue;
        fail(op, 'DTYPE', `expected the output '${output.name}' to be a tensor`);
      }
      const { type, dims } = tensor;
      checkDType(output, type);
      const twin = this.#listedInputs.find(({ name }) => feeds[name].dims.length === dims.length);
      checkListed(output, twin);
      fetched.set(output, tensor);
    }
    return fetched;
  }
}

export function makeRunner(
  ort: OnnxRuntime<unknown>,
  session: OnnxSession,
  options: unknown,
): DescribedRunner {
  const runner = new SessionRunner(ort, session, options);
  const run = (batch: Container, options?: SubmitOptions): Promise<object> =>
    runner.run(batch, options?.signal as AbortSignal | undefined);
  return Object.assign(run, { describeModel: () => runner.description });
}
