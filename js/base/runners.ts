// What a runner tells a batcher: a description of its model, and that it is gone. All of it is plain
// data, so it crosses to and from a worker as it is. No dimension here counts the batch.
import { TensorDictError } from './errors.js';

export interface InputDescription {
  name: string;
  /** The axis on which the model takes the batch. The runner moves it there from the first. */
  batchAxis: number;
  /** The size of each dimension where the model fixes it. It is empty if the rank is unknown. */
  fixedSizes: (number | undefined)[];
}

/** Says that the output's dimension `dim` is as long as the dimension `inputDim` of an input. */
export interface FollowedInput {
  dim: number;
  input: string;
  inputDim: number;
}

export interface OutputDescription {
  name: string;
  /** The axis on which the model gives the batch. The runner moves it to the first. */
  batchAxis: number;
  follows: FollowedInput[];
  /** False for an output that belongs to the whole batch, whatever its first size happens to be. */
  hasRows: boolean;
}

export interface RunnerDescription {
  /** The one batch size that the model takes, if it takes no other. */
  batchSize?: number;
  /** What the model takes from a batch. A runner that leaves this out may use any of it. */
  inputs?: InputDescription[];
  outputs?: OutputDescription[];
}

/** A runner that can describe its model. One in a worker can do so only once that has loaded. */
export interface DescribedRunner {
  describeModel(): RunnerDescription | Promise<RunnerDescription>;
}

/** Any other function has the empty description. */
export function describeRunner(runner: object): RunnerDescription | Promise<RunnerDescription> {
  return (runner as Partial<DescribedRunner>).describeModel?.() ?? {};
}

// Each subpath has its own copy of this file, so the key must be a registered one.
const OUTPUT_DESCRIPTION = Symbol.for('tensordict-wasm.output');

/**
 * Has an output carry its own part of the description, which then reaches the batcher even through a
 * function that wraps the runner, and hands the output on under any key.
 */
export function withDescription<T extends object>(output: T, description?: OutputDescription): T {
  if (!description) return output;
  return Object.defineProperty(output, OUTPUT_DESCRIPTION, { value: description, writable: true });
}

export function descriptionOf(output: unknown): OutputDescription | undefined {
  return (output as { [OUTPUT_DESCRIPTION]?: OutputDescription } | null)?.[OUTPUT_DESCRIPTION];
}

/**
 * What a runner throws for a batch that it never started, because it can never run again. A batcher
 * then gives the batch to another runner. With none left, its callers get the `cause`.
 */
export interface RunnerGone extends TensorDictError {
  isRunnerGone: true;
  cause: Error;
}

export function runnerGone(cause: Error): RunnerGone {
  const error = new TensorDictError('DISPOSED', `run: the runner is gone: ${cause.message}`);
  return Object.assign(error, { isRunnerGone: true as const, cause });
}

export function isRunnerGone(error: unknown): error is RunnerGone {
  return (error as Partial<RunnerGone> | null | undefined)?.isRunnerGone === true;
}
