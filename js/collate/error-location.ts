// Saying where in the samples a fault lies.
import { TensorDictError } from '../base/errors.js';

/** For a fault that is no single sample's, or a sample that has no number. */
export const NO_SAMPLE = -1;

/** The error with the sample's number and the key added. An error of the user's own is left alone. */
export function withPlace(error: unknown, path: readonly string[], sample = NO_SAMPLE): unknown {
  const parts: string[] = [];
  if (sample !== NO_SAMPLE) parts.push(`sample ${sample}`);
  if (path.length > 0) parts.push(`key '${path.join('.')}'`);
  if (!(error instanceof TensorDictError) || parts.length === 0) return error;
  return new TensorDictError(error.code, `${error.message} (${parts.join(', ')})`);
}
