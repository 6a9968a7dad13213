// Rebuilds bindings/tensordict.wasm and its stamp, fetching Emscripten first if there is none.
import { copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withTool } from './lib/conda.js';
import { root, run } from './lib/project.js';
import { currentStamp, stampPath, wasmPath } from './lib/stamp.js';

const buildDirectory = join(root, 'build/wasm');
const prefix = withTool('emscripten');
if (!existsSync(join(buildDirectory, 'build.ninja'))) {
  run([...prefix, 'emcmake', 'cmake', '-S', root, '-B', buildDirectory, '-G', 'Ninja']);
}
run([...prefix, 'cmake', '--build', buildDirectory]);
copyFileSync(join(buildDirectory, 'tensordict.wasm'), wasmPath);
writeFileSync(stampPath, currentStamp());
