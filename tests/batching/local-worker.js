// Serves the stand-in model that `workerData` names.
import { workerData } from 'node:worker_threads';
import { serve } from 'tensordict-wasm/worker';
import { runOf } from './local-models.js';

serve(runOf(workerData));
