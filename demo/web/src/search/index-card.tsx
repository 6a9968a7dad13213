// The index as a dict and as a file: its shapes, and downloading, opening and clearing it.

import type { JSX } from 'preact';
import { list, messageOf, plural } from '../shared/format.js';
import { tell } from '../shared/messages.js';
import { useValue } from '../shared/state.js';
import { Card, FileButton } from '../shared/widgets.js';
import { abandonLines } from './adding.js';
import { downloadIndex, openFiles } from './files.js';
import { WIDTH } from './line-index.js';
import { clearIndex, current } from './stored-index.js';

function tellOf(action: Promise<void>, title: string): void {
  action.then(
    () => tell({ title, isGood: true }),
    (error: unknown) => tell({ title: 'The index stays as it was.', detail: messageOf(error) }),
  );
}

export function IndexCard(): JSX.Element {
  const index = useValue(current)?.index;
  const size = index?.size ?? 0;
  const download = (): void =>
    tellOf(downloadIndex(index!), 'Handed index.safetensors to the browser.');
  const clear = (): void => {
    if (!confirm(`Remove all ${plural(size, 'line')} from the index?`)) return;
    abandonLines();
    tellOf(clearIndex(), 'The index is empty.');
  };
  const shapes = (
    <code class="hint" data-testid="index-shapes">
      text {list([size])}, vector {list([size, WIDTH])}
    </code>
  );
  return (
    <Card title="The index" aside={shapes}>
      <p class="about">
        It is one TensorDict that grows in place, and this browser keeps it for all its tabs.
        Opening a saved index adds the lines that are not here yet.
      </p>
      <div class="buttons">
        <button class="button" disabled={size === 0} onClick={download}>
          Download as safetensors
        </button>
        <FileButton
          label="Open an index"
          multiple
          onFiles={(files) => void openFiles(files, { areIndexes: true })}
        />
        <button class="button" disabled={size === 0} onClick={clear}>
          Clear
        </button>
      </div>
    </Card>
  );
}
