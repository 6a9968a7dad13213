// The calls for the ops that work along a dimension.

/** @type {(takes: import('./rows.js').Call['takes']) => import('./rows.js').Call} */
const making = (takes) => ({ takes: { node: 'node', ...takes }, gives: 'node', canFail: true });

/** @type {import('./rows.js').Calls} */
export const CALLS = {
  softmax: making({ dim: 'int', givesLog: 'flag', mask: 'node' }),
  cumsum: making({ dim: 'int' }),
  normalize: making({ dim: 'int', p: 'real', eps: 'real' }),
  flip: making({ dims: 'ints' }),
  sort: {
    ...making({
      dim: 'int',
      k: 'optionalInt',
      descending: 'flag',
      givesValues: 'flag',
      mask: 'node',
    }),
    gives: { struct: 'td_sorted', fields: { values: 'node', indices: 'node' } },
    call: 'td_sort(node, &(td_sort_options){dim, k, descending, gives_values, mask}, result)',
  },
};
