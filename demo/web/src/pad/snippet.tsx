// The call that the page just made, as a complete module to copy.

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Settings } from '../settings.js';
import { list } from '../shared/format.js';
import { Card } from '../shared/widgets.js';
import { optionsOf, padSizeOf } from './model.js';

/** Unlike JSON, this keeps NaN and Infinity. */
function literal(value: unknown): string {
  if (typeof value === 'string') return `'${value}'`;
  if (typeof value !== 'object' || value === null) return String(value);
  const fields = Object.entries(value).map(([key, field]) => `${key}: ${literal(field)}`);
  return `{ ${fields.join(', ')} }`;
}

export function callOf(settings: Settings): string {
  return `pad(td, ${list(padSizeOf(settings))}, ${literal(optionsOf(settings))})`;
}

function programOf(settings: Settings): [setUp: string, call: string, rest: string] {
  const lazy = settings.container === 'lazy';
  const setUp = `import { TensorDict, ${lazy ? 'lazyStack, ' : ''}pad, scope } from 'tensordict-wasm';

const result = scope(() => {
  const ${lazy ? 'dense' : 'td'} = new TensorDict({
    ids: { data: Int32Array.from({ length: 12 }, (_, i) => i + 1), shape: [3, 4] },
    mask: { data: new Uint8Array(12).fill(1), shape: [3, 4], dtype: 'bool' },
    obs: { xy: { data: Float32Array.from({ length: 24 }, (_, i) => i / 2), shape: [3, 4, 2] } },
  }, { batchSize: [3, 4] });
${lazy ? '  const td = lazyStack(dense.unbind(0));\n' : ''}`;
  const rest = `  return padded.toList(); // the scope frees everything else
});
console.log(result);
`;
  return [setUp, `  const padded = ${callOf(settings)};\n`, rest];
}

export function Snippet({ settings }: { settings: Settings }): JSX.Element {
  const [setUp, call, rest] = programOf(settings);
  const program = setUp + call + rest;
  const [copied, setCopied] = useState({ program: '', status: '' });

  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(program);
      setCopied({ program, status: 'Copied.' });
    } catch {
      setCopied({ program, status: 'The browser refused: select the code to copy it.' });
    }
  };

  const button = (
    <div class="buttons">
      <span class="hint" role="status">
        {copied.program === program && copied.status}
      </span>
      <button class="button" onClick={() => void copy()}>
        Copy code
      </button>
    </div>
  );
  return (
    <Card title="Run it yourself" aside={button}>
      <pre class="snippet">
        {setUp}
        <mark>{call}</mark>
        {rest}
      </pre>
    </Card>
  );
}
