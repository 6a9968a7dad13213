// The calls that make, read and edit nodes. src/tensordict.h has their contracts.

/** @type {import('./rows.js').Calls} */
export const CALLS = {
  node_is_live: { takes: { node: 'node', serial: 'count' }, gives: 'flag' },
  node_serial: { takes: { node: 'node' }, gives: 'count' },
  node_family: {
    note: 'As its kind, except that every non-tensor counts as a constant.',
    takes: { node: 'node' },
    gives: 'Kind',
    call: 'td_node_is_non_tensor(node) ? TD_CONSTANT : td_node_kind(node)',
  },
  node_tag: { takes: { node: 'node' }, gives: 'atom' },
  node_key: { takes: { node: 'node' }, gives: 'atom' },
  node_parent: { takes: { node: 'node' }, gives: 'node' },
  node_first: { takes: { node: 'node' }, gives: 'node' },
  node_next: { takes: { node: 'node' }, gives: 'node' },
  node_member: { takes: { stack: 'node', index: 'count' }, gives: 'node' },
  members_unchanged: { takes: { stack: 'node' }, gives: 'count' },
  node_data: { takes: { node: 'node' }, gives: 'address', call: 'td_tensor_data(node)' },
  node_free: { takes: { node: 'node' } },
  node_dispose: { takes: { node: 'node' } },
  node_detach: { takes: { node: 'node' } },
  node_alias: { takes: { node: 'node' }, gives: 'node', canFail: true },
  byte_length: { takes: { node: 'node' }, gives: 'bytes' },
  storage_version: { takes: { node: 'node' }, gives: 'count' },
  snapshot: { takes: { tensor: 'node' }, gives: 'node', canFail: true },
  is_lent: { takes: { tensor: 'node' }, gives: 'flag' },
  shares_storage: { takes: { a: 'node', b: 'node' }, gives: 'flag' },

  // Making
  tensor_new: { takes: { shape: 'ints', dtype: 'Dtype' }, gives: 'node', canFail: true },
  tensor_full: {
    takes: { shape: 'ints', dtype: 'Dtype', value: 'scalar' },
    gives: 'node',
    canFail: true,
  },
  tensor_arange: {
    takes: { start: 'scalar', end: 'scalar', step: 'scalar', dtype: 'Dtype' },
    gives: 'node',
    canFail: true,
  },
  convert: {
    takes: { to: 'address', toDtype: 'Dtype', from: 'address', fromDtype: 'Dtype', count: 'count' },
    canFail: true,
  },
  constant_new: { takes: { value: 'scalar' }, gives: 'node', canFail: true },
  non_tensor_new: {
    takes: { value: 'atom' },
    gives: 'node',
    canFail: true,
    call: 'td_constant_new((td_scalar){.kind = TD_ATOM, .natural = value}, result)',
  },
  draft_dict: { takes: { tag: 'atom' }, gives: 'node', canFail: true },
  draft_list: { gives: 'node', canFail: true },
  draft_adopt: { takes: { draft: 'node', node: 'node' } },
  draft_literal: { takes: { leaf: 'node' } },
  draft_views_of: { takes: { list: 'node', stack: 'node' } },
  unshare_draft: { takes: { draft: 'node' } },
  draft_add: { takes: { draft: 'node', key: 'atom', child: 'node' } },
  draft_set_batch: { takes: { draft: 'node', batchSize: 'ints' }, canFail: true },
  draft_stack: {
    takes: { draft: 'node', dim: 'int', memberShape: 'ints' },
    canFail: true,
    call: 'td_draft_stack(draft, dim, &member_shape)',
  },
  draft_stand_in: { takes: { stack: 'node', dict: 'node' }, canFail: true },
  draft_finish: { takes: { draft: 'node' } },

  // Reading
  find: { takes: { container: 'node', path: 'atoms' }, gives: 'node' },
  has: { takes: { node: 'node', path: 'atoms' }, gives: 'flag' },
  describe: {
    takes: { node: 'node', path: 'atoms', uniform: 'flag' },
    gives: {
      struct: 'td_info',
      fields: {
        kind: 'Kind',
        dtype: 'Dtype',
        shape: 'shape',
        strides: ['counts', 'out.strides, out.shape.ndim'],
        names: ['atoms', 'out.names, out.shape.ndim'],
        constant: 'atom',
        stackDim: 'count',
        isContiguous: 'flag',
        isLocked: 'flag',
        keysLike: 'node',
      },
    },
    canFail: true,
  },
  read: { takes: { node: 'node', path: 'atoms', start: 'count', count: 'count', to: 'address' } },

  // Editing
  set: { takes: { container: 'node', path: 'atoms', draft: 'node' }, canFail: true },
  update: { takes: { container: 'node', draft: 'node' }, canFail: true },
  remove_key: {
    takes: { container: 'node', path: 'atoms' },
    canFail: true,
    call: 'td_remove(container, path)',
  },
  rename_key: {
    takes: { container: 'node', from: 'atoms', to: 'atoms' },
    canFail: true,
    call: 'td_rename(container, from, to)',
  },
  take_evicted: {
    gives: { struct: 'host_evicted', fields: { entry: 'node', formerParent: 'node' } },
    call: 'host_take_evicted()',
  },
  replace: { takes: { container: 'node', draft: 'node' }, canFail: true },
  set_batch_size: { takes: { container: 'node', batchSize: 'ints' }, canFail: true },
  set_names: { takes: { container: 'node', names: 'atoms' }, canFail: true },
  set_locked: { takes: { container: 'node', isLocked: 'flag' }, canFail: true },
  set_read_only: { takes: { node: 'node', isReadOnly: 'flag' } },
  check_unlocked: { takes: { node: 'node' }, canFail: true },
};
