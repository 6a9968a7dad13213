// Rebuilds bindings/tensordict.wasm and its stamp, fetching Emscripten first if there is none.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildWasm } from './lib/cmake.js';
import { currentStamp, stampPath, wasmPath } from './lib/stamp.js';

const built = readFileSync(join(buildWasm('wasm'), 'tensordict.wasm'));
// Writing the same bytes again would make dist/ look out of date.
if (!existsSync(wasmPath) || !built.equals(readFileSync(wasmPath))) writeFileSync(wasmPath, built);
writeFileSync(stampPath, currentStamp());
