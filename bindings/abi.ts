// The module's exports, as bindings/exports_*.c declare them. A test holds the two together.
import type { BatchExports } from './abi-batch.js';

/** A node's address, or 0 for none. It can be negative: addresses are signed 32-bit here. */
export type NodePtr = number & { readonly brand: 'node' };
export const NO_NODE = 0 as NodePtr;

/** A C bool. As a result, 0 can mean a failure that `last_status` explains. */
type Flag = number;

export type OpName =
  | 'op_assign'
  | 'op_assign_at'
  | 'op_assign_masked'
  | 'op_assign_out'
  | 'op_cat'
  | 'op_chunk'
  | 'op_clone'
  | 'op_contiguous'
  | 'op_equals'
  | 'op_expand'
  | 'op_flatten'
  | 'op_flatten_unordered'
  | 'op_gather'
  | 'op_get_stacked'
  | 'op_index'
  | 'op_index_select'
  | 'op_narrow'
  | 'op_pad'
  | 'op_pad_sequence'
  | 'op_permute'
  | 'op_repeat'
  | 'op_repeat_interleave'
  | 'op_reshape'
  | 'op_restore'
  | 'op_roll'
  | 'op_select_keys'
  | 'op_split'
  | 'op_squeeze'
  | 'op_stack'
  | 'op_to'
  | 'op_to_dense'
  | 'op_transpose'
  | 'op_unbind'
  | 'op_unflatten'
  | 'op_unsqueeze'
  | 'op_view'
  | 'op_where';

type Op = (node: NodePtr, inPlace: Flag, a: NodePtr, b: NodePtr) => NodePtr;

export interface Exports extends Record<OpName, Op>, BatchExports {
  memory: WebAssembly.Memory;
  start(firstSerial: number): void;
  next_serial(): number;
  slots_address(): number;
  scratch_address(): number;
  last_status(): number;
  last_message(): number;

  memory_stats(): void;
  memory_reset_peak(): void;
  memory_cap(bytes: number): Flag;
  memory_reserve(bytes: number): Flag;
  memory_next_block(cursor: number): number;
  loan_begin(node: NodePtr, reserveBytes: number): NodePtr;
  loan_end(loan: NodePtr): void;
  mark_atoms(first: number): void;

  is_live(node: NodePtr, serial: number): Flag;
  node_serial(node: NodePtr): number;
  node_family(node: NodePtr): number;
  node_tag(node: NodePtr): number;
  node_key(node: NodePtr): number;
  node_parent(node: NodePtr): NodePtr;
  node_first(node: NodePtr): NodePtr;
  node_next(node: NodePtr): NodePtr;
  node_data(node: NodePtr): number;
  node_free(node: NodePtr): void;
  node_detach(node: NodePtr): void;
  byte_length(node: NodePtr): number;
  shares_storage(a: NodePtr, b: NodePtr): Flag;

  tensor_new(dtype: number): NodePtr;
  tensor_full(dtype: number): NodePtr;
  tensor_arange(dtype: number): NodePtr;
  convert(to: number, toDtype: number, from: number, fromDtype: number, count: number): Flag;
  constant_new(): NodePtr;
  draft_dict(tag: number): NodePtr;
  draft_list(): NodePtr;
  draft_entry(node: NodePtr): NodePtr;
  draft_adopt(draft: NodePtr, node: NodePtr): void;
  draft_literal(tensor: NodePtr): void;
  draft_views_of(list: NodePtr, stack: NodePtr): void;
  draft_add(draft: NodePtr, key: number, child: NodePtr): void;
  draft_set_batch(draft: NodePtr): Flag;
  draft_stack(draft: NodePtr): Flag;
  draft_finish(draft: NodePtr): void;

  find(container: NodePtr): NodePtr;
  has(node: NodePtr): Flag;
  describe(node: NodePtr, uniform: Flag): Flag;
  read_into_scratch(node: NodePtr, start: number, count: number): void;

  set(container: NodePtr, draft: NodePtr): Flag;
  update(container: NodePtr, draft: NodePtr): Flag;
  remove_key(container: NodePtr): Flag;
  rename_key(container: NodePtr): Flag;
  take_evicted(): NodePtr;
  replace(container: NodePtr, draft: NodePtr): Flag;
  set_batch_size(container: NodePtr): Flag;
  set_names(container: NodePtr): Flag;
  set_locked(container: NodePtr, locked: Flag): Flag;
  make_writable(node: NodePtr): void;
  check_unlocked(node: NodePtr): Flag;
}

// These follow the enums and limits of src/tensordict.h and bindings/wire.h.
export const Kind = { leaf: 0, constant: 1, dict: 2, lazy: 3 } as const;
export const ScalarKind = { real: 0, signed: 1, unsigned: 2, huge: 3, atom: 4 } as const;
export const IndexKind = { at: 0, slice: 1, newAxis: 2, ellipsis: 3, pick: 4 } as const;
export const OBJECT_DTYPE = 13;
export const MAX_DIMS = 16;
export const MAX_DEPTH = 64;
export const MAX_LINEAR_BYTES = 0xffff0000;
export const SLOTS = 512;
export const SCRATCH_BYTES = 65536;
