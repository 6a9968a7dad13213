// Making nodes from drafts. No user code runs here, and a failure frees whatever was made.
import { NO_NODE, Dtype, SCRATCH_BYTES, type NodePtr } from '../../bindings/generated/abi.js';
import { atomOf } from '../../bindings/atoms.js';
import * as calls from '../../bindings/generated/calls.js';
import { heap } from '../../bindings/instance.js';
import { ARRAY_TYPES, dtypeCode, numelOf } from '../base/dtypes.js';
import { fail } from '../base/errors.js';
import { checked } from '../nodes/checked.js';
import { bufferOf, byteOffsetOf, lengthOfArray } from '../base/typed-arrays.js';
import { blamingKeys, type DictDraft, type Draft, type ListDraft } from '../input/entries.js';
import { type Elements } from '../input/source.js';
import { attach, isAdoptable, isLive, liveNode, type Handle } from '../nodes/handles.js';

export function newLeaf(op: string, shape: number[], dtype: Dtype): NodePtr {
  return checked(op, calls.tensorNew(shape, dtype));
}

/** Copies elements to an address in linear memory, converting them if their dtypes differ. */
export function writeElements(
  op: string,
  { data, from, dtype, shape }: Elements,
  address: number,
): void {
  const type = ARRAY_TYPES[from];
  const width = type.BYTES_PER_ELEMENT;
  const numel = numelOf(shape);
  if (lengthOfArray(data) !== numel) {
    fail(op, 'ARGUMENT', 'the typed array was detached or resized during the call');
  }
  if (numel === 0) return;
  if (from === dtype) return heap(type).set(data, address / width);
  const scratch = calls.scratchAddress();
  for (let start = 0; start < numel; start += SCRATCH_BYTES / width) {
    const count = Math.min(SCRATCH_BYTES / width, numel - start);
    const offset = byteOffsetOf(data) + start * width;
    const piece = count === numel ? data : new type(bufferOf(data), offset, count);
    heap(type).set(piece, scratch / width);
    const to = address + start * ARRAY_TYPES[dtype].BYTES_PER_ELEMENT;
    checked(op, calls.convert(to, dtypeCode(dtype), scratch, dtypeCode(from), count));
  }
}

export function buildTensor(op: string, elements: Elements): NodePtr {
  const node = newLeaf(op, elements.shape, dtypeCode(elements.dtype));
  try {
    writeElements(op, elements, calls.nodeData(node));
    return node;
  } catch (error) {
    calls.nodeFree(node);
    throw error;
  }
}

function buildValues(op: string, values: unknown[], shape: number[]): NodePtr {
  const node = newLeaf(op, shape, Dtype['non-tensor']);
  heap(Uint32Array).set(values.map(atomOf), calls.nodeData(node) / 4);
  return node;
}

interface Building {
  op: string;
  /** Gathers the handles that the draft is to adopt. Without it, it adopts none. */
  adopted: Set<Handle> | undefined;
  keys: string[];
}

/** Has `handle` take the place and the contents of `node` when the draft succeeds, if it may. */
function offer({ adopted }: Building, node: NodePtr, handle: Handle | undefined): NodePtr {
  if (handle && adopted && !adopted.has(handle) && isAdoptable(handle) && isLive(handle)) {
    calls.draftAdopt(node, handle.node);
    adopted.add(handle);
  }
  return node;
}

function addEntries(building: Building, node: NodePtr, draft: DictDraft | ListDraft): void {
  if (draft.kind === 'list') {
    if (draft.viewsOf) calls.draftViewsOf(node, draft.viewsOf.node);
    for (const item of draft.items) calls.draftAdd(node, null, buildNode(building, item));
  } else {
    for (const [key, entry] of draft.entries) {
      building.keys.push(key);
      const child = buildNode(building, entry);
      if (entry.kind === 'node' && !entry.isView) calls.unshareDraft(child);
      calls.draftAdd(node, key, child);
      building.keys.pop();
    }
  }
  if (draft.kind === 'dict' && draft.batchSize) {
    checked(building.op, calls.draftSetBatch(node, draft.batchSize));
  } else if (draft.kind === 'list' && draft.stack) {
    checked(building.op, calls.draftStack(node, draft.stack.dim, draft.stack.memberShape));
    if (draft.standIn) {
      const dict = buildNode({ ...building, adopted: undefined }, draft.standIn);
      checked(building.op, calls.draftStandIn(node, dict));
    }
  }
  if (draft.names) checked(building.op, calls.setNames(node, draft.names));
}

function buildNode(building: Building, draft: Draft): NodePtr {
  const { op } = building;
  if (draft.kind === 'tensor') {
    const node = buildTensor(op, draft.elements);
    if (draft.isLiteral) calls.draftLiteral(node);
    return node;
  }
  if (draft.kind === 'node') {
    return offer(building, checked(op, calls.nodeAlias(liveNode(op, draft.handle))), draft.handle);
  }
  if (draft.kind === 'values') {
    return offer(building, buildValues(op, draft.values, draft.shape), draft.replaces);
  }
  if (draft.kind === 'scalar') {
    return checked(op, calls.constantNew(draft.isBoolean ? draft.value !== 0 : draft.value));
  }
  if (draft.kind === 'constant') return checked(op, calls.nonTensorNew(draft.value));
  const node = checked(
    op,
    draft.kind === 'dict' ? calls.draftDict(draft.cls ?? null) : calls.draftList(),
  );
  try {
    addEntries(building, node, draft);
    return node;
  } catch (error) {
    calls.nodeFree(node);
    throw error;
  }
}

/** A draft node, for an edit to consume. */
export function buildDraft(
  op: string,
  draft: Draft,
  adopted?: Set<Handle>,
  keys: string[] = [],
): NodePtr {
  const building = { op, adopted, keys: [...keys] };
  return blamingKeys(building.keys, () => buildNode(building, draft));
}

/** A finished node, the caller's to free. */
export function build(op: string, draft: Draft, adopted?: Set<Handle>): NodePtr {
  const node = buildDraft(op, draft, adopted);
  calls.draftFinish(node);
  return node;
}

/** Records that `base`'s tree has taken these roots in. */
export function attachAdopted(adopted: Set<Handle>, base: Handle): void {
  for (const handle of adopted) {
    if (isLive(handle) && calls.nodeParent(handle.node) !== NO_NODE) attach(handle, base);
  }
}
