// One prompt on its way through a decoder: its answer so far, and what ends it.
import { OpenRequest, type Ending, type OpenRequests } from '../../async/open-requests.js';
import { Wakeup } from '../../async/turns.js';
import type { TensorRecord } from '../../index.js';
import type { Generation } from '../types.js';
import type { RequestSettings } from './options.js';
import { chooseToken, logProbabilityOf } from './sampling.js';
import { AnswerText } from './text.js';

export class Request extends OpenRequest<Generation> {
  readonly result: Promise<Generation>;
  readonly promptLength: number;
  /** The most tokens that it can come to hold. */
  readonly greatestLength: number;
  /** The answer so far. */
  readonly tokens: number[] = [];
  readonly text: AnswerText | undefined;
  /** Wakes a stream's reader, at each new token and at the end. */
  readonly progress = new Wakeup();
  /** How many tokens of the prompt the model did not have to read. Undefined until it starts. */
  reusedTokens: number | undefined;
  hasFailed = false;

  private readonly logprobs: number[] = [];
  private resolveResult!: (generation: Generation) => void;
  private rejectResult!: (reason: unknown) => void;

  constructor(
    requests: OpenRequests,
    readonly op: string,
    /** The prompt, followed by the answer so far. */
    readonly ids: number[],
    readonly settings: RequestSettings,
    private readonly onEnd: (request: Request) => void,
  ) {
    super(requests);
    const { maxNewTokens, contextLength, tokenizer, stops } = settings;
    this.promptLength = ids.length;
    this.greatestLength = Math.min(ids.length + maxNewTokens, contextLength);
    this.text = tokenizer && new AnswerText(op, tokenizer, stops, ids);
    this.result = new Promise((resolve, reject) => {
      this.resolveResult = resolve;
      this.rejectResult = reject;
    });
  }

  /** Adds the token that follows from `logits`, which may end the request. */
  advance(logits: TensorRecord): void {
    const token = chooseToken(this.op, logits, this, this.settings);
    // `processLogits` may have aborted it.
    if (this.isSettled) return;
    if (this.settings.logprobs) this.logprobs.push(logProbabilityOf(token, logits));
    this.ids.push(token);
    this.tokens.push(token);
    this.progress.notify();
    if (this.settings.endIds.includes(token)) return this.finish('eos');
    this.text?.update();
    if (this.text?.hasStopped) this.finish('stop');
    else if (this.ids.length === this.greatestLength) this.finish('length');
  }

  finish(finishReason: Generation['finishReason']): void {
    this.resolve({
      tokens: [...this.tokens],
      finishReason,
      reusedTokens: this.reusedTokens ?? 0,
      ...(this.text && { text: this.text.end() }),
      ...(this.settings.logprobs && { logprobs: this.logprobs }),
    });
  }

  /** Rejects the request with whatever `work` throws. */
  attempt(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.reject(error);
    }
  }

  protected onSettled(ending: Ending, value: unknown): void {
    this.hasFailed = ending === 'failed';
    if (ending === 'completed') this.resolveResult(value as Generation);
    else this.rejectResult(value);
    this.progress.notify();
    this.onEnd(this);
  }
}
