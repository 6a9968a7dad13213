// A chat server with and without reuse of caches, and one long answer as streamed text.
import { createDecoder } from 'tensordict-wasm/generate';
import { sum } from '../lib/data.js';
import { duration, percent, ratio } from '../lib/format.js';
import { median } from '../lib/timing.js';
import { fromTests, MOST_OUTSIDE_RUNS, OUTSIDE_TARGET, stopwatchOn } from './shared.js';

const SYSTEM_TOKENS = 350;
const ANSWER_TOKENS = 32;
const LONG_ANSWER_TOKENS = 512;
const MOST_READ = 1.15;
const LEAST_LEAD = 5;

/**
 * @typedef {import('../lib/report.js').Table} Table
 * @typedef {{ prompt: number[], tokens: number[], isLater: boolean, wait: number }} Turn
 */

/**
 * All users talk at once, and each asks again as soon as an answer has ended.
 * @type {(system: string, reuse: boolean, smoke: boolean) => Promise<Turn[][]>}
 */
async function converse(system, reuse, smoke) {
  const { chat, CONVERSATIONS, ort, session } = await fromTests('models/generation-reference.js');
  const { tokenizer, eosTokenId, contextLength } = chat;
  const decoder = createDecoder(ort, session, { tokenizer, eosTokenId, contextLength, reuse });

  /** @param {string[]} questions */
  async function user(questions) {
    /** @type {{ role: string, content: string }[]} */
    const messages = [];
    /** @type {Turn[]} */
    const turns = [];
    for (const content of smoke ? questions.slice(0, 2) : questions) {
      messages.push({ role: 'user', content });
      const prompt = chat.toPrompt(messages, system);
      const start = performance.now();
      const stream = decoder.streamText(prompt, { maxNewTokens: smoke ? 2 : ANSWER_TOKENS });
      await stream.next();
      const wait = performance.now() - start;
      const { text, tokens } = await stream.result;
      messages.push({ role: 'assistant', content: text });
      turns.push({ prompt, tokens, isLater: turns.length > 0, wait });
    }
    return turns;
  }
  return Promise.all(CONVERSATIONS.map(user));
}

/**
 * The prompts' tokens that come after all that any earlier prompt and its answer have in common with them.
 * @param {Turn[]} turns
 */
function countNew(turns) {
  const newTokens = turns.map(({ prompt }, at) => {
    const shared = turns.slice(0, at).map((earlier) => {
      const text = [...earlier.prompt, ...earlier.tokens];
      return prompt.findIndex((id, place) => id !== text[place]);
    });
    return prompt.length - Math.max(0, ...shared);
  });
  return sum(newTokens);
}

/** @type {(smoke: boolean) => Promise<Table>} */
export async function chatServer(smoke) {
  const { session, systemPrompt } = await fromTests('models/generation-reference.js');
  const system = systemPrompt(smoke ? 10 : SYSTEM_TOKENS);
  const time = stopwatchOn(session);
  /** @param {boolean} reuse */
  async function measure(reuse) {
    const { value, fed, ...timing } = await time(() => converse(system, reuse, smoke));
    const turns = value.flat();
    // Each token of an answer but its last is fed too.
    const read = fed - sum(turns.map(({ tokens }) => tokens.length - 1));
    const wait = median(turns.filter(({ isLater }) => isLater).map((turn) => turn.wait));
    return { ...timing, turns, read, wait };
  }
  const [without, ours] = [await measure(false), await measure(true)];
  const [found, expected] = [ours, without].map(({ turns }) =>
    JSON.stringify(turns.map((turn) => turn.tokens)),
  );
  if (found !== expected) throw new Error(`with reuse the tokens are ${found}, not ${expected}`);
  if (smoke) return { columns: [], rows: [] };

  const fresh = countNew(ours.turns);
  const lead = without.wait / ours.wait;
  const rows = [
    {
      cells: [
        'prompt tokens read',
        `${ours.read}, or ${ratio(ours.read / fresh)} the ${fresh} new ones`,
        `${without.read}`,
        `≤ ${MOST_READ}×`,
      ],
      met: ours.read / fresh <= MOST_READ,
    },
    {
      cells: [
        "a later turn's first token",
        `${duration(ours.wait)}, or ${ratio(lead)} sooner`,
        duration(without.wait),
        `≥ ${LEAST_LEAD}×`,
      ],
      met: lead >= LEAST_LEAD,
    },
    {
      cells: [
        'outside `session.run`',
        percent(ours.outside),
        percent(without.outside),
        OUTSIDE_TARGET,
      ],
      met: Math.max(ours.outside, without.outside) <= MOST_OUTSIDE_RUNS,
    },
    { cells: ['all nine turns', duration(ours.milliseconds), duration(without.milliseconds), ''] },
  ];
  const note =
    `Three users talk at once to SmolLM2, for three turns each, under one system prompt of ${SYSTEM_TOKENS} tokens. ` +
    `Answers are streamed text of up to ${ANSWER_TOKENS} tokens, and are the same both ways. Each decoder is new, and what its trials are fed counts as read. ` +
    'The wait is the median of the six later turns.';
  return { columns: ['chat', 'by default', 'with `reuse: false`', 'target'], rows, note };
}

/** @type {() => Promise<Table>} */
export async function longAnswer() {
  const { ask, chat, ort, session } = await fromTests('models/generation-reference.js');
  const decoder = createDecoder(ort, session, { tokenizer: chat.tokenizer });
  const sampling = { temperature: 0.7, topP: 0.9, repetitionPenalty: 1.1, seed: 1 };
  const options = { ...sampling, maxNewTokens: LONG_ANSWER_TOKENS, stop: ['\nThe end of all.'] };
  const { milliseconds, outside } = await stopwatchOn(session)(async () => {
    const stream = decoder.streamText(ask('Tell a long story about a lighthouse.'), options);
    let text = '';
    for await (const piece of stream) text += piece;
    if (text !== (await stream.result).text)
      throw new Error('the pieces do not add up to the text');
  });
  const { generatedTokens } = decoder.stats();
  const speed = ((1000 * generatedTokens) / milliseconds).toFixed(1);
  const cells = [`${generatedTokens} tokens`, speed, percent(outside), OUTSIDE_TARGET];
  return {
    columns: ['text', 'tokens a second', 'outside `session.run`', 'target'],
    rows: [{ cells, met: outside <= MOST_OUTSIDE_RUNS }],
    note: 'One answer of SmolLM2 through `streamText`, with a stop string, `topP` and a repetition penalty.',
  };
}
