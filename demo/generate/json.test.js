// The grammar under logits that no model would give, so that its rare turns are taken.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seededRandom } from '../../tests/support/random.js';
import { fitting } from './json.js';
import { ensureModel, loadChat } from './model.js';

const { tokenizer, eosTokenId } = await loadChat(await ensureModel());
const VOCABULARY = tokenizer.get_vocab().size;
const MOST_TOKENS = 64;
/** The tokens of single bytes are among the first. */
const FAVOURED = 260;

function randomAnswer(processLogits, random) {
  const tokens = [];
  while (tokens.at(-1) !== eosTokenId) {
    assert.ok(tokens.length < MOST_TOKENS, `${tokens} has no end`);
    const logits = new Float32Array(VOCABULARY);
    for (let id = 0; id < FAVOURED; id++) logits[id] = random.fraction();
    processLogits(logits, tokens);
    tokens.push(logits.reduce((best, score, id) => (score > logits[best] ? id : best), 0));
  }
  return JSON.parse(tokenizer.decode(tokens.slice(0, -1)));
}

test('a string is closed at its greatest length, also where bytes of characters are likeliest', () => {
  const newGrammar = fitting({ type: 'string', maxLength: 5 }, tokenizer, MOST_TOKENS);
  const random = seededRandom(1);
  const texts = Array.from({ length: 10 }, () => randomAnswer(newGrammar(), random));
  for (const text of texts) assert.match(text, /^[^\uFFFD]{0,5}$/u);
  assert.match(texts.join(''), /[\u0800-\u{10FFFF}]/u);
});
