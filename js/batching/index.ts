// The public API of batching.
export { createBatcher } from './batcher.js';
export { collate, uncollate } from './collate.js';
export { planBatches } from './plan.js';
export type {
  Batcher,
  BatcherOptions,
  BatcherStats,
  CollateOptions,
  FieldOptions,
  MapOptions,
  PaddingOptions,
  PlanOptions,
  Row,
  SubmitOptions,
  TrimOptions,
} from './types.js';
