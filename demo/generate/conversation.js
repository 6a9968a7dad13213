// A conversation in the terminal. Each turn sends the whole history, and the decoder reads only
// what is new in it.
import { createInterface } from 'node:readline';

/**
 * @import { Decoder, GenerateOptions } from 'tensordict-wasm/generate'
 * @import { Chat, Message } from './model.js'
 */

/**
 * The prompt for the next answer. The oldest turns go if that answer would not fit.
 * @type {(chat: Chat, history: Message[], answerLength: number) => number[]}
 */
function promptFor(chat, history, answerLength) {
  for (let start = 0; ; start += 2) {
    const prompt = chat.toPrompt(history.slice(start));
    const fits = prompt.length + answerLength <= chat.contextLength;
    if (fits || start === history.length - 1) return prompt;
  }
}

/**
 * Prints an answer as it comes, and gives its text, or as much as came before an abort.
 * @type {(decoder: Decoder, prompt: number[], options: GenerateOptions) => Promise<string>}
 */
async function printAnswer(decoder, prompt, options) {
  const stream = decoder.streamText(prompt, options);
  let text = '';
  try {
    for await (const piece of stream) {
      process.stdout.write(piece);
      text += piece;
    }
    const { finishReason, reusedTokens } = await stream.result;
    const read = `read ${prompt.length - reusedTokens} of the prompt's ${prompt.length} tokens`;
    console.log(`${finishReason === 'length' ? '…' : ''}\n(${read})\n`);
  } catch (error) {
    if (!options.signal?.aborted) throw error;
    console.log('\n(stopped)\n');
  }
  return text;
}

/**
 * Answers each of `firstLines`, and then each line of the standard input.
 * @param {Decoder} decoder
 * @param {Chat} chat
 * @param {() => GenerateOptions & { maxNewTokens: number }} optionsForOne
 * @param {string[]} firstLines
 */
export async function converse(decoder, chat, optionsForOne, firstLines) {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  // The iterator is taken now, so that it keeps the lines that come during an answer.
  const lines = terminal[Symbol.asyncIterator]();
  /** @type {Message[]} */
  const history = [];
  /** @type {AbortController | undefined} */
  let answering;
  let isOpen = true;
  terminal.on('SIGINT', () => (answering ? answering.abort() : terminal.close()));
  terminal.on('close', () => (isOpen = false));

  /** @param {string} content */
  async function reply(content) {
    answering = new AbortController();
    const options = { ...optionsForOne(), signal: answering.signal };
    /** @type {Message} */
    const question = { role: 'user', content };
    try {
      const prompt = promptFor(chat, [...history, question], options.maxNewTokens);
      const answer = await printAnswer(decoder, prompt, options);
      history.push(question, { role: 'assistant', content: answer });
    } catch (error) {
      console.error(/** @type {Error} */ (error).message);
    }
    answering = undefined;
  }

  const ask = () => isOpen && terminal.terminal && terminal.prompt();
  for (const line of firstLines) await reply(line);
  ask();
  for await (const line of lines) {
    if (line.trim() !== '') await reply(line);
    ask();
  }
}
