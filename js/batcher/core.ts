// A batcher without its promises: it takes requests, hands their samples to the driver, and closes.
// Every answer leaves through a callback. methods.ts makes the public methods out of these.
import { OpenRequests } from '../async/open-requests.js';
import { fail } from '../base/errors.js';
import { Driver } from './driver.js';
import { EventLoop, type Host } from './host.js';
import { readBatcherOptions, type BatcherSettings } from './options.js';
import { Request, type Answer, type Desk, type SampleJob } from './queue/request.js';
import { SampleReader } from './queue/samples.js';
import type { BatcherStats } from './types.js';
import { WindowedSample } from './windows/windowed-sample.js';

export type Stop = (reason: unknown) => void;

export class BatcherCore {
  readonly settings: BatcherSettings;
  readonly host: Host;
  readonly requests = new OpenRequests('batcher');
  readonly #reader: SampleReader;
  readonly #driver: Driver;
  readonly #desk: Desk;
  /** What stops each stream and map. `close` waits only for maps: a stream's reader may have left. */
  readonly #feeds = { map: new Set<Stop>(), stream: new Set<Stop>() };
  readonly #sleepers: (() => void)[] = [];

  constructor(options: unknown, host: Host = new EventLoop()) {
    this.settings = readBatcherOptions(options);
    this.host = host;
    this.#reader = new SampleReader(this.settings);
    const onProgress = (): void => this.noteProgress();
    const beforeRound = (jobs: SampleJob[]): void => this.#completeEmptyLists(jobs);
    this.#driver = new Driver(this.settings, host, { beforeRound, onProgress });
    const { finish } = this.settings;
    const { requests } = this;
    this.#desk = { requests, finish, withoutRow: new Set(), driver: this.#driver, onProgress };
  }

  get isFull(): boolean {
    const { maxQueue } = this.settings.limits;
    return this.#desk.withoutRow.size >= maxQueue && this.#count().queued >= maxQueue;
  }

  /** Whether `close` has something to wait for. */
  get isBusy(): boolean {
    const { open, abortError } = this.requests;
    return !abortError && (open.size + this.#feeds.map.size > 0 || this.#driver.isWorking);
  }

  /** Counts a request from now on. `enqueue` must follow. */
  open(input: unknown, answer: Answer): Request {
    return new Request(this.#desk, input, answer);
  }

  /** `index` is the sample's number in messages. `admit` throws if the request may not join. */
  enqueue(request: Request, index: number, admit?: () => void): void {
    try {
      admit?.();
      const { maxQueue } = this.settings.limits;
      if (this.isFull) fail('submit', 'LIMIT', `the queue is at maxQueue, ${maxQueue}`);
      this.#start(request, index);
    } catch (error) {
      request.reject(error);
    }
  }

  /** Calls `wake` once, when the queue may have room or the work may have ended. */
  onProgress(wake: () => void): void {
    this.#sleepers.push(wake);
  }

  noteProgress(): void {
    if (this.#sleepers.length > 0) for (const wake of this.#sleepers.splice(0)) wake();
  }

  /** Gives `stop` the reason if the batcher is aborted, until the returned function is called. */
  addFeed(kind: 'map' | 'stream', stop: Stop): () => void {
    const { abortError } = this.requests;
    if (abortError) void Promise.resolve(abortError).then(stop);
    this.#feeds[kind].add(stop);
    return () => {
      this.#feeds[kind].delete(stop);
      this.noteProgress();
    };
  }

  beginClosing(options: unknown): void {
    this.requests.close(options);
    this.#driver.hurry();
    const { abortError } = this.requests;
    if (!abortError) return;
    this.#driver.abandonAll();
    for (const stop of [...this.#feeds.map, ...this.#feeds.stream]) stop(abortError);
    this.noteProgress();
  }

  stats(): BatcherStats {
    const { totals, callCost, choice } = this.#driver;
    const { completed, failed, cancelled } = this.requests.counts;
    return {
      ...this.#count(),
      completed,
      failed: failed + cancelled,
      ...totals,
      callCost: callCost && Math.max(callCost, 0),
      ...choice.stats(),
    };
  }

  #start(request: Request, index: number): void {
    const { windows: settings, steps } = this.settings;
    const reader = this.#reader;
    if (!settings) return request.start(reader.read(request.input, index));
    const whole = reader.readWhole(request.input, index, settings.keepOf);
    const workshop = { settings, rules: steps.rules, reader, driver: this.#driver };
    new WindowedSample(workshop, request, whole).start();
  }

  /** A sample counts once, however many windows it has. It is running while any of them is. */
  #count(): { queued: number; running: number } {
    const running = new Set(this.#driver.running.map(({ request }) => request)).size;
    return { queued: this.#desk.withoutRow.size - running, running };
  }

  #completeEmptyLists(round: SampleJob[]): void {
    for (const job of round) {
      try {
        if (job.sample.layout.isIncomplete) job.sample = this.#reader.complete(job.sample);
      } catch (error) {
        job.reject(error);
      }
    }
  }
}
