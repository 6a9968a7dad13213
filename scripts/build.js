// Builds dist/. With --debug: unminified, with source maps and without declarations.
//
// Each entry has three forms, so that a program never holds two copies of the arena:
//   x.js       an ES module, which browsers load and bundlers take for `import` and `require` alike
//   x.cjs      what Node loads for `require`
//   x.node.js  what Node loads for `import`; it re-exports x.cjs
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { build } from 'esbuild';
import { minify } from 'terser';
import { root, run } from './lib/project.js';
import { wasmPath } from './lib/stamp.js';

const debug = process.argv.includes('--debug');
const dist = join(root, 'dist');
const entries = ['index', 'adapters/onnx', 'adapters/transformers', 'adapters/tfjs'].filter(
  (entry) => existsSync(join(root, `js/${entry}.ts`)),
);

/** Users see these in `constructor.name`, in stack traces and in debuggers. */
const publicClass = '(Tensor|TensorDict|LazyStackedTensorDict|NonTensor|TensorDictError)';

/**
 * @param {string} path
 * @param {string} content
 */
function emit(path, content) {
  mkdirSync(dirname(join(dist, path)), { recursive: true });
  writeFileSync(join(dist, path), content);
}

/**
 * Inlines a .wasm import as the text that bindings/wasm-import.d.ts describes.
 * @type {import('esbuild').Plugin}
 */
const inlineWasm = {
  name: 'inline-wasm',
  setup(bundler) {
    /** @param {number} byte */
    const spell = (byte) =>
      ['', '!', '"'][Math.floor(byte / 86)] + String.fromCharCode(41 + (byte % 86));
    bundler.onLoad({ filter: /\.wasm$/ }, ({ path }) => ({
      loader: 'text',
      contents: Array.from(readFileSync(path), spell).join(''),
    }));
  },
};

/**
 * Keeps the core out of an adapter's bundle, by pointing its import at the built main entry.
 * @param {string} extension
 * @returns {import('esbuild').Plugin}
 */
function externalCore(extension) {
  return {
    name: 'external-core',
    setup(bundler) {
      bundler.onResolve({ filter: /^\.\.\/index\.js$/ }, () => ({
        path: `../index.${extension}`,
        external: true,
      }));
    },
  };
}

/**
 * esbuild writes a class as `Foo = class {` or `Foo = class _Foo {`, and either loses its name when
 * minified. Its own cure, keepNames, adds a call to every closure.
 * @param {string} code
 */
function restoreClassNames(code) {
  return code
    .replace(new RegExp(`\\b${publicClass} = class(?= \\{| extends )`, 'g'), '$& $1')
    .replace(new RegExp(`\\b_${publicClass}\\b`, 'g'), '$1');
}

/**
 * @param {string} code
 * @param {'esm' | 'cjs'} format
 */
async function shorten(code, format) {
  const minified = await minify(code, {
    ecma: 2020,
    toplevel: true,
    keep_classnames: new RegExp(`^${publicClass}$`),
    // Inlining a function would make a closure on every call. Node finds the exports of a CommonJS
    // file in code that is never run, which compressing would drop.
    compress: format === 'esm' && { passes: 2, reduce_funcs: false, inline: 1 },
    // Node prints the whole line that an uncaught error came from.
    format: { semicolons: false },
  });
  return minified.code ?? '';
}

/**
 * @param {string} entry
 * @param {'esm' | 'cjs'} format
 * @returns {Promise<string[]>} The names that the ES module exports.
 */
async function bundle(entry, format) {
  const extension = format === 'esm' ? 'js' : 'cjs';
  const isMain = entry === 'index';
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [`js/${entry}.ts`],
    outfile: `dist/${entry}.${extension}`,
    format,
    platform: format === 'esm' ? 'neutral' : 'node',
    target: 'es2022',
    bundle: true,
    plugins: isMain ? [inlineWasm] : [externalCore(extension)],
    minifySyntax: isMain && !debug,
    sourcemap: debug && 'inline',
    metafile: true,
    write: false,
  });
  const code = restoreClassNames(outputFiles[0]?.text ?? '');
  emit(`${entry}.${extension}`, isMain && !debug ? await shorten(code, format) : code);
  return Object.values(metafile.outputs).flatMap((output) => output.exports);
}

/** One set of declarations serves `import` and `require`, so their classes are the same types. */
function emitDeclarations() {
  const options = ['--noEmit', 'false', '--noCheck', '--emitDeclarationOnly', '--outDir'];
  run([process.execPath, 'node_modules/typescript/bin/tsc', ...options, join(dist, 'types')]);
  emit('types/package.json', '{ "type": "commonjs" }\n');
  for (const entry of entries) {
    const target = posix.relative(posix.dirname(entry), `types/js/${entry}.js`);
    const content = `/// <reference lib="esnext.disposable" />\nexport * from './${target}';\n`;
    emit(`${entry}.d.cts`, content);
    emit(`${entry}.d.ts`, content);
  }
}

rmSync(dist, { recursive: true, force: true });
for (const entry of entries) {
  const names = await bundle(entry, 'esm');
  await bundle(entry, 'cjs');
  // `export … from` would have Node scan the whole bundle for names, which takes longer than the rest.
  const required = `createRequire(import.meta.url)('./${basename(entry)}.cjs')`;
  const exported = `export const { ${names.join(', ')} } = ${required};`;
  emit(`${entry}.node.js`, `import { createRequire } from 'node:module';\n${exported}\n`);
}
if (entries.length > 0) {
  copyFileSync(wasmPath, join(dist, 'tensordict.wasm'));
  if (!debug) emitDeclarations();
}
