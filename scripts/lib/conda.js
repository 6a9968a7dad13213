// Provides tools that npm does not have, from conda-forge.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fail, findOnPath, findProgram, run } from './project.js';

const environments = {
  emscripten: { program: 'emcc', packages: ['emscripten=4.0.9', 'cmake', 'ninja'] },
  ruff: { program: 'ruff', packages: ['ruff'] },
  node: { program: 'node', packages: ['nodejs>=26'] },
};

/**
 * Finds a program in a conda environment, which on Windows has several folders for them.
 * @param {string} prefix The environment's directory.
 * @param {string} program
 */
export function findInEnvironment(prefix, program) {
  const folders = ['bin', '.', 'Scripts', 'Library/bin'].map((folder) => join(prefix, folder));
  return findProgram(program, folders);
}

/**
 * @param {string} prefix The environment's directory.
 * @param {string[]} packages
 */
export function createEnvironment(prefix, packages) {
  if (!findOnPath('micromamba')) fail(`This needs micromamba, to fetch ${packages.join(', ')}.`);
  run(['micromamba', 'create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', ...packages]);
}

/**
 * The directory of a tool's environment, which is created on first use.
 * @param {keyof typeof environments} name
 */
export function condaEnvironment(name) {
  const { program, packages } = environments[name];
  const prefix = join(homedir(), '.cache/tensordict-wasm', name);
  if (!findInEnvironment(prefix, program)) createEnvironment(prefix, packages);
  return prefix;
}

/**
 * The words to put before a command so that it finds a tool: none, if that is on PATH already.
 * @param {keyof typeof environments} name
 */
export function withTool(name) {
  if (findOnPath(environments[name].program)) return [];
  return ['micromamba', 'run', '-p', condaEnvironment(name)];
}
