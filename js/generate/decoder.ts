// The decoder: its methods, and how its parts fit together.
import { checkSession } from '../adapters/onnx-session.js';
import type { OnnxRuntime, OnnxSession } from '../adapters/onnx-types.js';
import { checkRuntime } from '../adapters/shared.js';
import { OpenRequests } from '../async/open-requests.js';
import { fail } from '../base/errors.js';
import type { Padding } from './onnx/cache.js';
import { DecoderOnlyModel } from './onnx/decoder-only.js';
import { DecoderSession } from './onnx/session.js';
import { readSignature, type Signature } from './onnx/signature.js';
import { readDecoderOptions, readPrompt, readRequestOptions } from './options.js';
import { Request, streamOf } from './request.js';
import { Scheduler } from './scheduler.js';
import type { Decoder, DecoderOptions, Generation } from './types.js';

/** How the model takes padding, if that is known without a trial. */
function knownPadding(given: Padding | undefined, signature: Signature, maxBatchSize: number) {
  const obstacle = signature.obstacleToBatching;
  if (obstacle && given !== undefined && given !== 'none') {
    fail('createDecoder', 'ARGUMENT', `the model cannot be batched, since ${obstacle}`);
  }
  return obstacle || maxBatchSize === 1 ? 'none' : given;
}

/**
 * Makes a decoder, which generates text for many prompts at once with one decoder-only ONNX model.
 * Each run of the model gives every running request its next token, and requests join and leave
 * between runs. A request's tokens do not depend on the other requests, apart from float rounding.
 *
 * The model takes `input_ids` and `past_key_values.N.key` and `.value`, and gives `logits` and
 * `present.N.key` and `.value`. The decoder works with token ids, so the tokenizer and any chat
 * template are yours.
 *
 * @example
 * import { readFileSync } from 'node:fs';
 * import { Tokenizer } from '@huggingface/tokenizers';
 * import * as ort from 'onnxruntime-node';
 * import { createDecoder } from 'tensordict-wasm/generate';
 *
 * const tokenizer = new Tokenizer(JSON.parse(readFileSync('SmolLM2/tokenizer.json', 'utf8')), {});
 * const session = await ort.InferenceSession.create('SmolLM2/model.onnx');
 * const decoder = createDecoder(ort, session, { eosTokenId: 2 });
 * const { ids } = tokenizer.encode('One, two, three,');
 * const { tokens } = await decoder.generate(ids, { maxNewTokens: 4 });
 * console.log(tokenizer.decode(tokens)); // four, five,
 */
export function createDecoder(
  ort: OnnxRuntime<unknown>,
  session: OnnxSession,
  options?: DecoderOptions,
): Decoder {
  checkRuntime('createDecoder', ort?.Tensor, 'ONNX Runtime');
  checkSession('createDecoder', session);
  const { limits, endIds, padding, cache } = readDecoderOptions('createDecoder', options);
  const signature = readSignature(session, cache);
  const shutdown = new AbortController();
  const whenShutDown = new Promise((resolve) => shutdown.signal.addEventListener('abort', resolve));
  const model = new DecoderOnlyModel(
    new DecoderSession(ort, session, signature, shutdown.signal),
    knownPadding(padding, signature, limits.maxBatchSize),
  );
  const scheduler = new Scheduler(model, limits);
  const requests = new OpenRequests('decoder');

  /** A refusal is not thrown: it rejects `result`, and there is then no request. */
  function submit(op: string, prompt: unknown, requestOptions: unknown) {
    let request: Request | undefined;
    const result = new Promise<Generation>((resolve) => {
      try {
        const settings = readRequestOptions(op, requestOptions, endIds);
        const ids = readPrompt(op, prompt);
        requests.checkOpen(op);
        request = new Request(requests, op, ids, settings, (each) => scheduler.remove(each));
      } catch (error) {
        requests.counts.failed++;
        throw error;
      }
      request.watch(request.settings.signal);
      scheduler.add(request);
      resolve(request.result);
    });
    return { request, result };
  }

  return {
    generate: (ids, requestOptions) => submit('generate', ids, requestOptions).result,
    stream(ids, requestOptions) {
      const { request, result } = submit('stream', ids, requestOptions);
      return streamOf(request, result);
    },
    stats: () => ({
      queued: scheduler.waiting.size,
      running: scheduler.running.size,
      completed: requests.counts.completed,
      failed: requests.counts.failed + requests.counts.cancelled,
      steps: scheduler.steps,
      generatedTokens: scheduler.generatedTokens,
      batched: model.isBatched,
    }),
    async close(closeOptions?: unknown) {
      requests.close(closeOptions);
      if (requests.abortError) shutdown.abort(requests.abortError);
      await Promise.race([scheduler.work, whenShutDown]);
    },
  };
}
