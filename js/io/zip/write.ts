// Writing a zip, through zip.js. Its files are stored with no compression, as Python's are.
import type { Reader } from '@zip.js/zip.js';
import { checkFileCount } from '../limits.js';
import { writeInBulk, type Content, type Encoded, type Write } from '../pieces.js';

export interface FileToZip extends Content {
  name: string;
  /** Its bytes are to start at a multiple of this. */
  alignment?: number;
}

/** The fixed parts of a zip's records. */
const BYTES = { header: 30, descriptor: 16, listing: 46, end: 22, extraField: 4 };
/** Past these, zip.js adds the fields of zip64, which take less than this for each file. */
const ZIP64 = { files: 0xffff, bytes: 0xffffffff, moreBytes: 128 };
const MAX_NAME_BYTES = 0xffff;
/** The number of the extra field with which Python's tensordict aligns a file. */
const PADDING_FIELD = 0x6474;

function nameBytes(name: string): number {
  return new TextEncoder().encode(name).length;
}

export function isTooLongForZip(name: string): boolean {
  return nameBytes(name) > MAX_NAME_BYTES;
}

/** The size of the zip, and for each file that is aligned, the padding in its header. */
function measure(files: readonly FileToZip[]): {
  maxSize: number;
  paddings: (number | undefined)[];
} {
  let position = 0;
  let listing = BYTES.end;
  const paddings = files.map(({ name, size, alignment }) => {
    listing += BYTES.listing + nameBytes(name);
    position += BYTES.header + nameBytes(name) + (alignment ? BYTES.extraField : 0);
    const padding = alignment && (alignment - (position % alignment)) % alignment;
    position += (padding ?? 0) + size + (size > 0 ? BYTES.descriptor : 0);
    return padding;
  });
  const size = position + listing;
  const isZip64 = files.length >= ZIP64.files || size >= ZIP64.bytes;
  return { maxSize: size + (isZip64 ? ZIP64.moreBytes * (files.length + 1) : 0), paddings };
}

function streamOf(pieces: Iterable<Uint8Array>): ReadableStream<Uint8Array> {
  const iterator = pieces[Symbol.iterator]();
  return new ReadableStream({
    pull(controller) {
      const next = iterator.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
  });
}

export function encodeZip(files: readonly FileToZip[]): Encoded {
  checkFileCount(files.length);
  const { maxSize, paddings } = measure(files);
  const writeZip = async (write: Write): Promise<void> => {
    const { ZipWriter } = await import('./zip-library.js');
    const zip = new ZipWriter(new WritableStream({ write }), {
      useWebWorkers: false,
      level: 0,
      // With a fixed date, the same data always gives the same bytes.
      lastModDate: new Date(1980, 0, 1),
      extendedTimestamp: false,
    });
    for (const [at, { name, size, pieces }] of files.entries()) {
      const padding = paddings[at];
      const localExtraField =
        padding === undefined ? undefined : new Map([[PADDING_FIELD, new Uint8Array(padding)]]);
      await zip.add(name, { readable: streamOf(pieces), size } as Reader<unknown>, {
        localExtraField,
      });
    }
    await zip.close();
  };
  return { maxSize, writeTo: (write) => writeInBulk(write, writeZip) };
}
