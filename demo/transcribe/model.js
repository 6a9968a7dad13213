// The model's files, which are downloaded once.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ensureModel } from 'demo-shared/models';

const model = {
  name: 'Xenova/whisper-tiny',
  size: '154 MB',
  files: [
    'config.json',
    'generation_config.json',
    'preprocessor_config.json',
    'tokenizer.json',
    'tokenizer_config.json',
    'onnx/encoder_model.onnx',
    'onnx/decoder_model_merged.onnx',
  ],
};

export const ensureWhisper = () => ensureModel({ model });

/** @param {string} name */
export const readModelFile = async (name) => readFile(join(await ensureWhisper(), name));
