// Stand-in models whose every output sees only the elements near it. They take `x`, whose padded
// dimensions come after one of channels, and which is padded with zeros.
import { F } from 'tensordict-wasm';

const slice = (x, dim, text) => x.index(...new Array(dim).fill(':'), text);

/** Each element with its two neighbours, and zeros past the ends. */
function blur(x, dim) {
  const widths = x.shape.flatMap((_, i) => (i === x.shape.length - 1 - dim ? [1, 1] : [0, 0]));
  const wide = F.pad(x, widths);
  return slice(wide, dim, ':-2')
    .add(x.mul(3))
    .add(slice(wide, dim, '2:').mul(5));
}

/** `step` is what the distance between windows must be a multiple of. */
export const LOCAL_MODELS = {
  blurs: { along: blur },
  upscales: { along: (x, dim) => blur(x, dim).repeatInterleave(3, { dim }), length: (n) => 3 * n },
  'has a stride': {
    along: (x, dim) => slice(blur(x, dim), dim, '::2'),
    length: (n) => Math.ceil(n / 2),
    step: 2,
    needsRightPadding: true,
  },
  'drops its edges': {
    along: (x, dim) => slice(blur(x, dim), dim, '1:-1'),
    length: (n) => Math.max(n - 2, 0),
  },
};

export const runOf = (name) => (batch) => {
  let y = batch.get('x');
  for (let dim = 2; dim < y.shape.length; dim++) y = LOCAL_MODELS[name].along(y, dim);
  return { y };
};
