// The Pad view: a call on a small nested dict, and one on a picture, redrawn as the controls move.

import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Settings, ViewProps } from '../settings.js';
import { list, plural } from '../shared/format.js';
import { useSteadyControl } from '../shared/last-control.js';
import { State, useValue } from '../shared/state.js';
import { Card, Intro, Legend } from '../shared/widgets.js';
import { Options, Tour, Widths } from './controls.js';
import { cellAt, explain, LeafGrid, type Pointer } from './grid.js';
import { COLUMNS, padSample, ROWS, stillAlive, type PadOutcome } from './model.js';
import './pad.css';
import { Picture } from './picture.js';
import { callOf, Snippet } from './snippet.js';

const COPIED_MASK =
  'This mode copies the mask like any other leaf, so it is true in the padding too. Only a constant pad marks new cells false.';

/** The width at which base.css puts the cards in one column. */
const narrow = matchMedia('(width < 56rem)');
const isNarrow = new State(narrow.matches);
narrow.addEventListener('change', () => isNarrow.set(narrow.matches));

function describeResult({ refusal, sameObject, members, inputBatchSize }: PadOutcome): string {
  if (refusal) return 'unchanged';
  const kind = members === undefined ? 'dict' : `lazy stack of ${plural(members, 'member')}`;
  return sameObject ? `the same ${kind}` : `a new ${kind}; td is still ${list(inputBatchSize)}`;
}

function Grids({ outcome, settings }: { outcome: PadOutcome; settings: Settings }): JSX.Element {
  // A pointer belongs to one outcome: once the widths change, its place means another cell.
  const [held, setHeld] = useState<Pointer & { outcome: PadOutcome }>();
  const pointer = held?.outcome === outcome ? held : undefined;
  const cell = pointer && cellAt(outcome, pointer.place);
  const isCopied = outcome.frame.flat().some((each) => each?.kind === 'padded' && each.from);
  return (
    <div class="stack">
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
            note={name === 'mask' && isCopied ? COPIED_MASK : undefined}
            onPoint={(next) => setHeld({ ...next, outcome })}
          />
        ))}
        <Picture settings={settings} />
      </div>
    </div>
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

function Result({ outcome, settings }: { outcome: PadOutcome; settings: Settings }): JSX.Element {
  const legend = <Legend items={{ original: 'Original', padded: 'Padded', cropped: 'Cropped' }} />;
  return (
    <Card title="Result" aside={legend}>
      <div class="call">
        <code>{callOf(settings)}</code>
        {outcome.refusal && (
          <code class="verdict bad" data-testid="thrown">
            throws {outcome.refusal.code}: {outcome.refusal.message}
          </code>
        )}
        <p data-testid="batch-size">
          <code>
            batchSize {list([ROWS, COLUMNS])} → <b>{list(outcome.batchSize)}</b>
          </code>{' '}
          <span class="hint">({describeResult(outcome)})</span>
        </p>
      </div>
      <Grids outcome={outcome} settings={settings} />
    </Card>
  );
}

export function PadView({ settings, update }: ViewProps): JSX.Element {
  const outcome = useMemo(() => padSample(settings), [settings]);
  useSteadyControl();
  const widths = <Widths key="widths" {...{ settings, update, outcome }} />;
  const options = <Options key="options" {...{ settings, update, outcome }} />;
  const result = <Result key="result" {...{ settings, outcome }} />;
  // On a phone the grids come straight after the sliders. The order is the document's, not a
  // style's, so that the keyboard follows it.
  const cards = useValue(isNarrow) ? [widths, result, options] : [widths, options, result];
  return (
    <>
      <Intro title="Pad every tensor with one call">
        Models want rectangles, and padding adds the cells that make one. A TensorDict holds tensors
        that share their first dimensions, so they all grow together.
      </Intro>
      <Tour settings={settings} update={update} />
      <div class="workbench pad">{cards}</div>
      <Snippet settings={settings} />
      <LeakCheck />
    </>
  );
}
