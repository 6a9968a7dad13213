// Provides tools that npm does not have, from conda-forge, when they are not on PATH already.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fail, isOnPath, run } from './project.js';

const environments = {
  emscripten: { program: 'emcc', packages: ['emscripten=4.0.9', 'cmake', 'ninja'] },
  ruff: { program: 'ruff', packages: ['ruff'] },
};

/**
 * The words to put before a command so that it finds a tool, which is fetched on first use.
 * @param {keyof typeof environments} name
 */
export function withTool(name) {
  const { program, packages } = environments[name];
  if (isOnPath(program)) return [];
  if (!isOnPath('micromamba')) fail(`This needs ${program} on PATH, or micromamba to fetch it.`);
  const prefix = join(homedir(), '.cache/tensordict-wasm', name);
  if (!existsSync(join(prefix, 'bin', program))) {
    run(['micromamba', 'create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', ...packages]);
  }
  return ['micromamba', 'run', '-p', prefix];
}
