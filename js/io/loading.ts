// What one load has made so far, and how a file's bytes become a tensor.
import { memory, openScope, tensor, zeros } from '../index.js';
import type { Shaped, Tensor, TensorRecord } from '../index.js';
import { bytesOf, checkShape, DTYPES, totalBytes, widthOf, type TensorType } from './dtypes.js';
import { about, reworded, type Path } from './errors.js';
import { checkDataBytes } from './limits.js';
import { PIECE_BYTES } from './pieces.js';
import { NO_BYTES, type ByteReader } from './reader.js';
import type { Keys } from './tree.js';

/** A tensor has its own node, the record of its storage, and a second node while a tree is built. */
const NODES_FOR_A_TENSOR = 3;

/** The elements in `bytes`. Big-endian ones are turned round where they lie. */
export function elementsIn(
  bytes: Uint8Array,
  { dtype }: Pick<TensorType, 'dtype'>,
  isBigEndian: boolean,
): TensorRecord {
  const count = bytes.length / widthOf(dtype);
  const data = new DTYPES[dtype].array(bytes.buffer as ArrayBuffer, bytes.byteOffset, count);
  if (isBigEndian) {
    // This reverses the bytes of each element and the order of the elements, then undoes the second.
    bytes.reverse();
    data.reverse();
  }
  return { data, shape: [count], dtype };
}

/** A tensor whose bytes start at `position` in a file. `path` is for messages. */
export interface StoredTensor extends TensorType {
  position: number;
  path: Path;
  isBigEndian?: boolean;
}

interface Piece {
  of: StoredTensor;
  offset: number;
  bytes: number;
  isLast: boolean;
}

/** A tensor with no elements has one piece, of no bytes. */
function piecesToRead(of: StoredTensor): Piece[] {
  checkShape(of.shape, of.path);
  const total = bytesOf(of);
  const length = Math.max(1, Math.ceil(total / PIECE_BYTES));
  return Array.from({ length }, (_, at) => {
    const offset = at * PIECE_BYTES;
    return { of, offset, bytes: Math.min(PIECE_BYTES, total - offset), isLast: at === length - 1 };
  });
}

export class Loading {
  readonly keys: Keys;
  private made = openScope();
  private readonly rooms: Uint8Array[] = [NO_BYTES, NO_BYTES];

  constructor(keys: Keys) {
    this.keys = keys;
  }

  /** What `make` returns lives until the load ends. */
  keep<T extends Shaped>(make: () => T): T {
    return this.made.run(make);
  }

  end(): void {
    this.made.dispose();
  }

  /** Frees what an earlier try has made. */
  startAgain(): void {
    this.end();
    this.made = openScope();
  }

  /** Refuses data that is too large. If the source is sure to have it, makes room for all at once. */
  expectData(tensors: readonly TensorType[], isSure: boolean): void {
    const bytes = totalBytes(tensors);
    checkDataBytes(bytes);
    if (!isSure || bytes <= PIECE_BYTES) return;
    // Nodes lie below all tensors, so making room for them later would slide the data that has been
    // loaded. These are freed at once, but for the last, which keeps the room from being given back.
    this.keep(() => {
      for (let node = 0; node < NODES_FOR_A_TENSOR * tensors.length; node++) zeros([0]);
      return zeros([0]);
    });
    memory.reserve(bytes + PIECE_BYTES);
  }

  /** Two buffers take turns, so that one is filled while the other is copied into the arena. */
  private nextRoom(bytes: number): Uint8Array {
    this.rooms.reverse();
    if (this.rooms[0].length < bytes) this.rooms[0] = new Uint8Array(bytes);
    return this.rooms[0].subarray(0, bytes);
  }

  private async readPiece(reader: ByteReader, { of, offset, bytes }: Piece): Promise<TensorRecord> {
    const gap = of.position + offset - reader.position;
    if (gap > 0) await reader.skip(gap);
    return elementsIn(await reader.fill(this.nextRoom(bytes)), of, of.isBigEndian ?? false);
  }

  /** A large tensor grows in place as its bytes arrive, so a false shape takes no memory. */
  private addPiece(tensors: Tensor[], { of, offset, isLast }: Piece, elements: TensorRecord): void {
    const { dtype, shape } = of;
    if (offset === 0 && isLast) {
      tensors.push(this.keep(() => tensor(elements, { shape })));
      return;
    }
    if (offset === 0) tensors.push(this.keep(() => zeros([0], { dtype })));
    const growing = tensors[tensors.length - 1].append(elements);
    if (isLast) growing.reshape(shape, { inplace: true });
  }

  /** As `readTensors`, from a whole file and with no wait. */
  copyTensors(file: Uint8Array, stored: readonly StoredTensor[]): Tensor[] {
    const tensors: Tensor[] = [];
    for (const piece of stored.flatMap(piecesToRead)) {
      const { of, offset, bytes } = piece;
      const room = this.nextRoom(bytes);
      room.set(file.subarray(of.position + offset, of.position + offset + bytes));
      try {
        this.addPiece(tensors, piece, elementsIn(room, of, of.isBigEndian ?? false));
      } catch (error) {
        throw reworded(error, (message) => message + about(of.path));
      }
    }
    return tensors;
  }

  /** `stored` must be in the order of the file. */
  async readTensors(reader: ByteReader, stored: readonly StoredTensor[]): Promise<Tensor[]> {
    const tensors: Tensor[] = [];
    const pieces = stored.flatMap(piecesToRead);
    let next: Promise<TensorRecord> | undefined;
    for (const [at, piece] of pieces.entries()) {
      try {
        const elements = await (next ?? this.readPiece(reader, piece));
        next = at + 1 < pieces.length ? this.readPiece(reader, pieces[at + 1]) : undefined;
        this.addPiece(tensors, piece, elements);
      } catch (error) {
        // This is the error to report, whatever becomes of the read that is under way.
        next?.catch(() => undefined);
        throw reworded(error, (message) => message + about(piece.of.path));
      }
    }
    return tensors;
  }
}
