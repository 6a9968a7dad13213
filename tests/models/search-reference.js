// The search example beside Transformers.js's own pipeline: one model, one runtime and one thread.
import { pipeline } from '@huggingface/transformers';
// The copy that Transformers.js installs.
import * as ort from 'onnxruntime-node';
import { ensureModel } from 'demo-shared/models';
import { readTexts, SAMPLE } from 'demo-shared/texts';
import { loadEmbedder, SearchIndex } from '../../demo/search/search.js';

const folder = await ensureModel();
const oneThread = { intraOpNumThreads: 1, interOpNumThreads: 1 };
const extract = await pipeline('feature-extraction', folder, {
  dtype: 'fp32',
  local_files_only: true,
  session_options: { ...oneThread },
});

export { SearchIndex };
export const sample = readTexts(SAMPLE);
export const embedder = await loadEmbedder(ort, folder, oneThread);

export const tokenCount = (text) => extract.tokenizer.encode(text).length;

/** The pipeline's vector for each text, from batches of `size` in the order given. */
export async function pipelineVectors(texts, size, normalize = true) {
  const vectors = [];
  for (let start = 0; start < texts.length; start += size) {
    const batch = await extract(texts.slice(start, start + size), {
      pooling: 'mean',
      normalize,
    });
    for (const { data } of batch) vectors.push(data);
  }
  return vectors;
}

/** The example's vector for each text. */
export async function ourVectors(texts) {
  return (await embedder.map(texts)).map(({ vector }) => vector.data);
}

/** The largest difference between two lists of vectors, or NaN if they do not match in size. */
export function largestDifference(ours, theirs) {
  const [a, b] = [ours, theirs].map((vectors) => vectors.flatMap((vector) => [...vector]));
  if (a.length !== b.length) return NaN;
  return a.reduce((most, value, at) => Math.max(most, Math.abs(value - b[at])), 0);
}
