// Paths and process helpers shared by the project's scripts. Uses Node's own modules only, because
// it runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../../', import.meta.url));

const generatedDirectories = new Set(['node_modules', 'dist', 'build', 'coverage', '.git']);

/**
 * The source files under `directory` that match `pattern`, as sorted, slash-separated paths from
 * the project's root.
 * @param {string} directory
 * @param {RegExp} pattern
 * @returns {string[]}
 */
export function findFiles(directory, pattern) {
  if (!existsSync(join(root, directory))) return [];
  return readdirSync(join(root, directory), { withFileTypes: true })
    .filter((entry) => !generatedDirectories.has(entry.name))
    .flatMap((entry) => {
      const path = directory === '.' ? entry.name : `${directory}/${entry.name}`;
      if (entry.isDirectory()) return findFiles(path, pattern);
      return pattern.test(path) ? [path] : [];
    })
    .sort();
}

/**
 * Reads a text file the same whether git checked it out with LF or with CRLF.
 * @param {string} path
 */
export function readText(path) {
  return readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
}

/**
 * Whether `target` is missing, or older than one of `sources`.
 * @param {string} target
 * @param {string[]} sources
 */
export function isOutdated(target, sources) {
  /** @param {string} path */
  const modified = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const builtAt = modified(target);
  return builtAt === 0 || sources.some((source) => modified(source) > builtAt);
}

/** @param {string} program */
export function findOnPath(program) {
  const directories = (process.env.PATH ?? '').split(delimiter);
  return directories.map((directory) => join(directory, program)).find(existsSync);
}

/**
 * Ends the script with a message.
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(message);
  process.exit(1);
}

/**
 * Runs a command on this terminal, from the project's root, and says whether it succeeded.
 * @param {string[]} command
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function succeeds([program = '', ...args], options = {}) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: 'inherit', ...options });
  if (error) console.error(`Cannot run ${program}: ${error.message}`);
  return status === 0;
}

/**
 * Runs a command, and ends the script if it fails. The command has already said why.
 * @type {(...args: Parameters<typeof succeeds>) => void}
 */
export function run(command, options) {
  if (!succeeds(command, options)) process.exit(1);
}

/**
 * The command line for npm. Going through the npm that started this script needs no shell, which
 * Windows would otherwise ask for.
 * @param {string[]} args
 */
export function npm(...args) {
  const script = process.env.npm_execpath;
  return script ? [process.execPath, script, ...args] : ['npm', ...args];
}
