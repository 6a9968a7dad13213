// Bundles one entry of the package. esbuild strips the types, Rollup joins the files and Terser
// minifies. Rollup is the bundler because it leaves class declarations, and so their names, alone.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, posix, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { transform } from 'esbuild';
import { rollup } from 'rollup';
import { minify } from 'terser';
import { inlineWasm } from './inline-wasm.js';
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

/** @param {string} source */
async function shorten(source) {
  const { code } = await minify(source, {
    ecma: 2020,
    module: true,
    // Users see these in `constructor.name`, in stack traces and in debuggers.
    keep_classnames: true,
    // Inlining a function would make a closure on every call.
    compress: { reduce_funcs: false, inline: 1, sequences: false },
    format: {
      // Node prints the whole line that an uncaught error came from.
      semicolons: false,
      comments: /webpackIgnore|@vite-ignore/,
      // One other character would have the engine hold the whole file at two bytes for each.
      ascii_only: true,
    },
  });
  return code;
}

/**
 * Minifies the zip library's chunk. Its licence asks that every copy carry it.
 * @param {string} code
 */
async function shortenZipLibrary(code) {
  const licence = readFileSync(join(root, 'node_modules', ZIP_LIBRARY, 'LICENSE'), 'utf8');
  return `/*! ${ZIP_LIBRARY}\n\n${licence}*/\n${await shorten(code)}`;
}

/**
 * Serves the main entry joined and minified, but for its wasm. Minifying is most of a build's time,
 * so both forms are made from this one result.
 * @returns {Promise<import('rollup').Plugin>}
 */
async function minifiedMain() {
  const joined = await rollup({ input: mainSource, plugins: [typeScript], external: /\.wasm$/ });
  const { output } = await joined.generate({ format: 'esm' });
  const code = await shorten(output[0].code);
  return { name: 'minified-main', load: (path) => (path === mainSource ? code : null) };
}

/**
 * @param {string} entry A path under js/, without its extension.
 * @param {{ debug: boolean }} options
 * @returns {Promise<{ files: Record<string, string>, names: string[] }>} The files of both forms,
 *   by their paths under dist/, and the entry's exports.
 */
export async function bundle(entry, { debug }) {
  const isMain = entry === 'index';
  const sources = isMain && !debug ? await minifiedMain() : typeScript;
  /** @param {import('rollup').Plugin[]} plugins */
  const joinWith = (...plugins) =>
    rollup({
      input: join(root, `js/${entry}.ts`),
      plugins: [...plugins, sources],
      makeAbsoluteExternalsRelative: false,
    });
  // Only the main entry, which holds the wasm, has other contents in each form.
  const subpath = isMain ? undefined : await joinWith(importMainEntry, zipLibrary);

  /** @type {Record<string, string>} */
  const files = {};
  /** @type {(format: 'esm' | 'cjs', extension: string) => Promise<string[]>} */
  const generate = async (format, extension) => {
    const folder = posix.dirname(entry);
    const builtMain = posix.relative(folder, `index.${extension}`);
    const joined = subpath ?? (await joinWith(inlineWasm(format)));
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
    for (const chunk of output.filter((each) => each.type === 'chunk')) {
      const shortens = !debug && chunk.moduleIds.some((id) => id.includes('zip.js'));
      const code = shortens ? await shortenZipLibrary(chunk.code) : chunk.code;
      files[posix.join(folder, chunk.fileName)] = code;
    }
    return output[0].exports;
  };

  const names = await generate('esm', 'js');
  await generate('cjs', 'cjs');
  return { files, names };
}
