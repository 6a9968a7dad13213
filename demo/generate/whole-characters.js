// A token may hold part of a character. The grammar library lets such bytes into a string in any
// order, but never closes a string that is not UTF-8. So tokens that would break one are ruled out.

/** @import { PreTrainedTokenizer } from '@huggingface/transformers' */

/** A byte-level vocabulary shows these bytes as the characters from 256 on, and the others as themselves. */
const UNPRINTABLE = Array.from({ length: 256 }, (_, byte) => byte).filter(
  (byte) => byte <= 32 || (byte >= 127 && byte <= 160) || byte === 173,
);

/** @param {string} token */
function bytesOf(token) {
  const codes = Array.from(token, (character) => character.charCodeAt(0));
  return codes.map((code) => (code < 256 ? code : UNPRINTABLE[code - 256]));
}

/** @type {(bytes: number[], options?: { mayBeCut: boolean }) => boolean} */
function isUtf8(bytes, options) {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  try {
    decoder.decode(Uint8Array.from(bytes), { stream: options?.mayBeCut });
    return true;
  } catch {
    return false;
  }
}

/**
 * A `processLogits` that keeps answers UTF-8. It has no state, so all requests can share it.
 * @param {PreTrainedTokenizer} tokenizer
 * @returns {(logits: Float32Array, tokens: number[]) => void}
 */
export function wholeCharacters(tokenizer) {
  /** @type {Map<number, number[]>} */
  const bytesById = new Map();
  for (const [token, id] of tokenizer.get_vocab()) bytesById.set(id, bytesOf(token));
  // These start with a character's later bytes, or hold a byte that UTF-8 never has.
  const tails = [...bytesById].filter(([, bytes]) => !isUtf8(bytes, { mayBeCut: true }));

  return (logits, tokens) => {
    const answer = tokens.flatMap((id) => bytesById.get(id) ?? []);
    if (isUtf8(answer)) {
      for (const [id] of tails) logits[id] = -Infinity;
      return;
    }
    const fitting = tails.filter(([, bytes]) => isUtf8([...answer, ...bytes], { mayBeCut: true }));
    const before = logits.slice();
    logits.fill(-Infinity);
    for (const [id] of fitting) logits[id] = before[id];
  };
}
