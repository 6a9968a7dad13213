// Bundles one entry of the package. esbuild strips the types, Rollup joins the files and Terser
// minifies. Rollup is the bundler because it leaves class declarations, and so their names, alone.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, posix, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { transform } from 'esbuild';
import { rollup } from 'rollup';
import { minify } from 'terser';
import { encodeBytes } from '../../bindings/wasm-text.js';
import { root } from './project.js';

const mainSource = join(root, 'js/index.ts');
const errorClassSource = join(root, 'js/base/error-class.ts');

/** @type {import('rollup').Plugin} */
const typeScript = {
  name: 'typescript',
  // TypeScript imports x.ts by the name x.js.
  resolveId(specifier, importer) {
    if (!importer || !specifier.endsWith('.js')) return null;
    const source = resolve(dirname(importer), `${specifier.slice(0, -'.js'.length)}.ts`);
    return existsSync(source) ? source : null;
  },
  transform(code, path) {
    if (!path.endsWith('.ts')) return null;
    return transform(code, { loader: 'ts', target: 'es2022', sourcefile: path, sourcemap: true });
  },
};

/**
 * The module's text goes at the end of the bundle. In the middle it would cut the JavaScript in two,
 * and gzip would then need a kilobyte more.
 * @returns {import('rollup').Plugin}
 */
function inlineWasm() {
  let declaration = '';
  return {
    name: 'inline-wasm',
    load(path) {
      if (!path.endsWith('.wasm')) return null;
      declaration = `const WASM_TEXT = ${JSON.stringify(encodeBytes(readFileSync(path)))};`;
      return 'export default () => WASM_TEXT;';
    },
    outro: () => declaration,
  };
}

/**
 * Every other entry imports the built main entry, so that there is one arena and one error class.
 * @type {import('rollup').Plugin}
 */
const importMainEntry = {
  name: 'import-main-entry',
  async resolveId(specifier, importer) {
    const id = (await this.resolve(specifier, importer))?.id;
    return id === mainSource || id === errorClassSource ? { id: mainSource, external: true } : null;
  },
};

const ZIP_LIBRARY = '@zip.js/zip.js';

/**
 * The zip library is bundled, so that the package has no dependencies and runs without a bundler.
 * @type {import('rollup').Plugin}
 */
const zipLibrary = {
  name: 'zip-library',
  resolveId(specifier) {
    return specifier.startsWith(ZIP_LIBRARY) ? fileURLToPath(import.meta.resolve(specifier)) : null;
  },
  // It asks for its own address only to find its workers, which are not used.
  resolveImportMeta: (_, { moduleId }) => (moduleId.includes('zip.js') ? 'undefined' : null),
};

/** The library's licence asks that every copy carry it. */
function zipLicence() {
  const text = readFileSync(join(root, 'node_modules', ZIP_LIBRARY, 'LICENSE'), 'utf8');
  return `/*! ${ZIP_LIBRARY}\n\n${text}*/\n`;
}

/** @param {string} code */
async function shorten(code) {
  const minified = await minify(code, {
    ecma: 2020,
    toplevel: true,
    // Users see these in `constructor.name`, in stack traces and in debuggers.
    keep_classnames: true,
    // Inlining a function would make a closure on every call.
    compress: { passes: 2, reduce_funcs: false, inline: 1, sequences: false },
    // Node prints the whole line that an uncaught error came from.
    format: { semicolons: false, comments: /webpackIgnore|@vite-ignore/ },
  });
  return minified.code ?? '';
}

/**
 * @param {string} entry A path under js/, without its extension.
 * @param {{ debug: boolean }} options
 * @returns {Promise<{ files: Record<string, string>, names: string[] }>} The files of both forms,
 *   by their paths under dist/, and the entry's exports.
 */
export async function bundle(entry, { debug }) {
  const isMain = entry === 'index';
  const joined = await rollup({
    input: join(root, `js/${entry}.ts`),
    plugins: [!isMain && importMainEntry, zipLibrary, typeScript, inlineWasm()],
    makeAbsoluteExternalsRelative: false,
  });

  /** @param {import('rollup').OutputChunk} chunk */
  const finish = async ({ code, moduleIds }) => {
    if (debug) return code;
    if (moduleIds.some((id) => id.includes('zip.js'))) return zipLicence() + (await shorten(code));
    return isMain ? shorten(code) : code;
  };

  /** @type {Record<string, string>} */
  const files = {};
  /** @type {(format: 'esm' | 'cjs', extension: string) => Promise<string[]>} */
  const generate = async (format, extension) => {
    const folder = posix.dirname(entry);
    const builtMain = posix.relative(folder, `index.${extension}`);
    const { output } = await joined.generate({
      format,
      dir: join(root, 'dist', folder),
      entryFileNames: `${basename(entry)}.${extension}`,
      // What an entry loads with import() becomes a file beside it.
      chunkFileNames: `[name].${extension}`,
      dynamicImportInCjs: false,
      paths: { [mainSource]: builtMain.startsWith('.') ? builtMain : `./${builtMain}` },
      esModule: true,
      sourcemap: debug && 'inline',
    });
    for (const chunk of output) {
      if (chunk.type === 'chunk') files[posix.join(folder, chunk.fileName)] = await finish(chunk);
    }
    return output[0].exports;
  };

  const names = await generate('esm', 'js');
  await generate('cjs', 'cjs');
  return { files, names };
}
