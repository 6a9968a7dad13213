// Writing a file a piece at a time, so that saving never holds a second copy of its data.
import { joinBytes } from './reader.js';

/** Small enough to stay in the processor's cache, and large enough to pay for a read or a write. */
export const PIECE_BYTES = 2 ** 20;

/** Takes the next bytes of a file, which are then its own. */
export type Write = (bytes: Uint8Array) => void | Promise<void>;

/** The bytes of a file, or of a part of one. They can be gone through once. */
export interface Content {
  size: number;
  pieces: Iterable<Uint8Array>;
}

/** A file that has passed every check, and has only to be written, once. */
export interface Encoded {
  /** Its size, but for a very large zip, which may be a little smaller. */
  maxSize: number;
  writeTo(write: Write): Promise<void>;
}

export function contentOf(bytes: Uint8Array): Content {
  return { size: bytes.length, pieces: [bytes] };
}

export function joinContents(parts: readonly Content[]): Content {
  function* pieces(): Generator<Uint8Array> {
    for (const part of parts) yield* part.pieces;
  }
  return { size: parts.reduce((total, { size }) => total + size, 0), pieces: pieces() };
}

/**
 * Passes on to `write` what `produce` writes. Small pieces are joined, and each piece is made while
 * the one before it is being written.
 */
export async function writeInBulk(
  write: Write,
  produce: (write: Write) => Promise<void>,
): Promise<void> {
  let waiting: Uint8Array[] = [];
  let bytes = 0;
  let writing = Promise.resolve();
  const flush = async (): Promise<void> => {
    const piece = waiting.length === 1 ? waiting[0] : joinBytes(waiting);
    waiting = [];
    bytes = 0;
    await writing;
    writing = Promise.resolve(write(piece));
    // A failure is thrown by the next wait, which may be some turns away.
    writing.catch(() => undefined);
  };
  try {
    await produce((piece) => {
      waiting.push(piece);
      bytes += piece.length;
      return bytes >= PIECE_BYTES / 4 ? flush() : undefined;
    });
    if (bytes > 0) await flush();
  } finally {
    await writing;
  }
}

export function fileOf({ size, pieces }: Content): Encoded {
  return {
    maxSize: size,
    writeTo: (write) =>
      writeInBulk(write, async (writePiece) => {
        for (const piece of pieces) await writePiece(piece);
      }),
  };
}
