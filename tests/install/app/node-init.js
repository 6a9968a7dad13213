// Plays a host that hands out compiled modules and forbids compiling bytes.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import * as library from 'tensordict-wasm';
import { job } from './job.js';

const path = createRequire(import.meta.url).resolve('tensordict-wasm/tensordict.wasm');
const module = new WebAssembly.Module(readFileSync(path));
const forbid = () => assert.fail('This host does not compile bytes.');
WebAssembly.Module = new Proxy(WebAssembly.Module, { construct: forbid });
WebAssembly.compile = forbid;

await library.init(module);
job(library);
// A new instance must come from the given module too.
library.memory.release();
console.log(JSON.stringify(job(library)));
