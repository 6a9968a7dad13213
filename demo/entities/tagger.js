// Finds the names in a text of any length, with a BERT model that labels each token.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import * as ort from 'onnxruntime-node';
import { createBatcher, tensor } from 'tensordict-wasm';
import { onnxRunner } from 'tensordict-wasm/onnx';

/**
 * A name begins at a word labelled B-KIND, and goes on over those labelled I-KIND. A token that
 * begins with ## is the rest of a word, and goes with its beginning.
 * @param {string[]} tokens
 * @param {string[]} labels
 */
function findNames(tokens, labels) {
  /** @type {{ kind: string, start: number, end: number }[]} */
  const names = [];
  labels.forEach((label, at) => {
    const last = names.at(-1);
    const isRestOfWord = tokens[at].startsWith('##');
    if (last?.end === at && (isRestOfWord || label === `I-${last.kind}`)) last.end++;
    else if (label !== 'O' && !isRestOfWord)
      names.push({ kind: label.slice(2), start: at, end: at + 1 });
  });
  return names;
}

/**
 * Loads the model, and gives a function from a text to its names, in order.
 * @param {string} folder Holds what Optimum exported.
 */
export async function loadTagger(folder) {
  const readJson = async (/** @type {string} */ name) =>
    JSON.parse(await readFile(join(folder, name), 'utf8'));
  const tokenizer = new Tokenizer(await readJson('tokenizer.json'), {});
  const config = await readJson('config.json');

  const batcher = createBatcher({
    collate: {
      fields: {
        input_ids: { from: 'ids', mask: 'attention_mask' },
        token_type_ids: { like: 'input_ids' },
      },
    },
    // Every window begins with [CLS], and ends with [SEP].
    windows: {
      length: config.max_position_embeddings,
      overlap: 128,
      keep: [1, 1],
      merge: 'stitch',
    },
    // Attention takes memory by the square of the length, so long texts go in smaller batches.
    maxTokens: 2048,
    run: onnxRunner(ort, await ort.InferenceSession.create(join(folder, 'model.onnx'))),
    finish: ({ logits }) => tensor(logits).argmax(-1).toArray(),
  });

  return async (/** @type {string} */ text) => {
    const { ids, tokens } = tokenizer.encode(text);
    const labels = (await batcher.submit({ ids })).map((id) => config.id2label[id]);
    return findNames(tokens, labels).map(({ kind, start, end }) => ({
      kind,
      name: tokenizer.decode(ids.slice(start, end), { skip_special_tokens: true }),
    }));
  };
}
