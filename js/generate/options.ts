// Reading the user's options and prompts. Each reader returns a checked copy.
import { readSignal } from '../async/open-requests.js';
import { readCount, readOptions } from '../base/arguments.js';
import { fail, refuse } from '../base/errors.js';
import { createRng, scope, Tensor, tensor, TensorDictError } from '../index.js';
import type { Rng, Source } from '../index.js';
import type { Padding } from './onnx/cache.js';
import type { CacheOptions } from './types.js';

export interface Limits {
  maxBatchSize: number;
  maxTokens: number;
  maxQueue: number;
}

export interface Sampling {
  temperature: number;
  topK: number;
  topP: number;
  repetitionPenalty: number;
  rng: Rng | undefined;
}

export interface RequestSettings extends Sampling {
  maxNewTokens: number;
  endIds: readonly number[];
  signal: AbortSignal | undefined;
}

/** What a number must be, in words and as a test. */
type Rule = [expected: string, holds: (value: number) => boolean];

const isCount = (value: number): boolean => Number.isInteger(value) || value === Infinity;
const fitsFloat32 = (value: number): boolean => Number.isFinite(Math.fround(value));
const SIZE: Rule = ['a whole number from 1', (value) => Number.isInteger(value) && value >= 1];
const COUNT: Rule = ['a whole number from 0', (value) => isCount(value) && value >= 0];
const FRACTION: Rule = ['a number from 0 to 1', (value) => value >= 0 && value <= 1];
const AMOUNT: Rule = ['a finite float32 from 0', (value) => value >= 0 && fitsFloat32(value)];
const FACTOR: Rule = [
  'a finite float32 above 0',
  (value) => Math.fround(value) > 0 && fitsFloat32(value),
];

function numberReader(op: string, given: Record<string, unknown>) {
  return (name: string, [expected, holds]: Rule): number | undefined => {
    const value = given[name];
    if (value === undefined || (typeof value === 'number' && holds(value))) return value;
    return refuse(op, name, expected, value);
  };
}

/** The ids in a number, a list or a tensor, with the shape that they came in. */
function readIds(op: string, what: string, value: unknown): { ids: number[]; shape: number[] } {
  let record;
  try {
    record = scope(() => {
      const source = value instanceof Tensor ? value.toObject() : (value as Source);
      return tensor(source, { dtype: 'int64' }).toObject();
    });
  } catch (error) {
    if (!(error instanceof TensorDictError)) throw error;
    fail(op, error.code, `cannot read ${what} as token ids: ${error.message}`);
  }
  const ids = Array.from(record.data, Number);
  const negative = ids.find((id) => id < 0);
  if (negative !== undefined) fail(op, 'INDEX', `${what} has the negative id ${negative}`);
  return { ids, shape: [...record.shape] };
}

export function readPrompt(op: string, prompt: unknown): number[] {
  if (typeof prompt !== 'object' || prompt === null) {
    refuse(op, 'the prompt', "a list of a tokenizer's ids", prompt);
  }
  const { ids, shape } = readIds(op, 'the prompt', prompt);
  if (ids.length === 0) fail(op, 'ARGUMENT', 'the prompt is empty');
  if (shape.at(-1) !== ids.length) {
    fail(op, 'SHAPE', `expected one prompt, of the shape [n] or [1, n], got [${shape.join(', ')}]`);
  }
  return ids;
}

function readEndIds(op: string, value: unknown): number[] | undefined {
  return value === undefined ? undefined : readIds(op, 'eosTokenId', value).ids;
}

function readPadding(op: string, batched: unknown): Padding | undefined {
  if (batched === undefined || batched === 'right') return batched;
  if (typeof batched !== 'boolean') refuse(op, 'batched', "true, false or 'right'", batched);
  return batched ? 'left' : 'none';
}

function readCacheOptions(op: string, options: unknown): CacheOptions {
  const given = readOptions(`${op}: cache`, options, ['heads', 'headSize', 'dtype']);
  const number = numberReader(op, given);
  const dtype = given.dtype;
  if (dtype !== undefined && dtype !== 'float16' && dtype !== 'float32') {
    refuse(op, "the cache's dtype", 'float16 or float32', dtype);
  }
  return { heads: number('heads', SIZE), headSize: number('headSize', SIZE), dtype };
}

export function readDecoderOptions(op: string, options: unknown) {
  const names = ['maxBatchSize', 'maxTokens', 'maxQueue', 'eosTokenId', 'batched', 'cache'];
  const given = readOptions(op, options, names);
  const limits: Limits = {
    maxBatchSize: readCount(op, 'maxBatchSize', given.maxBatchSize, 8),
    maxTokens: readCount(op, 'maxTokens', given.maxTokens, Infinity),
    maxQueue: readCount(op, 'maxQueue', given.maxQueue, Infinity),
  };
  return {
    limits,
    endIds: readEndIds(op, given.eosTokenId) ?? [],
    padding: readPadding(op, given.batched),
    cache: readCacheOptions(op, given.cache),
  };
}

const REQUEST_OPTIONS = [
  'maxNewTokens',
  'temperature',
  'topK',
  'topP',
  'repetitionPenalty',
  'seed',
  'eosTokenId',
  'signal',
];

export function readRequestOptions(
  op: string,
  options: unknown,
  defaultEndIds: readonly number[],
): RequestSettings {
  const given = readOptions(op, options, REQUEST_OPTIONS);
  const number = numberReader(op, given);
  const seed = given.seed as number | undefined;
  return {
    maxNewTokens: number('maxNewTokens', COUNT) ?? 128,
    temperature: number('temperature', AMOUNT) ?? 0,
    topK: number('topK', COUNT) || Infinity,
    topP: number('topP', FRACTION) ?? 1,
    repetitionPenalty: number('repetitionPenalty', FACTOR) ?? 1,
    rng: seed === undefined ? undefined : createRng(seed),
    endIds: readEndIds(op, given.eosTokenId) ?? defaultEndIds,
    signal: readSignal(op, given.signal),
  };
}
