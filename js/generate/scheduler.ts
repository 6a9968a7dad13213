// Continuous batching. In each round, waiting requests take the free places, each new prompt is fed
// one chunk, and one step gives every other request its next token.
//
// A prompt is read by itself. That wastes no work on padding, leaves no gap inside a row of the
// cache, and lets a prompt that the model refuses fail alone.
import { fail } from '../base/errors.js';
import { nextTask } from '../async/turns.js';
import type { TensorRecord } from '../index.js';
import type { Cache, Model } from './model.js';
import type { Limits } from './options.js';
import type { Request } from './request.js';

/** Requests that have a cache together, in the order of its rows. Some may have settled. */
interface Group {
  requests: Request[];
  cache: Cache;
}

export class Scheduler {
  waiting = new Set<Request>();
  readonly running = new Set<Request>();
  steps = 0;
  generatedTokens = 0;
  /** Settles when no request is left. Undefined while there is none. */
  work: Promise<void> | undefined;

  /** The running requests whose prompts are not read yet, each with the cache of what is. */
  private readonly reading = new Map<Request, Cache | undefined>();
  /** The other running requests: those of the last step, and those about to join them. */
  private groups: Group[] = [];
  /** Falls below `maxBatchSize` while steps fail that no request is to blame for. */
  private mostRows = Infinity;
  private hasUnexplainedFailure = false;

  constructor(
    private readonly model: Model,
    private readonly limits: Limits,
  ) {}

  /** Rejects the request if it may not join. */
  add(request: Request): void {
    if (!request.isSettled) failOnThrow(request, () => this.enqueue(request));
  }

  private enqueue(request: Request): void {
    const { op, promptLength, greatestLength, settings } = request;
    const { maxTokens, maxQueue } = this.limits;
    this.checkIds(request);
    if (greatestLength > maxTokens) {
      const need = `a prompt of ${promptLength} tokens and maxNewTokens ${settings.maxNewTokens}`;
      fail(op, 'LIMIT', `${need} are past maxTokens, ${maxTokens}`);
    }
    if (settings.maxNewTokens === 0) return request.finish('length');
    if (this.waiting.size >= maxQueue) fail(op, 'LIMIT', `the queue is at maxQueue, ${maxQueue}`);
    this.waiting.add(request);
    // Starting later lets the requests of one tick begin together.
    this.work ??= Promise.resolve().then(() => this.runRounds());
  }

  /** Its row of the cache goes before the next step. */
  remove(request: Request): void {
    this.waiting.delete(request);
    this.running.delete(request);
    if (this.waiting.size + this.running.size > 0) return;
    this.mostRows = Infinity;
    this.hasUnexplainedFailure = false;
  }

  private failAll(reason: unknown): void {
    for (const request of [...this.running, ...this.waiting]) request.reject(reason);
  }

  private checkIds({ op, ids }: Request): void {
    const size = this.model.vocabularySize ?? Infinity;
    const outside = ids.find((id) => id >= size);
    if (outside === undefined) return;
    fail(op, 'INDEX', `the prompt has the id ${outside}, outside the vocabulary of ${size}`);
  }

  private async runRounds(): Promise<void> {
    while (this.waiting.size + this.running.size > 0) {
      try {
        await this.learnModel();
        this.admit();
        for (const request of [...this.reading.keys()]) await this.readChunk(request);
        await this.step();
      } catch (error) {
        // The model fails on made-up tokens, so it can serve nobody. A later request tries again.
        this.failAll(error);
      }
      this.dropSettled();
    }
    this.work = undefined;
  }

  private async learnModel(): Promise<void> {
    const wereIdsChecked = this.model.vocabularySize !== undefined;
    await this.model.prepare();
    if (wereIdsChecked) return;
    for (const request of this.waiting) failOnThrow(request, () => this.checkIds(request));
  }

  /** In order of arrival, so that a long request is never passed over for good. */
  private admit(): void {
    const { maxBatchSize, maxTokens } = this.limits;
    const places = this.model.isBatched ? Math.min(maxBatchSize, this.mostRows) : 1;
    for (const request of this.waiting) {
      const rows = [...this.running, request];
      const greatestLength = Math.max(...rows.map((each) => each.greatestLength));
      if (rows.length > places || rows.length * greatestLength > maxTokens) return;
      this.waiting.delete(request);
      this.running.add(request);
      this.reading.set(request, undefined);
    }
  }

  private async readChunk(request: Request): Promise<void> {
    if (request.isSettled) return;
    const past = this.reading.get(request);
    const start = past?.lengths[0] ?? 0;
    try {
      const end = start + (await this.model.chunkSizeFor(request.ids.length));
      const { cache, logits } = await this.model.read(past, request.ids.slice(start, end));
      if (end < request.ids.length) {
        this.reading.set(request, cache);
      } else {
        this.reading.delete(request);
        this.groups.push({ requests: [request], cache });
        this.advance(request, logits[0]);
      }
    } catch (error) {
      this.blame(request, error);
    }
    await nextTask();
  }

  private async step(): Promise<void> {
    this.dropSettled();
    const { groups } = this;
    if (groups.length === 0) return;
    const selections = groups.map(({ requests, cache }) => ({
      cache,
      rows: [...requests.keys()].filter((row) => !requests[row].isSettled),
    }));
    const requests = groups.flatMap((group) => group.requests).filter((each) => !each.isSettled);
    const lastTokens = requests.map(({ ids }) => ids[ids.length - 1]);
    try {
      const past = await this.model.join(selections);
      const { cache, logits } = await this.model.step(past, lastTokens);
      this.steps++;
      this.groups = [{ requests, cache }];
      for (const [row, request] of requests.entries()) this.advance(request, logits[row]);
    } catch (error) {
      for (const { cache } of this.groups.splice(0)) this.model.release(cache);
      if (requests.length === 1) this.blame(requests[0], error);
      else this.startAgain(requests);
    }
    await nextTask();
  }

  private advance(request: Request, logits: TensorRecord): void {
    if (request.isSettled) return;
    failOnThrow(request, () => {
      request.advance(logits);
      this.generatedTokens++;
    });
  }

  private blame(request: Request, error: unknown): void {
    this.hasUnexplainedFailure = false;
    request.reject(error);
  }

  /**
   * A failed step does not say whose fault it is: one row may have outgrown the model's positions.
   * So each is read again by itself, with its tokens so far, and only one that fails then is rejected.
   * If none does and a step fails again, the batch itself is too large.
   */
  private startAgain(requests: Request[]): void {
    if (this.hasUnexplainedFailure) this.mostRows = Math.floor(requests.length / 2);
    this.hasUnexplainedFailure = true;
    const open = requests.filter((request) => this.running.delete(request));
    this.waiting = new Set([...open, ...this.waiting]);
  }

  /** Frees the caches that no open request has a row in. */
  private dropSettled(): void {
    for (const [request, cache] of this.reading) {
      if (!request.isSettled) continue;
      if (cache) this.model.release(cache);
      this.reading.delete(request);
    }
    const isOver = ({ requests }: Group): boolean => requests.every((each) => each.isSettled);
    for (const { cache } of this.groups.filter(isOver)) this.model.release(cache);
    this.groups = this.groups.filter((group) => !isOver(group));
  }
}

function failOnThrow(request: Request, work: () => void): void {
  try {
    work();
  } catch (error) {
    request.reject(error);
  }
}
