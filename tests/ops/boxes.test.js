// What torchvision's recorded answers leave out: the way back to the picture, odd input and refusals.
import assert from 'node:assert/strict';
import { convertBoxes, nms, prepareImage, restoreBoxes, tensor, zeros } from 'tensordict-wasm';
import { failsWith, scopedTest as test } from '../support/index.js';

const TO_CORNERS = { from: 'cxcywh', to: 'xyxy' };
const PAIR = [
  [0, 0, 10, 10],
  [1, 1, 11, 11],
];

test('boxes are float32 unless they come as float64', () => {
  for (const [boxes, dtype] of [
    [[[2, 2, 1, 3]], 'float32'],
    [tensor([[2n, 2n, 1n, 3n]]), 'float32'],
    [tensor([[2, 2, 1, 3]], { dtype: 'float16' }), 'float32'],
    [{ data: Float64Array.of(2, 2, 1, 3), dims: [1, 4] }, 'float64'],
  ]) {
    const corners = convertBoxes(boxes, TO_CORNERS);
    assert.deepEqual([corners.dtype, corners.toList()], [dtype, [[1.5, 0.5, 2.5, 3.5]]]);
  }
});

test('no boxes give no boxes', () => {
  for (const none of [[], zeros([0, 4])]) {
    assert.deepEqual(convertBoxes(none, TO_CORNERS).shape, [0, 4]);
    assert.deepEqual(restoreBoxes(none, { width: 1, height: 1 }).shape, [0, 4]);
    assert.deepEqual(nms(none, [], { classes: [] }).toList(), []);
  }
});

test('restoreBoxes finds a rectangle again, wherever prepareImage has put it', () => {
  const [width, height, drawn] = [200, 120, [70, 30, 120, 80]];
  const picture = zeros([height, width], { dtype: 'uint8' });
  picture.index('30:80', '70:120').fill_(255);
  for (const geometry of [
    {},
    { resize: { width: 300, height: 400 } },
    { resize: { shortestEdge: 300, longestEdge: 433 } },
    { resize: { shortestEdge: 240 }, crop: { width: 181, height: 181 } },
    { crop: { width: 301, height: 101 } },
    { letterbox: { width: 416, height: 417 } },
    { letterbox: { width: 901, height: 240 } },
    { letterbox: { width: 416, height: 416, align: 'start' } },
  ]) {
    const options = { ...geometry, channels: 'gray', dtype: 'uint8' };
    const places = prepareImage(picture, options).index(0).gt(127).nonzero();
    const [[top, left], [bottom, right]] = [places.amin(0), places.amax(0).add(1)].map((corner) =>
      corner.toList(),
    );
    const [found] = restoreBoxes([[left, top, right, bottom]], { width, height }, options).toList();
    assert.deepEqual(found.map(Math.round), drawn, JSON.stringify(geometry));
  }
});

test('restoreBoxes clips to the original picture', () => {
  const options = { letterbox: { width: 100, height: 100 } };
  const boxes = restoreBoxes([[-5, 0, 120, 100]], { width: 50, height: 20 }, options);
  assert.deepEqual(boxes.toList(), [[0, 0, 50, 20]]);
});

test('nms gives a tie to the lowest index', () => {
  assert.deepEqual(nms([...PAIR, [50, 50, 60, 60]], [1, 1, 1]).toList(), [0n, 2n]);
});

test('classes may be floats or negative, and never shift the boxes', () => {
  for (const classes of [[-1, 1], Float32Array.of(0, 79), tensor([0n, 2n ** 31n])]) {
    assert.deepEqual(nms(PAIR, [1, 2], { classes }).toList(), [1n, 0n]);
  }
  assert.deepEqual(nms(PAIR, [1, 2], { classes: [2 ** 31, 2 ** 31] }).toList(), [1n]);
});

test('minScore keeps a score that equals it, and drops NaN', () => {
  const apart = [0, 1, 2, 3].map((i) => [i, 0, i + 1, 1]);
  const scores = tensor([0.7, NaN, 0.6, 0.9]);
  assert.deepEqual(nms(apart, scores).toList(), [1n, 3n, 0n, 2n]);
  assert.deepEqual(nms(apart, scores, { minScore: 0.7 }).toList(), [3n, 0n]);
  assert.deepEqual(nms(apart, scores, { minScore: 1 }).toList(), []);
});

test('limit counts the boxes that are kept', () => {
  const boxes = [...PAIR, [20, 20, 30, 30], [40, 40, 50, 50]];
  assert.deepEqual(nms(boxes, [4, 3, 2, 1], { limit: 2 }).toList(), [0n, 2n]);
  assert.deepEqual(nms(boxes, [4, 3, 2, 1], { limit: 0 }).toList(), []);
});

test('bad boxes and options are refused by name', () => {
  const size = { width: 4, height: 4 };
  for (const [call, code, ...mentions] of [
    [() => convertBoxes(zeros([4, 3]), TO_CORNERS), 'SHAPE', '[n, 4]', '[4, 3]'],
    [() => convertBoxes(zeros([1, 4], { dtype: 'bool' }), TO_CORNERS), 'DTYPE', 'bool'],
    [() => convertBoxes(PAIR, { to: 'xyxy' }), 'ARGUMENT', 'from', 'cxcywh'],
    [() => convertBoxes(PAIR, { from: 'xyxy', to: 'yxyx' }), 'ARGUMENT', 'yxyx'],
    [() => restoreBoxes(PAIR, { width: 4 }), 'ARGUMENT', 'height'],
    [() => restoreBoxes(PAIR, { width: 0, height: 4 }), 'ARGUMENT', 'got 0'],
    [() => restoreBoxes(PAIR, size, { letterBox: size }), 'ARGUMENT', 'letterBox'],
    [() => nms(zeros([1, 2, 4]), [1]), 'SHAPE', '[1, 2, 4]'],
    [() => nms(PAIR, [1]), 'SHAPE', 'scores', '[2]'],
    [() => nms(PAIR, [1, 2], { classes: [[0, 1]] }), 'SHAPE', 'classes'],
    [() => nms(PAIR, [1, 2], { classes: [0, 0.5] }), 'DTYPE', 'classes', '0.5'],
    [() => nms(PAIR, [1, 2], { iou: 45 }), 'ARGUMENT', 'iou', '45'],
    [() => nms(PAIR, [1, 2], { limit: -1 }), 'ARGUMENT', 'limit'],
    [() => nms(PAIR, [1, 2], { minScore: NaN }), 'ARGUMENT', 'minScore'],
  ]) {
    assert.throws(call, failsWith(code, ...mentions));
  }
});
