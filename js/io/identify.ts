// Telling a file's format from its first bytes, and saying what a file of no known format seems to be.
import { fault, quote } from './errors.js';
import { latin1, NPY_SIGNATURE } from './numpy/npy.js';
import { ByteReader, type Feed } from './reader.js';
import { LENGTH_BYTES } from './safetensors/names.js';

export const BYTES_LOOKED_AT = 64;
const BYTES_SHOWN = 8;

const PICTURE = 'decode it, and give its pixels to prepareImage';
const CONSOLIDATED =
  "a file of Python's td.consolidate(); load it there with from_consolidated, and save it as .tdz";
const CONSOLIDATED_METADATA = /\{"cls": ?"/;

const MISTAKES: [RegExp, string][] = [
  [/^(\xEF\xBB\xBF)?\s*<[!?a-z]/i, 'an HTML or XML page, such as an error from a server'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer; fetch the file itself with git lfs pull'],
  [/^\x80[^ -\xFF]/, 'a pickle, such as an old PyTorch .pt file; nothing is unpickled here'],
  [CONSOLIDATED_METADATA, CONSOLIDATED],
  [
    /^\s*\{[^]*"(weight_map|total_size|total_parameters)"/,
    'the index of a sharded checkpoint; load each file that its weight_map names, and join them with update',
  ],
  [
    /^(\xEF\xBB\xBF)?\s*\{\s*"/,
    'JSON text; if it is the meta.json of a saved tensordict, give the path of its folder',
  ],
  [/^[^ -\xFF]\x8B/, 'compressed with gzip; pipe it through a DecompressionStream'],
  [/^(BZh\d|\xFD7zXZ|\(\xB5\/\xFD|7z\xBC\xAF)/, 'compressed with bzip2, xz, zstd or 7z; unpack it'],
  [/^GGUF/, 'a GGUF model'],
  [/^\x89HDF/, 'an HDF5 file'],
  [/^PAR1/, 'a Parquet file'],
  [/^ARROW1/, 'an Arrow file'],
  [/^%PDF-/, 'a PDF document'],
  [/^\xFF\xD8\xFF/, `a JPEG picture; ${PICTURE}`],
  [/^\x89PNG/, `a PNG picture; ${PICTURE}`],
  [/^GIF8[79]a/, `a GIF picture; ${PICTURE}`],
  [/^RIFF[^]{4}WEBP/, `a WebP picture; ${PICTURE}`],
  [/^(RIFF[^]{4}WAVE|fLaC|OggS|ID3)/, 'a recording in WAV, FLAC, Ogg or MP3'],
];

function describeStart(bytes: Uint8Array): string {
  const isText = bytes.every((byte) => byte >= '\t'.charCodeAt(0) && byte <= '~'.charCodeAt(0));
  if (isText) return quote(latin1(bytes));
  const digits = Array.from(bytes.subarray(0, BYTES_SHOWN), (byte) =>
    byte.toString(16).padStart(2, '0'),
  );
  return `the bytes ${digits.join(' ')}`;
}

export function identify(bytes: Uint8Array): 'safetensors' | 'npy' | 'zip' {
  const start = latin1(bytes);
  // A safetensors file has no signature. After its length comes a JSON object, perhaps after spaces.
  const opensHeader = /^[ \t\r\n]*\{|^[ \t\r\n]+$/.test(start.slice(LENGTH_BYTES));
  // The low bytes of a header's length can spell any signature, so its high bytes are tested first.
  if (opensHeader && start.startsWith('\0\0\0\0', LENGTH_BYTES / 2)) return 'safetensors';
  if (start.startsWith(NPY_SIGNATURE)) return 'npy';
  if (start.startsWith('PK\x03\x04') || start.startsWith('PK\x05\x06')) return 'zip';

  const [, mistake] = MISTAKES.find(([pattern]) => pattern.test(start)) ?? [];
  if (start === '') fault('FORMAT', 'the file is empty');
  if (start.length <= LENGTH_BYTES) {
    fault('FORMAT', `the file is cut short: it has ${start.length} bytes`);
  }
  if (mistake) fault('FORMAT', `this seems to be ${mistake}`);
  // Only the length is wrong, and the reader of safetensors says how. In other data, a brace is chance.
  if (/^\{\s*["}]/.test(start.slice(LENGTH_BYTES))) return 'safetensors';
  const shown = describeStart(bytes);
  return fault('FORMAT', `this is not safetensors, npy, npz or tdz: it starts with ${shown}`);
}

/**
 * A consolidated file starts with its data, which can look like anything. It ends with JSON and the
 * length of that, so this is asked once a file has proved to be nothing else.
 */
export async function refuseIfConsolidated(feed: Feed): Promise<void> {
  const end = (feed.size ?? 0) - LENGTH_BYTES;
  if (end <= 0) return;
  const field = await new ByteReader(feed, { position: end }).take(LENGTH_BYTES);
  const position = end - Number(new DataView(field.buffer).getBigUint64(0, true));
  if (position < 0) return;
  const start = latin1(await new ByteReader(feed, { position }).peek(BYTES_LOOKED_AT));
  if (start.search(CONSOLIDATED_METADATA) === 0)
    fault('FORMAT', `this seems to be ${CONSOLIDATED}`);
}
