// Which tokens Whisper may write at each step. Its answer opens with three that are not text: the
// language, the task, and either a timestamp or a token that turns timestamps off.
import { scope, tensor } from 'tensordict-wasm';

/**
 * @typedef {object} Settings What is used of the model's `generation_config.json`.
 * @property {number} decoder_start_token_id
 * @property {number} eos_token_id The ids above it are not text.
 * @property {number} no_timestamps_token_id The ids above it are timestamps, in their order.
 * @property {number} max_length
 * @property {Record<string, number>} lang_to_id
 * @property {Record<string, number>} task_to_id
 * @property {number[]} suppress_tokens
 * @property {number[]} begin_suppress_tokens
 */

const TIMESTAMPS_A_SECOND = 50;

/**
 * Whisper invents a few words for silence and for noise. Real speech can show any one of these signs,
 * so it takes all three: the model expects no speech, writes little, and is unsure of that.
 */
const INVENTED = { noSpeechAbove: 0.6, mostTokens: 12, meanLogprobBelow: -1 };

/** @type {(logits: Float32Array, ids: number[]) => void} */
function allowOnly(logits, ids) {
  const allowed = ids.map((id) => logits[id]);
  logits.fill(-Infinity);
  ids.forEach((id, at) => (logits[id] = allowed[at]));
}

/** @type {(logits: Float32Array, ids: number[]) => void} */
function forbid(logits, ids) {
  ids.forEach((id) => (logits[id] = -Infinity));
}

/** @type {(settings: Settings, language?: string) => number[]} */
export function languageIds({ lang_to_id: ids }, language) {
  if (language === undefined) return Object.values(ids);
  if (`<|${language}|>` in ids) return [ids[`<|${language}|>`]];
  const known = Object.keys(ids).map((token) => token.slice(2, -2));
  throw new Error(`there is no language "${language}"; there are ${known.join(' ')}`);
}

/**
 * With timestamps, the text comes in segments, each between the times of its start and its end.
 * @type {(logits: Float32Array, tokens: number[], settings: Settings, neededSeconds: number) => void}
 */
function followSegments(logits, tokens, settings, neededSeconds) {
  const [end, firstTime] = [settings.eos_token_id, settings.no_timestamps_token_id + 1];
  const [beforeLast, last] = tokens.slice(-2);
  const forbidText = () => logits.fill(-Infinity, 0, end);
  // Time never runs backwards, and a segment takes some.
  const latest = Math.max(...tokens);
  logits.fill(-Infinity, firstTime, last < end ? latest + 1 : latest);

  if (last < end) {
    // The chance that the segment ends here is spread over many times.
    const isEnding = scope(() => {
      const anyTime = tensor(logits.subarray(firstTime)).logsumexp();
      return anyTime.gt(tensor(logits.subarray(0, end)).amax()).item();
    });
    if (isEnding) forbidText();
  } else if (beforeLast < end) {
    // A segment has ended. The next one begins, or the answer ends.
    forbidText();
  } else {
    // A segment has begun. If it runs past the window, the model would rather stop than write it.
    const isNeeded = last - firstTime < neededSeconds * TIMESTAMPS_A_SECOND;
    logits.fill(-Infinity, isNeeded ? end : firstTime);
  }
}

/**
 * Gives one request's `processLogits`, and the function that takes the text's tokens from its answer.
 * @param {Settings} settings
 * @param {number[]} languages The ids that the model may choose among.
 * @param {object} window
 * @param {boolean} window.hasTimes Whether the model is to write timestamps.
 * @param {number} window.neededSeconds A segment that begins before this time must be written.
 */
export function rulesForWindow(settings, languages, { hasTimes, neededSeconds }) {
  const { eos_token_id: end, no_timestamps_token_id: noTimes } = settings;
  const [noSpeechId, firstTime] = [noTimes - 1, noTimes + 1];
  // Text starts in the first second, which lets the model pass over a word that is cut.
  const startTimes = Array.from({ length: TIMESTAMPS_A_SECOND + 1 }, (_, at) => firstTime + at);
  const opening = [languages, [settings.task_to_id.transcribe], hasTimes ? startTimes : [noTimes]];
  let noSpeech = 0;

  /** @type {(logits: Float32Array, tokens: number[]) => void} */
  function processLogits(logits, tokens) {
    const step = tokens.length;
    if (step === 0) noSpeech = scope(() => tensor(logits).softmax(0).toTypedArray()[noSpeechId]);
    if (step < opening.length) return allowOnly(logits, opening[step]);
    if (step === opening.length) forbid(logits, settings.begin_suppress_tokens);
    forbid(logits, settings.suppress_tokens);
    logits.fill(-Infinity, end + 1, hasTimes ? firstTime : undefined);
    if (hasTimes) followSegments(logits, tokens, settings, neededSeconds);
  }

  /** @param {{ tokens: number[], logprobs: number[] }} answer */
  function spokenTokens({ tokens, logprobs }) {
    const text = tokens.filter((id) => id < end);
    // The language counts too, since the model is sure of its one word for silence.
    const chosen = logprobs.filter((_, at) => at === 0 || tokens[at] < end);
    const isInvented =
      noSpeech > INVENTED.noSpeechAbove &&
      text.length <= INVENTED.mostTokens &&
      scope(() => tensor(chosen).mean().lt(INVENTED.meanLogprobBelow).item());
    return isInvented ? [] : text;
  }

  return { processLogits, spokenTokens };
}
