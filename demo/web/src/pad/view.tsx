// The Pad view: one call on a small nested dict and on a picture, redrawn as the controls move.

import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { ViewProps } from '../settings.js';
import { list, plural } from '../shared/format.js';
import { Alert, Card, Intro, Legend } from '../shared/widgets.js';
import { Controls, Tour } from './controls.js';
import { cellAt, explain, LeafGrid, type Pointer } from './grid.js';
import { COLUMNS, padSample, ROWS, stillAlive, type PadOutcome } from './model.js';
import './pad.css';
import { Picture, type PictureProps } from './picture.js';
import { callOf, Snippet } from './snippet.js';

function describeResult({ refusal, sameObject, members, inputBatchSize }: PadOutcome): string {
  if (refusal) return 'unchanged';
  const kind = members === undefined ? 'dict' : `lazy stack of ${plural(members, 'member')}`;
  return sameObject ? `the same ${kind}` : `a new ${kind}; td is still ${list(inputBatchSize)}`;
}

function Grids({ outcome, children }: { outcome: PadOutcome; children: JSX.Element }): JSX.Element {
  // A pointer belongs to one outcome: once the widths change, its place means another cell.
  const [held, setHeld] = useState<Pointer & { outcome: PadOutcome }>();
  const pointer = held?.outcome === outcome ? held : undefined;
  const cell = pointer && cellAt(outcome, pointer.place);
  return (
    <>
      <p class={cell ? 'inspector pointing' : 'inspector'} role="status">
        {cell
          ? explain(outcome, pointer.leaf, cell)
          : 'Point at a cell, or use the arrow keys, to see where it came from.'}
      </p>
      <div class="leaves">
        {outcome.before.map(({ name }, leaf) => (
          <LeafGrid
            key={name}
            outcome={outcome}
            leaf={leaf}
            pointer={pointer}
            onPoint={(next) => setHeld({ ...next, outcome })}
          />
        ))}
        {children}
      </div>
    </>
  );
}

/** Drawn last, so it reads the counters after every call of this redraw. */
function LeakCheck(): JSX.Element {
  return (
    <p class="hint">
      Left in the module after this redraw: <code data-testid="alive">{stillAlive()}</code>
    </p>
  );
}

export function PadView({ settings, update, ...picture }: ViewProps & PictureProps): JSX.Element {
  const outcome = useMemo(() => padSample(settings), [settings]);
  const { refusal } = outcome;
  const legend = <Legend items={{ original: 'Original', padded: 'Padded', cropped: 'Cropped' }} />;
  return (
    <>
      <Intro title="Pad every tensor with one call">
        Models want rectangles, and padding adds the cells that make one. A TensorDict holds tensors
        that share their first dimensions, so they all grow together.
      </Intro>
      <Tour settings={settings} update={update} />
      <div class="workbench pad">
        <div class="stack controls">
          <Controls settings={settings} update={update} />
        </div>
        <div class="stack results">
          <Card title="Result" aside={legend}>
            <div class="call">
              <code>{callOf(settings)}</code>
              <p data-testid="batch-size">
                <code>
                  batchSize {list([ROWS, COLUMNS])} → <b>{list(outcome.batchSize)}</b>
                </code>{' '}
                <span class="hint">({describeResult(outcome)})</span>
              </p>
            </div>
            {refusal && (
              <Alert title={`Refused (${refusal.code}). Nothing has changed.`}>
                {refusal.message}
              </Alert>
            )}
            <Grids outcome={outcome}>
              <Picture {...picture} settings={settings} explainRefusal={!refusal} />
            </Grids>
          </Card>
        </div>
      </div>
      <Snippet settings={settings} />
      <LeakCheck />
    </>
  );
}
