// Gets SmolLM2 from the Hugging Face hub, once, and loads it.
import { openAsBlob } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AutoTokenizer } from '@huggingface/transformers';
import { ensureModel as ensureFiles, writeWhole } from 'demo-shared/models';
import { llamaGraph } from './llama-graph.js';

const WEIGHTS = 'model.safetensors';
const SMOLLM2 = {
  name: 'HuggingFaceTB/SmolLM2-135M-Instruct',
  size: '270 MB',
  files: ['config.json', 'tokenizer.json', 'tokenizer_config.json', WEIGHTS],
};
const SYSTEM_PROMPT = 'You are a helpful assistant.';

/** @type {(folder: string, file: string) => Promise<any>} */
const readJson = async (folder, file) => JSON.parse(await readFile(join(folder, file), 'utf8'));

/** @param {string} folder */
async function writeGraph(folder) {
  // A safetensors file starts with the length of its JSON header, in 8 bytes.
  const weights = await openAsBlob(join(folder, WEIGHTS));
  const dataStart = 8 + new DataView(await weights.slice(0, 8).arrayBuffer()).getUint32(0, true);
  const header = JSON.parse(await weights.slice(8, dataStart).text());
  const config = await readJson(folder, 'config.json');
  const graph = llamaGraph(config, { file: WEIGHTS, dataStart, header });
  await writeWhole(join(folder, 'model.onnx'), graph);
}

/** Downloads the files that the cache lacks, writes `model.onnx` beside them and gives their folder. */
export async function ensureModel() {
  const folder = await ensureFiles({ model: SMOLLM2 });
  await writeGraph(folder);
  return folder;
}

/** @typedef {{ role: 'system' | 'user' | 'assistant', content: string }} Message */

/**
 * The decoder's options for this model, and how a conversation becomes its prompt.
 * @param {string} folder
 */
export async function loadChat(folder) {
  const config = await readJson(folder, 'config.json');
  const tokenizer = await AutoTokenizer.from_pretrained(folder, { local_files_only: true });
  return {
    tokenizer,
    /** @type {number} */
    eosTokenId: config.eos_token_id,
    /** @type {number} */
    contextLength: config.max_position_embeddings,
    /**
     * Applies the chat template that comes with the tokenizer.
     * @param {Message[]} messages
     */
    toPrompt(messages, system = SYSTEM_PROMPT) {
      const ids = tokenizer.apply_chat_template(
        [{ role: 'system', content: system }, ...messages],
        {
          add_generation_prompt: true,
          return_dict: false,
          return_tensor: false,
        },
      );
      return /** @type {number[]} */ (ids);
    },
  };
}

/** @typedef {Awaited<ReturnType<typeof loadChat>>} Chat */
