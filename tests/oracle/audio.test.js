// spectrogram and whisperFeatures against the recorded answers of Python's transformers.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { spectrogram, tensor, whisperFeatures } from 'tensordict-wasm';
import { arrayFromBytes, checkEach, test } from '../support/index.js';
import { LAYOUTS } from './answers.js';
import { readFixture } from './fixtures.js';

function signal({ length, noise = 0.5, tone = 0, offset = 0 }) {
  const hash = createHash('shake128', { outputLength: 2 * length }).update(String(length));
  const values = arrayFromBytes('int16', hash.digest());
  return Float32Array.from(
    values,
    (x, i) => noise * (x / 32768) + tone * Math.sin(0.3 * i) + offset,
  );
}

/** Each takes the cosine of a place's angle, which goes once round from the first to the last. */
const WINDOWS = {
  hamming: (cosine) => 0.54 - 0.46 * cosine,
  povey: (cosine) => (0.5 - 0.5 * cosine) ** 0.85,
};

function windowOf({ window, frameLength: length }) {
  const valueAt = (_, i) => WINDOWS[window](Math.cos((2 * Math.PI * i) / (length - 1)));
  return window && Array.from({ length }, valueAt);
}

function assertRecorded(result, { shape, values, mean }, slack) {
  assert.deepEqual([result.dtype, result.shape], ['float32', shape]);
  const found = result.toTypedArray();
  const pairs = values.map(([place, value]) => [`place ${place}`, found[place], value]);
  pairs.push(['the mean', result.to('float64').mean().item(), mean]);
  for (const [what, actual, expected] of pairs) {
    assert.ok(
      Math.abs(actual - expected) <= slack(expected),
      `${what}: ${actual}, not ${expected}`,
    );
  }
}

const FORMS = {
  'a Float32Array': (samples) => samples,
  'a strided float64 tensor': (samples) => LAYOUTS.strided(tensor(samples, { dtype: 'float64' })),
};

for (const [name, form] of Object.entries(FORMS)) {
  test(`spectrogram gives transformers' values for ${name}`, () => {
    checkEach(
      readFixture('spectrogram'),
      (answer) => {
        const { samples, options, mean } = answer;
        const window = windowOf(options);
        const result = spectrogram(form(signal(samples)), { ...options, window });
        const slack = (value) => (options.log ? 1e-3 : 2e-5 * value + 1e-6 * mean);
        assertRecorded(result, answer, slack);
      },
      ({ samples, options }) => JSON.stringify([samples, options]),
    );
  });
}

test("whisperFeatures gives WhisperFeatureExtractor's values", () => {
  checkEach(
    readFixture('whisper-features'),
    (answer) => {
      const { samples, bins } = answer;
      assertRecorded(whisperFeatures(signal(samples), { bins }), answer, () => 1e-3);
    },
    ({ samples, bins }) => JSON.stringify([samples, bins]),
  );
});
