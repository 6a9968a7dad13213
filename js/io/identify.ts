// Telling a file's format from its first bytes, and saying what a file of no known format seems to be.
import { fault, quote } from './errors.js';
import { latin1, NPY_SIGNATURE } from './npy.js';
import type { ByteReader } from './reader.js';

const BYTES_LOOKED_AT = 64;
/** A safetensors file has no signature. Its header opens after eight bytes of length. */
const HEADER_START = 8;

const MISTAKES: [RegExp, string][] = [
  [/^(\xEF\xBB\xBF)?\s*<[!?a-z]/i, 'an HTML or XML page, such as an error from a server'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer; fetch the file itself with git lfs pull'],
  [/^\x80[^ -\xFF]/, 'a pickle, such as an old PyTorch .pt file; nothing is unpickled here'],
  [
    /^(\xEF\xBB\xBF)?\s*\{\s*"/,
    'JSON text; to load a tensordict folder, give the path of the folder',
  ],
  [/^[^ -\xFF]\x8B/, 'compressed with gzip; pipe it through a DecompressionStream'],
  [/^GGUF/, 'a GGUF model'],
  [/^\x89HDF/, 'an HDF5 file'],
];

export async function identify(reader: ByteReader): Promise<'safetensors' | 'npy' | 'npz'> {
  const start = latin1(await reader.peek(BYTES_LOOKED_AT));
  const opensHeader = start[HEADER_START] === '{';
  // The low bytes of a header's length can spell any signature, so its high bytes are tested first.
  if (opensHeader && start.startsWith('\0\0\0\0', HEADER_START / 2)) return 'safetensors';
  if (start.startsWith(NPY_SIGNATURE)) return 'npy';
  if (start.startsWith('PK\x03\x04') || start.startsWith('PK\x05\x06')) return 'npz';

  const [, mistake] = MISTAKES.find(([pattern]) => pattern.test(start)) ?? [];
  if (start === '') fault('FORMAT', 'the file is empty');
  if (start.length <= HEADER_START)
    fault('FORMAT', `the file is cut short: it has ${start.length} bytes`);
  if (mistake) fault('FORMAT', `this seems to be ${mistake}`);
  if (opensHeader) return 'safetensors';
  return fault('FORMAT', `this is not safetensors, npy or npz: it starts with ${quote(start)}`);
}
