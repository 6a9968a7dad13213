// A complete program, with how to run it and a button that copies it.

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Card } from './widgets.js';

/** The package is not on npm's registry, so it is installed from a clone that has been built. */
export const INSTALL = 'npm install path/to/tensordict-wasm';

interface CodeProps {
  /** The other npm packages that it imports. */
  packages?: string[];
  file: string;
  program: string;
  /** Picks the lines to stress. */
  stress: RegExp;
}

export function CodeCard({ packages = [], file, program, stress }: CodeProps): JSX.Element {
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
      <p class="about">
        Save it as <code>{file}</code>. Then run <code>{[INSTALL, ...packages].join(' ')}</code>,
        with the path of your clone, and <code>node {file}</code>.
      </p>
      <pre class="snippet">
        {program.split(/^/m).map((line) => (stress.test(line) ? <mark>{line}</mark> : line))}
      </pre>
    </Card>
  );
}
