// Rebuilds bindings/tensordict.wasm and its stamp, fetching Emscripten first if there is none.
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildWasm } from './lib/cmake.js';
import { currentStamp, stampPath, wasmPath } from './lib/stamp.js';

copyFileSync(join(buildWasm('wasm'), 'tensordict.wasm'), wasmPath);
writeFileSync(stampPath, currentStamp());
