// The calls for buffers that gain and lose rows.

/** @type {import('./rows.js').Calls} */
export const CALLS = {
  append_rows: { takes: { node: 'node', rows: 'node' }, canFail: true },
  delete_rows: { takes: { node: 'node', rows: 'node' }, canFail: true },
  zeros_like: { takes: { node: 'node', batchSize: 'ints' }, gives: 'node', canFail: true },
};
