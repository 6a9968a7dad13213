// What the recorded answers of Pillow and torch leave out: normalising, odd input, and refusals.
import assert from 'node:assert/strict';
import { arange, F, memory, prepareImage, tensor, TensorDict, zeros } from 'tensordict-wasm';
import { DTYPES, failsWith, scopedTest as test } from '../support/index.js';

const BYTES = [10, 20, 30, 255, 200, 150, 100, 0];
const picture = (data = Uint8Array.from(BYTES)) => ({ data, width: 2, height: 1 });
const blank = (width, height, channels = 1) => ({
  data: new Uint8Array(width * height * channels),
  width,
  height,
});

test('shrinking widens the filter', () => {
  const row = { data: Uint8Array.of(0, 0, 255, 255), width: 4, height: 1 };
  const options = { resize: { width: 2 }, channels: 'gray', dtype: 'uint8' };
  assert.deepEqual(prepareImage(row, options).toList(), [[[36, 219]]]);
});

test('by default the result is float32 planes from 0 to 1, without alpha', () => {
  const result = prepareImage(picture());
  assert.deepEqual(result.shape, [3, 1, 2]);
  const planes = Float32Array.from([10, 200, 20, 150, 30, 100], (byte) => byte / 255);
  assert.deepEqual(result.toTypedArray(), planes);
});

test('scale, mean and std follow the order of the result, and black padding is normalised too', () => {
  const options = {
    channels: 'bgr',
    crop: { width: 3, height: 1 },
    scale: [1, 2, 1],
    mean: Float32Array.of(30, 0, 2),
    std: 2,
    layout: 'hwc',
  };
  const expected = [[[-15, 0, -1], [0, 20, 4], [35, 150, 99]]]; // prettier-ignore
  for (const dtype of ['float32', 'float16']) {
    const result = prepareImage(picture(), { ...options, dtype });
    assert.deepEqual([result.dtype, result.toList()], [dtype, expected]);
  }
  const bytes = prepareImage(picture(), { ...options, dtype: 'uint8' });
  assert.deepEqual(bytes.flatten().toList(), [0, 0, 0, 30, 20, 10, 100, 150, 200]);
});

test('bytes in any form give the same result', () => {
  class RawImage {
    data = Uint8ClampedArray.from(BYTES);
    channels = 4;
    get width() {
      return 2;
    }
    get height() {
      return 1;
    }
  }
  const expected = prepareImage(picture());
  for (const image of [
    picture(Buffer.from(BYTES)),
    picture(Uint8Array.of(7, ...BYTES, 7).subarray(1, 9)),
    picture(BYTES),
    new RawImage(),
    { ...picture(), format: 'raw', channels: 4, size: 8 },
    { data: BYTES, shape: [1, 2, 4] },
    { data: Uint8Array.from(BYTES), dims: [1, 2, 4], type: 'uint8' },
  ]) {
    assert.ok(prepareImage(image).equals(expected));
  }
});

test('plain numbers that span several bands match their bytes', () => {
  const data = Array.from({ length: 9000 * 20 }, (_, i) => (i * 7) % 251);
  const [numbers, bytes] = [data, Uint8Array.from(data)].map((each) =>
    prepareImage({ data: each, width: 3000, height: 20 }, { resize: { height: 5 } }),
  );
  assert.ok(numbers.equals(bytes));
});

test('a picture passes through without a whole copy of it in the arena', () => {
  const photo = blank(1280, 960, 4);
  memory.resetPeak();
  const result = prepareImage(photo, { resize: { width: 224, height: 224 }, resample: 'lanczos' });
  const { peakLiveBytes, liveBytes } = memory.stats();
  assert.deepEqual(result.shape, [3, 224, 224]);
  assert.ok(peakLiveBytes - liveBytes < photo.data.length / 10);
});

test('a picture that gets far wider and shorter needs little more than its own size', () => {
  const strip = blank(90, 4000, 3);
  memory.resetPeak();
  const result = prepareImage(strip, { resize: { width: 3000, height: 3 } });
  const { peakLiveBytes, liveBytes } = memory.stats();
  assert.deepEqual(result.shape, [3, 3, 3000]);
  assert.ok(peakLiveBytes - liveBytes < strip.data.length + 1.25 * 2 ** 20);
});

test('a tensor or a record of two dimensions is a gray picture', () => {
  const expected = prepareImage({ data: BYTES, width: 4, height: 2 });
  const record = { data: Uint8Array.from(BYTES), shape: [2, 4] };
  for (const image of [record, tensor(record)]) assert.ok(prepareImage(image).equals(expected));
});

test("a letterbox's padding is normalised as the picture is", () => {
  const options = { letterbox: { width: 2, height: 3 }, channels: 'gray', scale: 1, mean: 14 };
  const [rows] = prepareImage(blank(2, 1), options).toList();
  assert.deepEqual(rows.flat(), [100, 100, -14, -14, 100, 100]);
});

test('a bad picture is refused by name', () => {
  const detached = picture();
  structuredClone(detached.data, { transfer: [detached.data.buffer] });
  for (const [image, code, ...mentions] of [
    [picture(new Uint8Array(7)), 'SHAPE', '7 bytes', '2 by 1'],
    [picture(new Uint8Array(10)), 'SHAPE', '1, 2, 3 or 4'],
    [{ ...blank(2, 1, 3), channels: 4 }, 'SHAPE', '6 bytes', '4 channels'],
    [{ ...blank(2, 1, 2), channels: 1 }, 'SHAPE', '4 bytes', '1 channels'],
    [picture(new Uint8Array(0)), 'SHAPE', '0 bytes'],
    [picture(new Float32Array(8)), 'DTYPE', 'float32'],
    [picture([0, 256]), 'DTYPE', '256'],
    [picture([0, 0.5]), 'DTYPE', '0.5'],
    [detached, 'ARGUMENT', 'detached'],
    [{ ...picture(), width: 0 }, 'ARGUMENT', 'the picture', 'got 0'],
    [{ ...picture(), height: -1 }, 'ARGUMENT', 'got -1'],
    [{ ...picture(), width: 1.5 }, 'ARGUMENT', 'width', '1.5'],
    [blank(65536, 1), 'LIMIT', '65535'],
    [{ ...picture(), width: 20000, height: 20000 }, 'LIMIT', '20000 by 20000'],
    [zeros([3, 8, 8], { dtype: 'uint8' }), 'SHAPE', '[H, W, C]', '[3, 8, 8]'],
    [zeros([8], { dtype: 'uint8' }), 'SHAPE', '[8]'],
    [zeros([0, 8, 3], { dtype: 'uint8' }), 'ARGUMENT', 'got 0'],
    [zeros([8, 8, 3]), 'DTYPE', 'float32'],
    [new TensorDict({}, { batchSize: [2, 2, 3] }), 'DTYPE', 'no tensor'],
    [Buffer.from('\x89PNG'), 'ARGUMENT', '{ data, width, height }'],
    ['cat.png', 'ARGUMENT', 'cat.png'],
  ]) {
    assert.throws(() => prepareImage(image), failsWith(code, 'prepareImage', ...mentions));
  }
});

test('bad options are refused by name', () => {
  for (const [options, code, ...mentions] of [
    [{ resize: 224 }, 'ARGUMENT', 'shortestEdge'],
    [{ resize: {} }, 'ARGUMENT', 'resize takes'],
    [{ resize: { width: 2, longestEdge: 2 } }, 'ARGUMENT', 'resize takes'],
    [{ resize: { shortest_edge: 2 } }, 'ARGUMENT', 'shortest_edge'],
    [{ resize: { width: 0 } }, 'ARGUMENT', 'resize', 'got 0'],
    [{ resize: { height: 2.5 } }, 'ARGUMENT', 'resize.height', '2.5'],
    [{ resize: { longestEdge: 2 ** 53 - 1 } }, 'LIMIT', '65535'],
    [{ resize: { shortestEdge: 40000 } }, 'LIMIT', 'the resized picture', '80000'],
    [{ crop: { width: 2 } }, 'ARGUMENT', 'crop.height'],
    [{ crop: { width: 0, height: 1 } }, 'ARGUMENT', 'crop', 'got 0'],
    [{ crop: { width: 20000, height: 20000 } }, 'LIMIT', 'crop'],
    [{ letterbox: 640 }, 'ARGUMENT', 'letterbox'],
    [{ letterbox: { width: 2 } }, 'ARGUMENT', 'letterbox.height'],
    [{ letterbox: { width: 0, height: 2 } }, 'ARGUMENT', 'letterbox', 'got 0'],
    [{ letterbox: { width: 20000, height: 20000 } }, 'LIMIT', 'letterbox'],
    [{ letterbox: { width: 2, height: 2, fill: 256 } }, 'ARGUMENT', 'letterbox.fill'],
    [{ letterbox: { width: 2, height: 2, fill: [] } }, 'ARGUMENT', 'letterbox.fill'],
    [{ letterbox: { width: 2, height: 2, align: 'end' } }, 'ARGUMENT', 'center, start'],
    [{ letterbox: { width: 2, height: 2 }, resize: { width: 2 } }, 'ARGUMENT', 'alone'],
    [{ background: [0, 0] }, 'ARGUMENT', 'background'],
    [{ background: [0, 0, 256] }, 'ARGUMENT', 'background'],
    [{ mean: [0, 0] }, 'ARGUMENT', 'mean', 'list of 3'],
    [{ mean: [0, 0, 0], channels: 'gray' }, 'ARGUMENT', 'mean', 'list of 1'],
    [{ scale: NaN }, 'ARGUMENT', 'scale'],
    [{ std: [1, 0, 1] }, 'ARGUMENT', 'std'],
    [{ resample: 3 }, 'ARGUMENT', 'lanczos'],
    [{ dtype: 'int32' }, 'ARGUMENT', 'float16'],
  ]) {
    assert.throws(() => prepareImage(picture(), options), failsWith(code, ...mentions));
  }
});

test('the nearest element keeps its value, whatever that is', () => {
  const row = tensor([-0, NaN, Infinity, 1], { shape: [1, 1, 1, 4] });
  const doubled = [-0, -0, NaN, NaN, Infinity, Infinity, 1, 1];
  assert.deepEqual(F.interpolate(row, { size: [1, 8] }).toList(), [[[doubled]]]);
});

test('the nearest modes take every dtype', () => {
  const places = arange(0, 24, 1, { dtype: 'float32' }).reshape([2, 1, 3, 4]);
  for (const mode of ['nearest', 'nearest-exact']) {
    const options = { size: [5, 3], mode };
    for (const dtype of DTYPES) {
      const expected = F.interpolate(places, options).to(dtype);
      assert.ok(F.interpolate(places.to(dtype), options).equals(expected), dtype);
    }
  }
  const label = 2n ** 62n + 1n;
  const wider = F.interpolate(tensor([[[[label]]]]), { size: [1, 2] });
  assert.deepEqual(wider.flatten().toList(), [label, label]);
});

test('F.interpolate takes one size for both sides, and expanded or empty inputs', () => {
  const expanded = arange(0, 2, 1, { dtype: 'float32' }).expand([2, 1, 3, 2]);
  const row = [0, 0.5, 1];
  const result = F.interpolate(expanded, { size: 3, mode: 'bilinear', alignCorners: true });
  assert.deepEqual(result.toList(), [[[row, row, row]], [[row, row, row]]]);
  assert.deepEqual(F.interpolate(zeros([0, 3, 2, 2]), { size: 5 }).shape, [0, 3, 5, 5]);
});

test('a result of one column is the transpose of a result of one row', () => {
  const input = arange(0, 12, 1, { dtype: 'float32' }).reshape([1, 1, 6, 2]);
  const options = { mode: 'bilinear', antialias: true };
  const column = F.interpolate(input, { size: [3, 1], ...options });
  const row = F.interpolate(input.transpose(2, 3), { size: [1, 3], ...options });
  assert.ok(column.sub(row.transpose(2, 3)).abs().lt(1e-5).all().item());
  assert.equal(column.flatten().toList()[1], 5.5);
});

test('F.interpolate refuses by name', () => {
  const good = zeros([1, 1, 2, 2]);
  for (const [input, options, code, mention] of [
    [zeros([3, 2, 2]), { size: 2 }, 'SHAPE', '[N, C, H, W]'],
    [zeros([1, 1, 0, 2]), { size: 2 }, 'SHAPE', 'above 0'],
    [good.to('uint8'), { size: 2, mode: 'bilinear' }, 'DTYPE', 'uint8'],
    [good, undefined, 'ARGUMENT', 'size'],
    [good, { size: [2, 0] }, 'ARGUMENT', '[2, 0]'],
    [good, { size: [] }, 'ARGUMENT', 'size'],
    [good, { size: [1, 2, 3] }, 'ARGUMENT', 'size'],
    [good, { size: 1.5 }, 'ARGUMENT', '1.5'],
    [good, { size: 100000 }, 'LIMIT', '100000'],
    [good, { size: 2, mode: 'lanczos' }, 'ARGUMENT', 'bicubic'],
    [good, { size: 2, antialias: true }, 'ARGUMENT', 'antialias'],
    [good, { size: 2, alignCorners: true }, 'ARGUMENT', 'alignCorners'],
  ]) {
    assert.throws(() => F.interpolate(input, options), failsWith(code, mention));
  }
});
