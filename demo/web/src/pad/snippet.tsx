// The call that the page just made, as a complete module to copy.

import type { JSX } from 'preact';
import type { Settings } from '../settings.js';
import { CodeCard } from '../shared/code-card.js';
import { list } from '../shared/format.js';
import { optionsOf, padSizeOf } from './model.js';

/** Unlike JSON, this keeps NaN and Infinity. */
export function literal(value: unknown): string {
  if (typeof value === 'string') return `'${value}'`;
  if (typeof value !== 'object' || value === null) return String(value);
  const fields = Object.entries(value).map(([key, field]) => `${key}: ${literal(field)}`);
  return `{ ${fields.join(', ')} }`;
}

export function callOf(settings: Settings): string {
  return `pad(td, ${list(padSizeOf(settings))}, ${literal(optionsOf(settings))})`;
}

function programOf(settings: Settings): string {
  const lazy = settings.container === 'lazy';
  return `import { TensorDict, ${lazy ? 'lazyStack, ' : ''}pad, scope } from 'tensordict-wasm';

scope(() => {
  const ${lazy ? 'dense' : 'td'} = new TensorDict({
    ids: { data: Int32Array.from({ length: 12 }, (_, i) => i + 1), shape: [3, 4] },
    mask: { data: new Uint8Array(12).fill(1), shape: [3, 4], dtype: 'bool' },
    obs: { xy: { data: Float32Array.from({ length: 24 }, (_, i) => i / 2), shape: [3, 4, 2] } },
  }, { batchSize: [3, 4] });
${lazy ? '  const td = lazyStack(dense.unbind(0));\n' : ''}  const padded = ${callOf(settings)};
  for (const [name, leaf] of padded.flattenKeys().entries()) {
    console.log(name, leaf.dtype, leaf.shape);
    for (const row of leaf.toList()) console.log(' ', JSON.stringify(row));
  }
}); // the scope frees everything that was made in it
`;
}

export function Snippet({ settings }: { settings: Settings }): JSX.Element {
  return <CodeCard file="pad.mjs" program={programOf(settings)} stress={/const padded/} />;
}
