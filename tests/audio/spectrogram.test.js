// What the recorded answers of tests/oracle cannot show of spectrogram and whisperFeatures.
import assert from 'node:assert/strict';
import { memory, spectrogram, tensor, TensorDict, whisperFeatures } from 'tensordict-wasm';
import { refuses } from '../api/support.js';
import { checkEach, scopedTest, test } from '../support/index.js';
import { joined, noise } from './support.js';

const FRAMING = { frameLength: 16, hopLength: 16, center: false };

scopedTest('every form of the samples gives the same bits', () => {
  const samples = tensor(noise(100)).to('float16').to('float32').toTypedArray();
  const forms = [
    [...samples],
    Float64Array.from(samples),
    joined([[9], samples]).subarray(1),
    { data: samples, dims: [100], type: 'float32' },
    tensor(joined([[9], samples])).narrow(0, 1, 100),
    tensor(samples).to('float16'),
    new TensorDict({ samples }).get('samples'),
  ];
  for (const find of [(x) => spectrogram(x, { ...FRAMING, center: true }), whisperFeatures]) {
    for (const form of forms) assert.ok(find(form).equals(find(samples)));
  }
});

test("a frame's column depends on that frame alone", () => {
  checkEach([16, 15, 14, 13], (size) => {
    const options = { frameLength: size, hopLength: size, center: false, log: 'log' };
    const frames = [noise(size).map((x) => 1e6 * x), new Float32Array(size), noise(size, 1)];
    frames.push(new Float32Array(size).fill(NaN), noise(size, 2));
    const columns = spectrogram(joined(frames), options).unbind(1);
    for (const [i, frame] of frames.entries()) {
      assert.deepEqual(columns[i].toList(), spectrogram(frame, options).squeeze(1).toList());
    }
    assert.ok(columns[3].toList().every(Number.isNaN), 'the floor hid a NaN');
  });
});

scopedTest('the floor applies under a logarithm, and not to plain powers', () => {
  const silence = new Float32Array(16);
  const valuesOf = (options) => new Set(spectrogram(silence, options).toTypedArray());
  assert.deepEqual(valuesOf({ ...FRAMING, floor: 1 }), new Set([0]));
  assert.deepEqual(valuesOf({ ...FRAMING, floor: 1, log: 'log' }), new Set([0]));
  assert.deepEqual(valuesOf({ ...FRAMING, floor: 0, log: 'log' }), new Set([-Infinity]));
});

scopedTest('a tensor is read where it lies', () => {
  const samples = tensor(noise(480000));
  memory.resetPeak();
  whisperFeatures(samples);
  const { peakLiveBytes, liveBytes } = memory.stats();
  assert.ok(peakLiveBytes - liveBytes < samples.byteLength / 10);
});

scopedTest('a clip gives what it gives when it is padded by hand', () => {
  for (const length of [0, 1, 439, 440, 441, 1081, 479639, 479641]) {
    const samples = tensor(noise(length));
    const byHand = whisperFeatures(samples.pad([0, 480000 - length]));
    assert.ok(whisperFeatures(samples).sub(byHand).abs().max().item() < 1e-6, `${length} samples`);
  }
});

scopedTest('options that make no frame, or no sense, are refused by name', () => {
  const mel = { bins: 4, sampleRate: 16000 };
  const REFUSED = [
    [{ frameLength: 33 }, 'SHAPE', '32 samples make no frame', '33'],
    [{ frameLength: undefined }, 'ARGUMENT', 'frameLength'],
    [{ frameLength: 0 }, 'ARGUMENT', 'frameLength'],
    [{ hopLength: 0 }, 'ARGUMENT', 'hopLength'],
    [{ fftLength: 15 }, 'ARGUMENT', 'fftLength', 'from 16'],
    [{ fftLength: 16385 }, 'LIMIT', 'fftLength', '16384'],
    [{ window: [1, 1] }, 'SHAPE', 'window', '[2]'],
    [{ window: 'hamming' }, 'ARGUMENT', "'hann' or the window's values"],
    [{ padMode: 'edge' }, 'ARGUMENT', 'replicate'],
    [{ power: 0 }, 'ARGUMENT', 'power'],
    [{ floor: -1 }, 'ARGUMENT', 'floor'],
    [{ log: 'dB' }, 'ARGUMENT', 'log10'],
    [{ mel: 80 }, 'ARGUMENT', '{ bins, sampleRate }'],
    [{ mel: { bins: 4 } }, 'ARGUMENT', 'mel.sampleRate'],
    [{ mel: { ...mel, sampleRate: 16 } }, 'ARGUMENT', 'mel.sampleRate', '1000'],
    [{ mel: { ...mel, bins: 0 } }, 'ARGUMENT', 'mel bins'],
    [{ mel: { ...mel, minFrequency: 8000 } }, 'ARGUMENT', 'minFrequency', '8000'],
    [{ mel: { ...mel, maxFrequency: 1e300 } }, 'ARGUMENT', 'maxFrequency'],
    [{ mel, frameLength: 1 }, 'ARGUMENT', 'fftLength of 2'],
  ];
  for (const [options, ...error] of REFUSED) {
    refuses(() => spectrogram(noise(32), { ...FRAMING, ...options }), ...error);
  }
  refuses(() => spectrogram([], { ...FRAMING, center: true }), 'SHAPE', 'no samples');
  const long = tensor([0]).expand([2 ** 31]);
  refuses(() => spectrogram(long, { frameLength: 16, hopLength: 1 }), 'LIMIT');
});

scopedTest('samples of the wrong kind are refused by name', () => {
  const [audio, dict] = [{ data: noise(32), sampleRate: 16000 }, new TensorDict({})];
  for (const find of [(x) => spectrogram(x, FRAMING), whisperFeatures]) {
    refuses(() => find(new Int16Array(32)), 'DTYPE', 'int16', 'prepareAudio');
    refuses(() => find([noise(32), noise(32)]), 'SHAPE', 'one dimension', '[2, 32]');
    refuses(() => find(audio), 'ARGUMENT', 'a tensor or an array');
    refuses(() => find(dict), 'ARGUMENT', 'a tensor or an array');
  }
  refuses(() => whisperFeatures(new Float32Array(480001)), 'LIMIT', '30 seconds', 'planWindows');
});
