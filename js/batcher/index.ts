// The public API of the batcher.
export { createBatcher } from './create-batcher.js';
export type {
  Batcher,
  BatcherOptions,
  BatcherStats,
  BatcherWindows,
  MapOptions,
  Merge,
  Runner,
  SubmitOptions,
  TrimOptions,
  WindowDetails,
} from './types.js';
