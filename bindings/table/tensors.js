// The calls for the ops that only tensors have.

/** @type {(takes: import('./rows.js').Call['takes']) => import('./rows.js').Call} */
const making = (takes) => ({ takes: { node: 'node', ...takes }, gives: 'node', canFail: true });

/** @type {import('./rows.js').Calls} */
export const CALLS = {
  matmul: {
    ...making({ other: 'node', hasDtype: 'flag', dtype: 'Dtype' }),
    call: 'td_matmul(node, other, has_dtype ? &dtype : NULL, result)',
  },
  isin: making({ values: 'node' }),
  nonzero: making({}),
  unfold: making({ dim: 'int', size: 'int', step: 'int' }),
};
