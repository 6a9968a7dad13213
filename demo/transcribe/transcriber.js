// From samples to text with Whisper. This file runs in Node, in a page and in a worker.
import { Tokenizer } from '@huggingface/tokenizers';
import { pMapIterable } from 'p-map';
import { planWindows, scope, whisperFeatures } from 'tensordict-wasm';
import { createDecoder, mergeOverlaps } from 'tensordict-wasm/generate';
import { languageIds, rulesForWindow } from './rules.js';

/**
 * @typedef {object} Recording
 * @property {string} name
 * @property {import('tensordict-wasm').Tensor} samples One channel at `SAMPLE_RATE`. It is no longer
 *   needed once the next recording is asked for.
 * @typedef {{ name: string, seconds: number, totalSeconds: number }} Progress
 * @typedef {{ features: object, progress: Progress, isCut: boolean, neededSeconds: number }} Window
 * @typedef {Iterable<Recording> | AsyncIterable<Recording>} Recordings
 */

export const SAMPLE_RATE = 16000;

/** Whisper hears 30 seconds. It may garble a window's edge, which the next one hears whole. */
const WINDOWS = { length: 30 * SAMPLE_RATE, overlap: 10 * SAMPLE_RATE };
/** Speech that begins this close to a recording's end is too short to insist on. */
const LAST_SECONDS = 2;
/** Twice the decoder's batch, so that the next batch is ready when one ends. */
const WINDOWS_AT_ONCE = 16;

/**
 * @param {Recordings} recordings
 * @param {number} bins
 * @returns {AsyncGenerator<Window>}
 */
async function* windowsOf(recordings, bins) {
  for await (const { name, samples } of recordings) {
    const ranges = planWindows(samples.numel, WINDOWS);
    for (const [at, { start, end }] of ranges.entries()) {
      const features = scope(() =>
        whisperFeatures(samples.narrow(0, start, end - start), { bins }).toObject(),
      );
      const [seconds, totalSeconds] = [end / SAMPLE_RATE, samples.numel / SAMPLE_RATE];
      // A window's text must reach the middle of its overlap with the next, where they are joined.
      const next = ranges.at(at + 1);
      const reach = next ? (next.start + end) / 2 : end - LAST_SECONDS * SAMPLE_RATE;
      yield {
        features,
        progress: { name, seconds, totalSeconds },
        isCut: ranges.length > 1,
        neededSeconds: (reach - start) / SAMPLE_RATE,
      };
    }
  }
}

/**
 * @param {typeof import('onnxruntime-node')} ort Either build of ONNX Runtime.
 * @param {(name: string) => Promise<Uint8Array>} read Gives one of the model's files.
 * @param {object} [options]
 * @param {string} [options.language] A code such as "de". Without it, the model picks the language.
 * @param {import('onnxruntime-node').InferenceSession.SessionOptions} [options.sessionOptions]
 */
export async function loadTranscriber(ort, read, { language, sessionOptions = {} } = {}) {
  const readJson = async (/** @type {string} */ name) =>
    JSON.parse(new TextDecoder().decode(await read(`${name}.json`)));
  const readSession = async (/** @type {string} */ name) =>
    ort.InferenceSession.create(await read(`onnx/${name}.onnx`), sessionOptions);

  /** @type {import('./rules.js').Settings} */
  const settings = await readJson('generation_config');
  const languages = languageIds(settings, language);
  const { num_mel_bins: bins } = await readJson('config');
  const tokenizer = new Tokenizer(await readJson('tokenizer'), await readJson('tokenizer_config'));
  const decoder = createDecoder(ort, await readSession('decoder_model_merged'), {
    encoder: await readSession('encoder_model'),
    eosTokenId: settings.eos_token_id,
  });

  /** @type {(window: Window, hasTimes: boolean) => Promise<{ tokens: number[], isStuck: boolean }>} */
  async function write({ features, neededSeconds }, hasTimes) {
    const rules = rulesForWindow(settings, languages, { hasTimes, neededSeconds });
    const answer = await decoder.generate([settings.decoder_start_token_id], {
      input: { input_features: features },
      maxNewTokens: settings.max_length - 1,
      processLogits: rules.processLogits,
      logprobs: true,
    });
    const tokens = rules.spokenTokens(answer);
    // In most speech, over half of a window's tokens are different ones.
    return { tokens, isStuck: new Set(tokens).size < tokens.length / 3 };
  }

  /**
   * Without timestamps, the model often stops early in speech that is cut off. In either form it can
   * get stuck on a phrase, and the other form is then a second try.
   * @param {Window} window
   */
  async function listen(window) {
    const first = await write(window, window.isCut);
    const second = first.isStuck ? await write(window, !window.isCut) : first;
    return { progress: window.progress, tokens: second.isStuck ? first.tokens : second.tokens };
  }

  /**
   * Gives each recording's text, in their order. Windows of several recordings share the model's runs.
   * @param {Recordings} recordings
   * @param {(progress: Progress) => void} [onProgress]
   */
  return async function* transcribe(recordings, onProgress) {
    const windows = windowsOf(recordings, bins);
    const heard = pMapIterable(windows, listen, { concurrency: WINDOWS_AT_ONCE });
    const lists = [];
    for await (const { progress, tokens } of heard) {
      lists.push(tokens);
      onProgress?.(progress);
      if (progress.seconds < progress.totalSeconds) continue;
      const merged = mergeOverlaps(lists.splice(0));
      const text = merged.length > 0 ? tokenizer.decode(merged).trim() : '';
      yield { name: progress.name, tokens: merged, text };
    }
  };
}
