// The whole job, from samples to text: the example of demo/transcribe beside Transformers.js's pipeline.
import assert from 'node:assert/strict';
import { pipeline } from '@huggingface/transformers';
import * as ort from 'onnxruntime-node';
import { tensor } from 'tensordict-wasm';
import { ensureWhisper, readModelFile } from '../../demo/transcribe/model.js';
import { loadTranscriber, SAMPLE_RATE } from '../../demo/transcribe/transcriber.js';
import { findOnPath } from '../../scripts/lib/project.js';
import { duration, ratio } from '../lib/format.js';
import { interleave, timeCalls } from '../lib/timing.js';

/** The number of sentences in each clip. */
const SENTENCE_COUNTS = [1, 3, 2, 1, 4, 2, 1, 3];
const ONE_THREAD = { intraOpNumThreads: 1, interOpNumThreads: 1 };
const ROUNDS = 3;

/** @returns {Promise<Float32Array[]>} */
async function makeClips() {
  const { SENTENCES, speak } = await import(
    new URL('../../tests/models/speech.js', import.meta.url).href
  );
  const unspoken = [...SENTENCES];
  return Promise.all(SENTENCE_COUNTS.map((count) => speak(unspoken.splice(0, count).join(' '))));
}

/** @returns {Promise<((clips: Float32Array[]) => Promise<string[]>)[]>} */
async function loadContenders() {
  const transcribe = await loadTranscriber(ort, readModelFile, {
    language: 'en',
    sessionOptions: ONE_THREAD,
  });
  const recognise = await pipeline('automatic-speech-recognition', await ensureWhisper(), {
    dtype: 'fp32',
    local_files_only: true,
    session_options: ONE_THREAD,
  });

  /** @param {Float32Array[]} clips */
  async function ours(clips) {
    const recordings = clips.map((clip) => ({ name: '', samples: tensor(clip) }));
    const texts = [];
    for await (const { text } of transcribe(recordings)) texts.push(text);
    for (const { samples } of recordings) samples.dispose();
    return texts;
  }

  /** @param {Float32Array[]} clips */
  async function theirs(clips) {
    const results = await recognise(clips, { language: 'en', task: 'transcribe' });
    return results.map(({ text }) => text.trim());
  }
  return [ours, theirs];
}

/** @type {(context: import('../lib/report.js').Context) => Promise<import('../lib/report.js').Table>} */
export async function eightClips(context) {
  const columns = ['case', 'ours', 'Transformers.js', 'lead', 'target'];
  if (!context.wants('eight-clips')) return { columns, rows: [] };
  if (!findOnPath('espeak-ng')) {
    return { columns: ['case', 'result'], rows: [{ cells: ['eight-clips', 'needs espeak-ng'] }] };
  }
  const clips = await makeClips();
  const contenders = await loadContenders();

  /** @type {(some: Float32Array[], rounds: number) => Promise<number[]>} */
  async function race(some, rounds) {
    /** @type {string[][]} */
    const texts = [];
    const measurements = contenders.map(
      (contender, at) => () => timeCalls(async () => (texts[at] = await contender(some)), 1),
    );
    const times = await interleave(measurements, rounds, context);
    assert.deepEqual(texts[0], texts[1], 'Transformers.js heard other words');
    return times;
  }
  // This is also the warm-up, in which the decoder makes its trials.
  await race(clips.slice(0, 1), 1);
  if (context.smoke) return { columns, rows: [] };

  const times = await race(clips, ROUNDS);
  const lead = times[1] / times[0];
  const cells = ['eight-clips', ...times.map(duration), ratio(lead), 'lead ≥ 1×'];
  const seconds = clips.map(({ length }) => Math.round(length / SAMPLE_RATE));
  const note =
    `Eight clips of ${Math.min(...seconds)} to ${Math.max(...seconds)} seconds, from samples at ` +
    '16 kHz to the same texts, with the language given. Both run the files of Xenova/whisper-tiny, ' +
    "in float32 on one thread of ONNX Runtime's native build.";
  return { columns, rows: [{ cells, met: lead >= 1 }], note };
}
