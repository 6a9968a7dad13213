// Semantic search: texts become unit vectors, and a query finds those that point its way.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import {
  createBatcher,
  NonTensor,
  nonTensorStack,
  scope,
  tensor,
  Tensor,
  TensorDict,
  zeros,
} from 'tensordict-wasm';
import { load, save } from 'tensordict-wasm/io';
import { onnxRunner } from 'tensordict-wasm/onnx';

/** The size of the model's vectors, and the most tokens that it reads at once. */
const WIDTH = 384;
const MAX_LENGTH = 512;

/**
 * Loads the model, and gives a batcher that turns each text into its vector.
 * @param {typeof import('onnxruntime-node')} ort Either build of ONNX Runtime.
 * @param {string} folder Holds the model's files.
 * @param {import('onnxruntime-node').InferenceSession.SessionOptions} [sessionOptions]
 */
export async function loadEmbedder(ort, folder, sessionOptions = {}) {
  const readJson = async (/** @type {string} */ name) =>
    JSON.parse(await readFile(join(folder, name), 'utf8'));
  const tokenizer = new Tokenizer(
    await readJson('tokenizer.json'),
    await readJson('tokenizer_config.json'),
  );
  const session = await ort.InferenceSession.create(
    join(folder, 'onnx/model.onnx'),
    sessionOptions,
  );

  return createBatcher({
    preprocess: (/** @type {string} */ text) => ({ input_ids: tokenizer.encode(text).ids }),
    collate: {
      dtype: 'int64',
      fields: {
        input_ids: { mask: { key: 'attention_mask', dtype: 'int64' } },
        token_type_ids: { like: 'input_ids' },
      },
    },
    // A longer text is read in windows, each between [CLS] and [SEP], and their vectors are averaged.
    windows: { length: MAX_LENGTH, overlap: 64, keep: [1, 1], merge: 'mean' },
    // Attention takes memory by the square of the length, so long texts go in smaller batches.
    maxTokens: 2048,
    run: onnxRunner(ort, session),
    postprocess(outputs, batch) {
      const mask = batch.get('attention_mask');
      return { vector: outputs.get('last_hidden_state').mean(1, { mask }) };
    },
    finish: ({ vector }, text) => ({ text, vector: tensor(vector).normalize().toObject() }),
  });
}

/**
 * Whether it has a text and a vector of this model for each row, and nothing else.
 * @param {TensorDict | Tensor} rows
 */
function isIndex(rows) {
  if (!(rows instanceof TensorDict) || rows.keys().length !== 2) return false;
  const [text, vector] = [rows.get('text', null), rows.get('vector', null)];
  return (
    text instanceof NonTensor &&
    vector instanceof Tensor &&
    String(vector.shape) === String([rows.batchSize, WIDTH])
  );
}

/** Texts and their vectors, as the rows of one dict that grows and shrinks in place. */
export class SearchIndex {
  #embedder;
  #rows = new TensorDict(
    { text: nonTensorStack([]), vector: zeros([0, WIDTH]) },
    { batchSize: [0] },
  );

  /** @param {Awaited<ReturnType<typeof loadEmbedder>>} embedder */
  constructor(embedder) {
    this.#embedder = embedder;
  }

  /** @returns {NonTensor<string>} */
  get #texts() {
    return this.#rows.get('text');
  }

  get size() {
    return this.#rows.batchSize[0];
  }

  /** @param {string} path */
  save(path) {
    return save(this.#rows, path, { format: 'safetensors' });
  }

  /**
   * Takes the rows that `save` wrote, in place of those that it has.
   * @param {string} path
   */
  async load(path) {
    const rows = await load(path);
    if (!isIndex(rows)) {
      rows.dispose();
      throw new Error(`${path} is not a search index`);
    }
    this.#rows.dispose();
    this.#rows = rows;
  }

  /** @returns {string[]} */
  texts() {
    return this.#texts.toArray();
  }

  /**
   * @param {Iterable<string> | AsyncIterable<string>} texts
   * @param {import('tensordict-wasm').MapOptions} [options]
   */
  async add(texts, options) {
    for await (const { text, vector } of this.#embedder.stream(texts, options)) {
      this.#rows.append({ text: [text], vector: { ...vector, shape: [1, WIDTH] } });
    }
  }

  /**
   * Takes these texts out, and says how many rows that was. The others close the gaps in place.
   * @param {string[]} texts
   */
  remove(texts) {
    const before = this.size;
    scope(() => void this.#rows.deleteRows(this.#texts.isin(texts)));
    return before - this.size;
  }

  /**
   * The `count` texts that are nearest in meaning, best first. A score is a cosine, so at most 1.
   * @param {string} query
   * @param {number} count
   * @param {{ among?: string[] }} [options] With `among`, only those texts can be found.
   */
  async find(query, count, { among } = {}) {
    const { vector } = await this.#embedder.submit(query);
    return scope(() => {
      const scores = this.#rows.get('vector').matmul(vector);
      const mask = among && this.#texts.isin(among);
      const { values, indices } = scores.topk(Math.min(count, this.size), { mask });
      const best = this.#rows.select('text').indexSelect(0, indices).set('score', values);
      return /** @type {{ text: string, score: number }[]} */ (best.toRows());
    });
  }

  dispose() {
    this.#rows.dispose();
  }
}
