// Makes a user's project outside the checkout, where no C toolchain can be found.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findOnPath, root } from '../../../scripts/lib/project.js';

const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'tensordict-install-')));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

export const newDirectory = (name) => fs.mkdtempSync(join(scratch, `${name}-`));
export const fixture = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
export const devTool = (name) => fixture(`node_modules/.bin/${name}`);

const bin = newDirectory('bin');
// npm has git look for submodules, which is a shell script.
const shellTools = ['sh', 'basename', 'sed', 'uname'];
for (const program of ['node', 'npm', 'git', ...shellTools]) {
  fs.symlinkSync(findOnPath(program), join(bin, program));
}
// What npm and the test runner pass to their children would tie the project to this checkout.
const inherited =
  /^(npm_(config_(local_prefix|loglevel)|package_|lifecycle_)|INIT_CWD|NODE_TEST_CONTEXT)/;
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name))),
  PATH: bin,
};

/** Runs a command that must succeed, with only Node, npm and git at hand, and gives its output. */
export function output(cwd, program, ...args) {
  const result = spawnSync(program, args, { cwd, env, encoding: 'utf8', timeout: 300_000 });
  assert.ifError(result.error);
  assert.equal(result.status, 0, `${program} ${args.join(' ')}\n${result.stdout}${result.stderr}`);
  return result.stdout;
}

/** Packs dist/ as it was last built. */
export function pack() {
  const directory = newDirectory('tarball');
  output(root, 'npm', 'pack', '--ignore-scripts', '--pack-destination', directory);
  return join(directory, fs.readdirSync(directory)[0]);
}

/** A new project that holds the files of app/, with the package installed from `source`. */
export function install(source) {
  const project = newDirectory('project');
  fs.cpSync(fixture('app'), project, { recursive: true });
  fs.writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }');
  output(project, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', source);
  const dependency = 'commonjs-dependency';
  fs.renameSync(join(project, dependency), join(project, 'node_modules', dependency));
  return project;
}

/** Type-checks files of a project as strictly as a user might, the package's declarations too. */
export function typeCheck(project, files, options = {}) {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    target: 'es2022',
    module: 'nodenext',
    lib: ['es2022', 'dom'],
    types: [],
    ...options,
  };
  fs.writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, files }));
  output(project, 'node', fixture('node_modules/typescript/bin/tsc'));
}
