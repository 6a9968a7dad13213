// What the package costs before it does anything: bytes to download, and time to a first result.
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { duration, ratio } from '../lib/format.js';
import { inFreshProcess } from '../lib/fresh-process.js';
import { interleave } from '../lib/timing.js';

const TARGET = { kilobytes: 150, shareOfTfjs: 0.25 };

/** @returns {Promise<import('../lib/report.js').Row>} */
async function bundleSize() {
  const { outputFiles } = await build({
    stdin: {
      contents: "export * from 'tensordict-wasm';",
      resolveDir: fileURLToPath(new URL('.', import.meta.url)),
    },
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
  });
  const kilobytes = gzipSync(outputFiles[0].contents, { level: 9 }).length / 1000;
  const what = 'every export and the wasm, minified and gzipped';
  return {
    cells: ['size', what, `${kilobytes.toFixed(1)} KB`, `≤ ${TARGET.kilobytes} KB`],
    met: kilobytes <= TARGET.kilobytes,
  };
}

/**
 * @param {string} loader
 * @param {import('../lib/report.js').Context} context
 * @returns {Promise<import('../lib/report.js').Row>}
 */
async function firstResult(loader, context) {
  const module = new URL('../cases/first-result.js', import.meta.url);
  const measurements = ['ours', 'tfjs'].map(
    (library) => async () =>
      Number(await inFreshProcess(module, 'timeToResult', { library, loader })),
  );
  const [ours, tfjs] = await interleave(measurements, context.smoke ? 1 : 9, context);
  const what = `to a first result: ${duration(ours)}, over TF.js's ${duration(tfjs)}`;
  return {
    cells: [loader, what, ratio(ours / tfjs), `< ${TARGET.shareOfTfjs}×`],
    met: ours / tfjs < TARGET.shareOfTfjs,
  };
}

/** @type {import('../lib/report.js').Section} */
export async function run(context) {
  const rows = [];
  if (context.wants('size')) rows.push(await bundleSize());
  for (const loader of ['import', 'require'].filter(context.wants)) {
    rows.push(await firstResult(loader, context));
  }
  return [{ columns: ['case', 'what', 'measured', 'target'], rows }];
}
