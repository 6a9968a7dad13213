// MiniLM's files, and all of a batcher's options but `run` that take texts to unit vectors with it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { ensureModel } from 'demo-shared/models';

export const folder = await ensureModel();
export const path = join(folder, 'onnx/model.onnx');

const tokenizer = new Tokenizer(JSON.parse(readFileSync(join(folder, 'tokenizer.json'))), {});

export const options = {
  preprocess: (text) => ({ input_ids: tokenizer.encode(text).ids }),
  collate: {
    fields: { input_ids: { mask: 'attention_mask' }, token_type_ids: { like: 'input_ids' } },
  },
  postprocess(outputs, batch) {
    const hidden = outputs.get('last_hidden_state').to('float32');
    return { vector: hidden.mean(1, { mask: batch.get('attention_mask') }).normalize() };
  },
};
