// The decoder: its methods, and how its parts fit together.
import { checkSession } from '../adapters/onnx-session.js';
import type { OnnxRuntime, OnnxSession } from '../adapters/onnx-types.js';
import { checkRuntime } from '../adapters/shared.js';
import { OpenRequests } from '../async/open-requests.js';
import type { Model } from './model.js';
import { DecoderOnlyModel } from './onnx/decoder-only.js';
import { EncoderDecoderModel } from './onnx/encoder-decoder.js';
import { Runtime } from './onnx/runtime.js';
import { DecoderSession } from './onnx/session.js';
import { readSignature } from './onnx/signature.js';
import { readDecoderOptions, readPrompt, readRequestOptions } from './requests/options.js';
import type { Defaults } from './requests/options.js';
import { Request } from './requests/request.js';
import { streamOf } from './requests/stream.js';
import { Scheduler } from './scheduling/scheduler.js';
import type { Decoder, DecoderOptions, Generation, TextGeneration, Tokenizer } from './types.js';

/** With a `tokenizer`, each result has its `text`. */
export function createDecoder(
  ort: OnnxRuntime<unknown>,
  session: OnnxSession,
  options: DecoderOptions & { tokenizer: Tokenizer },
): Decoder<TextGeneration>;
/**
 * Makes a decoder, which generates text for many prompts at once with one ONNX model. Each run of
 * the model gives every running request its next token, and requests join and leave between runs.
 * A request gets the tokens of a plain loop, whatever the other requests and whatever was kept
 * before it, apart from float rounding.
 *
 * The model takes `input_ids` and `past_key_values.N.key` and `.value`, and gives `logits` and
 * `present.N.key` and `.value`. With the option `encoder`, it is the merged decoder of a model such
 * as Whisper or T5. Prompts are token ids, so the tokenizer and any chat template are yours.
 *
 * @example
 * import { readFileSync } from 'node:fs';
 * import { Tokenizer } from '@huggingface/tokenizers';
 * import * as ort from 'onnxruntime-node';
 * import { createDecoder } from 'tensordict-wasm/generate';
 *
 * const tokenizer = new Tokenizer(JSON.parse(readFileSync('SmolLM2/tokenizer.json', 'utf8')), {});
 * const session = await ort.InferenceSession.create('SmolLM2/model.onnx');
 * const decoder = createDecoder(ort, session, { tokenizer, eosTokenId: 2 });
 * const { ids } = tokenizer.encode('One, two, three,');
 * const { text } = await decoder.generate(ids, { maxNewTokens: 4 });
 * console.log(text); // four, five,
 */
export function createDecoder(
  ort: OnnxRuntime<unknown>,
  session: OnnxSession,
  options?: DecoderOptions,
): Decoder;
export function createDecoder(
  ort: OnnxRuntime<unknown>,
  session: OnnxSession,
  options?: DecoderOptions,
): Decoder {
  const op = 'createDecoder';
  checkRuntime(op, ort?.Tensor, 'ONNX Runtime');
  checkSession(op, session);
  const { defaults, encoder, batched, cache } = readDecoderOptions(op, options);
  if (encoder !== undefined) checkSession(`${op}: encoder`, encoder);
  const signature = readSignature(session, cache, encoder !== undefined);
  const shutdown = new AbortController();
  const decoding = new DecoderSession(new Runtime(ort, shutdown.signal), session, signature);
  const model = encoder
    ? new EncoderDecoderModel(decoding, encoder, defaults.limits, batched)
    : new DecoderOnlyModel(decoding, defaults.limits, batched);
  return decoderOf(model, defaults, shutdown);
}

/** Aborting `shutdown` stops the model's runs. */
function decoderOf(model: Model, defaults: Defaults, shutdown: AbortController): Decoder {
  const scheduler = new Scheduler(model, defaults.limits);
  const requests = new OpenRequests('decoder');
  const whenShutDown = new Promise((resolve) => shutdown.signal.addEventListener('abort', resolve));

  /** A refusal is not thrown: it rejects `result`, and there may then be no request. */
  function submit(op: string, prompt: unknown, options: unknown) {
    let request: Request | undefined;
    const result = new Promise<Generation>((resolve) => {
      try {
        const readInput = (input: unknown) => model.readInput(op, input);
        const settings = readRequestOptions(op, options, defaults, readInput);
        const ids = readPrompt(op, prompt);
        requests.checkOpen(op);
        request = new Request(requests, op, ids, settings, (each) => scheduler.remove(each));
      } catch (error) {
        requests.counts.failed++;
        throw error;
      }
      request.watch(request.settings.signal);
      if (!request.isSettled) request.attempt(() => scheduler.add(request!));
      resolve(request.result);
    });
    return { request, result };
  }

  const decoder = {
    generate: (ids: unknown, options?: unknown) => submit('generate', ids, options).result,
    stream(ids: unknown, options?: unknown) {
      const { request, result } = submit('stream', ids, options);
      return streamOf(request, result, request?.tokens);
    },
    streamText(ids: unknown, options?: unknown) {
      const { request, result } = submit('streamText', ids, options);
      return streamOf(request, result, request?.text?.pieces);
    },
    stats: () => ({
      ...scheduler.stats(),
      ...requests.counts,
      batched: model.sharing && model.sharing !== 'none',
    }),
    async close(options?: unknown) {
      requests.close(options);
      if (requests.abortError) shutdown.abort(requests.abortError);
      await Promise.race([scheduler.drain(), whenShutDown]);
    },
  };
  // The options decide which fields a result has, and the public types follow them.
  return decoder as Decoder;
}
