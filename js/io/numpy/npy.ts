// numpy's format for one array: a signature, a header that is a Python dict, then the elements.
import { nonTensor, nonTensorStack } from '../../index.js';
import type { Shaped, Tensor } from '../../index.js';
import { bytesOf, checkShape, DTYPES, findDType, numelOf } from '../dtypes.js';
import { expect, fault, failAt, quote, type Path } from '../errors.js';
import type { Loading } from '../loading.js';
import type { Body, Parser } from '../parser.js';
import { contentOf, joinContents, type Content } from '../pieces.js';
import { expectSize } from '../reader.js';
import type { Saving } from '../saving.js';
import {
  CODE_BYTES,
  parseStrings,
  piecesOfStrings,
  StringBudget,
  widthOfStrings,
} from './strings.js';
import type { NonTensorTree } from '../tree.js';

export const NPY_SIGNATURE = '\x93NUMPY';
const ALIGNMENT = 64;
const MAX_HEADER_BYTES = 2 ** 20;

/** One character for each byte. TextDecoder's latin1 is another encoding, which moves 0x93. */
export function latin1(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');
}

// ---- Reading ----

/** By the letter of numpy's dtype. */
const REFUSED_KINDS: Record<string, string | undefined> = {
  O: 'an object array, which is pickled and is never unpickled here',
  V: 'a structured or raw array',
  c: 'a complex array',
  S: 'an array of byte strings; convert it with astype(str)',
  M: "an array of datetime64; convert it with astype('int64')",
  m: "an array of timedelta64; convert it with astype('int64')",
};

function* takeHeader(): Parser<{ text: string; end: number }> {
  const start = yield NPY_SIGNATURE.length + 2;
  expect(latin1(start).startsWith(NPY_SIGNATURE), 'the signature of an npy file');
  const version = start[NPY_SIGNATURE.length];
  if (version < 1 || version > 3) fault('FORMAT', `version ${version} of npy is not supported`);
  const field = new DataView((yield version === 1 ? 2 : 4).buffer);
  const length = version === 1 ? field.getUint16(0, true) : field.getUint32(0, true);
  if (length > MAX_HEADER_BYTES) {
    fault('LIMIT', `the npy header of ${length} bytes is past the limit of 1 MiB`);
  }
  // Only the field names of a structured array can be more than ASCII.
  return { text: latin1(yield length).trim(), end: start.length + field.byteLength + length };
}

function parseHeader(text: string): { descr: string; isFortran: boolean; shape: number[] } {
  if (/['"]descr['"]\s*:\s*\[/.test(text)) fault('FORMAT', `the file holds ${REFUSED_KINDS.V}`);
  const [, descr] = /['"]descr['"]\s*:\s*['"]([^'"]*)['"]/.exec(text) ?? [];
  const [, order] = /['"]fortran_order['"]\s*:\s*(True|False)\b/.exec(text) ?? [];
  const [, tuple] = /['"]shape['"]\s*:\s*\(([\dL,\s]*)\)/.exec(text) ?? [];
  const sizes = tuple?.split(',').map((size) => size.trim()) ?? [];
  if (sizes.at(-1) === '') sizes.pop();
  expect(
    text.startsWith('{') &&
      text.endsWith('}') &&
      [descr, order, tuple].every((field) => field !== undefined) &&
      // Python 2 wrote an L after a long integer.
      sizes.every((size) => /^\d+L?$/.test(size)),
    `descr, fortran_order and shape in the npy header, got ${quote(text)}`,
  );
  return { descr, isFortran: order === 'True', shape: sizes.map((size) => parseInt(size, 10)) };
}

/** `start` is where the elements begin in the file, and `size` is the file's, if it is known. */
function* parseElements(
  { descr, shape, start, size }: { descr: string; shape: number[]; start: number; size?: number },
  loading: Loading,
  budget: StringBudget,
): Parser<Omit<Body, 'lastPart'>> {
  const isBigEndian = descr.startsWith('>');
  const name = descr.replace(/^[<>|=]/, '');
  if (/^U\d{1,10}$/.test(name)) {
    const [count, width] = [numelOf(shape), Number(name.slice(1))];
    const end = start + count * width * CODE_BYTES;
    expectSize(size, end);
    budget.spend(count, width);
    const strings = yield* parseStrings({ count, width, isBigEndian });
    const make = (): Shaped =>
      shape.length === 0 ? nonTensor(strings[0]) : nonTensorStack(strings).reshape(shape);
    return { tensors: [], end, assemble: () => loading.keep(make) };
  }
  const dtype = findDType('npy', name);
  if (!dtype) {
    const kind = REFUSED_KINDS[name.charAt(0)] ?? 'an array of a dtype that is not supported';
    fault('FORMAT', `with the dtype ${quote(descr)}, the file holds ${kind}`);
  }
  return {
    tensors: [{ dtype, shape, position: start, path: [], isBigEndian }],
    end: start + bytesOf({ dtype, shape }),
    assemble: ([tensor]) => tensor,
  };
}

/** The result is a tensor, or a non-tensor of strings, which lives until the load ends. */
export function* parseNpy(
  size: number | undefined,
  loading: Loading,
  budget = new StringBudget(),
): Parser {
  const { text, end: start } = yield* takeHeader();
  const { descr, isFortran, shape } = parseHeader(text);
  checkShape(shape);
  // Fortran order is the row-major order of the transpose.
  if (isFortran) shape.reverse();
  const elements = yield* parseElements({ descr, shape, start, size }, loading, budget);
  return {
    ...elements,
    lastPart: 'its one array',
    assemble(tensors) {
      const array = elements.assemble(tensors);
      if (!isFortran || shape.length < 2) return array;
      return loading.keep(() => array.permute([...shape.keys()].reverse()));
    },
  };
}

// ---- Writing ----

/** Version 1, in which the header's length has two bytes. That is enough for 16 dimensions. */
function headerBytes(descr: string, shape: readonly number[]): Uint8Array {
  const tuple = shape.length === 1 ? `${shape[0]},` : shape.join(', ');
  const dict = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${tuple}), }`;
  const start = `${NPY_SIGNATURE}\x01\x00\x00\x00`;
  const size = Math.ceil((start.length + dict.length + 1) / ALIGNMENT) * ALIGNMENT;
  const text = `${(start + dict).padEnd(size - 1)}\n`;
  const bytes = Uint8Array.from(text, (character) => character.charCodeAt(0));
  new DataView(bytes.buffer).setUint16(start.length - 2, size - start.length, true);
  return bytes;
}

function npyFile(descr: string, shape: readonly number[], data: Content): Content {
  return joinContents([contentOf(headerBytes(descr, shape)), data]);
}

export function npyOfTensor(tensor: Tensor, saving: Saving, path: Path = []): Content {
  const { dtype, shape } = tensor;
  const name = DTYPES[dtype].npy;
  if (!name) failAt(path, 'DTYPE', `numpy has no ${dtype}; convert it with to('float32') first`);
  const descr = (name.endsWith('1') ? '|' : '<') + name;
  return npyFile(descr, shape, saving.hold(tensor));
}

/** One string for the whole batch becomes an array of no dimensions. */
export function npyOfStrings(tree: NonTensorTree, path: Path, budget: StringBudget): Content {
  const { shape, values } = tree.kind === 'nonTensor' ? { shape: [], values: [tree.value] } : tree;
  const width = widthOfStrings(values, path);
  budget.spend(values.length, width);
  const size = values.length * width * CODE_BYTES;
  return npyFile(`<U${width}`, shape, { size, pieces: piecesOfStrings(values as string[], width) });
}
