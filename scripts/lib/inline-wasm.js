// Puts the wasm module into a bundle, and names it so that `init` can tell it from any other.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { encodeBytes } from '../../bindings/wasm-text.js';
import { root } from './project.js';
import { wasmPath } from './stamp.js';

const bytes = readFileSync(wasmPath);
const buildName = `tensordict-${createHash('sha256').update(bytes).digest('hex').slice(0, 16)}`;

/** The module with an empty custom section: id 0, the section's size, then its name's size and text. */
export const publishedModule = Buffer.concat([
  bytes,
  Buffer.of(0, buildName.length + 1, buildName.length),
  Buffer.from(buildName),
]);

/** Node decodes base64 natively, so it starts sooner. For browsers, the download counts for more. */
const DECODING = {
  cjs: () =>
    `export const moduleBytes = () => Buffer.from('${bytes.toString('base64')}', 'base64');`,
  esm: () =>
    `import { decodeBytes } from ${JSON.stringify(join(root, 'bindings/wasm-text.js'))};\n` +
    `export const moduleBytes = () => decodeBytes(${JSON.stringify(encodeBytes(bytes))});`,
};

/**
 * @param {'esm' | 'cjs'} format
 * @returns {import('rollup').Plugin}
 */
export function inlineWasm(format) {
  return {
    name: 'inline-wasm',
    resolveId: (specifier) => (specifier.endsWith('.wasm') ? wasmPath : null),
    load(path) {
      if (path !== wasmPath) return null;
      return `${DECODING[format]()}\nexport const BUILD_NAME = '${buildName}';`;
    },
  };
}
