// Which of a session's outputs to fetch, and what the model says of them.
import type { FollowedInput, OutputDescription } from '../base/runners.js';
import { batchSymbolsOf, namedBatchAxis, rowShapeOf, type Declared } from './onnx-session.js';
import type { OnnxTensor } from './onnx-types.js';
import { isOnDevice, readEntries } from './shared.js';
import { fail } from '../base/errors.js';

const op = 'onnxRunner';

export interface Output extends Declared {
  /** The dtype that `outputs` gives for it. */
  dtype: string | undefined;
  description: OutputDescription;
  /** Whether the caller or the model says that it has a row for each sample. */
  isBatched: boolean;
  /** Whether the model puts the batch on another of its axes. */
  isOnOtherAxis: boolean;
}

/** What one run gave. */
export type Fetched = Map<Output, OnnxTensor>;

export function isTensor(value: unknown): value is OnnxTensor {
  return Array.isArray((value as Partial<OnnxTensor> | null | undefined)?.dims);
}

/** The option `outputs`, as a dtype or undefined by name. */
function readPicked(option: unknown, all: readonly Declared[]): Map<string, unknown> {
  const isList = Array.isArray(option);
  const byName = isList
    ? Object.fromEntries(option.map((name: string) => [name, undefined] as const))
    : option;
  const names = all.map(({ name }) => name);
  const picked = readEntries(op, 'outputs', byName, names);
  if (picked.size === 0) fail(op, 'ARGUMENT', 'expected outputs to name at least one output');
  for (const [name, dtype] of picked) {
    if (isList || typeof dtype === 'string') continue;
    fail(op, 'ARGUMENT', `expected outputs to give a dtype for '${name}'`);
  }
  return picked;
}

export function checkDType({ name, dtype }: Output, found: string | undefined): void {
  if (dtype === undefined || found === undefined || dtype === found) return;
  fail(op, 'DTYPE', `expected the output '${name}' to be ${dtype}, as outputs says, got ${found}`);
}

function followsOf(output: Declared, inputs: readonly Declared[]): FollowedInput[] {
  return rowShapeOf(output).flatMap((symbol, dim) => {
    if (typeof symbol !== 'string' || symbol === '') return [];
    return inputs
      .map((input) => ({ dim, input: input.name, inputDim: rowShapeOf(input).indexOf(symbol) }))
      .filter(({ inputDim }) => inputDim >= 0);
  });
}

/** The outputs to fetch: those that `option` picks, or else all that are tensors. */
export function chooseOutputs(
  option: unknown,
  all: readonly Declared[],
  inputs: readonly Declared[],
): Output[] {
  const picked = option === undefined ? undefined : readPicked(option, all);
  const symbols = batchSymbolsOf(inputs);
  const chosen = all.filter(({ name, isTensor }) => picked?.has(name) ?? isTensor !== false);
  if (chosen.length === 0 && all.length > 0) fail(op, 'DTYPE', 'no output is a tensor');
  return chosen.map((declared) => {
    const { name, shape, axis, isListed } = declared;
    if (declared.isTensor === false) {
      fail(op, 'DTYPE', `the output '${name}' is a sequence or a map, which cannot be fetched`);
    }
    const size = shape[axis];
    const output: Output = {
      ...declared,
      dtype: picked?.get(name) as string | undefined,
      description: { name, batchAxis: axis, follows: followsOf(declared, inputs), hasRows: true },
      isBatched: picked !== undefined || isListed || symbols.has(size),
      isOnOtherAxis: !symbols.has(size) && namedBatchAxis(declared, symbols) !== undefined,
    };
    checkDType(output, declared.type);
    return output;
  });
}

interface DeviceTensor {
  getData(release: boolean): Promise<unknown>;
  dispose(): void;
}

/** Brings the outputs that are on the GPU to the CPU, and frees their buffers whatever happens. */
export async function download(outputs: unknown[]): Promise<void> {
  const tensors = outputs.filter(isOnDevice) as DeviceTensor[];
  const results = await Promise.allSettled(tensors.map((each) => each.getData(true)));
  const failure = results.find((result) => result.status === 'rejected');
  if (!failure) return;
  for (const each of tensors) each.dispose();
  throw failure.reason;
}
