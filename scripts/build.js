// Builds dist/. With --debug: unminified, with source maps and without declarations.
//
// Each entry has three forms, so that a program never holds two copies of the arena:
//   x.js       an ES module, which browsers load and bundlers take for `import` and `require` alike
//   x.cjs      what Node loads for `require`
//   x.node.js  what Node loads for `import`; it re-exports x.cjs
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { promisify } from 'node:util';
import { bundle } from './lib/bundle.js';
import { publishedModule } from './lib/inline-wasm.js';
import { root } from './lib/project.js';

const debug = process.argv.includes('--debug');
const dist = join(root, 'dist');

/** @type {{ exports: Record<string, string | { default: string }> }} */
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
/** What package.json exports, as paths without an extension: `x` builds js/x.ts into dist/x.js. */
const entries = Object.values(manifest.exports)
  .filter((target) => typeof target !== 'string')
  .map((target) => posix.relative('dist', target.default).slice(0, -'.js'.length));

/**
 * @param {string} path
 * @param {string} content
 */
function emit(path, content) {
  mkdirSync(dirname(join(dist, path)), { recursive: true });
  writeFileSync(join(dist, path), content);
}

function compileDeclarations() {
  const options = ['--noEmit', 'false', '--noCheck', '--emitDeclarationOnly', '--outDir'];
  const args = ['node_modules/typescript/bin/tsc', ...options, join(dist, 'types')];
  return promisify(execFile)(process.execPath, args, { cwd: root });
}

/** One set of declarations serves `import` and `require`, so their classes are the same types. */
function emitEntryDeclarations() {
  emit('types/package.json', '{ "type": "commonjs" }\n');
  for (const entry of entries) {
    const target = posix.relative(posix.dirname(entry), `types/js/${entry}.js`);
    const content = `/// <reference lib="esnext.disposable" />\nexport * from './${target}';\n`;
    emit(`${entry}.d.cts`, content);
    emit(`${entry}.d.ts`, content);
  }
}

rmSync(dist, { recursive: true, force: true });
// This runs on another core, beside the bundler.
const declarations = debug ? undefined : compileDeclarations();
for (const entry of entries) {
  const { files, names } = await bundle(entry, { debug });
  for (const [path, code] of Object.entries(files)) emit(path, code);
  // `export … from` would have Node scan the whole bundle for names, which takes longer than the rest.
  const required = `createRequire(import.meta.url)('./${basename(entry)}.cjs')`;
  const exported = `export const { ${names.join(', ')} } = ${required};`;
  emit(`${entry}.node.js`, `import { createRequire } from 'node:module';\n${exported}\n`);
}
writeFileSync(join(dist, 'tensordict.wasm'), publishedModule);
// The main entry of Cloudflare Workers wraps the plain one. Node never loads it.
const { files: workerdFiles } = await bundle('workerd/index', { debug });
for (const [path, code] of Object.entries(workerdFiles)) emit(path, code);
if (declarations) {
  await declarations;
  emitEntryDeclarations();
}
