// The library's refusals are part of the show, so they are caught as data. Other errors are not.

import { TensorDictError } from 'tensordict-wasm';

export interface Refusal {
  code: string;
  message: string;
}

export function attempt<T>(call: () => T): { result?: T; refusal?: Refusal } {
  try {
    return { result: call() };
  } catch (error) {
    if (!(error instanceof TensorDictError)) throw error;
    return { refusal: { code: error.code, message: error.message } };
  }
}
