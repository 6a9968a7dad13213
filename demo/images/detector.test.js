// The detector, from pixels to boxes, against Hugging Face's processor around the same model in Python.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import sharp from 'sharp';
import { prepareImage, scope } from 'tensordict-wasm';
import { exportedModel } from '../../scripts/lib/exported-models.js';
import { python } from '../../scripts/lib/python.js';
import { test } from '../../tests/support/leaks.js';
import { decode } from './decode.js';
import { DETR, loadDetector } from './detector.js';
import { here, runMain } from './support.js';

const MODEL = exportedModel('detr-resnet-50');
// Low enough to compare some unsure guesses too.
const MIN_SCORE = 0.1;

const folder = mkdtempSync(join(tmpdir(), 'detector-'));
after(() => rmSync(folder, { recursive: true }));

const CAT = here('samples/cat.jpg');
const smallCat = await sharp(CAT).resize({ height: 200 }).toBuffer();
const paths = ['photo.png', 'two-cats.png'].map((name) => join(folder, name));
await sharp(CAT).toFile(paths[0]);
// This one is so wide that its longest edge sets its size.
await sharp({ create: { width: 1001, height: 251, channels: 3, background: 'white' } })
  .composite([30, 600].map((left) => ({ input: smallCat, left, top: 25 })))
  .toFile(paths[1]);

const expected = JSON.parse(python([here('reference_detr.py'), MODEL, `${MIN_SCORE}`, ...paths]));
const pictures = await Promise.all(paths.map(decode));

test("the options give the pixel_values of DETR's processor", () => {
  paths.forEach((path, at) => {
    const theirs = new Float32Array(
      new Uint8Array(readFileSync(path.replace(/png$/, 'DETR'))).buffer,
    );
    const ours = () => prepareImage(pictures[at], DETR).flatten();
    assert.ok(scope(() => ours().sub(theirs).abs().amax().item()) < 1e-5);
  });
});

test("the objects, their scores and their boxes are Python's", async () => {
  const { id2label } = JSON.parse(readFileSync(join(MODEL, 'config.json'), 'utf8'));
  const results = await (await loadDetector(MODEL, MIN_SCORE)).map(pictures);
  results.forEach((found, at) => {
    const { labels, scores, boxes } = expected[at];
    const sides = [pictures[at].width, pictures[at].height];
    assert.deepEqual(
      found.map(({ label }) => label),
      labels.map((label) => id2label[label]),
    );
    found.forEach(({ score, box }, rank) => {
      assert.ok(Math.abs(score - scores[rank]) < 1e-3, `${score} is not ${scores[rank]}`);
      // Python leaves its boxes unclipped.
      const theirs = boxes[rank].map((place, i) => Math.min(Math.max(place, 0), sides[i % 2]));
      assert.ok(
        box.every((place, i) => Math.abs(place - theirs[i]) < 0.05),
        `${box}; ${theirs}`,
      );
    });
  });
  assert.equal(results[1].filter(({ label, score }) => label === 'cat' && score > 0.9).length, 2);
});

test('the command finds the cats in a picture', () => {
  assert.match(runMain('detect', MODEL, paths[1]).stdout, /^cat \(\d\.\d\d\) at [\d, ]+; cat /);
});
