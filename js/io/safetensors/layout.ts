// A layout says how the tensors of a safetensors file form a container.
import { expect } from '../errors.js';
import { isList, isSizes } from '../json.js';
import { checkEntryCount } from '../limits.js';
import { countEntries, type Batched, type ContainerTree } from '../tree.js';

/** For messages. */
export const LAYOUT = 'the tensordict metadata';

/** The place of one member along a dimension of a tensor that holds those of `count` members. */
export interface MemberPlace {
  dim: number;
  index: number;
  count: number;
}

/** A tensor of the file, or one member's part of it. */
export interface Slice {
  name: string;
  places: readonly MemberPlace[];
  /** For Python's UnbatchedTensor: the batch size that its shape leaves out. */
  repeatsOver?: number[];
}

export type Layout = ContainerTree<Slice>;

export function expectInLayout(isSound: boolean, what: string): asserts isSound {
  expect(isSound, `${what} in ${LAYOUT}`);
}

export function readBatch(batchSize: unknown, names: unknown): Batched {
  expectInLayout(isSizes(batchSize), 'a batch size for each container');
  if (names === undefined || names === null) return { batchSize };
  expectInLayout(
    isList(names) && names.every((name) => name === null || typeof name === 'string'),
    'a string or null for each name',
  );
  return { batchSize, names };
}

/** Makes the members that one description stands for, so that a few bytes cannot ask for millions. */
export class MemberMaker {
  private entries = 0;

  make(count: number, makeMember: (index: number) => Layout): Layout[] {
    if (count === 0) return [];
    const before = this.entries;
    const first = makeMember(0);
    const total = before + count * countEntries(first);
    checkEntryCount(total);
    const members = Array.from({ length: count }, (_, at) => (at === 0 ? first : makeMember(at)));
    this.entries = total;
    return members;
  }
}
