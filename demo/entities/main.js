// `npm run entities`: prints the people, places and organisations that text files name.
import { readFile } from 'node:fs/promises';
import { loadTagger } from './tagger.js';

const USAGE = `Usage: npm run entities -- MODEL_FOLDER [file.txt ...]

With no file, it takes a built-in sample. To make the model's folder:

  pip install "optimum-onnx[onnxruntime]"
  optimum-cli export onnx --model dslim/bert-base-NER bert-base-NER`;

const SAMPLE = 'Marie Curie left Warsaw in 1891, and studied at the University of Paris.';

/** @param {string} path */
async function readText(path) {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path));
  } catch (error) {
    throw new Error(`cannot read ${path}: ${/** @type {Error} */ (error).message}`, {
      cause: error,
    });
  }
}

/** @type {(folder: string, paths: string[]) => Promise<void>} */
async function main(folder, paths) {
  const texts = paths.length > 0 ? await Promise.all(paths.map(readText)) : [SAMPLE];
  const findNames = await loadTagger(folder);
  for (const [i, names] of (await Promise.all(texts.map(findNames))).entries()) {
    console.log(paths[i] ?? SAMPLE);
    for (const { kind, name } of names) console.log(`  ${kind.padEnd(5)}${name}`);
  }
}

const [folder, ...paths] = process.argv.slice(2);
if (!folder || folder.startsWith('-')) {
  console.error(USAGE);
  process.exitCode = 2;
} else {
  main(folder, paths).catch((error) => {
    console.error(`entities: ${error.message}`);
    process.exitCode = 1;
  });
}
