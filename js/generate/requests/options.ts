// Reading the user's options and prompts. Each reader returns a checked copy.
import { readSignal } from '../../async/open-requests.js';
import { readAmount, readCount, readFlag, readOptions } from '../../base/arguments.js';
import { fail, refuse } from '../../base/errors.js';
import { createRng } from '../../index.js';
import type { Rng } from '../../index.js';
import type { CacheOptions, GenerateOptions, Tokenizer } from '../types.js';
import { readIdList, readIds } from './ids.js';

const DEFAULT_KEPT_BYTES = 128 * 2 ** 20;

export interface Limits {
  maxBatchSize: number;
  maxTokens: number;
  maxQueue: number;
  contextLength: number;
  /** The most bytes of kept caches. It is undefined where nothing is reused. */
  maxKeptBytes: number | undefined;
}

/** The option `batched`. */
export type Batched = boolean | 'right' | undefined;

/** What the decoder's options say for all of its requests. */
export interface Defaults {
  endIds: readonly number[];
  tokenizer: Tokenizer | undefined;
  limits: Limits;
}

export interface Sampling {
  temperature: number;
  topK: number;
  topP: number;
  repetitionPenalty: number;
  rng: Rng | undefined;
  processLogits: GenerateOptions['processLogits'];
}

export interface RequestSettings extends Sampling {
  maxNewTokens: number;
  contextLength: number;
  endIds: readonly number[];
  tokenizer: Tokenizer | undefined;
  stops: string[];
  logprobs: boolean;
  reuse: boolean;
  /** What the model made of the option `input`. */
  input: unknown;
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

export function readPrompt(op: string, prompt: unknown): number[] {
  const ids = readIdList(op, 'the prompt', prompt);
  return ids.length > 0 ? ids : fail(op, 'ARGUMENT', 'the prompt is empty');
}

function readEndIds(op: string, value: unknown): number[] | undefined {
  return value === undefined ? undefined : readIds(op, 'eosTokenId', value);
}

function readBatched(op: string, batched: unknown): Batched {
  if (batched === undefined || batched === 'right' || typeof batched === 'boolean') return batched;
  return refuse(op, 'batched', "true, false or 'right'", batched);
}

function readCacheOptions(op: string, options: unknown): CacheOptions {
  const given = readOptions(`${op}: cache`, options, ['heads', 'headSize', 'dtype']);
  const number = numberReader(op, given);
  const { dtype } = given;
  if (dtype !== undefined && dtype !== 'float16' && dtype !== 'float32') {
    refuse(op, "the cache's dtype", 'float16 or float32', dtype);
  }
  return { heads: number('heads', SIZE), headSize: number('headSize', SIZE), dtype };
}

function readMaxKeptBytes(op: string, reuse: unknown): number | undefined {
  if (reuse === false) return undefined;
  const { maxBytes } = readOptions(`${op}: reuse`, reuse === true ? {} : reuse, ['maxBytes']);
  return readAmount(op, 'reuse.maxBytes', maxBytes, DEFAULT_KEPT_BYTES);
}

function readTokenizer(op: string, value: unknown): Tokenizer | undefined {
  const tokenizer = value as Tokenizer | undefined;
  if (tokenizer === undefined || typeof tokenizer?.decode === 'function') return tokenizer;
  return refuse(op, 'tokenizer', 'an object with the method decode', value);
}

const DECODER_OPTIONS = [
  'maxBatchSize',
  'maxTokens',
  'maxQueue',
  'contextLength',
  'eosTokenId',
  'tokenizer',
  'encoder',
  'reuse',
  'batched',
  'cache',
] as const;

export function readDecoderOptions(op: string, options: unknown) {
  const given = readOptions(op, options, DECODER_OPTIONS);
  const maxKeptBytes = readMaxKeptBytes(op, given.reuse);
  const defaults: Defaults = {
    endIds: readEndIds(op, given.eosTokenId) ?? [],
    tokenizer: readTokenizer(op, given.tokenizer),
    limits: {
      maxBatchSize: readCount(op, 'maxBatchSize', given.maxBatchSize, 8),
      maxTokens: readCount(op, 'maxTokens', given.maxTokens, Infinity),
      maxQueue: readCount(op, 'maxQueue', given.maxQueue, Infinity),
      contextLength: readCount(op, 'contextLength', given.contextLength, Infinity),
      // A cache depends on the encoder's input, so it serves no other request.
      maxKeptBytes: given.encoder === undefined ? maxKeptBytes : undefined,
    },
  };
  return {
    defaults,
    encoder: given.encoder,
    batched: readBatched(op, given.batched),
    cache: readCacheOptions(op, given.cache),
  };
}

function readStops(op: string, stop: unknown): string[] {
  const stops: unknown[] = Array.isArray(stop) ? stop : stop === undefined ? [] : [stop];
  return Array.from(stops, (each) =>
    typeof each === 'string' && each !== '' ? each : refuse(op, 'stop', 'some text', each),
  );
}

const REQUEST_OPTIONS = [
  'maxNewTokens',
  'temperature',
  'topK',
  'topP',
  'repetitionPenalty',
  'seed',
  'processLogits',
  'eosTokenId',
  'stop',
  'logprobs',
  'reuse',
  'input',
  'signal',
] as const;

export function readRequestOptions(
  op: string,
  options: unknown,
  { endIds, tokenizer, limits }: Defaults,
  readInput: (input: unknown) => unknown,
): RequestSettings {
  const given = readOptions(op, options, REQUEST_OPTIONS);
  const number = numberReader(op, given);
  const { seed, processLogits } = given as GenerateOptions;
  if (processLogits !== undefined && typeof processLogits !== 'function') {
    refuse(op, 'processLogits', 'a function', processLogits);
  }
  const stops = readStops(op, given.stop);
  if (!tokenizer && (op === 'streamText' || stops.length > 0)) {
    const what = stops.length > 0 ? 'stop' : 'text';
    fail(op, 'ARGUMENT', `${what} needs the option tokenizer of createDecoder`);
  }
  return {
    maxNewTokens: number('maxNewTokens', COUNT) ?? 128,
    contextLength: limits.contextLength,
    temperature: number('temperature', AMOUNT) ?? 0,
    topK: number('topK', COUNT) || Infinity,
    topP: number('topP', FRACTION) ?? 1,
    repetitionPenalty: number('repetitionPenalty', FACTOR) ?? 1,
    rng: seed === undefined ? undefined : createRng(seed),
    processLogits,
    endIds: readEndIds(op, given.eosTokenId) ?? endIds,
    tokenizer,
    stops,
    logprobs: readFlag(op, 'logprobs', given.logprobs),
    reuse: readFlag(op, 'reuse', given.reuse, true) && limits.maxKeptBytes !== undefined,
    input: readInput(given.input),
    signal: readSignal(op, given.signal),
  };
}
