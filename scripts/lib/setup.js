// Lets each npm script work by itself in a fresh clone, by installing and building only when needed.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { findFiles, isOutdated, readText, root, run } from './project.js';

/**
 * Set-up output goes to stderr, which keeps stdout for the command that was asked for.
 * @type {import('node:child_process').StdioOptions}
 */
const stdio = ['ignore', process.stderr, process.stderr];

/** The folder of the npm workspace. The root cannot be one, or a git install would fetch it all. */
const WORKSPACE = 'demo';

/** @param {string} directory */
const hasLockFile = (directory) => existsSync(join(root, directory, 'package-lock.json'));

/**
 * Installs what a lock file lists, unless that was done since it last changed.
 * @param {string} directory The folder of the lock file.
 * @param {string} [member] Limits the install to what one member of a workspace needs.
 */
function installLocked(directory, member) {
  const cwd = join(root, directory);
  const lock = readText(join(cwd, 'package-lock.json'));
  const hash = createHash('sha256').update(lock).digest('hex').slice(0, 16);
  const marks = join(cwd, 'node_modules/.installed');
  if (['all', member].some((part) => part && existsSync(join(marks, hash, part)))) return;

  // `npm ci` would first remove what is there, a gigabyte in the workspace.
  const command = existsSync(join(cwd, 'node_modules')) ? ['install', '--no-save'] : ['ci'];
  const options = ['--ignore-scripts', '--include=dev', '--prefer-offline', '--loglevel=error'];
  if (member) options.push(`--workspace=${member}`);
  if (!existsSync(join(marks, hash))) rmSync(marks, { recursive: true, force: true });
  run(['npm', ...command, ...options, '--no-audit', '--no-fund'], { cwd, stdio });
  mkdirSync(join(marks, hash, member ?? 'all'), { recursive: true });
}

/** npm shares packages only among folders inside a workspace, so those outside get links to them. */
function linkToWorkspace() {
  const target = join(root, WORKSPACE, 'node_modules');
  const testPackages = findFiles('tests', /^tests\/[^/]+\/package\.json$/).map(dirname);
  for (const directory of ['bench', ...testPackages].filter((each) => !hasLockFile(each))) {
    const link = join(root, directory, 'node_modules');
    if (existsSync(link) && realpathSync(link) === realpathSync(target)) continue;
    rmSync(link, { recursive: true, force: true });
    symlinkSync(target, link, 'junction');
  }
}

/** @param {string} directory A folder with a package.json, as a path from the root. */
export function ensureInstalled(directory) {
  if (directory !== WORKSPACE && hasLockFile(directory)) {
    installLocked(directory);
  } else if (dirname(directory) === WORKSPACE) {
    installLocked(WORKSPACE, basename(directory));
  } else {
    installLocked(WORKSPACE);
    linkToWorkspace();
  }
}

export function ensureBuilt() {
  ensureInstalled('.');
  const sources = [...findFiles('js', /\.ts$/), ...findFiles('bindings', /\.(js|ts|wasm)$/)];
  const buildScripts = ['scripts/build.js', 'scripts/lib/bundle.js', 'scripts/lib/inline-wasm.js'];
  // The declarations are written last, and a debug build has none.
  if (isOutdated('dist/index.d.ts', [...sources, ...buildScripts])) {
    run([process.execPath, 'scripts/build.js'], { stdio });
  }
}
