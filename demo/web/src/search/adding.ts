// Embeds lines on several workers and appends them to the index, with a tally of who did what.

import { count, messageOf, plural } from '../shared/format.js';
import { State } from '../shared/state.js';
import { Task } from '../shared/task.js';
import { startEmbedder, type BatchShape, type Model } from './embedder.js';
import { toRows, type Embedded } from './line-index.js';
import { addToIndex } from './stored-index.js';

/** How often the lines that are done join the index. */
const STORE_MS = 200;

export interface Tally {
  /** For each worker, the batches that it has run. */
  workers: BatchShape[][];
  /** From when the workers were ready, to the end of the latest batch. */
  seconds: number;
}

export const adding = new Task();
export const tally = new State<Tally | null>(null);

/** Lines that have their vectors, and are not in the index yet. */
const waiting: Embedded[] = [];

/** Ends a run without storing any more of its lines. */
export function abandonLines(): void {
  adding.stop();
  waiting.length = 0;
}

export function addLines(model: Model, lines: string[], workerCount: number): void {
  void adding.run(async (signal, report) => {
    const workers = Array.from({ length: workerCount }, (): BatchShape[] => []);
    let [start, seconds, done] = [0, 0, 0];
    const onBatch = (worker: number, shape: BatchShape): void => {
      workers[worker].push(shape);
      seconds = (performance.now() - start) / 1000;
    };
    // Lines join the index in the order of their batches, so Stop loses none that are done.
    const onLine = (line: Embedded): void => void waiting.push(line);
    const storeWaiting = async (): Promise<void> => {
      const taken = waiting.splice(0);
      await addToIndex(toRows(taken));
      done += taken.length;
      const label = `Embedded ${count(done)} of ${plural(lines.length, 'line')}`;
      report({ label, share: done / lines.length });
      tally.set({ workers, seconds });
    };

    tally.set({ workers, seconds });
    report({ label: `Starting ${plural(workerCount, 'worker')}` });
    // Each worker holds a copy of the model, so they last only as long as the run.
    const finished = new AbortController();
    let timer: number | undefined;
    try {
      const lifetime = AbortSignal.any([signal, finished.signal]);
      const embedder = await startEmbedder(model, workerCount, lifetime, { onLine, onBatch });
      start = performance.now();
      const stopOn = (error: unknown): void => adding.stop(messageOf(error));
      timer = window.setInterval(() => void storeWaiting().catch(stopOn), STORE_MS);
      await embedder.map(lines);
    } finally {
      finished.abort();
      clearInterval(timer);
      await storeWaiting();
    }
  });
}
