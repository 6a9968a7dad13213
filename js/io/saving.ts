// What one save holds until it is written: its tensors' values as they were at the call.
import { internal, openScope, scope, stack, type Tensor } from '../index.js';
import { bytesOf, type TensorType } from './dtypes.js';
import { joinContents, PIECE_BYTES, type Content } from './pieces.js';

/** A run of a tensor's elements, as a start and an end in each of its first dimensions. */
type Cut = [start: number, end: number][];

/** Runs of at most a piece each, in row-major order. */
function* cutsOf({ dtype, shape }: TensorType): Generator<Cut> {
  const bytes = bytesOf({ dtype, shape });
  if (bytes <= PIECE_BYTES) {
    if (bytes > 0) yield [];
    return;
  }
  const [rows, ...rest] = shape;
  const step = Math.max(1, Math.floor(PIECE_BYTES / (bytes / rows)));
  for (let row = 0; row < rows; row += step) {
    const range: Cut[number] = [row, Math.min(rows, row + step)];
    for (const inner of cutsOf({ dtype, shape: rest })) yield [range, ...inner];
  }
}

function viewOf(tensor: Tensor, cut: Cut): Tensor {
  return cut.reduce((view, [start, end], dim) => view.narrow(dim, start, end - start), tensor);
}

function copyBytes(make: () => Tensor): Uint8Array {
  return new Uint8Array(scope(() => make().toTypedArray()).buffer);
}

/** The bytes of `stack(members, dim)`, with never more than a piece of it in memory. */
function* piecesOfStack(members: readonly Tensor[], dim: number): Generator<Uint8Array> {
  for (const cut of cutsOf(typeOfStack(members, dim))) {
    const inMember = cut.filter((_, each) => each !== dim);
    const some = members.slice(...(cut.at(dim) ?? []));
    yield copyBytes(() =>
      stack(
        some.map((member) => viewOf(member, inMember)),
        dim,
      ),
    );
  }
}

export function typeOfStack(members: readonly Tensor[], dim: number): TensorType {
  const { dtype, shape } = members[0];
  shape.splice(dim, 0, members.length);
  return { dtype, shape };
}

/** Frees each part once it is read, so that a later write has no need to copy it. */
function* piecesOfParts(parts: readonly Tensor[]): Generator<Uint8Array> {
  for (const part of parts) {
    const piece = copyBytes(() => part);
    part.dispose();
    yield piece;
  }
}

/**
 * A snapshot is a view until something writes to it, and the core then copies it first. A write
 * through a loan cannot be seen, so a tensor that is lent at the call is copied out at once.
 */
export class Saving {
  private readonly snapshots = openScope();

  /** The tensor's bytes in row-major order. With a snapshot for each piece, a small write copies little. */
  hold(tensor: Tensor): Content {
    const size = bytesOf(tensor);
    const cuts = [...cutsOf(tensor)];
    if (internal.isLent(tensor)) {
      return { size, pieces: cuts.map((cut) => copyBytes(() => viewOf(tensor, cut))) };
    }
    const parts = this.snapshots.run(() =>
      cuts.map((cut) => internal.snapshotOf(viewOf(tensor, cut))),
    );
    return { size, pieces: piecesOfParts(parts) };
  }

  /** The bytes of `stack(members, dim)`. */
  holdStacked(members: readonly Tensor[], dim: number): Content {
    if (dim === 0) return joinContents(members.map((member) => this.hold(member)));
    const size = bytesOf(typeOfStack(members, dim));
    if (members.some(internal.isLent)) return { size, pieces: [...piecesOfStack(members, dim)] };
    const held = this.snapshots.run(() => members.map(internal.snapshotOf));
    return { size, pieces: piecesOfStack(held, dim) };
  }

  end(): void {
    this.snapshots.dispose();
  }
}
