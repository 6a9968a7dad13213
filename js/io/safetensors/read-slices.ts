// Reading the leaves of a layout out of the tensors of a file. Each gets storage of its own.
import type { Tensor } from '../../index.js';
import { bytesOf } from '../dtypes.js';
import { expect, quote } from '../errors.js';
import type { Loading, StoredTensor } from '../loading.js';
import type { ByteReader } from '../reader.js';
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

/** `wanted` has the slices of each tensor, in the order of the file. */
export async function readSlices(
  reader: ByteReader,
  loading: Loading,
  wanted: Map<StoredTensor, Slice[]>,
): Promise<Map<Slice, Tensor>> {
  const reads: { stored: StoredTensor; slices: Slice[]; needsCutting: boolean }[] = [];
  for (const [whole, slices] of wanted) {
    for (const slice of slices) checkPlaces(whole, slice);
    if (!runOf(whole, slices[0])) reads.push({ stored: whole, slices, needsCutting: true });
    for (const slice of slices) {
      const run = runOf(whole, slice);
      if (run) reads.push({ stored: run, slices: [slice], needsCutting: false });
    }
  }
  reads.sort((a, b) => a.stored.position - b.stored.position);
  const stored = reads.map((read) => read.stored);
  loading.expectData(stored, reader.feed.size !== undefined);
  const tensors = await loading.readTensors(reader, stored);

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
