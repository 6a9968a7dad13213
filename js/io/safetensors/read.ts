// Reading safetensors: the length of a header, that header in JSON, then each tensor's bytes.
import type { DType, Tensor } from '../../index.js';
import { assemble } from '../assemble.js';
import { bytesOf, findDType } from '../dtypes.js';
import { expect, failAt, quote } from '../errors.js';
import { decodeText, isObject, isSizes, parseJson } from '../json.js';
import { checkHeaderBytes } from '../limits.js';
import type { Loading, StoredTensor } from '../loading.js';
import type { Parser } from '../parser.js';
import { expectSize } from '../reader.js';
import { leavesOf, mapLeaves, pickKeys } from '../tree.js';
import type { Layout, Slice } from './layout.js';
import { HEADER, LENGTH_BYTES, METADATA } from './names.js';
import { readMetadata } from './read-metadata.js';
import { leavesOfReads, planReads } from './read-slices.js';

/** A tensor's record in the header. Its dtype is undefined if it is none of ours. */
interface HeaderRecord {
  name: string;
  dtypeName: string;
  dtype: DType | undefined;
  shape: number[];
  begin: number;
  end: number;
}

function readRecord(name: string, record: unknown): HeaderRecord {
  const {
    dtype: dtypeName,
    shape,
    data_offsets: offsets,
  } = isObject(record) ? record : ({} as never);
  expect(
    typeof dtypeName === 'string' && isSizes(shape) && isSizes(offsets) && offsets.length === 2,
    `a dtype, a shape and two offsets for ${quote(name)}`,
  );
  const [begin, end] = offsets;
  const dtype = findDType('safetensors', dtypeName);
  expect(
    dtype ? end - begin === bytesOf({ dtype, shape }) : end >= begin,
    `the offsets ${begin} and ${end} of ${quote(name)} to span its shape`,
  );
  return { name, dtypeName, dtype, shape, begin, end };
}

/** The tensors in the order of their bytes, which must follow each other with no gap. */
function readRecords(header: object): HeaderRecord[] {
  const records = Object.entries(header)
    .filter(([name]) => name !== METADATA)
    .map(([name, record]) => readRecord(name, record))
    .sort((a, b) => a.begin - b.begin || a.end - b.end);
  let position = 0;
  for (const { name, begin, end } of records) {
    const fault = begin < position ? 'overlaps another tensor' : 'leaves a gap';
    expect(begin === position, `${quote(name)} at offset ${position}, but at ${begin} it ${fault}`);
    position = end;
  }
  return records;
}

/** A file that describes no container is one flat dict. */
function layoutOf(metadata: unknown, records: HeaderRecord[]): Layout {
  const layout = isObject(metadata) ? readMetadata(metadata) : undefined;
  if (!layout) {
    return {
      kind: 'dict',
      batchSize: [],
      entries: records.map(({ name }) => [name, { kind: 'tensor', tensor: { name, places: [] } }]),
    };
  }
  const unused = new Set(records.map(({ name }) => name));
  // The members of a stack share its tensors, so only the first member's count.
  for (const { name, places } of leavesOf(layout)) {
    if (places.some(({ index }) => index > 0)) continue;
    expect(unused.delete(name), `a tensor ${quote(name)}, which the tensordict metadata names`);
  }
  const [stray] = unused;
  expect(unused.size === 0, `the tensordict metadata to name the tensor ${quote(stray ?? '')}`);
  return layout;
}

function locate(
  { name, dtype, dtypeName, shape, begin }: HeaderRecord,
  dataStart: number,
): StoredTensor {
  if (!dtype) failAt([name], 'FORMAT', `the dtype ${quote(dtypeName)} is not supported`);
  return { dtype, shape, position: dataStart + begin, path: [name] };
}

export function* parseSafetensors(size: number | undefined, loading: Loading): Parser {
  const lengthField = yield LENGTH_BYTES;
  const length = Number(new DataView(lengthField.buffer).getBigUint64(0, true));
  checkHeaderBytes(HEADER, length);
  const header = parseJson(HEADER, decodeText(HEADER, yield length));
  expect(isObject(header), `${HEADER} to be an object`);
  const records = readRecords(header);
  const start = LENGTH_BYTES + length;
  const end = start + (records.at(-1)?.end ?? 0);
  expectSize(size, end);

  const layout = pickKeys(layoutOf(header[METADATA], records), loading.keys);
  const slices = new Map(records.map(({ name }) => [name, [] as Slice[]]));
  for (const slice of leavesOf(layout)) slices.get(slice.name)?.push(slice);
  const wanted = new Map<StoredTensor, Slice[]>();
  for (const record of records) {
    const ofRecord = slices.get(record.name) as Slice[];
    if (ofRecord.length > 0) wanted.set(locate(record, start), ofRecord);
  }
  const reads = planReads(wanted);
  return {
    tensors: reads.map(({ stored }) => stored),
    end,
    lastPart: 'its last tensor',
    assemble(tensors) {
      const leaves = leavesOfReads(reads, tensors, loading);
      return assemble(mapLeaves(layout, (slice) => leaves.get(slice) as Tensor));
    },
  };
}
