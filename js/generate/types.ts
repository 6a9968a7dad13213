// The public types of text generation.
import type { OnnxSession } from '../adapters/onnx-types.js';
import type { RecordSource, SubmitOptions, Tensor } from '../index.js';

type TokenIds = ArrayLike<number> | ArrayLike<bigint>;

/**
 * The token ids of one text, as an array, a TypedArray, or a tensor of the shape `[n]` or `[1, n]`.
 */
export type Prompt = (TokenIds & object) | Tensor | RecordSource;

/**
 * The layout of a model's key and value cache, for a session whose metadata does not give it. Each
 * tensor of the cache has the shape `[rows, heads, length, headSize]`.
 */
export interface CacheOptions {
  /** The number of key and value heads. */
  heads?: number;
  /** The number of elements in each head. */
  headSize?: number;
  /** The dtype of the cache. The default is `'float32'`. */
  dtype?: 'float16' | 'float32';
}

/**
 * The part of a tokenizer that a decoder uses. Those of `@huggingface/tokenizers` and of
 * Transformers.js fit as they are.
 */
export interface Tokenizer {
  /**
   * Gives the text of some ids. A decoder calls it with the last few ids of a text, and never with
   * none. To leave special tokens out of the text, wrap it as in this example.
   *
   * @example
   * import { readFileSync } from 'node:fs';
   * import { Tokenizer } from '@huggingface/tokenizers';
   * import * as ort from 'onnxruntime-node';
   * import { createDecoder } from 'tensordict-wasm/generate';
   *
   * const full = new Tokenizer(JSON.parse(readFileSync('SmolLM2/tokenizer.json', 'utf8')), {});
   * const session = await ort.InferenceSession.create('SmolLM2/model.onnx');
   * const decoder = createDecoder(ort, session, {
   *   tokenizer: {
   *     decode: (ids, options) => full.decode(ids, { ...options, skip_special_tokens: true }),
   *   },
   * });
   * const { text } = await decoder.generate(full.encode('One, two,').ids, { maxNewTokens: 1 });
   * console.log(text); // three
   */
  decode(ids: number[], options: { clean_up_tokenization_spaces: false }): string;
}

/** The options of {@link createDecoder}. */
export interface DecoderOptions {
  /** Turns on a result's `text`, the option `stop` and `streamText`. */
  tokenizer?: Tokenizer;
  /**
   * The encoder's session, for a model such as Whisper, T5 or Marian. The decoder's session is then
   * the export's `decoder_model_merged.onnx`. Each request gives the encoder's `input`, and its
   * prompt is the ids that the decoder starts from.
   */
  encoder?: OnnxSession;
  /**
   * The most tokens of a prompt and its answer together, which a model's `config.json` has as
   * `max_position_embeddings`. A longer prompt rejects with `LIMIT`, and an answer ends there with
   * `'length'`. A session does not show it, so by default there is no limit.
   */
  contextLength?: number;
  /**
   * The decoder keeps the caches of recent prompts and answers, and starts a prompt from its
   * longest kept prefix, or from one that a running request has. `maxBytes` bounds what is kept, and
   * is 128 MiB by default. The least recently used goes first, and `close` frees the rest. Kept
   * caches are in main memory, also for a model on the GPU.
   *
   * `false` turns this off. It is also off with an `encoder`, and wherever it would change a token.
   */
  reuse?: boolean | { maxBytes?: number };
  /** How many requests run at once. The others wait, in order of arrival. The default is 8. */
  maxBatchSize?: number;
  /**
   * The most tokens in the cache, counted as the running requests times the longest one's prompt
   * and `maxNewTokens`. This bounds the memory of running requests, but for an encoder's output. A
   * request waits until it fits, and one that could not fit even alone rejects with `LIMIT`. By
   * default there is no limit.
   */
  maxTokens?: number;
  /** How many requests may wait. One more rejects with `LIMIT`. By default there is no limit. */
  maxQueue?: number;
  /**
   * The id, or the ids, that end a text, for requests that name none. A model's
   * `generation_config.json` has them. By default there are none.
   */
  eosTokenId?: number | bigint | TokenIds;
  /**
   * Says how the model takes padding: `true` for the left, `'right'` for the right, and `false` for
   * not at all, which runs one request at a time. The wrong side gives wrong tokens, with no error.
   * By default, the decoder finds out with a few short runs before the first request. For a
   * model with an encoder and no mask for its own tokens, `true` lets rows of equal length share.
   */
  batched?: boolean | 'right';
  /** The layout of the cache. By default it is read from the session. */
  cache?: CacheOptions;
}

/** The options of one request to a decoder. */
export interface GenerateOptions extends SubmitOptions {
  /** The most tokens to add. The default is 128. */
  maxNewTokens?: number;
  /**
   * What to divide the logits by before a token is drawn, so that a higher value gives more varied
   * text. The default, 0, always takes the likeliest token, and `topK`, `topP` and `seed` then do
   * nothing.
   */
  temperature?: number;
  /**
   * Draws only among this many of the likeliest tokens, and any that tie with the last of them. The
   * default, 0, means all of them.
   */
  topK?: number;
  /**
   * Of the tokens that `topK` leaves, draws only among the fewest whose probabilities add up to
   * this. The default is 1.
   */
  topP?: number;
  /**
   * A value above 1 makes the tokens of the prompt and of the answer so far less likely. It divides
   * their positive logits, and multiplies their negative ones. The default is 1.
   */
  repetitionPenalty?: number;
  /** Makes the draws repeatable. Without it, they differ from run to run. */
  seed?: number | bigint;
  /**
   * The id, or the ids, that end this text. With `[]`, no id does. The default is the decoder's
   * `eosTokenId`.
   */
  eosTokenId?: number | bigint | TokenIds;
  /**
   * A string, or several, that end the text, also across tokens. `text` ends before the first that
   * appears in the answer, and `tokens` with the token that completed it. It needs a `tokenizer`.
   */
  stop?: string | readonly string[];
  /** With `true`, the result has `logprobs`. */
  logprobs?: boolean;
  /**
   * Edits this request's logits in place before each token is chosen, after the repetition penalty
   * and before the temperature. `-Infinity` rules a token out. `tokens` is the answer so far. It is
   * called once for each token, and may not be async. If it throws, or leaves no finite logit, only
   * this request is rejected.
   */
  processLogits?: (logits: Float32Array, tokens: number[]) => void;
  /**
   * With `false`, this request neither starts from another's cache nor leaves its own to others.
   * Use it where one user must not learn, from `reusedTokens` or from timing, how another's text
   * begins.
   */
  reuse?: boolean;
  /**
   * The encoder's inputs for one sample, in an object or a TensorDict, such as `{ input_ids }` or
   * `{ input_features }`. Each is anything that `tensor` takes, without the batch dimension or as a batch of one, and is
   * copied at once. A missing `attention_mask` is made, and keys that the encoder does not take are
   * ignored.
   */
  input?: object;
}

/** The result of one request to a decoder. */
export interface Generation {
  /** The new ids, without the prompt. If an id ended the text, it is the last of them. */
  tokens: number[];
  /**
   * This is `'eos'` if an id ended the text, `'stop'` if a stop string did, and `'length'` if it
   * reached `maxNewTokens` or `contextLength`.
   */
  finishReason: 'eos' | 'stop' | 'length';
  /** How many tokens of the prompt the model did not read, since their cache was there already. */
  reusedTokens: number;
  /** The answer as text, if the decoder has a `tokenizer`. */
  text?: string;
  /**
   * With the option `logprobs`, the natural logarithm of each token's probability. It is the
   * model's own, before the penalty, `processLogits` and the temperature.
   */
  logprobs?: number[];
}

/** The result of one request to a decoder that has a `tokenizer`. */
export interface TextGeneration extends Generation {
  /**
   * The new tokens' text as it follows the prompt, so it may start with a space. It has neither the
   * end token nor the stop string. If the answer ends inside a character, the text ends as the
   * tokenizer shows that, usually with U+FFFD.
   */
  text: string;
}

/** Options that ask for `logprobs`, and what they add to a result. */
type AskingLogprobs = GenerateOptions & { logprobs: true };
type WithLogprobs<Result> = Result & { logprobs: number[] };

/**
 * An async iterator of the new ids, or of the pieces of their text, as they come. After a fault or
 * an abort, it gives those that it has, and then throws.
 */
export interface TokenStream<
  Result = Generation,
  Item = number,
> extends AsyncIterableIterator<Item> {
  /**
   * A promise of what `generate` would give. Leaving the stream early rejects it with `DISPOSED`,
   * which you need not handle.
   */
  readonly result: Promise<Result>;
  /**
   * Cancels the request. A `for await` loop calls it for you when you leave the loop early.
   *
   * @example
   * import * as ort from 'onnxruntime-node';
   * import { createDecoder } from 'tensordict-wasm/generate';
   *
   * const decoder = createDecoder(ort, await ort.InferenceSession.create('decoder.onnx'));
   * const stream = decoder.stream([5, 9, 7]);
   * await stream.return();
   * console.log(await stream.result.catch((error) => error.code)); // DISPOSED
   */
  return(): Promise<IteratorResult<Item, undefined>>;
}

/** The counts that a decoder's `stats()` gives. */
export interface DecoderStats {
  /** The number of requests that are waiting now. */
  queued: number;
  /** The number of requests that are running now. */
  running: number;
  /** The number of requests that have finished. */
  completed: number;
  /** The number of requests that were refused, that met a fault, or that `close` rejected. */
  failed: number;
  /** The number of requests whose signal aborted, or whose stream was left early. */
  cancelled: number;
  /** The number of runs of the model that continued answers, each by one token. */
  steps: number;
  /** The number of tokens in the prompts of the requests that have started. */
  promptTokens: number;
  /** How many of `promptTokens` the model did not have to read. */
  reusedTokens: number;
  /** The number of new tokens so far, over all requests. */
  generatedTokens: number;
  /**
   * Says whether requests share the model's runs. It is `undefined` until the first request has
   * made the decoder find out.
   */
  batched: boolean | undefined;
}

/** A queue that generates text for many prompts with one model. {@link createDecoder} makes one. */
export interface Decoder<Result extends Generation = Generation> {
  /** With `logprobs: true`, the result has them. */
  generate(ids: Prompt, options: AskingLogprobs): Promise<WithLogprobs<Result>>;
  /**
   * Continues a prompt, and gives a promise of the new ids. It copies the prompt before it returns.
   * An empty prompt, or an id outside the vocabulary, rejects only this request.
   *
   * @example
   * import * as ort from 'onnxruntime-node';
   * import { createDecoder } from 'tensordict-wasm/generate';
   *
   * const decoder = createDecoder(ort, await ort.InferenceSession.create('decoder.onnx'));
   * const { tokens, finishReason } = await decoder.generate([5, 9, 7], { maxNewTokens: 3 });
   * console.log(tokens.length, finishReason); // 3 length
   */
  generate(ids: Prompt, options?: GenerateOptions): Promise<Result>;
  /** With `logprobs: true`, the stream's `result` has them. */
  stream(ids: Prompt, options: AskingLogprobs): TokenStream<WithLogprobs<Result>>;
  /**
   * Continues a prompt as `generate` does, but gives each new id as it comes. It starts at once and
   * keeps the ids that you have not read, so a slow reader holds up nobody. Leaving the loop early
   * cancels the request.
   *
   * @example
   * import * as ort from 'onnxruntime-node';
   * import { createDecoder } from 'tensordict-wasm/generate';
   *
   * const decoder = createDecoder(ort, await ort.InferenceSession.create('decoder.onnx'));
   * const tokens = [];
   * for await (const id of decoder.stream([5, 9, 7], { maxNewTokens: 3 })) {
   *   tokens.push(id);
   * }
   * console.log(tokens.length); // 3
   */
  stream(ids: Prompt, options?: GenerateOptions): TokenStream<Result>;
  /** With `logprobs: true`, the stream's `result` has them. */
  streamText(
    ids: Prompt,
    options: AskingLogprobs,
  ): TokenStream<WithLogprobs<TextGeneration>, string>;
  /**
   * Continues a prompt as `stream` does, but gives pieces of text, which add up to the result's
   * `text`. Part of a character, and what may be the start of a stop string, wait for the tokens
   * that settle them. It needs a `tokenizer`.
   *
   * @example
   * import { readFileSync } from 'node:fs';
   * import { Tokenizer } from '@huggingface/tokenizers';
   * import * as ort from 'onnxruntime-node';
   * import { createDecoder } from 'tensordict-wasm/generate';
   *
   * const tokenizer = new Tokenizer(JSON.parse(readFileSync('SmolLM2/tokenizer.json', 'utf8')), {});
   * const session = await ort.InferenceSession.create('SmolLM2/model.onnx');
   * const decoder = createDecoder(ort, session, { tokenizer });
   * const { ids } = tokenizer.encode('One, two, three,');
   * const pieces = [];
   * for await (const piece of decoder.streamText(ids, { stop: ', six' })) pieces.push(piece);
   * console.log(pieces); // [ ' four', ', five' ]
   */
  streamText(ids: Prompt, options?: GenerateOptions): TokenStream<TextGeneration, string>;
  /**
   * Gives counts of the requests and tokens so far.
   *
   * @example
   * import * as ort from 'onnxruntime-node';
   * import { createDecoder } from 'tensordict-wasm/generate';
   *
   * const decoder = createDecoder(ort, await ort.InferenceSession.create('decoder.onnx'));
   * await decoder.generate([5, 9, 7], { maxNewTokens: 2 });
   * const { completed, generatedTokens } = decoder.stats();
   * console.log(completed, generatedTokens); // 1 2
   */
  stats(): DecoderStats;
  /**
   * With `{ abort: true }`, closing also rejects everything that waits or runs with `DISPOSED`, and
   * resolves at once, though the session may still be in its last run.
   */
  close(options: { abort?: boolean } | undefined): Promise<void>;
  /**
   * Closes the decoder, so that it takes no new requests. It resolves when the requests under way
   * have settled, and frees the kept caches. The session is still yours to release.
   *
   * @example
   * import * as ort from 'onnxruntime-node';
   * import { createDecoder } from 'tensordict-wasm/generate';
   *
   * const decoder = createDecoder(ort, await ort.InferenceSession.create('decoder.onnx'));
   * await decoder.close();
   * console.log(await decoder.generate([5, 9, 7]).catch((error) => error.code)); // DISPOSED
   */
  close(): Promise<void>;
}
