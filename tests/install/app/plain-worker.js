import { job } from './job.js';
import * as library from './node_modules/tensordict-wasm/dist/index.js';

postMessage(job(library));
