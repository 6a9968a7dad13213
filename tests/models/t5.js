// The real t5-small on one thread, and texts for it to translate, for its test and its benchmark.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { readTexts, SAMPLE } from 'demo-shared/texts';
import * as ort from 'onnxruntime-node';
import { exportedModel } from '../../scripts/lib/exported-models.js';

const folder = exportedModel('t5-small');
const open = (file) => ort.InferenceSession.create(join(folder, file), { intraOpNumThreads: 1 });
const tokenizerJson = JSON.parse(readFileSync(join(folder, 'tokenizer.json'), 'utf8'));

export { ort };
export const encoder = await open('encoder_model.onnx');
export const session = await open('decoder_model_merged.onnx');
export const tokenizer = new Tokenizer(tokenizerJson, {});

/** T5 starts from its padding id, 0, and ends with 1. */
export function jobOf(text) {
  const input = { input_ids: tokenizer.encode(`translate English to German: ${text}`).ids };
  return { prompt: [0], options: { input, maxNewTokens: 128, eosTokenId: 1 } };
}

const lines = readTexts(SAMPLE);
/** Texts of one to four sentences. */
export const jobs = [1, 1, 3, 1, 2, 1, 4, 1, 1, 2, 1, 3, 1, 1, 2, 1].map((count, at) =>
  jobOf(lines.slice(2 * at, 2 * at + count).join(' ')),
);
