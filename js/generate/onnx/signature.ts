// What a decoder's session takes and gives. One that cannot be fed rightly is refused here, by name.
import { isFixed, showShape } from '../../adapters/onnx-session.js';
import type { Metadata, OnnxSession } from '../../adapters/onnx-types.js';
import { fail } from '../../base/errors.js';
import type { DType } from '../../index.js';
import type { CacheOptions } from '../types.js';

const op = 'createDecoder';

/** The inputs beside the cache, with the dtypes that they have where a session does not say. */
const USUAL_DTYPES = {
  input_ids: 'int64',
  attention_mask: 'int64',
  position_ids: 'int64',
  use_cache_branch: 'bool',
  num_logits_to_keep: 'int64',
} as const;

const CACHE_INPUT = /^past_key_values\.\d+\.(key|value)$/;

export type InputName = keyof typeof USUAL_DTYPES;

/** One layer's keys or its values, of the shape `[rows, heads, length, headSize]`. */
export interface CachePart {
  input: string;
  output: string;
  heads: number;
  headSize: number;
  dtype: DType;
}

export interface Signature {
  /** The inputs beside the cache. */
  inputs: Map<InputName, DType>;
  parts: CachePart[];
  takesOneToken: boolean;
  /** Why rows cannot share a run, if the session shows it. */
  obstacleToBatching: string | undefined;
  vocabularySize: number | undefined;
}

function fixedSize(size: number | string | undefined): number | undefined {
  return isFixed(size) ? size : undefined;
}

function readPart({ name, type, shape = [] }: Metadata, given: CacheOptions): CachePart {
  // The runtime reports an unknown rank as an empty shape.
  if (shape.length > 0 && (shape.length !== 4 || isFixed(shape[2]))) {
    const expected = '[rows, heads, length, headSize], of any length';
    fail(op, 'SHAPE', `expected the input '${name}' to be ${expected}, got ${showShape(shape)}`);
  }
  const heads = fixedSize(shape[1]) ?? given.heads;
  const headSize = fixedSize(shape[3]) ?? given.headSize;
  if (heads === undefined || headSize === undefined) {
    const advice = 'give cache: { heads, headSize, dtype }';
    fail(op, 'ARGUMENT', `the session does not give the sizes of '${name}'; ${advice}`);
  }
  const dtype = (type ?? given.dtype ?? 'float32') as DType;
  return {
    input: name,
    output: name.replace('past_key_values', 'present'),
    heads,
    headSize,
    dtype,
  };
}

function checkPresent(side: 'input' | 'output', name: string, names: readonly string[]): void {
  if (names.includes(name)) return;
  const advice = 'expected a decoder-only model that was exported with its cache';
  fail(op, 'KEY', `the model has no ${side} '${name}'; ${advice}`);
}

export function readSignature(session: OnnxSession, given: CacheOptions): Signature {
  const { inputNames, outputNames, inputMetadata, outputMetadata } = session;
  const declared = (name: string): Metadata =>
    inputMetadata?.find((each) => each.name === name) ?? { name };
  const inputs: Signature['inputs'] = new Map();
  const parts: CachePart[] = [];
  for (const name of inputNames) {
    if (CACHE_INPUT.test(name)) {
      parts.push(readPart(declared(name), given));
    } else if (Object.hasOwn(USUAL_DTYPES, name)) {
      const known = name as InputName;
      inputs.set(known, (declared(name).type ?? USUAL_DTYPES[known]) as DType);
    } else {
      const known = `${Object.keys(USUAL_DTYPES).join(', ')} and past_key_values.N.key and .value`;
      fail(op, 'KEY', `cannot feed the model's input '${name}'; the known inputs are ${known}`);
    }
  }
  checkPresent('input', 'input_ids', inputNames);
  checkPresent('input', 'past_key_values.0.key', inputNames);
  checkPresent('output', 'logits', outputNames);
  for (const { output } of parts) checkPresent('output', output, outputNames);

  const { shape = [] } = declared('input_ids');
  const [rows, length] = [fixedSize(shape[0]), fixedSize(shape[1])];
  if ((rows ?? 1) !== 1 || (length ?? 1) !== 1) {
    fail(op, 'SHAPE', `the input 'input_ids' is fixed to ${showShape(shape)}, but its sizes vary`);
  }
  let obstacleToBatching;
  if (rows === 1) obstacleToBatching = "its input 'input_ids' takes one row";
  if (!inputs.has('attention_mask')) obstacleToBatching = "it has no input 'attention_mask'";
  const logits = outputMetadata?.find(({ name }) => name === 'logits');
  const vocabularySize = fixedSize(logits?.shape?.at(-1));
  return { inputs, parts, takesOneToken: length === 1, obstacleToBatching, vocabularySize };
}
