// The public API of collating and planning.
export { collate } from './collate.js';
export { planBatches } from './plan-batches.js';
export { planWindows } from './plan-windows.js';
export { uncollate } from './uncollate.js';
export type {
  CollateOptions,
  FieldOptions,
  PaddingOptions,
  PairTruncation,
  PlanOptions,
  Row,
  WindowOptions,
  WindowRange,
} from './types.js';
