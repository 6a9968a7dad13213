// The public API of the batcher.
export { createBatcher } from './create-batcher.js';
export type {
  Batcher,
  BatcherOptions,
  BatcherStats,
  MapOptions,
  Runner,
  SubmitOptions,
  TrimOptions,
} from './types.js';
