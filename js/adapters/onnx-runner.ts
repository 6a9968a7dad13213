// A batcher's `run` for a session. All that the session alone decides is worked out once.
import { withDescription, type DescribedRunner, type RunnerDescription } from '../base/runners.js';
import { scope, TensorDict } from '../index.js';
import type { Container, SubmitOptions } from '../index.js';
import { copyConstant, feedsFor, moveAxis } from './onnx-feeds.js';
import type { Feeds, Leaf, TensorClass } from './onnx-feeds.js';
import { checkDType, chooseOutputs, download, hasRows, isTensor } from './onnx-outputs.js';
import type { Output } from './onnx-outputs.js';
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

/** One output of one run. */
interface Fetched {
  output: Output;
  tensor: OnnxTensor;
  hasRows: boolean;
}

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

/** It must run in a scope. */
function toBatchFirst({ output: { name, axis }, tensor }: Fetched): OnnxTensor | Leaf {
  if (axis === 0) return tensor;
  // A dict reads strings as well as numbers.
  return moveAxis(op, name, new TensorDict({ [name]: tensor }).get<Leaf>(name), axis, 0);
}

function toOutputs(fetched: Fetched[]): object {
  const someHaveRows = fetched.some((each) => each.hasRows);
  const outputs = {};
  for (const each of fetched) {
    const { output, hasRows } = each;
    const description = hasRows ? output.description : { ...output.description, hasRows };
    Object.defineProperty(outputs, output.name, {
      value: withDescription(toBatchFirst(each), description),
      // The batcher passes over what has no rows, but a `run` that wraps this one can read it.
      enumerable: hasRows || !someHaveRows,
      writable: true,
      configurable: true,
    });
  }
  return outputs;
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
  readonly #Class: TensorClass;
  readonly #session: OnnxSession;
  readonly #constants: Map<string, OnnxTensor>;
  readonly #inputs: Declared[];
  readonly #listedInputs: Declared[];
  readonly #outputs: Output[];
  readonly #wrongInputAxis: string | undefined;
  readonly #inTurn: InTurn;

  constructor(ort: OnnxRuntime<unknown>, session: OnnxSession, options: unknown) {
    const { axes, constants, picked } = readRunnerOptions(session, options);
    const inputs = declaredBy(op, session, 'input', axes).filter(
      ({ name }) => !constants.has(name),
    );
    this.#Class = ort.Tensor as TensorClass;
    this.#session = session;
    this.#constants = constants;
    this.#inputs = inputs;
    this.#listedInputs = inputs.filter(({ isListed }) => isListed);
    this.#outputs = chooseOutputs(picked, declaredBy(op, session, 'output', axes), inputs);
    checkAxes(this.#outputs, this.#listedInputs);
    this.#wrongInputAxis = findWrongAxis(inputs);
    this.#inTurn = turnsOf(ort);
    this.description = {
      batchSize: fixedBatchSizeOf(inputs),
      inputs: inputs.map(describeInput),
      outputs: this.#outputs.map(({ description }) => description),
    };
  }

  async run(batch: Container, signal: AbortSignal | undefined): Promise<object> {
    checkContainer(op, batch);
    signal?.throwIfAborted();
    // A dict with no batch size is taken as it is laid out.
    const count = batch.batchSize.at(0);
    if (count && this.#wrongInputAxis) fail(op, 'SHAPE', this.#wrongInputAxis);
    const feeds = feedsFor(op, this.#Class, batch, this.#inputs);
    for (const [name, constant] of this.#constants) {
      feeds[name] = copyConstant(this.#Class, constant);
    }
    const results = await this.#inTurn(() => this.#runSession(feeds), signal);
    const fetched = this.#pick(results, feeds, count);
    return scope(() => toOutputs(fetched));
  }

  async #runSession(feeds: Feeds): Promise<Record<string, unknown>> {
    const fetchesAll = this.#outputs.length === this.#session.outputNames.length;
    const fetches = fetchesAll ? [] : [this.#outputs.map(({ name }) => name)];
    const results = await this.#session.run(feeds as never, ...(fetches as []));
    const values = Object.values(results);
    if (values.some(isOnDevice)) await download(values);
    return results;
  }

  #pick(results: Record<string, unknown>, feeds: Feeds, count: number | undefined): Fetched[] {
    const fetched: Fetched[] = [];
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
      fetched.push({ output, tensor, hasRows: !count || hasRows(output, dims, count) });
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
