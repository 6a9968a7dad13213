// From a photo's RGBA bytes to a model's input, beside pica, TensorFlow.js and Pillow.
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import * as tf from '@tensorflow/tfjs-core';
import { Pica } from 'pica';
import { memory, prepareImage, scope } from 'tensordict-wasm';
import { findOnPath } from '../../scripts/lib/project.js';
import { python } from '../../scripts/lib/python.js';
import { startPeers } from '../lib/contenders.js';
import { duration, percent, ratio } from '../lib/format.js';
import { timeJobs } from '../lib/timing.js';

/** @typedef {'lanczos' | 'bilinear'} Filter */

const [WIDTH, HEIGHT, SIDE] = [1280, 960, 224];
const NORMALISATION = { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] };
const EFFORT = { rounds: 15, sampleMs: 20, warmUpMs: 200 };
const LEAD_OVER_PICA = 3;
/** The peers' filters are not quite Pillow's. On a smooth picture they come this near, in levels. */
const LEVELS_APART = 3;

// Smooth waves, and opaque, since pica is slower on a picture with any transparency.
const data = Uint8Array.from({ length: WIDTH * HEIGHT * 4 }, (_, at) => {
  const [channel, x, y] = [at % 4, (at >> 2) % WIDTH, Math.floor(at / 4 / WIDTH)];
  return channel === 3 ? 255 : 128 + 100 * Math.sin(x / 300 + y / 400 + channel);
});
const photo = { data, width: WIDTH, height: HEIGHT };

/** @type {(resample: Filter, more?: import('tensordict-wasm').ImageOptions) => import('tensordict-wasm').Tensor} */
const ours = (resample, more) =>
  prepareImage(photo, {
    resize: { width: SIDE, height: SIDE },
    resample,
    ...NORMALISATION,
    ...more,
  });

const pica = new Pica({ features: ['wasm'] });

/** @param {Filter} filter pica's nearest match to bilinear is its Hamming filter. */
const withPica = (filter) =>
  pica.resizeBuffer({
    src: data,
    width: WIDTH,
    height: HEIGHT,
    toWidth: SIDE,
    toHeight: SIDE,
    filter: filter === 'lanczos' ? 'lanczos3' : 'hamming',
  });

/** It resizes first, so that the other steps have the least to do. */
const withTfjs = () =>
  tf.tidy(() => {
    const rgba = tf.tensor3d(data, [HEIGHT, WIDTH, 4], 'float32');
    const resized = tf.image.resizeBilinear(rgba, [SIDE, SIDE], false, true);
    const rgb = tf.div(tf.slice(resized, [0, 0, 0], [SIDE, SIDE, 3]), 255);
    return tf.transpose(tf.div(tf.sub(rgb, NORMALISATION.mean), NORMALISATION.std), [2, 0, 1]);
  });

/** @param {Filter} filter */
async function checkOutputs(filter) {
  const fromPica = { data: await withPica(filter), width: SIDE, height: SIDE };
  const fromTfjs = withTfjs();
  scope(() => {
    const expected = ours(filter);
    const records = { data: fromTfjs.dataSync(), shape: fromTfjs.shape };
    for (const other of [prepareImage(fromPica, NORMALISATION), records]) {
      const levels = Number(expected.sub(other).abs().amax().item()) * NORMALISATION.std[0] * 255;
      assert.ok(levels < LEVELS_APART, `${filter}: a peer's result is ${levels} levels from ours`);
    }
  });
  fromTfjs.dispose();
}

/**
 * Pillow's version and time, unless the project's Python cannot be installed.
 * @param {Filter} filter
 */
function timePillow(filter) {
  if (!findOnPath('micromamba')) return 'needs micromamba';
  const script = fileURLToPath(new URL('time_pillow.py', import.meta.url));
  const args = [script, WIDTH, HEIGHT, SIDE, filter].map(String);
  const [version, milliseconds] = python(args).split(' ');
  return `${duration(Number(milliseconds))} (${version})`;
}

/**
 * The most that the arena holds beside the result, as a share of the input.
 * @param {Filter} filter
 */
function extraMemory(filter) {
  memory.resetPeak();
  return scope(() => {
    ours(filter);
    const { peakLiveBytes, liveBytes } = memory.stats();
    return (peakLiveBytes - liveBytes) / data.length;
  });
}

/** @type {import('../lib/report.js').Section} */
export async function run(context) {
  await startPeers();
  const rows = [];
  for (const filter of /** @type {Filter[]} */ (['lanczos', 'bilinear']).filter(context.wants)) {
    await checkOutputs(filter);
    if (context.smoke) continue;
    const jobs = [() => ours(filter).dispose(), () => withPica(filter)];
    if (filter === 'bilinear') jobs.push(() => withTfjs().dispose());
    const [ourTime, picaTime, tfjsTime] = await timeJobs(jobs, EFFORT, context);
    const [lead, extra] = [picaTime / ourTime, extraMemory(filter)];
    const leastLead = filter === 'lanczos' ? LEAD_OVER_PICA : 0;
    const times = [ourTime, picaTime, tfjsTime].map((time) => (time ? duration(time) : '–'));
    const target = `${leastLead ? `lead ≥ ${leastLead}×, ` : ''}memory ≤ 100%`;
    rows.push({
      cells: [filter, ...times, timePillow(filter), ratio(lead), percent(extra), target],
      met: lead >= leastLead && extra <= 1,
    });
  }
  const peers = ['pica', 'TF.js', 'Pillow'];
  const note =
    `A ${WIDTH}×${HEIGHT} RGBA picture to a normalised [3,${SIDE},${SIDE}]. pica's wasm build and ` +
    'Pillow only resize, and Pillow is timed in a process of its own. TF.js does not antialias. ' +
    'Extra memory is the peak of the arena beside the result, over the size of the input.';
  const columns = ['filter', 'ours', ...peers, 'lead over pica', 'extra memory', 'target'];
  return [{ columns, rows, note }];
}
