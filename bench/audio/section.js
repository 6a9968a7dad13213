// From a recording to a model's input, beside Transformers.js, Python and libsamplerate.
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import libsamplerate from '@alexanderolsen/libsamplerate-js';
import { WhisperFeatureExtractor } from '@huggingface/transformers';
import {
  createResampler,
  memory,
  prepareAudio,
  scope,
  tensor,
  whisperFeatures,
} from 'tensordict-wasm';
import { findOnPath } from '../../scripts/lib/project.js';
import { python } from '../../scripts/lib/python.js';
import { duration, mebibytes, ratio } from '../lib/format.js';
import { interleave, timeCalls, timeJobs } from '../lib/timing.js';
import { eightClips } from './eight-clips.js';

/** @import { Context, Table } from '../lib/report.js' */

const [CD_RATE, MODEL_RATE] = [44100, 16000];
const EFFORT = { rounds: 15, sampleMs: 20, warmUpMs: 200 };
const CLIPS = [
  { name: 'features-30s', seconds: 30, leastLead: 20 },
  { name: 'features-4s', seconds: 4, leastLead: 80 },
];
// For 30 seconds, libsamplerate-js returned only the start of its output.
const RESAMPLING = { seconds: 20, leastLead: 6, liveChunk: 128 };
const HOUR = { mostMemory: 1.1, mostGrowth: 12 };

/** @type {(seconds: number, hertz: number, rate: number) => Float32Array} */
const tone = (seconds, hertz, rate) =>
  new Float32Array(seconds * rate).map((_, i) => 0.5 * Math.cos((2 * Math.PI * hertz * i) / rate));

/** @type {(a: Float32Array, b: Float32Array) => number} */
const largestDifference = (a, b) => scope(() => Number(tensor(a).sub(b).abs().amax().item()));

/** @param {number} length */
function timePython(length) {
  if (!findOnPath('micromamba')) return 'needs micromamba';
  const script = fileURLToPath(new URL('time_features.py', import.meta.url));
  const [version, milliseconds] = python([script, String(length)]).split(' ');
  return `${duration(Number(milliseconds))} (${version})`;
}

/** @type {(context: Context) => Promise<Table>} */
async function features(context) {
  const extractor = new WhisperFeatureExtractor({
    feature_size: 80,
    sampling_rate: MODEL_RATE,
    n_fft: 400,
    hop_length: 160,
    n_samples: 30 * MODEL_RATE,
    nb_max_frames: 3000,
  });
  const rows = [];
  for (const { name, seconds, leastLead } of CLIPS.filter(({ name }) => context.wants(name))) {
    // A rising tone passes through every mel bin.
    const clip = new Float32Array(seconds * MODEL_RATE).map(
      (_, i, { length }) => 0.5 * Math.sin((1.5 * i * i) / length),
    );
    const ours = () => scope(() => whisperFeatures(clip).toTypedArray());
    const theirs = async () => (await extractor(clip)).input_features.data;
    const difference = largestDifference(ours(), await theirs());
    assert.ok(difference < 1e-3, `${name}: Transformers.js is ${difference} from ours`);
    if (context.smoke) continue;
    const times = await timeJobs([ours, theirs], EFFORT, context);
    const lead = times[1] / times[0];
    const figures = [...times.map(duration), timePython(clip.length), ratio(lead)];
    rows.push({ cells: [name, ...figures, `lead ≥ ${leastLead}×`], met: lead >= leastLead });
  }
  const note =
    "From a Float32Array to Whisper's [80,3000] in another. The lead is over Transformers.js. " +
    "Python's `WhisperFeatureExtractor` uses torch on one thread, in a process of its own.";
  return { columns: ['case', 'ours', 'Transformers.js', 'Python', 'lead', 'target'], rows, note };
}

/**
 * The level of a tone after a resampler, away from its ends.
 * @type {(resample: (data: Float32Array) => Float32Array, hertz: number) => number}
 */
function decibelsAt(resample, hertz) {
  /** @param {Float32Array} samples */
  const peakOf = (samples) =>
    samples.subarray(500, -500).reduce((a, b) => Math.max(a, Math.abs(b)));
  const input = tone(1, hertz, CD_RATE);
  return 20 * Math.log10(peakOf(resample(input)) / peakOf(input));
}

/** @type {(context: Context) => Promise<Table>} */
async function resampling(context) {
  const columns = ['resampler', 'time', 'at 7.2 kHz', 'worst from 8 kHz on', 'lead', 'target'];
  if (!context.wants('resample')) return { columns, rows: [] };
  const converterType = libsamplerate.ConverterType.SRC_SINC_FASTEST;
  const peer = await libsamplerate.create(1, CD_RATE, MODEL_RATE, { converterType });
  const live = createResampler({ from: CD_RATE, to: MODEL_RATE });
  /** @type {Record<string, (data: Float32Array) => Float32Array>} */
  const contenders = {
    prepareAudio: (data) =>
      scope(() =>
        prepareAudio({ data, sampleRate: CD_RATE }, { sampleRate: MODEL_RATE }).toTypedArray(),
      ),
    createResampler(data) {
      const output = new Float32Array(Math.ceil((data.length * MODEL_RATE) / CD_RATE));
      let filled = 0;
      for (let start = 0; start < data.length; start += RESAMPLING.liveChunk) {
        const piece = live.push(data.subarray(start, start + RESAMPLING.liveChunk));
        output.set(piece, filled);
        filled += piece.length;
      }
      output.set(live.flush(), filled);
      return output;
    },
    libsamplerate: (data) => peer.simple(data),
  };

  const recording = tone(RESAMPLING.seconds, 440, CD_RATE);
  const expected = tone(RESAMPLING.seconds, 440, MODEL_RATE).subarray(500, -500);
  for (const [name, resample] of Object.entries(contenders)) {
    const found = resample(recording).subarray(500, 500 + expected.length);
    assert.ok(largestDifference(found, expected) < 1e-3, `${name} changed a tone of 440 Hz`);
  }
  if (context.smoke) return { columns, rows: [] };

  const jobs = Object.values(contenders).map((resample) => () => resample(recording));
  const times = await timeJobs(jobs, EFFORT, context);
  const stopped = [8000, 8020, 8040, 8060, 8100, 8200, 9001, 12001, 22000];
  const rows = Object.entries(contenders).map(([name, resample], at) => {
    const passed = decibelsAt(resample, 7200);
    const worst = Math.max(...stopped.map((hertz) => decibelsAt(resample, hertz)));
    const lead = times[jobs.length - 1] / times[at];
    const levels = [`${passed.toFixed(2)} dB`, `${worst.toFixed(0)} dB`];
    const cells = [name, duration(times[at]), ...levels, ratio(lead)];
    if (name !== 'prepareAudio') return { cells: [...cells, ''] };
    return {
      cells: [...cells, `lead ≥ ${RESAMPLING.leastLead}×, within 0.1 dB, ≤ −80 dB`],
      met: lead >= RESAMPLING.leastLead && Math.abs(passed) <= 0.1 && worst <= -80,
    };
  });
  const note =
    `${RESAMPLING.seconds} seconds of one channel, from 44.1 to 16 kHz. \`createResampler\` gets ` +
    `${RESAMPLING.liveChunk} samples at a time, as from a microphone. libsamplerate is ` +
    '`@alexanderolsen/libsamplerate-js` at its fastest sinc setting, and the lead is over it.';
  return { columns, rows, note };
}

/** @type {(context: Context) => Promise<Table>} */
async function hourOfStereo(context) {
  const columns = [
    'case',
    '6 minutes',
    'an hour',
    'growth',
    'output',
    'peak over output',
    'target',
  ];
  if (!context.wants('hour') || context.smoke) return { columns, rows: [] };
  const hour = new Int16Array(3600 * CD_RATE * 2).fill(1000);
  const prepare = (/** @type {Int16Array} */ data) =>
    prepareAudio({ data, channels: 2, sampleRate: CD_RATE }, { sampleRate: MODEL_RATE });
  memory.release();
  const { byteLength, linearBytes } = scope(() => ({
    byteLength: prepare(hour).byteLength,
    linearBytes: memory.stats().linearBytes,
  }));
  // Ten calls of the short one last as long as the hour, so a busy moment is as likely in either.
  const measurements = [10, 1].map((calls) => {
    const part = hour.subarray(0, hour.length / calls);
    return () => timeCalls(() => prepare(part).dispose(), calls);
  });
  const times = await interleave(measurements, 3, context);
  const [growth, peak] = [times[1] / times[0], linearBytes / byteLength];
  const figures = [...times.map(duration), ratio(growth), mebibytes(byteLength), ratio(peak, 3)];
  const target = `growth ≤ ${HOUR.mostGrowth}×, peak ≤ ${HOUR.mostMemory}×`;
  const met = growth <= HOUR.mostGrowth && peak <= HOUR.mostMemory;
  const note =
    'Interleaved 16-bit stereo, from 44.1 to 16 kHz. The peak is all the linear memory that a new ' +
    'arena has afterwards.';
  return { columns, rows: [{ cells: ['hour', ...figures, target], met }], note };
}

/** @type {import('../lib/report.js').Section} */
export async function run(context) {
  return [
    await features(context),
    await resampling(context),
    await hourOfStereo(context),
    await eightClips(context),
  ];
}
