// The feeds that every host has: bytes, a Blob and a stream.
import { describeValue, fault } from './errors.js';
import { checkDataBytes } from './limits.js';
import { PIECE_BYTES } from './pieces.js';
import { NO_BYTES, READ_AHEAD_BYTES, type ByteReader, type Feed } from './reader.js';

/** Unlike `instanceof`, this also knows the objects of another frame or realm. */
export function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

/** The bytes of any view or buffer, and undefined for anything else. */
export function asBytes(value: unknown): Uint8Array | undefined {
  const isView = ArrayBuffer.isView(value);
  if (!isView && !['ArrayBuffer', 'SharedArrayBuffer'].includes(tagOf(value))) return undefined;
  try {
    return isView
      ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
      : new Uint8Array(value as ArrayBuffer);
  } catch {
    return fault('ARGUMENT', 'the buffer of the bytes is detached');
  }
}

export function bytesFeed(bytes: Uint8Array): Feed {
  return {
    size: bytes.length,
    bytes,
    read: (position, room) => bytes.subarray(position, position + room.length),
  };
}

/**
 * A zip cannot be read before `load` returns. Its checksums are listed at its end, so with a copy of
 * that, a later change to the bytes is refused and never loaded.
 */
export function withEndCopied(bytes: Uint8Array): Feed {
  const start = Math.max(0, bytes.length - PIECE_BYTES);
  const end = bytes.slice(start);
  return {
    size: bytes.length,
    read: (position) =>
      position < start ? bytes.subarray(position, start) : end.subarray(position - start),
  };
}

export function blobFeed(blob: Blob): Feed {
  return {
    size: blob.size,
    async read(position, room) {
      const part = blob.slice(position, position + Math.max(room.length, READ_AHEAD_BYTES));
      return new Uint8Array(await part.arrayBuffer());
    },
  };
}

export function streamFeed(
  stream: ReadableStream<unknown>,
): Required<Pick<Feed, 'read' | 'close'>> {
  if (stream.locked) fault('ARGUMENT', 'the stream is locked: something else has read it');
  const reader = stream.getReader();
  return {
    async read() {
      for (;;) {
        const { done, value } = await reader.read();
        if (done) return NO_BYTES;
        const bytes = asBytes(value);
        if (!bytes)
          fault('ARGUMENT', `expected the stream to give bytes, got ${describeValue(value)}`);
        if (bytes.length > 0) return bytes;
      }
    },
    close() {
      // Cancelling one branch of a tee settles only once the other has ended, so nothing waits.
      reader.cancel().catch(() => undefined);
      return Promise.resolve();
    },
  };
}

/** All of a stream, held so that it can be read at any position. */
export async function holdAll(reader: ByteReader): Promise<Feed> {
  const pieces: Uint8Array[] = [];
  do {
    pieces.push(await reader.fillSome(new Uint8Array(PIECE_BYTES)));
    checkDataBytes(reader.position);
  } while (pieces.at(-1)?.length === PIECE_BYTES);
  return {
    size: reader.position,
    read: (position) =>
      (pieces.at(Math.floor(position / PIECE_BYTES)) ?? NO_BYTES).subarray(position % PIECE_BYTES),
    forget: (position) => void pieces.fill(NO_BYTES, 0, Math.floor(position / PIECE_BYTES)),
  };
}
