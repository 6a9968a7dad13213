// What a decoder's session takes and gives. One that cannot be fed rightly is refused here, by name.
import { isFixed, readMetadata, showShape } from '../../adapters/onnx-session.js';
import type { Metadata, OnnxSession } from '../../adapters/onnx-types.js';
import { fail } from '../../base/errors.js';
import type { DType } from '../../index.js';
import type { CacheOptions } from '../types.js';

const op = 'createDecoder';

/** The inputs that are made for each run, with their dtypes where a session does not say. */
const USUAL_DTYPES = {
  input_ids: 'int64',
  attention_mask: 'int64',
  decoder_attention_mask: 'int64',
  position_ids: 'int64',
  cache_position: 'int64',
  use_cache_branch: 'bool',
  num_logits_to_keep: 'int64',
} as const;

const ENCODER_STATES = 'encoder_hidden_states';
const ENCODER_MASK = 'encoder_attention_mask';
const CACHE_INPUT = /^past_key_values\.\d+\.(decoder\.)?(key|value)$/;
const CROSS_CACHE_INPUT = /^past_key_values\.\d+\.encoder\.(key|value)$/;

export type InputName = keyof typeof USUAL_DTYPES;

/** One layer's keys or its values, of the shape `[rows, heads, length, headSize]`. */
export interface CachePart {
  input: string;
  output: string;
  heads: number;
  headSize: number;
  /** The length to feed before there is a cache: 0, unless it is fixed. */
  firstLength: number;
  dtype: DType;
}

export interface Signature {
  /** The inputs that are made for each run. */
  inputs: Map<InputName, DType>;
  /** The cache of the decoder's own tokens. */
  parts: CachePart[];
  /** The cache of the encoder's output, which a row's first run gives and no later run changes. */
  crossParts: CachePart[];
  /** The inputs that hold an encoder's work: its output, any mask for that, and `crossParts`. */
  encoded: string[];
  /** The dtype of the mask for the encoder's output, if the decoder takes one. */
  encoderMaskDType: DType | undefined;
  /** The length of the encoder's output, if that is fixed. */
  encodedLength: number | undefined;
  hasMask: boolean;
  takesOneToken: boolean;
  takesOneRow: boolean;
  vocabularySize: number | undefined;
}

function fixedSize(size: number | string | undefined): number | undefined {
  return isFixed(size) ? size : undefined;
}

/** The shape is empty where the session does not give it, as it is for an unknown rank. */
export function describe(session: OnnxSession, side: 'input' | 'output', name: string) {
  const found: Partial<Metadata> | undefined = readMetadata(session, side)?.find(
    (each) => each.name === name,
  );
  return { dtype: found?.type as DType | undefined, shape: found?.shape ?? [] };
}

function readPart(session: OnnxSession, input: string, given: CacheOptions): CachePart {
  const { dtype, shape } = describe(session, 'input', input);
  if (shape.length > 0 && (shape.length !== 4 || (isFixed(shape[2]) && CACHE_INPUT.test(input)))) {
    const expected = '[rows, heads, length, headSize], of any length';
    fail(op, 'SHAPE', `expected the input '${input}' to be ${expected}, got ${showShape(shape)}`);
  }
  const heads = fixedSize(shape[1]) ?? given.heads;
  const headSize = fixedSize(shape[3]) ?? given.headSize;
  if (heads === undefined || headSize === undefined) {
    const advice =
      "give cache: { heads, headSize, dtype }, which the model's config has as " +
      'num_key_value_heads, and head_dim or head_size';
    fail(op, 'ARGUMENT', `the session does not give the sizes of '${input}'; ${advice}`);
  }
  const output = input.replace('past_key_values', 'present');
  const firstLength = fixedSize(shape[2]) ?? 0;
  return { input, output, heads, headSize, firstLength, dtype: dtype ?? given.dtype ?? 'float32' };
}

function checkNames({ inputNames, outputNames }: OnnxSession, hasEncoder: boolean): void {
  if (!hasEncoder && inputNames.includes(ENCODER_STATES)) {
    const advice = "give the encoder's session as the option encoder";
    fail(op, 'KEY', `the model takes '${ENCODER_STATES}'; ${advice}`);
  }
  for (const name of inputNames) {
    if (CACHE_INPUT.test(name) || Object.hasOwn(USUAL_DTYPES, name)) continue;
    const isEncoded = [ENCODER_STATES, ENCODER_MASK].includes(name) || CROSS_CACHE_INPUT.test(name);
    if (hasEncoder && isEncoded) continue;
    const known = `${Object.keys(USUAL_DTYPES).join(', ')} and past_key_values.N.key and .value`;
    fail(op, 'KEY', `cannot feed the model's input '${name}'; the known inputs are ${known}`);
  }
  const [needed, advice] = hasEncoder
    ? [
        [ENCODER_STATES, 'use_cache_branch'],
        'with an encoder, expected the decoder_model_merged.onnx of an export with its cache',
      ]
    : [[], 'expected a decoder-only model that was exported with its cache'];
  // A decoder that keeps no cache of the encoder's output, such as GPT-2's, has the plain names.
  const firstKey = inputNames.find((name) => CACHE_INPUT.test(name)) ?? 'past_key_values.0.key';
  const caches = inputNames.filter((name) => name.startsWith('past_key_values.'));
  const presents = caches.map((name) => name.replace('past_key_values', 'present'));
  const input = ['input_ids', ...needed, firstKey].find((name) => !inputNames.includes(name));
  if (input) fail(op, 'KEY', `the model has no input '${input}'; ${advice}`);
  const output = ['logits', ...presents].find((name) => !outputNames.includes(name));
  if (output) fail(op, 'KEY', `the model has no output '${output}'; ${advice}`);
}

export function readSignature(
  session: OnnxSession,
  given: CacheOptions,
  hasEncoder: boolean,
): Signature {
  checkNames(session, hasEncoder);
  const { inputNames } = session;
  const partsLike = (pattern: RegExp): CachePart[] =>
    inputNames.filter((name) => pattern.test(name)).map((name) => readPart(session, name, given));
  const crossParts = partsLike(CROSS_CACHE_INPUT);
  const made = inputNames.filter((name): name is InputName => Object.hasOwn(USUAL_DTYPES, name));
  const inputs = new Map(
    made.map((name) => [name, describe(session, 'input', name).dtype ?? USUAL_DTYPES[name]]),
  );

  const { shape } = describe(session, 'input', 'input_ids');
  const [rows, length] = [fixedSize(shape[0]), fixedSize(shape[1])];
  if ((rows ?? 1) !== 1 || (length ?? 1) !== 1) {
    fail(op, 'SHAPE', `the input 'input_ids' is fixed to ${showShape(shape)}, but its sizes vary`);
  }
  return {
    inputs,
    parts: partsLike(CACHE_INPUT),
    crossParts,
    encoded: [
      ...[ENCODER_STATES, ENCODER_MASK].filter((name) => inputNames.includes(name)),
      ...crossParts.map(({ input }) => input),
    ],
    encoderMaskDType: inputNames.includes(ENCODER_MASK)
      ? (describe(session, 'input', ENCODER_MASK).dtype ?? 'int64')
      : undefined,
    encodedLength: fixedSize(describe(session, 'input', ENCODER_STATES).shape[1]),
    hasMask: inputs.has('attention_mask') || inputs.has('decoder_attention_mask'),
    takesOneToken: length === 1,
    takesOneRow: rows === 1,
    vocabularySize: fixedSize(describe(session, 'output', 'logits').shape.at(-1)),
  };
}
