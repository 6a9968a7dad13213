// Reading the leaves of a layout out of the tensors of a file. Each gets storage of its own.
import type { Tensor } from '../../index.js';
import { bytesOf } from '../dtypes.js';
import { expect, quote } from '../errors.js';
import type { Loading, StoredTensor } from '../loading.js';
import type { Slice } from './layout.js';

/** The slice as a run of bytes in the file, where it is one. */
function runOf(whole: StoredTensor, { places, repeatsOver }: Slice): StoredTensor | undefined {
  if (repeatsOver || places.some(({ dim }) => dim >= places.length)) return undefined;
  const { dtype, shape } = whole;
  const position = places.reduce(
    (start, { dim, index }) => start + index * bytesOf({ dtype, shape: shape.slice(dim + 1) }),
    whole.position,
  );
  return { ...whole, shape: shape.slice(places.length), position };
}

function cutOut(whole: Tensor, { places, repeatsOver }: Slice): Tensor {
  const batched = repeatsOver ? whole.expand([...repeatsOver, ...whole.shape]) : whole;
  const indices = batched.shape.map(
    (_, dim) => places.find((place) => place.dim === dim)?.index ?? ':',
  );
  const view = batched.index(...indices, '...');
  return repeatsOver ? view : view.clone();
}

function checkPlaces({ shape }: StoredTensor, { name, places, repeatsOver = [] }: Slice): void {
  const sizes = [...repeatsOver, ...shape];
  expect(
    places.every(({ dim, count }) => sizes[dim] === count),
    `the tensor ${quote(name)} to have a part for each member of its stack`,
  );
}

/** A run of the file to read, which is one slice or is to be cut into several. */
export interface Read {
  stored: StoredTensor;
  slices: Slice[];
  needsCutting: boolean;
}

/** `wanted` has the slices of each tensor. The reads are in the order of the file. */
export function planReads(wanted: Map<StoredTensor, Slice[]>): Read[] {
  const reads: Read[] = [];
  for (const [whole, slices] of wanted) {
    for (const slice of slices) checkPlaces(whole, slice);
    if (!runOf(whole, slices[0])) reads.push({ stored: whole, slices, needsCutting: true });
    for (const slice of slices) {
      const run = runOf(whole, slice);
      if (run) reads.push({ stored: run, slices: [slice], needsCutting: false });
    }
  }
  return reads.sort((a, b) => a.stored.position - b.stored.position);
}

/** `tensors` has what each of the reads gave. */
export function leavesOfReads(
  reads: readonly Read[],
  tensors: readonly Tensor[],
  loading: Loading,
): Map<Slice, Tensor> {
  const leaves = new Map<Slice, Tensor>();
  reads.forEach(({ slices, needsCutting }, at) => {
    for (const slice of slices) {
      leaves.set(
        slice,
        needsCutting ? loading.keep(() => cutOut(tensors[at], slice)) : tensors[at],
      );
    }
    if (needsCutting) tensors[at].dispose();
  });
  return leaves;
}
