// Answers questions with one small language model: several at once, in JSON, or as a conversation.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import * as ort from 'onnxruntime-node';
import { createDecoder } from 'tensordict-wasm/generate';
import { converse } from './conversation.js';
import { fitting, readSchema } from './json.js';
import { ensureModel, loadChat } from './model.js';

const USAGE = `Usage: npm run answer -- [options] ["question" ...]

  --chat           holds a conversation; Ctrl-C stops an answer, and Ctrl-D leaves
  --schema FILE    answers in JSON that fits this JSON Schema, such as demo/generate/city.json
  --tokens N       the most tokens in an answer: 48, or 256 with --chat or --schema
  --temperature 0  0 always takes the likeliest token, and more gives more varied answers
  --batch 8        how many questions are answered at once`;

const SAMPLE_QUESTIONS = [
  'Why is the sky blue?',
  'What is the capital of France?',
  'Write one sentence about a lighthouse.',
  'Which is larger, the Sun or the Moon? Answer briefly.',
];

/** The decoder checks the range of each number. */
function readCommandLine() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      chat: { type: 'boolean' },
      schema: { type: 'string' },
      tokens: { type: 'string' },
      temperature: { type: 'string', default: '0' },
      batch: { type: 'string', default: '8' },
      help: { type: 'boolean' },
    },
  });
  /** @type {(name: string, text: string) => number} */
  const number = (name, text) => {
    if (/^\d*\.?\d+$/.test(text)) return Number(text);
    throw new Error(`--${name} takes a number from 0, not "${text}"`);
  };
  const { help, chat: isChat, schema, tokens = isChat || schema ? '256' : '48' } = values;
  return {
    help,
    isChat,
    schema: schema === undefined ? undefined : readSchema(schema),
    questions: positionals,
    maxBatchSize: number('batch', values.batch),
    options: {
      maxNewTokens: number('tokens', tokens),
      temperature: number('temperature', values.temperature),
    },
  };
}

async function main() {
  const { help, isChat, schema, questions, maxBatchSize, options } = readCommandLine();
  if (help) return console.log(USAGE);
  const folder = await ensureModel();
  const chat = await loadChat(folder);
  const { tokenizer, eosTokenId, contextLength } = chat;
  const newGrammar = schema && fitting(schema, tokenizer, options.maxNewTokens);
  const optionsForOne = () => ({ ...options, processLogits: newGrammar?.() });
  // A schema that the library cannot follow is refused once, before the model loads.
  optionsForOne();

  const session = await ort.InferenceSession.create(join(folder, 'model.onnx'));
  const decoder = createDecoder(ort, session, {
    tokenizer,
    eosTokenId,
    contextLength,
    maxBatchSize,
    maxTokens: contextLength,
  });
  if (isChat) return converse(decoder, chat, optionsForOne, questions);

  /** @param {string} question */
  async function answer(question) {
    const prompt = chat.toPrompt([{ role: 'user', content: question }]);
    const { text, finishReason } = await decoder.generate(prompt, optionsForOne());
    const isCut = finishReason === 'length';
    if (schema && isCut) throw new Error(`The JSON for "${question}" is longer than --tokens.`);
    console.log(`> ${question}\n${text}${isCut ? '…' : ''}\n`);
  }
  const asked = questions.length > 0 ? questions : SAMPLE_QUESTIONS;
  await Promise.all(asked.map((question) => answer(question).catch(report)));
  const { generatedTokens, steps } = decoder.stats();
  console.log(`${generatedTokens} tokens in ${steps} steps`);
}

/** @param {Error} error */
function report(error) {
  console.error(error.message);
  process.exitCode = 1;
}

main().catch(report);
