// The classifier and the guide's options, against Hugging Face's processors and model in Python.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import sharp from 'sharp';
import { prepareImage, scope, tensor } from 'tensordict-wasm';
import { exportedModel } from '../../scripts/lib/exported-models.js';
import { python } from '../../scripts/lib/python.js';
import { examplesIn } from '../../tests/docs/examples.js';
import { test } from '../../tests/support/leaks.js';
import { loadClassifier, RESNET } from './classifier.js';
import { decode } from './decode.js';
import { here, runMain } from './support.js';

const MODEL = exportedModel('resnet-50');

const folder = mkdtempSync(join(tmpdir(), 'classifier-'));
after(() => rmSync(folder, { recursive: true }));

const VARIANTS = {
  wide: (photo) => photo,
  tall: (photo) => photo.rotate(90).resize(1001, 1503),
  small: (photo) => photo.resize(75, 61),
  gray: (photo) => photo.toColourspace('b-w'),
  transparent: (photo) => photo.ensureAlpha(0.5),
  cmyk: (photo) => photo.toColourspace('cmyk'),
};
const names = Object.keys(VARIANTS);
const pathOf = (name) => join(folder, `${name}.${name === 'cmyk' ? 'jpg' : 'png'}`);
for (const name of names) await VARIANTS[name](sharp(here('samples/cat.jpg'))).toFile(pathOf(name));
python([here('reference.py'), ...names.map(pathOf)]);
const pictures = await Promise.all(names.map(pathOf).map(decode));

function reference(name, result) {
  return new Float32Array(new Uint8Array(readFileSync(join(folder, `${name}.${result}`))).buffer);
}

const { code } = examplesIn('docs/images.md').find((each) => each.code.includes('const CLIP'));
const guide = await import(`data:text/javascript,${encodeURIComponent(code)}`);

test("the guide's decoder gives the example's pixels, for CMYK too", async () => {
  const [recipe] = readFileSync(here('../../docs/images.md'), 'utf8').match(
    /^async function decode\(path.*?^}/ms,
  );
  const decodeAsGuide = new Function('sharp', `return ${recipe.replace(': string', '')}`)(sharp);
  for (const [at, name] of names.entries()) {
    const picture = await decodeAsGuide(pathOf(name));
    assert.ok(
      scope(() => prepareImage(picture).equals(prepareImage(pictures[at]))),
      name,
    );
  }
});

for (const [processor, options] of [
  ['ResNet', RESNET],
  ['ResNet', guide.RESNET],
  ['ViT', guide.VIT],
  ['CLIP', guide.CLIP],
]) {
  const source = options === RESNET ? 'example' : 'guide';
  test(`the ${source}'s options give the pixel_values of ${processor}'s processor`, () => {
    names.forEach((name, at) => {
      const difference = scope(() => {
        const expected = tensor(reference(name, processor), { shape: [3, 224, 224] });
        return prepareImage(pictures[at], options).sub(expected).abs().amax().item();
      });
      assert.ok(difference < 1e-5, `${name} differs by ${difference}`);
    });
  });
}

test("the classes and their probabilities are Python's", async () => {
  const { id2label } = JSON.parse(readFileSync(join(MODEL, 'config.json'), 'utf8'));
  const results = await (await loadClassifier(MODEL)).map(pictures);
  names.forEach((name, at) => {
    const expected = reference(name, 'probabilities');
    const ranked = [...expected.keys()].sort((a, b) => expected[b] - expected[a]);
    assert.equal(results[at].length, 3);
    results[at].forEach(({ label, probability }, rank) => {
      assert.equal(label, id2label[ranked[rank]]);
      assert.ok(Math.abs(probability - expected[ranked[rank]]) < 1e-4);
    });
  });
});

test('the command sees a cat in its sample', () => {
  assert.match(runMain('classify', MODEL).stdout, /^[^;]*cat[^;]*\(0\.\d\d\);/);
});
