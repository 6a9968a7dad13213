// Reading the files inside a zip, through zip.js.
import type { FileEntry, Reader } from '@zip.js/zip.js';
import { expect, fault } from '../errors.js';
import { holdAll, streamFeed } from '../feeds.js';
import { checkFileCount, checkHeaderBytes } from '../limits.js';
import { ByteReader, type Feed } from '../reader.js';

/** The fixed part of a file's record in a zip's list. */
const RECORD_BYTES = 46;

export const BAD_CHECKSUM = 'a checksum is wrong';

/** Stored and deflated. */
const READABLE_METHODS = [0, 8];

export interface ZippedFile {
  name: string;
  /** As the zip claims. */
  size: number;
  position: number;
  /**
   * Lends `use` the file's bytes. Their checksum is tested when it reads to their end. `isInOrder`
   * promises that no file at an earlier position will be read after this one.
   */
  read<T>(use: (reader: ByteReader) => Promise<T>, isInOrder: boolean): Promise<T>;
}

/** Turns an error of zip.js into one of ours. */
type Explain = (error: unknown) => never;

/** A feed as zip.js reads it. What the feed itself throws is no sign of damage, and is kept. */
function adapt(feed: Feed, size: number): { source: Partial<Reader<unknown>>; explain: Explain } {
  const ownFailures: unknown[] = [];
  const readUint8Array = async (position: number, length: number): Promise<Uint8Array> => {
    try {
      const count = position < 0 ? 0 : Math.max(0, Math.min(length, size - position));
      checkHeaderBytes("the zip's list of files", count);
      return await new ByteReader(feed, { position }).fillSome(new Uint8Array(count));
    } catch (error) {
      ownFailures.push(error);
      throw error;
    }
  };
  return {
    source: { size, readUint8Array },
    explain(error) {
      if (ownFailures.length > 0) throw ownFailures[0];
      const { message } = error as Error;
      const cause = /CRC/.test(message) ? BAD_CHECKSUM : message;
      return fault('FORMAT', `the zip is damaged or cut short: ${cause}`);
    },
  };
}

function zippedFile(entry: FileEntry, feed: Feed, explain: Explain): ZippedFile {
  return {
    name: entry.filename,
    size: entry.uncompressedSize,
    position: entry.offset,
    async read(use, isInOrder) {
      if (!entry.encrypted && !READABLE_METHODS.includes(entry.compressionMethod)) {
        const advice = 'save it with no compression, or with deflate';
        fault('FORMAT', `the zip is compressed with bzip2, LZMA or the like; ${advice}`);
      }
      const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
      const stream = streamFeed(readable);
      const onprogress = (done: number): void => {
        if (isInOrder) feed.forget?.(entry.offset + done);
      };
      // The stream stays open until zip.js has made its last check, so its end means a sound file.
      const copying = entry.getData(writable, { preventClose: true, onprogress }).then(
        () => writable.close(),
        (error: unknown) => writable.abort(error),
      );
      copying.catch(() => undefined);
      const read: Feed['read'] = (...place) =>
        Promise.resolve(stream.read(...place)).catch(explain);
      try {
        return await use(new ByteReader({ read }, { size: entry.uncompressedSize }));
      } finally {
        await stream.close();
      }
    },
  };
}

export async function listZip(reader: ByteReader): Promise<ZippedFile[]> {
  // A zip lists its files at its end, so a stream has to arrive whole before it can be read.
  const feed = reader.feed.size === undefined ? await holdAll(reader) : reader.feed;
  const { source, explain } = adapt(feed, feed.size as number);
  const { Reader, ZipReader } = await import('./zip-library.js');
  const zip = new ZipReader(Object.assign(new Reader(undefined), source), {
    useWebWorkers: false,
    checkCrc32: true,
    checkOverlappingEntry: true,
    // A name has no checksum, so only its second copy can show that it is damaged.
    checkLocalFilename: true,
    // Nothing is extracted, and each format has its own rule for names.
    filenameValidation: 'tolerant',
  });
  const entries = zip.getEntriesGenerator();
  const files: ZippedFile[] = [];
  let listedBytes = 0;
  for (let count = 1; ; count++) {
    const next = await entries.next().catch(explain);
    if (next.done) break;
    checkFileCount(count);
    const { filename, rawFilename, rawExtraField, rawComment } = next.value;
    listedBytes += RECORD_BYTES + rawFilename.length + rawExtraField.length + rawComment.length;
    if (!filename.endsWith('/')) files.push(zippedFile(next.value as FileEntry, feed, explain));
  }
  // A damaged count would hide the last files. The strict mode of zip.js sees that too, but it
  // refuses the zips that Python writes between 2 and 4 GiB.
  expect(listedBytes === zip.directoryLength, 'the zip to count all the files that it lists');
  return files;
}
