// Continuous batching. In each round, waiting requests take the free seats, each new prompt is fed
// one chunk, and every other request gets its next token, in as few steps as the model allows.
import { nextTask } from '../../async/turns.js';
import { fail } from '../../base/errors.js';
import type { TensorRecord } from '../../index.js';
import type { Model, Row } from '../model.js';
import type { Limits } from '../requests/options.js';
import type { Request } from '../requests/request.js';
import { isTimeToStart, thoseThatFit } from './admission.js';
import { Reader } from './reader.js';
import { RowLimit } from './row-limit.js';
import type { Seat } from './seat.js';

/** Whether the rows are one cache as it stands, which then needs no copy. */
function areWholeCache(rows: Row[]): boolean {
  const { cache } = rows[0];
  const isInPlace = (row: Row, at: number): boolean => row.cache === cache && row.at === at;
  return rows.length === cache.lengths.length && rows.every(isInPlace);
}

export class Scheduler {
  private waiting = new Set<Request>();
  /** In order of admission. A request that has settled keeps its seat until the round ends. */
  private readonly seats = new Set<Seat>();
  private readonly reader: Reader;
  private rowLimit = new RowLimit();
  private steps = 0;
  private generatedTokens = 0;
  /** Settles when no request is left. Undefined while there is none. */
  private work: Promise<void> | undefined;

  constructor(
    private readonly model: Model,
    private readonly limits: Limits,
  ) {
    this.reader = new Reader(model, this.seats, limits.maxKeptBytes);
  }

  stats() {
    return {
      queued: this.waiting.size,
      running: this.openSeats().length,
      steps: this.steps,
      promptTokens: this.reader.promptTokens,
      reusedTokens: this.reader.reusedTokens,
      generatedTokens: this.generatedTokens,
    };
  }

  /** Throws if the request may not join. */
  add(request: Request): void {
    const { op, promptLength, greatestLength, settings } = request;
    const { maxTokens, maxQueue, contextLength } = this.limits;
    const prompt = `a prompt of ${promptLength} tokens`;
    this.checkIds(request);
    if (promptLength > contextLength) {
      fail(op, 'LIMIT', `${prompt} is past contextLength, ${contextLength}`);
    }
    if (greatestLength > maxTokens) {
      const need = `${prompt} and maxNewTokens ${settings.maxNewTokens}`;
      fail(op, 'LIMIT', `${need} are past maxTokens, ${maxTokens}`);
    }
    if (greatestLength === promptLength) return request.finish('length');
    if (this.waiting.size >= maxQueue) fail(op, 'LIMIT', `the queue is at maxQueue, ${maxQueue}`);
    this.waiting.add(request);
    // Starting later lets the requests of one tick begin together.
    this.work ??= Promise.resolve().then(() => this.runRounds());
  }

  /** Is told of each request that settles. */
  remove(request: Request): void {
    this.waiting.delete(request);
    const isIdle = this.waiting.size === 0 && this.openSeats().length === 0;
    if (isIdle) this.rowLimit = new RowLimit();
  }

  /** Waits for the requests under way, and then lets go of the kept caches. */
  async drain(): Promise<void> {
    await this.work;
    this.reader.forget();
  }

  private openSeats(): Seat[] {
    return [...this.seats].filter(({ request }) => !request.isSettled);
  }

  private checkIds({ op, ids }: Request): void {
    const size = this.model.vocabularySize ?? Infinity;
    const outside = ids.find((id) => id >= size);
    if (outside === undefined) return;
    fail(op, 'INDEX', `the prompt has the id ${outside}, outside the vocabulary of ${size}`);
  }

  private async runRounds(): Promise<void> {
    while (this.waiting.size + this.seats.size > 0) {
      await this.model.prepare();
      await this.readPrompts();
      for (const group of await this.groupsToStep()) await this.step(group);
      await this.freeSeats();
    }
    this.work = undefined;
  }

  private async readPrompts(): Promise<void> {
    const { sharing } = this.model;
    const places = sharing === 'none' ? 1 : Math.min(this.limits.maxBatchSize, this.rowLimit.most);
    const startsTogether = sharing !== 'padded';
    const mayStart = !startsTogether || isTimeToStart(this.waiting.size, this.seated(), places);
    if (mayStart) this.admit(places);
    for (const seat of this.seats) {
      if (!seat.isReading || seat.request.isSettled) continue;
      await this.read(seat);
      // Whoever has arrived meanwhile can still start with these. The loop meets the new seats too.
      if (mayStart && startsTogether) this.admit(places);
    }
  }

  private seated(): Request[] {
    return [...this.seats].map(({ request }) => request);
  }

  private admit(places: number): void {
    for (const request of thoseThatFit(this.waiting, this.seated(), places, this.limits)) {
      this.waiting.delete(request);
      this.seats.add({
        request,
        row: undefined,
        isReading: true,
        isShared: request.settings.reuse,
      });
    }
  }

  private async read(seat: Seat): Promise<void> {
    try {
      // The model may have shown its vocabulary only since the request came.
      if (!seat.row) this.checkIds(seat.request);
      const logits = await this.reader.readNext(seat);
      if (logits) this.advance(seat.request, logits);
    } catch (error) {
      this.blame(seat.request, error);
    }
    await nextTask();
  }

  private async groupsToStep(): Promise<Seat[][]> {
    const ready = this.openSeats().filter(({ isReading }) => !isReading);
    if (ready.length === 0) return [];
    // A model with an encoder can be tried only once it has read a request.
    if (this.model.sharing === undefined) await this.model.prepare();
    if (ready.length === 1) return [ready];
    const groups = new Map<unknown, Seat[]>();
    for (const seat of ready) {
      const key = (await this.model.sharingKey(seat.row!)) ?? seat;
      groups.set(key, [...(groups.get(key) ?? []), seat]);
    }
    return [...groups.values()];
  }

  private async step(group: Seat[]): Promise<void> {
    const seats = group.filter(({ request }) => !request.isSettled);
    if (seats.length === 0) return;
    const rows = seats.map(({ row }) => row!);
    const lastTokens = seats.map(({ request }) => request.ids[request.ids.length - 1]);
    try {
      const past = areWholeCache(rows) ? rows[0].cache : await this.model.join(rows);
      // The old caches can be collected while the model runs.
      rows.length = 0;
      for (const seat of seats) seat.row = undefined;
      const { cache, logits } = await this.model.step(past, lastTokens);
      this.steps++;
      this.rowLimit.stepWorked(seats.length);
      for (const [at, seat] of seats.entries()) {
        seat.row = { cache, at };
        this.advance(seat.request, logits[at]);
      }
    } catch (error) {
      if (seats.length === 1) this.blame(seats[0].request, error);
      else this.startAgain(seats);
    }
    await nextTask();
  }

  private advance(request: Request, logits: TensorRecord): void {
    if (request.isSettled) return;
    const before = request.tokens.length;
    request.attempt(() => request.advance(logits));
    this.generatedTokens += request.tokens.length - before;
  }

  private blame(request: Request, error: unknown): void {
    this.rowLimit.requestWasBlamed();
    request.reject(error);
  }

  /**
   * A failed step does not say whose fault it is: one row may have outgrown the model's positions.
   * So each is read again by itself, with its tokens so far, and only one that fails then is rejected.
   */
  private startAgain(seats: Seat[]): void {
    this.rowLimit.stepFailed(seats.length);
    for (const seat of seats) this.vacate(seat);
    const open = seats.map(({ request }) => request).filter((each) => !each.isSettled);
    this.waiting = new Set([...open, ...this.waiting]);
  }

  private async freeSeats(): Promise<void> {
    for (const seat of this.seats) {
      if (!seat.request.isSettled) continue;
      await this.reader.keep(seat);
      this.vacate(seat);
    }
  }

  /** Frees the seat's cache too, unless another seat has a row in it. */
  private vacate(seat: Seat): void {
    this.seats.delete(seat);
    const cache = seat.row?.cache;
    if (cache && ![...this.seats].some(({ row }) => row?.cache === cache))
      this.model.release(cache);
  }
}
