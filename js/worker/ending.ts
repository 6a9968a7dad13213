// Ending a worker. In Node, terminating one that is inside a native addon, such as onnxruntime-node,
// aborts the whole process. So a worker that may be in one is first asked to exit by itself.
import { send } from './messages.js';
import { isNodeWorker, type WorkerLike } from './threads.js';

/** How long a worker may take to exit if it has loaded an addon, and if it only may have. */
const MS_FOR_ADDON = 60_000;
const MS_IN_DOUBT = 5000;

/** What the worker last said of itself. It says nothing before it has called `serve`. */
export interface WorkerState {
  hasLoaded: boolean;
  usesAddon: boolean;
}

export async function endWorker(worker: WorkerLike, state: WorkerState | undefined): Promise<void> {
  const isSafe = state?.hasLoaded && !state.usesAddon;
  if (!isSafe && isNodeWorker(worker) && worker.threadId !== -1) {
    let timer;
    await new Promise((resolve) => {
      timer = setTimeout(resolve, state?.usesAddon ? MS_FOR_ADDON : MS_IN_DOUBT);
      worker.on('exit', resolve);
      send(worker, { kind: 'exit' });
    });
    clearTimeout(timer);
  }
  await worker.terminate();
}
