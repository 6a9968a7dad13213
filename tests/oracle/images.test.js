// prepareImage against the recorded answers of Pillow and of Hugging Face's DETR processor,
// and F.interpolate against torch's.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { F, prepareImage, tensor } from 'tensordict-wasm';
import { checkEach, numel, test } from '../support/index.js';
import { assertAnswer, LAYOUTS } from './answers.js';
import { readFixture } from './fixtures.js';

const noise = (seed, outputLength) =>
  createHash('shake128', { outputLength }).update(seed).digest();

const PICTURES = ['pictures', 'detector-pictures'].flatMap(readFixture);

const PICTURE_FORMS = {
  bytes: (data, [height, width]) => ({ data, width, height }),
  'a record': (data, shape) => ({ data, shape }),
  'a tensor': (data, shape) => tensor(data, { shape }),
  'a strided tensor': (data, shape) => LAYOUTS.strided(tensor(data, { shape })),
};

for (const [name, form] of Object.entries(PICTURE_FORMS)) {
  test(`prepareImage gives Pillow's bytes for ${name}`, () => {
    checkEach(PICTURES, ({ picture, options, shape, sha1 }) => {
      const image = form(noise(`${picture[1]}x${picture[0]}`, numel(picture)), picture);
      const result = prepareImage(image, { ...options, layout: 'hwc', dtype: 'uint8' });
      assert.deepEqual(result.shape, shape);
      const digest = createHash('sha1').update(result.toTypedArray()).digest('hex');
      assert.equal(digest.slice(0, sha1.length), sha1);
      const planes = prepareImage(image, { ...options, dtype: 'uint8' });
      assert.ok(planes.permute([1, 2, 0]).equals(result));
    });
  });
}

// The values lie between 0 and 1. Sums in another order may round to the next 16-bit float.
const TOLERANCE = { float16: 1e-3, bfloat16: 8e-3, float32: 1e-5, float64: 1e-14 };

for (const [name, layout] of Object.entries(LAYOUTS)) {
  test(`F.interpolate gives torch's values for ${name} inputs`, () => {
    checkEach(
      readFixture('interpolate'),
      ({ shape, options, answer }) => {
        const bytes = tensor(noise(`${shape[3]}x${shape[2]}`, numel(shape)), { shape });
        const input = layout(bytes.div(256).to(answer.dtype));
        const slack = options.mode.startsWith('nearest') ? 0 : TOLERANCE[answer.dtype];
        assertAnswer(F.interpolate(input, options), answer, () => slack);
      },
      ({ shape, options, answer }) => JSON.stringify([shape, options, answer.dtype]),
    );
  });
}
