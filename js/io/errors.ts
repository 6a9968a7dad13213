// What is wrong with a file, or with an entry that is to be saved.
import { show } from '../base/errors.js';
import { TensorDictError, type ErrorCode } from '../index.js';

const LONGEST_QUOTE = 100;

/** The formats serve several public calls, so each call adds its own name, with `inCall`. */
export function fault(code: ErrorCode, message: string): never {
  throw new TensorDictError(code, message);
}

/** States something that is true of every sound file. */
export function expect(isSound: boolean, what: string): asserts isSound {
  if (!isSound) fault('FORMAT', `the file is damaged: expected ${what}`);
}

/** Text from a file or from a key, made short and safe to print. */
export function quote(text: string): string {
  const start = text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text;
  return `'${start.replace(/\p{Cc}/gu, '\uFFFD')}'`;
}

/** What kind of value this is, where `show` would give the value itself. */
export function describeValue(value: unknown): string {
  return ['string', 'bigint'].includes(typeof value) ? `a ${typeof value}` : show(value);
}

/** The same error under another message. Errors of the system or of a stream stay as they are. */
export function reworded(error: unknown, reword: (message: string) => string): unknown {
  if (!(error instanceof TensorDictError)) return error;
  return new TensorDictError(error.code, reword(error.message));
}

/** Starts an error's message with the name of the public call, unless it has that already. */
export function inCall(op: string, error: unknown): unknown {
  const start = `${op}: `;
  return reworded(error, (message) => (message.startsWith(start) ? message : start + message));
}

export type Path = readonly string[];

/** Ends a message by saying which entry it is about. */
export function about(path: Path): string {
  return path.length === 0 ? '' : ` (key ${quote(path.join('.'))})`;
}

export function failAt(path: Path, code: ErrorCode, message: string): never {
  return fault(code, message + about(path));
}

/** Has any failure of `work` name the entry. */
export function blaming<T>(path: Path, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    throw reworded(error, (message) => message + about(path));
  });
}
