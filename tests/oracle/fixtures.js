// Reads the fixtures, and rebuilds their inputs as generator/inputs.py does.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { scope, tensor } from 'tensordict-wasm';
import { ARRAY_OF, arrayFromBytes, bytesOf, numel } from '../support/index.js';

export function readFixture(name) {
  const text = readFileSync(new URL(`fixtures/${name}.jsonl`, import.meta.url), 'utf8');
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** The shape, and a digest in place of the row-major bytes. */
export function summary(result) {
  const sha = createHash('sha256').update(bytesOf(result.toTypedArray())).digest('hex');
  return { shape: result.shape, sha: sha.slice(0, 12) };
}

/** Arbitrary bit patterns, NaN payloads included. */
export function noise(dtype, shape, seed = 0) {
  const outputLength = numel(shape) * ARRAY_OF[dtype].BYTES_PER_ELEMENT;
  const bytes = createHash('shake128', { outputLength }).update(String(seed)).digest();
  return tensor(arrayFromBytes(dtype, bytes), { shape, dtype });
}

/** Noise of shape `base`, sliced, permuted and expanded; the result is alone on its storage. */
export function build(dtype, { base, slices, permute, expand }) {
  return scope(() => {
    let result = noise(dtype, base);
    if (slices) result = result.index(...slices);
    if (permute) result = result.permute(permute);
    if (expand) result = result.expand(expand);
    return result;
  });
}
