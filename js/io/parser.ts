// Reading a file that is a header and then tensors, as safetensors and npy are. A format's parser
// does no reading itself, so the same one serves a source that must be waited for and bytes at hand.
import type { Shaped, Tensor } from '../index.js';
import { expect } from './errors.js';
import type { Loading, StoredTensor } from './loading.js';
import { expectSize, type ByteReader } from './reader.js';

/** What a header says of the rest of its file. */
export interface Body {
  /** Those to load, in the order of the file. */
  tensors: StoredTensor[];
  /** Where the file must end, and for messages, what it ends with. */
  end: number;
  lastPart: string;
  assemble(tensors: Tensor[]): Shaped;
}

/** It yields how many bytes it needs next, and is given a copy of them. */
export type Parser<Result = Body> = Generator<number, Result, Uint8Array>;

function expectEnd(isAtEnd: boolean, { lastPart, end }: Body): void {
  expect(isAtEnd, `it to end after ${lastPart}, at byte ${end}`);
}

export async function readWith(
  parser: Parser,
  reader: ByteReader,
  loading: Loading,
): Promise<Shaped> {
  let step = parser.next();
  while (!step.done) step = parser.next(await reader.take(step.value));
  const body = step.value;
  expectSize(reader.size, body.end);
  loading.expectData(body.tensors, reader.feed.size !== undefined);
  const tensors = await loading.readTensors(reader, body.tensors);
  await reader.skip(body.end - reader.position);
  expectEnd(await reader.isAtEnd(), body);
  return body.assemble(tensors);
}

/** Has no more need of `bytes` once it returns, so the caller may use them again at once. */
export async function copyWith(
  parser: Parser,
  bytes: Uint8Array,
  loading: Loading,
): Promise<Shaped> {
  let position = 0;
  let step = parser.next();
  while (!step.done) {
    const end = position + step.value;
    expectSize(bytes.length, end);
    step = parser.next(bytes.slice(position, end));
    position = end;
  }
  const body = step.value;
  expectSize(bytes.length, body.end);
  expectEnd(bytes.length === body.end, body);
  loading.expectData(body.tensors, true);
  const tensors = loading.copyTensors(bytes, body.tensors);
  // The result must not belong to a scope that the load was called in.
  await Promise.resolve();
  return body.assemble(tensors);
}
