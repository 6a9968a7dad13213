// The calls for the ops. Each takes its receiver as `node`, and can fail.

/** @typedef {import('./rows.js').Call} Call */

/** @type {(takes: Call['takes'], more?: Call) => Call} An op that writes into its receiver. */
const writing = (takes, more) => ({ takes: { node: 'node', ...takes }, canFail: true, ...more });

/** @type {typeof writing} An op that gives a new node. */
const making = (takes, more) => writing(takes, { gives: 'node', ...more });

/** @type {typeof writing} An op that gives a new node, or its receiver if it worked in place. */
const makingOrInPlace = (takes, more) => making(takes, { worksInPlace: true, ...more });

/** @type {import('./rows.js').Calls} */
export const CALLS = {
  view_shape: making({ shape: 'ints' }),
  permute: making({ dims: 'ints' }),
  transpose: making({ a: 'int', b: 'int' }),
  squeeze: making({ dim: 'optionalInt' }),
  unsqueeze: making({ dim: 'int' }),
  expand: making({ shape: 'ints' }),
  narrow: making({ dim: 'int', start: 'int', length: 'int' }),
  index: making({ items: 'indexItems' }, { call: 'td_index(node, items.at, items.count, result)' }),
  select_keys: making({ keys: 'node', excludes: 'flag' }),
  unbind: making({ dim: 'int' }),
  split: making({ sizes: 'node', dim: 'int' }),
  chunk: making({ chunks: 'int', dim: 'int' }),
  flatten_unordered: making(
    { start: 'int', end: 'int' },
    {
      gives: {
        struct: 'td_flattened',
        fields: {
          flat: 'node',
          permuted: 'shape',
          inverse: ['counts', 'out.inverse, out.permuted.ndim'],
        },
      },
    },
  ),
  restore: making({ flatShape: 'ints', permuted: 'ints', inverse: 'ints' }),

  pad: makingOrInPlace(
    {
      widths: 'ints',
      fromLast: 'flag',
      mode: 'PadMode',
      value: 'scalar',
      byKey: 'node',
      isStrict: 'flag',
    },
    {
      call: 'td_pad(node, &(td_pad_options){widths, from_last, mode, {value, by_key}, is_strict}, result)',
    },
  ),
  reshape: makingOrInPlace({ shape: 'ints' }),
  flatten: makingOrInPlace({ start: 'int', end: 'int' }),
  unflatten: makingOrInPlace({ dim: 'int', sizes: 'ints' }),
  contiguous: makingOrInPlace({}),
  repeat: makingOrInPlace({ counts: 'ints' }),
  repeat_interleave: makingOrInPlace({
    repeats: 'node',
    dim: 'optionalInt',
    outputSize: 'optionalInt',
  }),
  roll: makingOrInPlace({ shifts: 'ints', dims: 'ints' }),
  gather: makingOrInPlace({ dim: 'int', picks: 'node' }),
  index_select: makingOrInPlace({ dim: 'int', picks: 'node' }),
  where: makingOrInPlace(
    { condition: 'node', other: 'node', hasPad: 'flag', fill: 'scalar' },
    { call: 'td_where(node, condition, other, has_pad ? &fill : NULL, result)' },
  ),
  to: makingOrInPlace({ dtype: 'Dtype', only: 'CastFilter' }),

  clone: making({}),
  to_dense: making({}),
  get_stacked: making({ path: 'atoms' }),
  stack: making({ dim: 'int' }),
  cat: making({ dim: 'int' }),
  pad_sequence: making(
    {
      padDim: 'int',
      batchFirst: 'flag',
      padsLeft: 'flag',
      value: 'scalar',
      byKey: 'node',
      maskKey: 'atom',
    },
    {
      call: 'td_pad_sequence(node, &(td_sequence_options){pad_dim, batch_first, pads_left, {value, by_key}, mask_key}, result)',
    },
  ),
  equals: making(
    { other: 'node' },
    { gives: { struct: 'bool', fields: { areEqual: ['flag', 'out'] } } },
  ),

  pointwise: {
    takes: { which: 'PointwiseOp', node: 'node', first: 'node', second: 'node' },
    gives: 'node',
    canFail: true,
    worksInPlace: true,
    call: 'td_pointwise(which, node, (td_node *[]){first, second}, result)',
  },

  assign: writing({ value: 'node' }),
  assign_cast: writing({ value: 'node' }),
  assign_masked: writing({ mask: 'node', value: 'node' }),
  assign_at: writing(
    { items: 'indexItems', value: 'node' },
    { call: 'td_assign_at(node, items.at, items.count, value)' },
  ),
  assign_out: writing({ value: 'node' }),
};
