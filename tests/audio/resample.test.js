// prepareAudio and createResampler: the filter's response, the forms of input, and streams.
import assert from 'node:assert/strict';
import { createResampler, memory, prepareAudio, scope, tensor } from 'tensordict-wasm';
import { detach, freshArena, linearBytes, MIB, refuses } from '../api/support.js';
import { checkEach, scopedTest, seededRandom, test } from '../support/index.js';
import { joined, noise, tone } from './support.js';

const prepared = (audio, sampleRate = 16000) =>
  scope(() => prepareAudio(audio, { sampleRate }).toTypedArray());
const resampled = (data, from, to) => prepared({ data, sampleRate: from }, to);

// The rates with no large common divisor have too many phases for a table of them all.
const RATES = [
  [44100, 16000],
  [48000, 16000],
  [11025, 16000],
  [8000, 16000],
  [16000, 44100],
  [44101, 16000],
  [16000, 16001],
  [16001, 16000],
  [7919, 48000],
  [383999, 1000],
  [384000, 1000],
  [1000, 383999],
];

/** What becomes of a tone, away from the ends: its gain in phase, and the largest part beside that. */
function responseTo(share, from, to) {
  const lower = Math.min(from, to);
  const hertz = (share * lower) / 2;
  const all = resampled(tone(Math.ceil((200 * from) / lower), hertz, from), from, to);
  const edge = Math.ceil((64 * to) / lower);
  const output = all.subarray(edge, -edge);
  const ideal = tone(all.length, hertz, to).subarray(edge, -edge);
  const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
  const gain = share < 1 ? dot(output, ideal) / dot(ideal, ideal) : 0;
  const rest = output.reduce((most, x, i) => Math.max(most, Math.abs(x - gain * ideal[i])), 0);
  return { gainDb: 20 * Math.log10(gain), restDb: 20 * Math.log10(rest) };
}

test('a tone up to 0.9 of the lower Nyquist frequency keeps its level and its time', () => {
  checkEach(RATES, ([from, to]) => {
    for (const share of [0, 0.1, 0.5, 0.87, 0.9]) {
      const { gainDb, restDb } = responseTo(share, from, to);
      assert.ok(Math.abs(gainDb) < 0.1, `at ${share}, the gain is ${gainDb} dB`);
      assert.ok(restDb < -80, `at ${share}, other sound is at ${restDb} dB`);
    }
  });
});

test('what lies from the lower Nyquist frequency on is 80 dB down', () => {
  checkEach(RATES, ([from, to]) => {
    // At a higher rate, a tone just below that frequency has an image just above it.
    const images = [0.999, 0.995, 0.99, 0.98, 0.95];
    const aliases = [1, 1.002, 1.005, 1.01, 1.03, 1.5, 2.01, 255.5, from / to];
    for (const share of from < to ? images : aliases.filter((each) => each <= from / to)) {
      const { restDb } = responseTo(share, from, to);
      assert.ok(restDb < -80, `at ${share}, ${restDb} dB is left`);
    }
  });
});

test('n samples become ceil(n × to / from)', () => {
  checkEach(RATES, ([from, to]) => {
    for (const n of [0, 1, 2, 441, 442, from > to ? 20000 : 50]) {
      assert.equal(resampled(new Float32Array(n), from, to).length, Math.ceil((n * to) / from));
    }
  });
});

test('silence stands before a recording and after it', () => {
  const sound = noise(441);
  const amidSilence = joined([new Float32Array(441), sound, new Float32Array(441)]);
  assert.deepEqual(
    resampled(sound, 44100, 16000),
    resampled(amidSilence, 44100, 16000).slice(160, 320),
  );
});

test('equal rates change nothing', () => {
  const data = joined([noise(20000), [-0, Infinity, NaN, 1e-45]]);
  assert.deepEqual([...resampled(data, 16000, 16000)], [...data]);
  const whole = Int16Array.of(-32768, -1, 0, 16384, 32767);
  assert.deepEqual(
    [...resampled(whole, 8000, 8000)],
    [...whole].map((x) => x / 32768),
  );
});

test('every form of a recording gives the mean of its channels', () => {
  checkEach([1, 2, 3, 6, 1024], (channels) => {
    const [length, sampleRate] = [Math.ceil(20001 / channels), 22050];
    const whole = Int16Array.from(noise(length * channels), (x) => x * 32767);
    const data = Float32Array.from(whole, (x) => x / 32768);
    const channelOf = (all, c) => all.slice(0, length).map((_, i) => all[i * channels + c]);
    const split = (all) => Array.from({ length: channels }, (_, c) => channelOf(all, c));
    const channelData = split(data);
    const mean = channelData[0].map((_, i) => channelData.reduce((s, x) => s + x[i], 0) / channels);
    const shared = new Float32Array(new SharedArrayBuffer(data.byteLength + 12), 12);
    shared.set(data);
    const forms = [
      { data, channels },
      { data: whole, channels },
      { data: shared, channels },
      { data: [...data], channels },
      { data: Float64Array.from(data), channels },
      { channelData },
      { channelData: split(whole) },
      { channelData: channelData.map((each) => [...each]) },
      {
        numberOfChannels: channels,
        samples: channelData,
        getChannelData(c) {
          return this.samples[c];
        },
      },
    ];
    const expected = resampled(mean, sampleRate, 16000);
    for (const form of forms) assert.deepEqual(prepared({ ...form, sampleRate }), expected);
  });
});

test('a stream adds up to the whole recording bit for bit, however it is split', () => {
  checkEach([...RATES, [16000, 16000]], ([from, to]) => {
    const { pick } = seededRandom(from);
    const data = noise(Math.min(40000, Math.ceil((20000 * from) / to)));
    const expected = resampled(data, from, to);
    const resampler = createResampler({ from, to });
    // The second round shows that flush starts a new stream.
    for (const sizes of [[0, 1, 7, 128, 1000], [9000]]) {
      const pieces = [];
      for (let start = 0, size; start < data.length; start += size) {
        size = pick(sizes);
        pieces.push(resampler.push(data.subarray(start, start + size)));
      }
      assert.deepEqual(joined([...pieces, resampler.flush()]), expected);
    }
    assert.equal(resampler.flush().length, 0);
  });
});

test('a stream outlasts its scope, a refused chunk, a full arena and a new arena', () => {
  const data = noise(MIB / 4);
  const resampler = scope(() => createResampler({ from: 8000, to: 8100 }));
  const first = resampler.push(data.subarray(0, 300));
  refuses(() => resampler.push('sound'), 'ARGUMENT', 'push', 'Float32Array');
  freshArena();
  memory.configure({ maxBytes: linearBytes() + MIB / 2 });
  refuses(() => resampler.push(data.subarray(300)), 'OUT_OF_MEMORY');
  freshArena();
  const rest = [resampler.push(data.subarray(300)), resampler.flush()];
  assert.deepEqual(joined([first, ...rest]), resampled(data, 8000, 8100));
});

scopedTest('the arena holds under 1 MiB beside the result, for any rates', () => {
  const channelData = [new Float32Array(MIB / 2), new Float32Array(MIB / 2)];
  for (const [sampleRate, to] of [...RATES.filter(([from, to]) => from > to), [255999, 1000]]) {
    memory.resetPeak();
    prepareAudio({ channelData, sampleRate }, { sampleRate: to });
    const { peakLiveBytes, liveBytes } = memory.stats();
    assert.ok(peakLiveBytes - liveBytes < MIB, `${sampleRate}: ${peakLiveBytes - liveBytes} bytes`);
  }
});

scopedTest('a bad recording is refused, naming the cause', () => {
  const data = new Float32Array(6);
  const REFUSED = [
    [data, 'ARGUMENT', '{ data, sampleRate }'],
    [{ data, sampleRate: undefined }, 'ARGUMENT', "recording's sampleRate"],
    [{ data, sampleRate: 44.1 }, 'ARGUMENT', 'whole number', '44.1'],
    [{ data, sampleRate: 999 }, 'ARGUMENT', 'from 1000 to 384000', '999'],
    [{ data, sampleRate: 384001 }, 'ARGUMENT', "input's sample rate"],
    [{ data, channels: 4 }, 'SHAPE', '6 samples', '4 channels'],
    [{ data, channels: 0 }, 'ARGUMENT', 'channels'],
    [{ data, channels: 1025 }, 'LIMIT', '1024'],
    [{ data: Buffer.from('RIFF') }, 'DTYPE', 'decoded'],
    [{ data: new Int32Array(2) }, 'DTYPE', 'int32'],
    [{ data: [data, data] }, 'SHAPE', 'one dimension'],
    [{ data: tensor(data) }, 'ARGUMENT', 'Float32Array'],
    [{ data: detach(new Float32Array(2)) }, 'ARGUMENT', 'detached'],
    [{ channelData: [] }, 'ARGUMENT', 'number of channels'],
    [{ channelData: data }, 'ARGUMENT', 'array of channels'],
    [{ channelData: [data, data.subarray(1)] }, 'SHAPE', 'channel 1 has 5'],
    [{ channelData: [data, new Int16Array(6)] }, 'DTYPE', 'channel 1 holds int16'],
  ];
  for (const [audio, ...error] of REFUSED) {
    refuses(() => prepared(audio === data ? data : { sampleRate: 8000, ...audio }), ...error);
  }
  refuses(() => prepareAudio({ data, sampleRate: 8000 }), 'ARGUMENT', 'option sampleRate');
  refuses(() => prepared({ data, sampleRate: 8000 }, 16), 'ARGUMENT', 'new sample rate');
  refuses(() => createResampler({ from: 48000 }), 'ARGUMENT', 'the option to');
  refuses(() => resampled(new Int16Array(12 * MIB), 1000, 384000), 'LIMIT');
});

test('a channel that is detached while the next one is read is refused', () => {
  const first = new Float32Array(4);
  const getChannelData = (c) => (c === 0 ? first : (detach(first), new Float32Array(4)));
  const audio = { numberOfChannels: 2, sampleRate: 8000, getChannelData };
  refuses(() => prepared(audio), 'ARGUMENT', 'detached');
});

test('interleaved samples may give their count of channels as an AudioBuffer names it', () => {
  const audio = { data: Float32Array.of(1, 0, 0, 0.5), sampleRate: 8000, numberOfChannels: 2 };
  assert.deepEqual(
    scope(() => prepareAudio(audio, { sampleRate: 8000 }).toList()),
    [0.5, 0.25],
  );
});
