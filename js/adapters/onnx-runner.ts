// A batcher's `run` for a session. All that the session alone decides is worked out once.
import type { OtherAxis } from '../batcher/types.js';
import { scope, TensorDict } from '../index.js';
import type { Container, SubmitOptions } from '../index.js';
import { copyConstant, feedsFor, moveAxis } from './onnx-feeds.js';
import type { Feeds, Leaf, TensorClass } from './onnx-feeds.js';
import { checkDType, chooseOutputs, download, hasRows, isTensor } from './onnx-outputs.js';
import type { Output } from './onnx-outputs.js';
import { declaredBy, findWrongAxis, showShape, type Declared } from './onnx-session.js';
import { turnsOf } from './onnx-turns.js';
import type { OnnxRuntime, OnnxSession, OnnxTensor } from './onnx-types.js';
import { checkContainer, isOnDevice, readEntries } from './shared.js';
import { fail } from '../base/errors.js';

const op = 'onnxRunner';

// What a runner tells the batcher. js/batching/types.ts describes each.
const FOLLOWS = Symbol.for('tensordict-wasm.follows');
const OTHER_AXIS = Symbol.for('tensordict-wasm.otherAxis');
const RUN_UNMOVED = Symbol.for('tensordict-wasm.runUnmoved');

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

function toBatchFirst({ output: { name, axis, follows }, tensor }: Fetched): Leaf {
  // A dict reads strings as well as numbers.
  const leaf = new TensorDict({ [name]: tensor }).get<Leaf>(name);
  return Object.assign(moveAxis(op, name, leaf, axis, 0), { [FOLLOWS]: follows });
}

function refuseRowless(fetched: Fetched[]): never {
  const shapes = fetched.map(({ output, tensor }) => `'${output.name}' ${showShape(tensor.dims)}`);
  const advice = 'if the batch is on another axis than 0, set batchAxis';
  return fail(op, 'SHAPE', `no output has a row for each sample: ${shapes.join(', ')}; ${advice}`);
}

export function makeRunner(ort: OnnxRuntime<unknown>, session: OnnxSession, options: unknown) {
  const Class = ort.Tensor as TensorClass;
  const { axes, constants, picked } = readRunnerOptions(session, options);
  const inputs = declaredBy(op, session, 'input', axes).filter(({ name }) => !constants.has(name));
  const listedInputs = inputs.filter(({ isListed }) => isListed);
  const outputs = chooseOutputs(picked, declaredBy(op, session, 'output', axes), inputs);
  for (const output of outputs) {
    const rank = output.shape.length;
    const twin = listedInputs.find(({ shape }) => shape.length === rank);
    if (rank > 0) checkListed(output, twin);
  }
  const fetchesAll = outputs.length === session.outputNames.length;
  const fetches = fetchesAll ? [] : [outputs.map(({ name }) => name)];
  const wrongInputAxis = findWrongAxis(inputs);
  const misplacedOutput = outputs.find((output) => output.isBatched && output.isOnOtherAxis);
  if (misplacedOutput) {
    const { name, shape } = misplacedOutput;
    fail(op, 'ARGUMENT', `the output '${name}' is ${showShape(shape)}, so batchAxis must list it`);
  }
  const inTurn = turnsOf(ort);

  async function runSession(feeds: Feeds): Promise<Record<string, unknown>> {
    const results = await session.run(feeds as never, ...(fetches as []));
    const values = Object.values(results);
    if (values.some(isOnDevice)) await download(values);
    return results;
  }

  async function fetchOutputs(batch: Container, options?: SubmitOptions): Promise<Fetched[]> {
    checkContainer(op, batch);
    const signal = options?.signal as AbortSignal | undefined;
    signal?.throwIfAborted();
    // A dict with no batch size is taken as it is laid out.
    const count = batch.batchSize.at(0);
    if (count && wrongInputAxis) fail(op, 'SHAPE', wrongInputAxis);
    const feeds = feedsFor(op, Class, batch, inputs);
    for (const [name, constant] of constants) feeds[name] = copyConstant(Class, constant);
    const results = await inTurn(() => runSession(feeds), signal);

    const fetched: Fetched[] = [];
    for (const output of outputs) {
      const tensor = results[output.name];
      if (!isTensor(tensor)) {
        if (!output.isBatched) continue;
        fail(op, 'DTYPE', `expected the output '${output.name}' to be a tensor`);
      }
      const { type, dims } = tensor;
      checkDType(output, type);
      const twin = listedInputs.find(({ name }) => feeds[name].dims.length === dims.length);
      checkListed(output, twin);
      Object.assign(tensor, { [FOLLOWS]: output.follows });
      fetched.push({ output, tensor, hasRows: !count || hasRows(output, dims, count) });
    }
    return fetched;
  }

  /** Gives the session's own tensors, each with what the batcher needs to know of it. */
  async function runUnmoved(batch: Container, options?: SubmitOptions) {
    const fetched = await fetchOutputs(batch, options);
    const entries: [string, OnnxTensor][] = [];
    for (const each of fetched) {
      if (!each.hasRows) continue;
      const { name, axis } = each.output;
      const otherAxis: OtherAxis | undefined =
        axis === 0 ? undefined : { axis, toBatchFirst: () => toBatchFirst(each) };
      entries.push([name, Object.assign(each.tensor, { [OTHER_AXIS]: otherAxis })]);
    }
    if (entries.length === 0) refuseRowless(fetched);
    return Object.fromEntries(entries);
  }

  async function run(batch: Container, options?: SubmitOptions): Promise<object> {
    const fetched = await fetchOutputs(batch, options);
    const someHaveRows = fetched.some((each) => each.hasRows);
    return scope(() => {
      const results = {};
      for (const each of fetched) {
        const { name, axis } = each.output;
        Object.defineProperty(results, name, {
          value: axis === 0 ? each.tensor : toBatchFirst(each),
          // The batcher passes over what has no rows, but a `run` that wraps this one can read it.
          enumerable: each.hasRows || !someHaveRows,
          writable: true,
          configurable: true,
        });
      }
      return results;
    });
  }

  return Object.assign(run, { [RUN_UNMOVED]: runUnmoved });
}
