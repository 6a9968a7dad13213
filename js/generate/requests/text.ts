// A request's answer as text, which grows with each token and ends before a stop string.
//
// A token's text depends on its neighbours: it may hold part of a character, and a tokenizer may
// drop the space that a text starts with. So each new token is decoded together with the few before
// it, and the work for a token does not grow with the answer.
import { refuse } from '../../base/errors.js';
import type { Tokenizer } from '../types.js';
import { commonLength } from './ids.js';

/** What a tokenizer gives for the first bytes, or the first half, of a character. */
const UNFINISHED_END = /[\uFFFD\uD800-\uDBFF]+$/;
const CUT_START = /^[\uFFFD\uDC00-\uDFFF]/;
const FIRST_CONTEXT = 4;

/** The length of the longest end of `text` with which `stop` starts. */
function overlapOf(text: string, stop: string): number {
  let length = Math.min(text.length, stop.length - 1);
  while (length > 0 && !text.endsWith(stop.slice(0, length))) length--;
  return length;
}

export class AnswerText {
  /** The text so far, in pieces that no later token can change. */
  readonly pieces: string[] = [];
  hasStopped = false;

  /** Whole characters that may be the start of a stop string. */
  private held = '';
  /** The ids from `start` on are decoded together, and gave `seen`. Undefined before a token. */
  private window: { start: number; seen: string } | undefined;
  /** Where the window starts next: the last place at which a character ended. */
  private boundary: number;
  /** The start of a character, as the tokenizer shows it. */
  private unfinished = '';

  constructor(
    private readonly op: string,
    private readonly tokenizer: Tokenizer,
    private readonly stops: readonly string[],
    /** The request's own list, which holds its prompt now and gains each token. */
    private readonly ids: readonly number[],
  ) {
    this.boundary = ids.length;
  }

  /** Takes in the token that was just added to `ids`. */
  update(): void {
    const window = (this.window ??= this.endOfPrompt());
    const text = this.decode(window.start, this.ids.length);
    const added = text.slice(commonLength(text, window.seen));
    const finished = added.replace(UNFINISHED_END, '');
    this.unfinished = added.slice(finished.length);
    if (finished === '') return;
    this.append(finished);
    window.seen = text.slice(0, text.length - this.unfinished.length);
    if (this.unfinished !== '') return;

    const [start, end] = [this.boundary, this.ids.length];
    const seen = this.decode(start, end);
    // Only a prompt that ends inside a character leaves a boundary there.
    if (!CUT_START.test(seen) || CUT_START.test(finished)) this.window = { start, seen };
    this.boundary = end;
  }

  /** Gives up what was held back, and returns the whole text. */
  end(): string {
    const rest = this.held + this.unfinished;
    if (!this.hasStopped && rest !== '') this.pieces.push(rest);
    return this.pieces.join('');
  }

  /** Enough of the prompt to start with a whole character. */
  private endOfPrompt(): { start: number; seen: string } {
    for (let count = FIRST_CONTEXT; ; count = Math.ceil(count * 1.25)) {
      const start = Math.max(0, this.boundary - count);
      const seen = this.decode(start, this.boundary);
      if (start === 0 || (seen !== '' && !CUT_START.test(seen))) return { start, seen };
    }
  }

  private append(added: string): void {
    const text = this.held + added;
    const places = this.stops.map((stop) => text.indexOf(stop)).filter((place) => place >= 0);
    this.hasStopped = places.length > 0;
    const end = this.hasStopped
      ? Math.min(...places)
      : text.length - Math.max(0, ...this.stops.map((stop) => overlapOf(text, stop)));
    if (end > 0) this.pieces.push(text.slice(0, end));
    this.held = text.slice(end);
  }

  /** The clean-up would remove spaces from text that has been handed out already. */
  private decode(start: number, end: number): string {
    const options = { clean_up_tokenization_spaces: false } as const;
    const text: unknown = this.tokenizer.decode(this.ids.slice(start, end), options);
    if (typeof text === 'string') return text;
    return refuse(this.op, "what the tokenizer's decode gives", 'a string', text);
  }
}
