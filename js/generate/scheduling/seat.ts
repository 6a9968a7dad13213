import type { Row } from '../model.js';
import type { Request } from '../requests/request.js';

/** A request's place in the model, from its admission until its cache is freed. */
export interface Seat {
  readonly request: Request;
  /** What the model has read of the request's ids. */
  row: Row | undefined;
  /** Until the model has read all its ids once, a request runs by itself. */
  isReading: boolean;
  /** Whether its cache may serve other requests. */
  isShared: boolean;
}
