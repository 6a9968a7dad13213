// The worker of the tests. `workerData` says how it starts.
import { once } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import { serve } from 'tensordict-wasm/worker';
import { ERRORS, run, sessionRunner } from './models.js';

/** Resolves when the test posts 'go'. */
async function go() {
  while ((await once(parentPort, 'message'))[0] !== 'go');
}

const STARTS = {
  'at once': () => serve(run),
  'serves a session': () => serve(sessionRunner),
  'loads when told': () => serve(go().then(() => run)),
  'serves when told': () => go().then(() => serve(run)),
  'fails when told': () => serve(go().then(() => Promise.reject(ERRORS.ours()))),
  'fails with a number': () => serve(Promise.reject(1234)),
  'loads no runner': () => serve(Promise.resolve({})),
  'serves twice': () => [serve(run), serve(run)],
  'never serves': () => undefined,
  chats() {
    serve(run);
    parentPort.on('message', (message) => message === 'ping' && parentPort.postMessage(null));
  },
};

await STARTS[workerData]();
