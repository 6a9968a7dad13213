// The second step: the lines to add, and the number of workers that embed them.

import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { WORKERS_RANGE, type ViewProps } from '../settings.js';
import { count, plural } from '../shared/format.js';
import { Launcher } from '../shared/launcher.js';
import { Message } from '../shared/messages.js';
import { useValue } from '../shared/state.js';
import { Card, FileButton, LinesField, Slider } from '../shared/widgets.js';
import { adding, addLines } from './adding.js';
import { openFiles } from './files.js';
import { ready } from './model.js';
import { distinctLines, sample, textFile, typed } from './source.js';
import { current } from './stored-index.js';

export function LinesCard({ settings, update }: ViewProps): JSX.Element {
  const model = useValue(ready)?.model;
  const shown = useValue(current);
  const [text, file] = [useValue(typed), useValue(textFile)];
  const source = file?.text ?? text;
  const { lines, repeats, fault } = useMemo(() => distinctLines(source), [source]);
  const fresh = useMemo(() => lines.filter((line) => !shown?.index.has(line)), [lines, shown]);

  let summary = `${plural(lines.length, 'line')}.`;
  if (repeats > 0) summary += ` ${plural(repeats, 'repeat')} skipped.`;
  let status = `${count(fresh.length)} to add.`;
  if (!model) status = 'This needs the model.';
  if (fresh.length === 0) status = lines.length > 0 ? 'All are in the index.' : '';

  return (
    <Card title="2. Your lines">
      {file ? (
        <p class="summary" data-testid="line-count">
          <code>{file.name}</code> has {summary}
        </p>
      ) : (
        <LinesField
          label="Type or paste lines, or drop text files"
          rows={7}
          sample={sample}
          value={text}
          hint={fault ? undefined : summary}
          onChange={(value) => typed.set(value)}
        />
      )}
      <div class="buttons">
        <FileButton
          label="Choose a text file"
          multiple
          onFiles={(files) => void openFiles(files)}
        />
        {file && (
          <button class="button" onClick={() => textFile.set(null)}>
            Type instead
          </button>
        )}
      </div>
      {fault && <Message title="Too much text.">{fault}</Message>}
      <Slider
        label="Workers"
        {...WORKERS_RANGE}
        value={settings.workers}
        hint={`Each holds a copy of the model. This browser reports ${plural(navigator.hardwareConcurrency, 'core')}.`}
        onChange={(workers) => update({ workers })}
      />
      <Launcher
        task={adding}
        label="Add to the index"
        failure="Embedding stopped. The lines that were done are in the index."
        disabled={!model || !shown || fresh.length === 0}
        onStart={() => addLines(model!, fresh, settings.workers)}
      >
        {status}
      </Launcher>
    </Card>
  );
}
