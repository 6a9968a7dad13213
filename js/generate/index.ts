// Text generation: many prompts at once through one ONNX model, with or without an encoder.
export { createDecoder } from './decoder.js';
export { mergeOverlaps } from './merge-overlaps.js';
export type {
  CacheOptions,
  Decoder,
  DecoderOptions,
  DecoderStats,
  GenerateOptions,
  Generation,
  Prompt,
  TextGeneration,
  Tokenizer,
  TokenStream,
} from './types.js';
