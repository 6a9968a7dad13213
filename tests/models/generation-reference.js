// The real SmolLM2-135M-Instruct on one thread, for its test and its benchmark.
import { AutoModelForCausalLM, Tensor } from '@huggingface/transformers';
// The copy that Transformers.js installs.
import * as ort from 'onnxruntime-node';
import { ensureModel, loadChat } from '../../demo/generate/model.js';

export const folder = await ensureModel();

export { ort };
export const chat = await loadChat(folder);
export const ask = (content) => chat.toPrompt([{ role: 'user', content }]);

const model = await AutoModelForCausalLM.from_pretrained(folder, {
  dtype: 'fp32',
  subfolder: '',
  local_files_only: true,
  session_options: { intraOpNumThreads: 1, interOpNumThreads: 1 },
});

/** Transformers.js's own, so that everyone runs the same one and the weights are loaded once. */
export const session = model.sessions.model;

const RULES = [
  'You are the assistant of a small public library, and you answer in plain words.',
  'The library opens at nine in the morning and closes at six, from Monday to Saturday.',
  'A reader may borrow ten books at a time, for three weeks, and may renew each of them twice.',
  'Films and music may be borrowed for one week, and cannot be renewed.',
  'A late book costs ten cents a day, but children under twelve never pay a fine.',
  'The reading room is on the first floor, and the newspapers are beside its door.',
  'Anyone who lives in the town may have a card, which is free and lasts for two years.',
];

/** A system prompt of exactly `length` tokens. */
export function systemPrompt(length) {
  const numbered = Array.from({ length }, (_, at) => `Rule ${at + 1}: ${RULES[at % RULES.length]}`);
  return chat.tokenizer.decode(chat.tokenizer.encode(numbered.join('\n')).slice(0, length));
}

/** What each of three users says in turn. */
export const CONVERSATIONS = [
  ['When does the library open?', 'And may I come on a Sunday?', 'Where can I read a newspaper?'],
  ['How many books may I borrow?', 'What if I bring one back late?', 'Does my son pay that too?'],
  ['I have just moved here. Can I get a card?', 'How long does it last?', 'Can I borrow films?'],
];

/**
 * The greedy tokens of each job from Transformers.js's `generate`, in one batch that is padded on
 * the left and runs until its longest answer is done. No id ends a text.
 */
export async function staticBatch(jobs) {
  const longest = Math.max(...jobs.map(({ prompt }) => prompt.length));
  const padded = (rows) => {
    const values = rows.flatMap((row) => [...Array(longest - row.length).fill(0), ...row]);
    return new Tensor('int64', BigInt64Array.from(values, BigInt), [jobs.length, longest]);
  };
  const texts = await model.generate({
    input_ids: padded(jobs.map(({ prompt }) => prompt)),
    attention_mask: padded(jobs.map(({ prompt }) => prompt.map(() => 1))),
    max_new_tokens: Math.max(...jobs.map(({ options }) => options.maxNewTokens)),
    do_sample: false,
    eos_token_id: [],
  });
  return texts
    .tolist()
    .map((ids, row) => ids.slice(longest, longest + jobs[row].options.maxNewTokens).map(Number));
}
