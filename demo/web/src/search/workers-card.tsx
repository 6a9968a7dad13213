// What each worker has done in the latest run: its batches, their padding, and its speed.

import type { JSX } from 'preact';
import { count, list, percent, plural } from '../shared/format.js';
import { useValue } from '../shared/state.js';
import { Bar, Card, Legend } from '../shared/widgets.js';
import { tally } from './adding.js';
import { WINDOW_LENGTH, type BatchShape } from './embedder.js';

/** The figures cover every batch; only the drawing stops here. */
const MAX_DRAWN_BATCHES = 8;

function describe(batches: BatchShape[], seconds: number): string {
  if (batches.length === 0) return 'No batch yet';
  const sum = (part: (batch: BatchShape) => number): number =>
    batches.reduce((total, batch) => total + part(batch), 0);
  const rows = sum((batch) => batch.rows);
  const padding = 1 - sum((batch) => batch.tokens) / sum((batch) => batch.rows * batch.width);
  const speed = rows / seconds;
  return [
    `${plural(rows, 'row')} in ${plural(batches.length, 'batch', 'batches')}`,
    `${percent(padding)} padding`,
    `${speed < 10 ? speed.toFixed(1) : count(Math.round(speed))} rows a second`,
  ].join(', ');
}

function Lane(props: { name: string; batches: BatchShape[]; seconds: number }): JSX.Element {
  const { name, batches, seconds } = props;
  return (
    <div role="group" aria-label={name}>
      <div class="spread">
        <h3>{name}</h3>
        <p class="hint">{describe(batches, seconds)}</p>
      </div>
      <ol class="lane">
        {batches.slice(-MAX_DRAWN_BATCHES).map(({ rows, width, tokens }, place) => {
          const share = tokens / (rows * width);
          return (
            <li key={place}>
              <Bar parts={{ original: share, padded: 1 - share }} />
              <code>{list([rows, width])}</code>
            </li>
          );
        })}
      </ol>
    </div>
  );
}

export function WorkersCard(): JSX.Element {
  const run = useValue(tally);
  return (
    <Card title="The workers" aside={<Legend items={{ original: 'Tokens', padded: 'Padding' }} />}>
      {run ? (
        <>
          <p class="summary figure" data-testid="all-workers">
            {describe(run.workers.flat(), run.seconds)}
          </p>
          {run.workers.map((batches, place) => (
            <Lane
              key={place}
              name={`Worker ${place + 1}`}
              batches={batches}
              seconds={run.seconds}
            />
          ))}
          <p class="hint">
            Each bar is one of a worker’s last {MAX_DRAWN_BATCHES} batches, over its shape: [rows,
            tokens]. A row is a line, or one window of a line of over {WINDOW_LENGTH} tokens.
          </p>
        </>
      ) : (
        <p class="about">
          As you add lines, the batcher groups those of like length, and hands each batch to a free
          worker. The batches show here.
        </p>
      )}
    </Card>
  );
}
