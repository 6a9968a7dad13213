// `npm run images`: reads lines of text, classifies photos, or finds the objects in them.
import { fileURLToPath } from 'node:url';
import { loadClassifier } from './classifier.js';
import { decode } from './decode.js';
import { loadDetector } from './detector.js';
import { loadReader } from './reader.js';

const USAGE = `Usage: npm run images -- read MODEL_FOLDER [picture ...]
       npm run images -- classify MODEL_FOLDER [picture ...]
       npm run images -- detect MODEL_FOLDER [picture ...]

With no picture, it takes a built-in sample. docs/image-models.md says where the models come from.`;

/** @param {string} name */
const sample = (name) => fileURLToPath(new URL(`samples/${name}`, import.meta.url));

/** @param {string[]} paths */
async function* pictures(paths) {
  for (const path of paths) {
    yield await decode(path).catch((error) => {
      throw new Error(`cannot read ${path}: ${error.message}`, { cause: error });
    });
  }
}

/** @type {(folder: string, paths: string[]) => Promise<void>} */
async function read(folder, paths) {
  const reader = await loadReader(folder);
  for await (const text of reader.stream(pictures(paths))) console.log(text);
}

/** @type {(folder: string, paths: string[]) => Promise<void>} */
async function classify(folder, paths) {
  const classifier = await loadClassifier(folder);
  for await (const classes of classifier.stream(pictures(paths))) {
    const shown = classes.map(({ label, probability }) => `${label} (${probability.toFixed(2)})`);
    console.log(shown.join('; '));
  }
}

/** @type {(folder: string, paths: string[]) => Promise<void>} */
async function detect(folder, paths) {
  const detector = await loadDetector(folder);
  for await (const objects of detector.stream(pictures(paths))) {
    const shown = objects.map(
      ({ label, score, box }) =>
        `${label} (${score.toFixed(2)}) at ${box.map(Math.round).join(', ')}`,
    );
    console.log(shown.join('; ') || 'nothing found');
  }
}

async function main() {
  const [job, folder, ...paths] = process.argv.slice(2);
  const orSample = (/** @type {string} */ name) => (paths.length > 0 ? paths : [sample(name)]);
  if (folder && job === 'read') return read(folder, orSample('line.png'));
  if (folder && job === 'classify') return classify(folder, orSample('cat.jpg'));
  if (folder && job === 'detect') return detect(folder, orSample('cat.jpg'));
  console.error(USAGE);
  process.exitCode = 2;
}

main().catch((error) => {
  console.error(`images: ${error.message}`);
  process.exitCode = 1;
});
