// Non-maximum suppression beside TensorFlow.js's, on boxes that a detector might give.
import assert from 'node:assert/strict';
import * as tf from '@tensorflow/tfjs-core';
import { nms, scope, tensor } from 'tensordict-wasm';
import { startPeers } from '../lib/contenders.js';
import { randomIntegers, times } from '../lib/data.js';
import { duration, ratio } from '../lib/format.js';
import { timeJobs } from '../lib/timing.js';

const COUNT = 3000;
const IOU = 0.5;
const LEAST_LEAD = 8;
const EFFORT = { rounds: 15, sampleMs: 10, warmUpMs: 100 };

const next = randomIntegers(26);

/**
 * Whole pixels would give overlaps of just the threshold, which TensorFlow.js drops and torchvision keeps.
 * @type {(least: number, most: number) => number}
 */
const pixels = (least, most) => next(100 * least, 100 * most) / 100;

function anyBox() {
  const [left, top] = [pixels(0, 540), pixels(0, 540)];
  return [left, top, left + pixels(20, 100), top + pixels(20, 100)];
}

const objects = times(30, anyBox);
const SCENES = {
  scattered: anyBox,
  clustered: () => objects[next(0, objects.length - 1)].map((place) => place + pixels(-6, 6)),
};

/** @type {import('../lib/report.js').Section} */
export async function run(context) {
  await startPeers();
  const rows = [];
  for (const [name, makeBox] of Object.entries(SCENES).filter(([name]) => context.wants(name))) {
    const corners = Float32Array.from(times(COUNT, makeBox).flat());
    // No two scores are equal, since the libraries need not break a tie alike.
    const scores = Float32Array.from(times(COUNT, (i) => (1 + ((i * 1237) % COUNT)) / COUNT));
    const [ourBoxes, ourScores] = [tensor(corners, { shape: [COUNT, 4] }), tensor(scores)];
    const [theirBoxes, theirScores] = [tf.tensor2d(corners, [COUNT, 4]), tf.tensor1d(scores)];
    const ours = () => nms(ourBoxes, ourScores, { iou: IOU });
    const theirs = () => tf.image.nonMaxSuppression(theirBoxes, theirScores, COUNT, IOU);
    const kept = scope(() => ours().toArray());
    assert.deepEqual(kept, [...theirs().dataSync()]);
    if (context.smoke) continue;
    const jobs = [ours, theirs].map((make) => () => make().dispose());
    const [ourTime, theirTime] = await timeJobs(jobs, EFFORT, context);
    const lead = theirTime / ourTime;
    const figures = [duration(ourTime), duration(theirTime), ratio(lead)];
    rows.push({
      cells: [name, String(kept.length), ...figures, `lead ≥ ${LEAST_LEAD}×`],
      met: lead >= LEAST_LEAD,
    });
  }
  return [{ columns: [`nms of ${COUNT} boxes`, 'kept', 'ours', 'TF.js', 'lead', 'target'], rows }];
}
