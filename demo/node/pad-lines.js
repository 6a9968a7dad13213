// `npm start [file]`: turns a text file's lines into a ragged batch of UTF-8 bytes, widens the
// batch in place and out of place, and prints what each way cost in memory.

import { readFileSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { collate, memory, scope } from 'tensordict-wasm';

/** @typedef {import('tensordict-wasm').TensorDict} TensorDict */
/** @typedef {import('tensordict-wasm').Tensor} Tensor */

const MiB = 2 ** 20;
const MAX_FILE_BYTES = 16 * MiB;
const MAX_BATCH_CELLS = 64 * MiB;
/** Models want a round width, so the batch grows to the next multiple of this. */
const WIDTH_STEP = 64;
const SHOWN_ROWS = 8;
const SHOWN_COLUMNS = 48;

/** A fault in the user's input, which needs a message and no stack trace. */
class InputError extends Error {}

/**
 * @param {string} path
 * @returns {string[]} the lines that are not blank
 */
function readLines(path) {
  let text;
  try {
    const file = statSync(path);
    if (!file.isFile()) throw new Error('it is not a regular file');
    if (file.size > MAX_FILE_BYTES) {
      throw new Error(`it is too large (${size(file.size)}; the limit is ${size(MAX_FILE_BYTES)})`);
    }
    text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new InputError(`cannot read ${path}: ${/** @type {Error} */ (error).message}`);
  }
  const lines = text.split(/[\r\n]+/).filter((line) => line.trim() !== '');
  if (lines.length === 0) throw new InputError(`${path} is empty: it has no lines to pad`);
  return lines;
}

/**
 * @param {string[]} lines
 * @returns {TensorDict} `bytes` and `mask`, of batch size [lines, longest line]
 */
function toBatch(lines) {
  const samples = lines.map((line) => ({ bytes: Buffer.from(line) }));
  const batch = collate(samples, { fields: { bytes: { mask: { key: 'mask', dtype: 'bool' } } } });
  // With the positions as a batch dimension, one pad widens both leaves.
  batch.batchSize = leaf(batch, 'bytes').shape;
  return batch;
}

/**
 * @param {string[]} lines
 * @param {number[]} padSize
 * @param {boolean} inplace
 */
function measurePad(lines, padSize, inplace) {
  const cost = scope(() => {
    const batch = toBatch(lines);
    const before = describeShapes(batch);
    memory.resetPeak();
    const padded = batch.pad(padSize, { inplace });
    const { peakLiveBytes, linearBytes } = memory.stats();
    return {
      peakLiveBytes,
      linearBytes,
      paddedBytes: padded.byteLength,
      before,
      after: describeShapes(padded),
      masks: drawMasks(padded, lines),
    };
  });
  // Linear memory never shrinks by itself, so the next measurement needs a new one.
  memory.release();
  return cost;
}

/**
 * @param {TensorDict} batch
 * @param {string} key
 */
function leaf(batch, key) {
  return /** @type {Tensor} */ (batch.get(key));
}

/** @param {TensorDict} batch */
function describeShapes(batch) {
  return ['bytes', 'mask']
    .map((key) => `${key} ${leaf(batch, key).dtype} [${leaf(batch, key).shape.join(', ')}]`)
    .join(', ');
}

/**
 * @param {TensorDict} batch
 * @param {string[]} lines
 */
function drawMasks(batch, lines) {
  return lines.slice(0, SHOWN_ROWS).map((line, row) => {
    const mask = /** @type {boolean[]} */ (leaf(batch, 'mask').index(row).toList());
    const cells = mask.slice(0, SHOWN_COLUMNS).map((valid) => (valid ? '1' : '.'));
    const valid = String(mask.filter(Boolean).length).padStart(5);
    // A control character in the file must not reach the terminal.
    const start = [...line]
      .slice(0, 22)
      .join('')
      .replace(/\p{Cc}/gu, ' ');
    return `  ${cells.join('')} ${valid}  ${start}`;
  });
}

/** @param {number} bytes */
function size(bytes) {
  return bytes < MiB ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / MiB).toFixed(1)} MiB`;
}

/** @param {string[]} args */
function main(args) {
  if (args.length > 1) throw new InputError(`expected one text file, got ${args.length} arguments`);
  const [file = fileURLToPath(new URL('../../README.md', import.meta.url))] = args;
  const lines = readLines(file);

  const longest = lines.reduce((most, line) => Math.max(most, Buffer.byteLength(line)), 0);
  const extra = WIDTH_STEP - (longest % WIDTH_STEP);
  if (lines.length * (longest + extra) > MAX_BATCH_CELLS) {
    throw new InputError(
      `the batch is too large: ${lines.length} lines padded to ${longest + extra} bytes ` +
        `pass the limit of ${size(MAX_BATCH_CELLS)}`,
    );
  }

  const padSize = [0, 0, 0, extra];
  const inPlace = measurePad(lines, padSize, true);
  const outOfPlace = measurePad(lines, padSize, false);
  /** @type {(label: string, cell: (cost: typeof inPlace) => string) => string} */
  const row = (label, cell) =>
    `  ${label.padEnd(22)}${cell(inPlace).padStart(12)}${cell(outOfPlace).padStart(14)}`;

  const report = [
    `Lines that are not blank: ${lines.length}. The longest has ${longest} UTF-8 bytes.`,
    '',
    `  collate(lines)              ${inPlace.before}`,
    `  ${`pad(batch, [${padSize.join(', ')}])`.padEnd(28)}${inPlace.after}`,
    '',
    `Masks, from the top left corner (1 is text, . is padding), and each line's length:`,
    ...inPlace.masks,
    '',
    row('Memory for the pad', (cost) => (cost === inPlace ? 'in place' : 'out of place')),
    row('peak tensor storage', (cost) => size(cost.peakLiveBytes)),
    row('peak / padded batch', (cost) => `${(cost.peakLiveBytes / cost.paddedBytes).toFixed(2)}x`),
    row('wasm linear memory', (cost) => size(cost.linearBytes)),
  ];
  console.log(report.join('\n'));
}

try {
  main(process.argv.slice(2));
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(`pad-lines: ${error.message}`);
  process.exitCode = 1;
}
