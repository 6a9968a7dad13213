// The decoder: its methods, and how its parts fit together.
import { checkSession } from '../adapters/onnx-session.js';
import type { OnnxRuntime, OnnxSession } from '../adapters/onnx-types.js';
import { checkRuntime } from '../adapters/shared.js';
import { fail } from '../base/errors.js';
import { TensorDictError } from '../index.js';
import { Aborts } from './aborts.js';
import type { Padding } from './cache.js';
import { Model } from './model.js';
import { readAbort, readDecoderOptions, readPrompt, readRequestOptions } from './options.js';
import { Request, streamOf } from './request.js';
import { Scheduler } from './scheduler.js';
import { readSignature, type Signature } from './signature.js';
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
  const scheduler = new Scheduler(
    new Model(ort, session, signature, shutdown.signal),
    limits,
    knownPadding(padding, signature, limits.maxBatchSize),
  );
  const aborts = new Aborts();
  const counts = { completed: 0, failed: 0 };
  let isClosed = false;

  function onSettled(request: Request, isFulfilled: boolean): void {
    counts[isFulfilled ? 'completed' : 'failed']++;
    scheduler.remove(request);
    aborts.unwatch(request);
  }

  /** A refusal is not thrown: it rejects `result`, and there is then no request. */
  function submit(op: string, prompt: unknown, requestOptions: unknown) {
    let request: Request | undefined;
    const result = new Promise<Generation>((resolve) => {
      try {
        const settings = readRequestOptions(op, requestOptions, endIds);
        const candidate = new Request(op, readPrompt(op, prompt), settings, onSettled);
        if (isClosed) fail(op, 'DISPOSED', 'the decoder is closed');
        settings.signal?.throwIfAborted();
        scheduler.add(candidate);
        request = candidate;
      } catch (error) {
        counts.failed++;
        throw error;
      }
      if (!request.isSettled) aborts.watch(request);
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
      ...counts,
      steps: scheduler.steps,
      generatedTokens: scheduler.generatedTokens,
      batched: scheduler.padding && scheduler.padding !== 'none',
    }),
    async close(closeOptions?: unknown) {
      const shouldAbort = readAbort(closeOptions);
      isClosed = true;
      if (shouldAbort) {
        shutdown.abort(new TensorDictError('DISPOSED', 'close: the decoder was closed with abort'));
        scheduler.failAll(shutdown.signal.reason);
      }
      await Promise.race([scheduler.work, whenShutDown]);
    },
  };
}
