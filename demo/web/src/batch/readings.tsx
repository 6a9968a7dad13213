// What the model read of each line alone, and whether each way of batching changed that.

import type { JSX } from 'preact';
import { count, percent, plural } from '../shared/format.js';
import { Bar } from '../shared/widgets.js';
import { MAX_LINE_LENGTH, textOf, type Line } from './plan.js';
import { STRATEGIES, STRATEGY_NAMES, withPlainSpaces } from './strategies.js';
import type { OcrRun, OcrRuns } from './strategies.js';

function Verdict({ run, alone }: { run: OcrRun; alone: OcrRun }): JSX.Element {
  if (run === alone) return <p class="verdict">The others should read the same.</p>;
  const changed = run.readings.filter((reading, place) => reading !== alone.readings[place]).length;
  if (changed === 0) return <p class="verdict good">Every line reads as it does alone.</p>;
  return (
    <p class="verdict bad">
      Changed {changed} of {plural(run.readings.length, 'reading')}.
    </p>
  );
}

export function Timings({ runs }: { runs: OcrRuns }): JSX.Element {
  const slowest = Math.max(...STRATEGIES.map((strategy) => runs[strategy].milliseconds));
  return (
    <div class="halves">
      {STRATEGIES.map((strategy) => {
        const { milliseconds, calls, checks, padding } = runs[strategy];
        return (
          <div key={strategy} role="group" aria-label={STRATEGY_NAMES[strategy]}>
            <div class="spread">
              <h3>{STRATEGY_NAMES[strategy]}</h3>
              <span class="figure">{count(Math.round(milliseconds))} ms</span>
            </div>
            <Bar parts={{ needed: milliseconds / slowest }} />
            <div class="hint">
              <p>
                {plural(calls, 'call')}
                {checks > 0 && `, and ${checks} to test them`}; {percent(padding)} of the pixels are
                padding
              </p>
              <Verdict run={runs[strategy]} alone={runs.alone} />
            </div>
          </div>
        );
      })}
    </div>
  );
}

export function Reason({ run }: { run: OcrRun }): JSX.Element {
  return (
    <div class="summary" data-testid="reason">
      <p>
        The default batcher chose <code>batching: '{run.batching}'</code>. Its{' '}
        <code>stats().batchingReason</code> says why:
      </p>
      <blockquote class="about">{run.batchingReason}</blockquote>
    </div>
  );
}

function Reading({ text }: { text: string }): JSX.Element {
  return text ? <code dir="auto">{text}</code> : <i>nothing</i>;
}

/** The readings that are not the line's reading alone, each with the name of its batches. */
function Changes(props: { readings: [name: string, text: string][]; alone: string }): JSX.Element {
  const others = props.readings.filter(([, text]) => text !== props.alone);
  if (others.length === 0) return <td class="verdict good">same</td>;
  return (
    <td class="verdict bad changed">
      {others.map(([name, text]) => (
        <p key={name}>
          <Reading text={text} /> <span class="hint">{name}</span>
        </p>
      ))}
    </td>
  );
}

function Row({ line, place, runs }: { line: Line; place: number; runs: OcrRuns }): JSX.Element {
  const text = withPlainSpaces(textOf(line.tokens));
  const [arrival, planned, byDefault, alone] = STRATEGIES.map((way) => runs[way].readings[place]);
  return (
    <tr>
      <th scope="row">{line.number}</th>
      <td>
        <Reading text={alone} />
        {alone !== text && (
          <p class="hint">
            The line is <Reading text={text} />
          </p>
        )}
        {line.isCut && <p class="hint">Cut to {MAX_LINE_LENGTH} characters</p>}
      </td>
      <Changes
        readings={[
          ['(arrival order)', arrival],
          ['(planned)', planned],
        ]}
        alone={alone}
      />
      <Changes readings={[['', byDefault]]} alone={alone} />
    </tr>
  );
}

export function Readings({ lines, runs }: { lines: Line[]; runs: OcrRuns }): JSX.Element {
  return (
    <table class="readings">
      <thead>
        <tr>
          <th scope="col">Line</th>
          <th scope="col">Read alone</th>
          <th scope="col">Padded</th>
          <th scope="col">Default</th>
        </tr>
      </thead>
      <tbody>
        {lines.map((line, place) => (
          <Row key={line.number} {...{ line, place, runs }} />
        ))}
      </tbody>
    </table>
  );
}
