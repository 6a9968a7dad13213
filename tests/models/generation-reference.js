// The real SmolLM2-135M-Instruct on one thread, for its test and its benchmark.
import { AutoModelForCausalLM, Tensor } from '@huggingface/transformers';
// The copy that Transformers.js installs.
import * as ort from 'onnxruntime-node';
import { ensureModel, loadChat } from '../../demo/generate/model.js';

const folder = await ensureModel();

export { ort };
export const chat = await loadChat(folder);

const model = await AutoModelForCausalLM.from_pretrained(folder, {
  dtype: 'fp32',
  subfolder: '',
  local_files_only: true,
  session_options: { intraOpNumThreads: 1, interOpNumThreads: 1 },
});

/** Transformers.js's own, so that everyone runs the same one and the weights are loaded once. */
export const session = model.sessions.model;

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
