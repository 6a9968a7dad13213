// Taking a batch apart into plain rows.
import { Container } from '../api/container.js';
import { Tensor } from '../api/tensor.js';
import { setOwn } from '../core/read.js';
import { fail } from '../errors.js';
import { blaming } from './columns.js';

/** The part of one dimension of a row to keep. Without a start, it is at the end. */
export type Window = [dim: number, size: number, start?: number];

/** For a leaf whose rows have this shape: each row's windows, or nothing to leave the leaf out. */
export type Trimmer = (path: string[], shape: number[]) => ((row: number) => Window[]) | undefined;

export const KEEP_ALL = (): Window[] => [];

export function resolveDim(op: string, dim: number, rank: number): number {
  if (dim >= -rank && dim < rank) return dim < 0 ? dim + rank : dim;
  return fail(op, 'INDEX', `expected one of a row's ${rank} dimensions, got ${dim}`);
}

/** It makes views, so it must run in a scope. */
export function splitRows(op: string, batch: Container, trimmer: Trimmer): object[] {
  return blaming((place) => {
    const split = (dict: Container, path: string[]): object[] => {
      const rows = Array.from({ length: dict.batchSize[0] }, () => ({}));
      for (const [key, entry] of dict.entries<Container | Tensor>()) {
        place.path = [...path, key];
        const values = entry instanceof Container ? split(entry, place.path) : splitLeaf(entry);
        values?.forEach((value, row) => setOwn(rows[row], key, value));
      }
      return rows;
    };
    const splitLeaf = (leaf: Tensor): unknown[] | undefined => {
      const shape = leaf.shape.slice(1);
      const windowsOf = trimmer(place.path, shape);
      if (!windowsOf) return undefined;
      return leaf.unbind(0).map((piece, row) => {
        for (const [dim, size, start = shape[dim] - size] of windowsOf(row)) {
          if (!(Number.isInteger(size) && size >= 0 && size <= shape[dim])) {
            fail(op, 'SHAPE', `cannot trim a size of ${shape[dim]} to ${size}`);
          }
          if (size < shape[dim]) piece = piece.narrow(dim, start, size);
        }
        return piece instanceof Tensor ? piece.toObject() : (piece as Tensor).toList();
      });
    };
    return split(batch, []);
  });
}
