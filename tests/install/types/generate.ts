// Compiled, never run. A result's type follows the options of the decoder and of the request.
import { createDecoder, mergeOverlaps } from 'tensordict-wasm/generate';
import type { Generation, Tokenizer } from 'tensordict-wasm/generate';

declare const ort: Parameters<typeof createDecoder>[0];
declare const session: Parameters<typeof createDecoder>[1];
declare const tokenizer: Tokenizer;

export async function useIds(): Promise<void> {
  const decoder = createDecoder(ort, session, { encoder: session, reuse: { maxBytes: 1e6 } });
  const result = await decoder.generate([0], { input: { input_ids: [1, 2] } });
  result satisfies Generation;
  // @ts-expect-error Only a tokenizer makes the text certain.
  result.text satisfies string;
  // @ts-expect-error They were not asked for.
  result.logprobs satisfies number[];
  for await (const id of decoder.stream(BigInt64Array.of(1n))) id satisfies number;
  mergeOverlaps([result.tokens, Int32Array.of(1)]) satisfies number[];
  // @ts-expect-error A prompt is ids.
  await decoder.generate('Hello');
}

export async function useText(): Promise<void> {
  const decoder = createDecoder(ort, session, { tokenizer, contextLength: 512 });
  const { text, logprobs } = await decoder.generate([1], {
    stop: ['\n'],
    logprobs: true,
    processLogits: (logits, tokens) => logits.fill(-Infinity, tokens.length),
  });
  text satisfies string;
  logprobs satisfies number[];
  const stream = decoder.streamText([1], { reuse: false });
  for await (const piece of stream) piece satisfies string;
  (await stream.result).text satisfies string;
}
