// Reads a saved index, and checks that it is one and that this model made it.

import { scope, Tensor, TensorDict, tensor } from 'tensordict-wasm';
import { load } from 'tensordict-wasm/io';
import { MAX_LINE_CHARACTERS, WINDOW_LENGTH } from './embedder.js';
import { vectorAt, WIDTH, type Rows } from './line-index.js';
import type { Ready } from './model.js';

const LINES_CHECKED = 3;
const LEAST_COSINE = 0.98;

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

/** Whether the model gives this vector for the line. One made from its first window alone counts. */
async function isOwnVector(
  { model, queries }: Ready,
  line: string,
  stored: Float32Array,
): Promise<boolean> {
  const gives = async (text: string): Promise<boolean> => {
    const { vector } = await queries.submit(text);
    return scope(() => Number(tensor(vector).matmul(stored).item())) >= LEAST_COSINE;
  };
  const { ids } = model.tokenizer.encode(line.slice(0, MAX_LINE_CHARACTERS));
  const isLong = ids.length > WINDOW_LENGTH;
  if (isLong && (await gives(model.tokenizer.decode(ids.slice(1, WINDOW_LENGTH - 1))))) return true;
  return gives(line);
}

/** A file does not name its model, so its shortest lines are embedded again and compared. */
export async function checkModel(rows: Rows, running: Ready): Promise<void> {
  const { text } = rows;
  const shortestFirst = [...text.keys()].sort((a, b) => text[a].length - text[b].length);
  for (const place of shortestFirst.slice(0, LINES_CHECKED)) {
    if (!(await isOwnVector(running, text[place], vectorAt(rows, place)))) {
      throw new Error('another model made its vectors, so this one cannot search them');
    }
  }
}
