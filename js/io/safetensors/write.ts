// Writing safetensors: the length of a header, that header in JSON, then each tensor's bytes.
import type { Tensor } from '../../index.js';
import { DTYPES, widthOf, type TensorType } from '../dtypes.js';
import type { Path } from '../errors.js';
import { contentOf, fileOf, joinContents, type Content, type Encoded } from '../pieces.js';
import { jsonBytes } from '../python-json.js';
import { typeOfStack, type Saving } from '../saving.js';
import { mapLeaves, type ContainerTree } from '../tree.js';
import { HEADER, LENGTH_BYTES, METADATA } from './names.js';
import { withAlikeMembersJoined, type Joined } from './stacks.js';
import { writeMetadata } from './write-metadata.js';

const ALIGNMENT = 8;

/** Gives each path a name that no other has. */
function createNamer(): (path: Path) => string {
  /** For each name that is taken, the last suffix that was tried on it. */
  const taken = new Map([[METADATA, 1]]);
  return (path) => {
    // Other readers refuse half of a surrogate pair. The metadata keeps the true key.
    const plain = path.join('.').replace(/\p{Surrogate}/gu, '\uFFFD');
    let name = plain;
    let suffix = taken.get(plain) ?? 1;
    while (taken.has(name)) name = `${plain}#${++suffix}`;
    taken.set(name, 1).set(plain, suffix);
    return name;
  };
}

/** The length, the header, and spaces up to where the data can start. */
function headerBytes(header: object): Uint8Array {
  const json = jsonBytes(HEADER, header);
  const length = Math.ceil(json.length / ALIGNMENT) * ALIGNMENT;
  const bytes = new Uint8Array(LENGTH_BYTES + length).fill(' '.charCodeAt(0));
  new DataView(bytes.buffer).setBigUint64(0, BigInt(length), true);
  bytes.set(json, LENGTH_BYTES);
  return bytes;
}

function hold(leaf: Tensor | Joined, saving: Saving): TensorType & Content {
  if (!('stackDim' in leaf)) return { dtype: leaf.dtype, shape: leaf.shape, ...saving.hold(leaf) };
  const { members, stackDim } = leaf;
  return { ...typeOfStack(members, stackDim), ...saving.holdStacked(members, stackDim) };
}

export function encodeSafetensors(tree: ContainerTree<Tensor>, saving: Saving): Encoded {
  const nameFor = createNamer();
  const tensors: (TensorType & Content & { name: string })[] = [];
  const layout = mapLeaves(withAlikeMembersJoined(tree), (leaf, path) => {
    const name = nameFor(path);
    tensors.push({ name, ...hold(leaf, saving) });
    return name;
  });
  // With the widest dtypes first, each tensor is aligned for a reader that maps the file.
  tensors.sort((a, b) => widthOf(b.dtype) - widthOf(a.dtype));

  const header = new Map<string, object>([[METADATA, writeMetadata(layout)]]);
  let end = 0;
  for (const { name, dtype, shape, size } of tensors) {
    header.set(name, { dtype: DTYPES[dtype].safetensors, shape, data_offsets: [end, end + size] });
    end += size;
  }
  return fileOf(joinContents([contentOf(headerBytes(header)), ...tensors]));
}
