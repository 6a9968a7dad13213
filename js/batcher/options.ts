// Reading the options of `createBatcher` into a checked copy.
import { readAmount, readChoice, readCount, readOptions } from '../base/arguments.js';
import { fail, refuse } from '../base/errors.js';
import { readCollateOptions, type Settings } from '../collate/options.js';
import type { Batching, Limits } from './policy/jobs.js';
import type { Finish } from './queue/request.js';
import type { Preprocess, ReaderOptions } from './queue/samples.js';
import type { Steps } from './run/execution.js';
import type { Postprocess } from './run/postprocess.js';
import { readName, readTrim } from './run/trim.js';
import type { Runner } from './types.js';
import { readWindows, withStitching, type WindowSettings } from './windows/options.js';

export interface BatcherSettings extends ReaderOptions {
  runners: Runner[];
  steps: Steps;
  finish: Finish | undefined;
  batching: Batching | 'auto';
  limits: Limits;
  windows: WindowSettings | undefined;
}

const op = 'createBatcher';

const OPTIONS = [
  'run',
  'preprocess',
  'collate',
  'postprocess',
  'trim',
  'finish',
  'batching',
  'windows',
  'lengthKey',
  'maxBatchSize',
  'maxTokens',
  'callCost',
  'maxWaitMs',
  'maxQueue',
] as const;

const BATCHINGS = ['auto', 'padded', 'equal', 'alone'] as const;

type Given = Partial<Record<(typeof OPTIONS)[number], unknown>>;

function readRunners(run: unknown): Runner[] {
  const runners: unknown[] = Array.isArray(run) ? [...(run as unknown[])] : [run];
  if (runners.length === 0) fail(op, 'ARGUMENT', 'run is an empty array');
  for (const runner of runners) {
    if (typeof runner !== 'function') refuse(op, 'run', 'a function, or an array of them', runner);
  }
  return runners as Runner[];
}

function readCallback<Callback>(name: string, value: unknown): Callback | undefined {
  if (value !== undefined && typeof value !== 'function') refuse(op, name, 'a function', value);
  return value as Callback | undefined;
}

function readLengthKey(value: unknown, { fields }: Settings): string | undefined {
  const lengthKey = readName(op, 'lengthKey', value);
  if (!fields || lengthKey === undefined) return lengthKey;
  const isField = [...fields.keys()].some((key) => `${lengthKey}.`.startsWith(`${key}.`));
  return isField ? lengthKey : fail(op, 'KEY', `lengthKey '${lengthKey}' is no field`);
}

function readLimits(given: Given): Limits {
  const { callCost = 'auto' } = given;
  return {
    maxBatchSize: readCount(op, 'maxBatchSize', given.maxBatchSize, 32),
    maxTokens: readCount(op, 'maxTokens', given.maxTokens, Infinity),
    maxQueue: readCount(op, 'maxQueue', given.maxQueue, Infinity),
    maxWaitMs: readAmount(op, 'maxWaitMs', given.maxWaitMs, 0),
    callCost: callCost === 'auto' ? callCost : readAmount(op, 'callCost', callCost, 0),
  };
}

export function readBatcherOptions(options: unknown): BatcherSettings {
  const given = readOptions(op, options, OPTIONS);
  const runners = readRunners(given.run);
  const collate = readCollateOptions(op, given.collate);
  const windows = readWindows(op, given.windows);
  const rules = readTrim(op, given.trim);
  return {
    preprocess: readCallback<Preprocess>('preprocess', given.preprocess),
    collate,
    lengthKey: readLengthKey(given.lengthKey, collate),
    runners,
    steps: {
      postprocess: readCallback<Postprocess>('postprocess', given.postprocess),
      rules: windows ? withStitching(op, rules, windows) : rules,
    },
    finish: readCallback<Finish>('finish', given.finish),
    batching: BATCHINGS[readChoice(op, 'batching', given.batching, BATCHINGS)],
    limits: readLimits(given),
    windows,
  };
}
