// Answers as text: `text`, `stop` and `streamText`.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { failsWith, PROPERTY_RUNS, test } from '../support/index.js';
import { setUp } from './stand-in.js';

const END = 0;

/**
 * Makes a decoder whose answer is `answer` after `prompt`. Each is a list of tokens, and a token is a
 * string or some bytes. Like SentencePiece, the tokenizer drops the space that a text starts with.
 */
function scripted(prompt, answer) {
  const tokens = ['<end>', ...prompt, ...answer].map((token) => Buffer.from(token));
  const calls = [];
  const tokenizer = {
    decode(ids, options) {
      calls.push(ids.length);
      assert.notEqual(ids.length, 0);
      assert.deepEqual(options, { clean_up_tokenization_spaces: false });
      return String(Buffer.concat(ids.map((id) => tokens[id]))).replace(/^ /, '');
    },
  };
  const logits = (_, lastId) => tokens.map((_, id) => Number(id === (lastId + 1) % tokens.length));
  const { decoder } = setUp({ tokenizer, eosTokenId: END }, { logits });
  return { decoder, ids: prompt.map((_, at) => at + 1), calls, tokenizer };
}

async function streamed(prompt, answer, options) {
  const { decoder, ids } = scripted(prompt, answer);
  const stream = decoder.streamText(ids, options);
  const pieces = [];
  for await (const piece of stream) pieces.push(piece);
  const { text, finishReason, tokens } = await stream.result;
  assert.equal(pieces.join(''), text);
  return { pieces, finishReason, count: tokens.length };
}

const bytesOf = (text) => [...Buffer.from(text)].map((byte) => [byte]);

test('text follows the prompt, and leaves out the end token', async () => {
  const { decoder, ids } = scripted([' One'], [' two', ' ', ' three']);
  const expected = { tokens: [2, 3, 4, END], finishReason: 'eos', reusedTokens: 0 };
  assert.deepEqual(await decoder.generate(ids), { ...expected, text: ' two  three' });
  assert.equal((await decoder.generate(ids, { maxNewTokens: 0 })).text, '');
  assert.equal((await decoder.generate([4])).text, '');
});

test('tokens with no text do not hide the space after them', async () => {
  const { pieces } = await streamed([' One', ...Array(9).fill('')], ['', ' two', '', ' three']);
  assert.deepEqual(pieces, [' two', ' three']);
});

test('a character that spans tokens comes whole, also from the end of the prompt', async () => {
  const bytes = bytesOf('😀😀é😀!');
  assert.deepEqual((await streamed(bytes.slice(0, 6), bytes.slice(6))).pieces, [...'😀é😀!']);
  const cut = await streamed(['a'], bytes, { maxNewTokens: 6 });
  assert.deepEqual(cut.pieces, ['😀', '\uFFFD']);
});

test('a stop string may span tokens, and no piece holds any of it', async () => {
  const answer = [' a', ' <', 'b', ' <', '/', 's> c', ' d'];
  for (const [options, pieces, finishReason, count] of [
    [{ stop: '</s>' }, [' a', ' ', '<b', ' '], 'stop', 6],
    [{ stop: '</s>', maxNewTokens: 6 }, [' a', ' ', '<b', ' '], 'stop', 6],
    [{ stop: '</s>', maxNewTokens: 5 }, [' a', ' ', '<b', ' ', '</'], 'length', 5],
    [{ stop: [' c', 's>'] }, [' a', ' <', 'b', ' <', '/'], 'stop', 6],
    [{ stop: ' a' }, [], 'stop', 1],
    [{ stop: ['x a', ' d!'] }, [' a', ' <', 'b', ' <', '/', 's> c', ' d'], 'eos', 8],
  ]) {
    assert.deepEqual(await streamed(['x'], answer, options), { pieces, finishReason, count });
  }
});

test('however a text is cut into tokens, its pieces are whole and end before the stop', async () => {
  const textOf = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom(...'ab é€😀\n'), minLength, maxLength });
  const sizes = fc.array(fc.integer({ min: 1, max: 5 }), { minLength: 1 });
  const property = fc.asyncProperty(
    textOf(0, 12),
    textOf(1, 3),
    sizes,
    async (text, stop, cuts) => {
      const answer = [];
      for (
        let rest = Buffer.from(text);
        rest.length > 0;
        rest = rest.subarray(answer.at(-1).length)
      ) {
        answer.push(rest.subarray(0, cuts[answer.length % cuts.length]));
      }
      const { pieces, finishReason } = await streamed(bytesOf('€€'), answer, { stop });
      assert.equal(pieces.join(''), text.split(stop)[0]);
      assert.equal(finishReason, text.includes(stop) ? 'stop' : 'eos');
      assert.ok(pieces.every((piece) => piece !== '' && piece.isWellFormed()));
    },
  );
  await fc.assert(property, PROPERTY_RUNS);
});

test('the tokenizer sees only the last few ids of a long text', async () => {
  const { decoder, ids, calls } = scripted(Array(40).fill(' a'), bytesOf('é€ '.repeat(10)));
  assert.equal((await decoder.generate(ids)).text, 'é€ '.repeat(10));
  assert.ok(Math.max(...calls) <= 6);
});

test('a tokenizer that goes wrong rejects only that request, after its text so far', async () => {
  const { decoder, ids, tokenizer } = scripted(['a'], ['b', 'c', 'd']);
  const { decode } = tokenizer;
  tokenizer.decode = (ids, options) => (ids.join() === '2,3' ? undefined : decode(ids, options));
  const other = decoder.generate([3]);
  const stream = decoder.streamText(ids);
  assert.equal((await stream.next()).value, 'b');
  await assert.rejects(stream.next(), failsWith('ARGUMENT', 'decode', 'a string'));
  assert.equal((await other).text, 'd');
});

test('streamText needs a tokenizer, and leaving it cancels its request', async () => {
  await assert.rejects(setUp().decoder.streamText([1]).next(), failsWith('ARGUMENT', 'tokenizer'));
  const { decoder, ids } = scripted(['a'], ['b', 'c', 'd']);
  for await (const piece of decoder.streamText(ids)) if (piece === 'b') break;
  assert.equal(decoder.stats().cancelled, 1);
});
