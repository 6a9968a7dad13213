// Reading prompts: where each can start from, and how much of it one run takes.
//
// A prompt is read by itself. That wastes no work on padding, leaves no gap inside a row of the
// cache, and lets a prompt that the model refuses fail alone.
import type { TensorRecord } from '../../index.js';
import { lengthOf, type Cache, type Model } from '../model.js';
import { commonLength } from '../requests/ids.js';
import type { Request } from '../requests/request.js';
import { holdsNaN } from '../requests/sampling.js';
import { KeptCaches } from './kept-caches.js';
import type { Seat } from './seat.js';

const isShared = ({ isShared, request }: Seat): boolean => isShared && !request.hasFailed;

export class Reader {
  promptTokens = 0;
  reusedTokens = 0;
  private readonly kept: KeptCaches;

  constructor(
    private readonly model: Model,
    /** All the seats, in order of admission. */
    private readonly seats: ReadonlySet<Seat>,
    maxKeptBytes = 0,
  ) {
    this.kept = new KeptCaches(model, maxKeptBytes);
  }

  /** Reads the next part of a request's ids, and after the last part gives the logits. */
  async readNext(seat: Seat): Promise<TensorRecord | undefined> {
    const { request } = seat;
    if (!seat.row) {
      const cache = request.settings.reuse ? await this.findStart(seat) : undefined;
      if (cache === 'wait') return undefined;
      seat.row = cache && { cache, at: 0 };
      this.countStart(request, lengthOf(seat.row));
    }
    const start = lengthOf(seat.row);
    const ids = request.ids.slice(start, await this.nextEnd(request, start));
    // A trial takes a while.
    if (request.isSettled) return undefined;
    const past = seat.row?.cache;
    seat.row = undefined;
    const { cache, logits } = await this.model.read(past, ids, request.settings.input);
    seat.row = { cache, at: 0 };
    seat.isReading = lengthOf(seat.row) < request.ids.length;
    // A NaN spreads to the cache of the tokens before it, which another prompt may share.
    seat.isShared &&= !holdsNaN(logits[0]);
    return seat.isReading ? undefined : logits[0];
  }

  /** Keeps the cache of a request that has ended. */
  async keep(seat: Seat): Promise<void> {
    const { row, request } = seat;
    if (!row || !isShared(seat)) return;
    // The request has its answer, and a cache that is not kept only costs time.
    await this.kept.keep(row, request.ids, request.promptLength).catch(() => undefined);
  }

  forget(): void {
    this.kept.clear();
  }

  /** A request that starts again after a failed step was counted the first time. */
  private countStart(request: Request, reused: number): void {
    if (request.reusedTokens !== undefined) return;
    request.reusedTokens = reused;
    this.promptTokens += request.promptLength;
    this.reusedTokens += reused;
  }

  /**
   * Where a text may not be divided at will, it is read as a plain loop reads it: the prompt in one
   * run, and then a token at a time. An answer is read only after a step has failed.
   */
  private async nextEnd({ ids, promptLength }: Request, start: number): Promise<number> {
    const { model } = this;
    if (start === 0 && ids.length === promptLength && ids.length <= model.chunkSize) {
      return promptLength;
    }
    for (const end of new Set([ids.length, promptLength])) {
      if (start < end && (await model.canResume(end)))
        return Math.min(start + model.chunkSize, end);
    }
    return Math.max(promptLength, start + 1);
  }

  /** The cache of the longest prefix that is kept or that a neighbour has, or will soon have. */
  private async findStart(seat: Seat): Promise<Cache | 'wait' | undefined> {
    const { model, kept } = this;
    const { ids } = seat.request;
    // The last token is always read, since its logits are needed.
    const prefix = ids.slice(0, -1);
    const keptLength = kept.keptLength(prefix);
    const { neighbour, length } = this.bestNeighbour(seat, prefix);
    if (Math.max(keptLength, length) === 0 || !(await model.canResume(ids.length)))
      return undefined;
    const isBetter = neighbour && length > keptLength;
    if (!isBetter || !(await model.canResume(neighbour.request.promptLength))) {
      return kept.take(prefix);
    }
    if (lengthOf(neighbour.row) < length) return 'wait';
    const [cache] = await model.split(neighbour.row!, [0, length]);
    return cache;
  }

  /** Only an earlier seat is waited for, so that no two wait for each other. */
  private bestNeighbour(seat: Seat, prefix: number[]): { neighbour?: Seat; length: number } {
    let best: { neighbour?: Seat; length: number } = { length: 0 };
    let isEarlier = true;
    for (const neighbour of this.seats) {
      if (neighbour === seat) isEarlier = false;
      if (neighbour === seat || !isShared(neighbour)) continue;
      const { request, row, isReading } = neighbour;
      const willReadAll = isEarlier && isReading && !request.isSettled;
      const available = willReadAll ? request.ids.length : lengthOf(row);
      const length = Math.min(commonLength(prefix, request.ids), available);
      if (length > best.length) best = { neighbour, length };
    }
    return best;
  }
}
