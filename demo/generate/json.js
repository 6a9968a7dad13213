// Answers in JSON. Hugging Face's library knows which tokens a schema allows next, and the decoder's
// `processLogits` lets it rule out the others.
import { readFileSync } from 'node:fs';
import { Tensor } from '@huggingface/transformers';
import { StructuredOutputProcessor } from '@huggingface/transformers-structured-output';
import { wholeCharacters } from './whole-characters.js';

/** The library's setting that keeps a model from spending its tokens on white space. */
const ONE_LINE = {
  'x-guidance': { whitespace_flexible: false, item_separator: ', ', key_separator: ': ' },
};

/**
 * A small model may invent keys without end, so an object gets no others unless its schema says so.
 * @type {(key: string, value: any) => unknown}
 */
const closeObject = (_, value) =>
  value?.type === 'object' && value.properties ? { additionalProperties: false, ...value } : value;

/**
 * @param {string} file
 * @returns {Record<string, unknown>}
 */
export function readSchema(file) {
  try {
    return JSON.parse(readFileSync(file, 'utf8'), closeObject);
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    throw new Error(`cannot read a schema from ${file}: ${message}`, { cause: error });
  }
}

/**
 * Gives a maker of `processLogits`, with which an answer fits the schema. A grammar follows one
 * answer, so each request needs its own.
 * @param {Record<string, unknown>} schema
 * @param {import('@huggingface/transformers').PreTrainedTokenizer} tokenizer
 * @param {number} maxNewTokens
 * @returns {() => (logits: Float32Array, tokens: number[]) => void}
 */
export function fitting(schema, tokenizer, maxNewTokens) {
  const format = /** @type {const} */ ({
    type: 'json_schema',
    json_schema: { ...ONE_LINE, ...schema },
  });
  const keepCharactersWhole = wholeCharacters(tokenizer);
  const closers = tokenizer.convert_tokens_to_ids(['"', '}', ']', ',']);
  return () => {
    const grammar = new StructuredOutputProcessor(tokenizer, format);
    return (logits, tokens) => {
      grammar([tokens.map(BigInt)], new Tensor('float32', logits, [1, logits.length]));
      keepCharactersWhole(logits, tokens);
      // A small model may never end a string, a number or a list. So with half its tokens gone, it
      // must close each as soon as the schema allows.
      const closer = closers.find((id) => logits[id] > -Infinity);
      if (closer === undefined || tokens.length < maxNewTokens / 2) return;
      logits.fill(-Infinity);
      logits[closer] = 0;
    };
  };
}
