// Reads a saved index, and checks that it is one and that this model made it.

import { scope, Tensor, TensorDict, tensor, type Batcher } from 'tensordict-wasm';
import { load } from 'tensordict-wasm/io';
import { vectorAt, WIDTH, type Embedded, type Rows } from './line-index.js';

const LINES_CHECKED = 3;
/** A line of this many characters fits the model in one piece. */
const SHORT_LINE = 500;
/** Another model's vector is far off. That of a long line may have been made from its start alone. */
const LEAST_COSINE = { short: 0.98, long: 0.6 };

/** Whether a file starts as safetensors does: with 8 bytes of length, and then JSON. */
export async function looksLikeIndex(file: File): Promise<boolean> {
  const start = await file.slice(4, 9).text();
  return start === '\0\0\0\0{' || /\.safetensors$/i.test(file.name);
}

function rowsOf(file: unknown): Rows {
  if (!(file instanceof TensorDict && file.has('text') && file.has('vector'))) {
    throw new Error('it lacks the entries “text” and “vector”');
  }
  const [size] = file.batchSize;
  const vector = file.get('vector');
  if (!(vector instanceof Tensor && String(vector.shape) === String([size, WIDTH]))) {
    throw new Error(`it does not have one vector of ${WIDTH} numbers for each line`);
  }
  // NaN fails this comparison too.
  if (!vector.norm({ dim: 1 }).sub(1).abs().lt(0.01).all().item()) {
    throw new Error('its vectors are not all of length 1');
  }
  const { text } = file.select('text').toList({ expand: true }) as { text: unknown[] };
  if (!text.every((line) => typeof line === 'string')) throw new Error('its lines are not text');
  return { text, vectors: vector.to('float32').toTypedArray() as Float32Array };
}

export async function readIndexFile(file: Blob): Promise<Rows> {
  const saved = await load(file);
  try {
    return scope(() => rowsOf(saved));
  } finally {
    saved.dispose();
  }
}

/** A file does not name its model, so its shortest lines are embedded again and compared. */
export async function checkModel(rows: Rows, embedder: Batcher<string, Embedded>): Promise<void> {
  const { text } = rows;
  const shortestFirst = [...text.keys()].sort((a, b) => text[a].length - text[b].length);
  for (const place of shortestFirst.slice(0, LINES_CHECKED)) {
    const { vector } = await embedder.submit(text[place]);
    const cosine = scope(() => Number(tensor(vector).matmul(vectorAt(rows, place)).item()));
    if (cosine < LEAST_COSINE[text[place].length <= SHORT_LINE ? 'short' : 'long']) {
      throw new Error('another model made its vectors, so this one cannot search them');
    }
  }
}
