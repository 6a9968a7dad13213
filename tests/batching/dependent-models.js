// Stand-in models with each kind of dependence on the batch, and the loosest batching that suits each.
// All take `x` of the shape [batch, n], with its `mask`.
const mean = (x, mask) => x.mean(1, { mask });

export const MODELS = {
  'uses its mask': ['padded', (x, mask) => ({ y: mean(x, mask), each: x.mul(2) })],
  'gives labels': ['padded', (x, mask) => ({ y: x.argmax(1, { mask }), each: x.gt(5) })],
  'averages the padding in': ['equal', (x) => ({ y: x.mean(1) })],
  'takes a softmax over the padding': ['equal', (x) => ({ each: x.mul(0.1).softmax(1) })],
  'reads from the end': ['equal', (x) => ({ each: x.flip([1]).cumsum(1) })],
  'looks at the next element': ['equal', (x) => ({ each: x.roll(-1, 1) })],
  'scales by the width': ['equal', (x, mask) => ({ y: mean(x, mask).mul(x.shape[1]) })],
  'halves the length': ['equal', (x) => ({ each: x.index(':', '::2') })],
  'centres on the batch': ['alone', (x, mask) => ({ y: mean(x, mask).sub(mean(x, mask).mean()) })],
  'quantises by the batch': [
    'alone',
    (x) => ({ each: x.div(x.amax()).mul(7).round().mul(x.amax()).div(7) }),
  ],
  'leaks into the next row': ['alone', (x, mask) => ({ y: mean(x, mask).cumsum(0) })],
  'counts the batch': ['alone', (x, mask) => ({ y: mean(x, mask).div(x.shape[0]) })],
};

export const runOf = (name) => (batch) => MODELS[name][1](batch.get('x'), batch.get('mask'));
