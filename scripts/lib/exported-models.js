// ONNX models for tests and benchmarks that cannot be downloaded as they are, and so are made here.
import { join } from 'node:path';
import { cachedFolder } from './cache.js';
import { readText, root } from './project.js';
import { python, pythonOverlay, pythonPackages } from './python.js';

// Optimum needs an older transformers than the oracles use, and DETR in that version needs timm.
const optimumPackages = ['optimum-onnx==0.1.0', 'transformers==4.57.6', 'timm==1.0.32'];

/**
 * @typedef {object} Export
 * @property {unknown} recipe What the files depend on.
 * @property {(folder: string) => void} make
 */

/**
 * @param {string} model Its name at Hugging Face.
 * @param {string[]} options For `optimum-cli export onnx`.
 * @returns {Export}
 */
function withOptimum(model, ...options) {
  const command = ['-m', 'optimum.commands.optimum_cli', 'export', 'onnx', '--model', model];
  return {
    recipe: [pythonPackages.conda, optimumPackages, model, options],
    make(folder) {
      const PYTHONPATH = pythonOverlay('optimum', optimumPackages);
      python([...command, ...options, folder], { env: { PYTHONPATH } });
    },
  };
}

/**
 * @param {string} path A Python script, from the project's root. Its last argument is the folder.
 * @param {string[]} args
 * @returns {Export}
 */
function withScript(path, ...args) {
  const script = join(root, path);
  return {
    recipe: [pythonPackages, readText(script), ...args],
    make: (folder) => python([script, ...args, folder]),
  };
}

/** @type {Record<string, Export>} */
const exports = {
  't5-small': withOptimum('google-t5/t5-small', '--task', 'text2text-generation-with-past'),
  'bert-base-NER': withOptimum('dslim/bert-base-NER', '--task', 'token-classification'),
  'ms-marco-MiniLM-L6-v2': withOptimum(
    'cross-encoder/ms-marco-MiniLM-L6-v2',
    ...['--task', 'text-classification', '--library-name', 'transformers'],
  ),
  'detr-resnet-50': withOptimum('facebook/detr-resnet-50', '--task', 'object-detection'),
  'all-MiniLM-L6-v2-float16': withScript('scripts/lib/to_float16.py', 'Xenova/all-MiniLM-L6-v2'),
  'resnet-50': withScript('demo/images/export_resnet.py'),
};

/**
 * The folder of a model in ONNX, with its configuration and any tokenizer. The first call exports it.
 * @param {string} name
 */
export function exportedModel(name) {
  if (!Object.hasOwn(exports, name)) {
    throw new Error(
      `There is no export of ${name}. There are: ${Object.keys(exports).join(', ')}.`,
    );
  }
  const { recipe, make } = exports[name];
  return cachedFolder(name, recipe, make);
}
