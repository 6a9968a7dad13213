// A batcher's public methods, which turn the callbacks of its core into promises.
import { readSignal } from '../async/open-requests.js';
import { readOptions } from '../base/arguments.js';
import { NO_SAMPLE } from '../collate/error-location.js';
import { findHandle } from '../nodes/handles.js';
import type { BatcherCore } from './core.js';
import { mapThrough, streamThrough, type Outlet } from './queue/feed.js';
import type { Answer } from './queue/request.js';
import type { Batcher } from './types.js';

/** The batches that `map` and `stream` read ahead for each runner. Sorting them removes padding. */
const BATCHES_READ_AHEAD = 16;
const MOST_READ_AHEAD = 16384;

function nextProgress(core: BatcherCore): Promise<void> {
  return new Promise((resolve) => core.onProgress(resolve));
}

function outletFor(core: BatcherCore, op: 'map' | 'stream', samples: unknown): Outlet {
  const { runners, limits } = core.settings;
  const makesRows = findHandle(samples) !== undefined;
  const admit = op === 'stream' ? () => core.requests.checkOpen(op) : undefined;
  return {
    readAhead: Math.min(BATCHES_READ_AHEAD * runners.length * limits.maxBatchSize, MOST_READ_AHEAD),
    isFull: () => core.isFull,
    nextProgress: () => nextProgress(core),
    pause: () => core.host.pause(),
    submit(sample, index, answer) {
      const request = core.open(sample, answer);
      if (makesRows) request.adoptInput();
      core.enqueue(request, index, admit);
      return request;
    },
    onAbort: (stop) => core.addFeed(op, stop),
  };
}

function submit(core: BatcherCore, sample: unknown, options: unknown, answer: Answer): void {
  const request = core.open(sample, answer);
  core.enqueue(request, NO_SAMPLE, () => {
    core.requests.checkOpen('submit');
    if (options === undefined) return;
    const signal = readSignal('submit', readOptions('submit', options, ['signal']).signal);
    signal?.throwIfAborted();
    request.watch(signal);
  });
}

export function methodsOf<Sample, Result>(core: BatcherCore): Batcher<Sample, Result> {
  return {
    submit: (sample, options) =>
      new Promise((resolve, reject) => {
        submit(core, sample, options, (isFulfilled, value) =>
          (isFulfilled ? resolve : reject)(value as Result),
        );
      }),
    stream: (samples, options) =>
      streamThrough(samples, options, outletFor(core, 'stream', samples)),
    async map(samples, options) {
      core.requests.checkOpen('map');
      return mapThrough<Result>(samples, options, outletFor(core, 'map', samples));
    },
    stats: () => core.stats(),
    async close(options?: unknown) {
      core.beginClosing(options);
      while (core.isBusy) await nextProgress(core);
    },
  };
}
