// One way of batching the lines: its share of padding, and its first batches with their masks.

import type { JSX } from 'preact';
import { count, list, percent, plural } from '../shared/format.js';
import { Characters } from './characters.js';
import type { Batch, Plan } from './plan.js';

/** The figures cover every line; only the drawing stops here. */
const MAX_DRAWN_ROWS = 32;

interface PlanProps {
  name: string;
  plan: Plan;
}

export function PlanSummary({ name, plan }: PlanProps): JSX.Element {
  return (
    <div class="summary" role="group" aria-label={`${name}: totals`}>
      <h3>{name}</h3>
      <p>
        <span class="figure">{percent(plan.paddedCells / plan.cells)}</span> is padding
      </p>
      <p class="hint">
        {count(plan.paddedCells)} of {plural(plan.cells, 'cell')}, in{' '}
        {plural(plan.batches.length, 'batch', 'batches')}
      </p>
    </div>
  );
}

function BatchRows({ batch, showMask }: { batch: Batch; showMask: boolean }): JSX.Element {
  const { lines, width, mask } = batch;
  return (
    <li>
      <code class="hint">{list([lines.length, width])}</code>
      {lines.map(({ number, tokens, isCut }, row) => {
        const cells = mask.subarray(row * width, (row + 1) * width);
        const [ones, zeros] = [1, 0].map((bit) => cells.filter((cell) => cell === bit));
        return (
          <div class="line" key={number}>
            <span class="number">{number}</span>
            <span class="cells">
              <span class="original">
                {showMask ? ones.join('') : <Characters tokens={tokens} />}
              </span>
              {zeros.length > 0 && (
                <span class="padded">{(showMask ? '0' : ' ').repeat(zeros.length)}</span>
              )}
              {isCut && <span class="cut"> cut</span>}
            </span>
          </div>
        );
      })}
    </li>
  );
}

export function firstBatches({ batches }: Plan): Batch[] {
  let rows = 0;
  return batches.filter(({ lines }) => (rows += lines.length) <= MAX_DRAWN_ROWS);
}

export function PlanColumn(props: PlanProps & { longest: number; showMask: boolean }): JSX.Element {
  const drawn = firstBatches(props.plan);
  const hidden = props.plan.batches.length - drawn.length;
  return (
    <div class="plan" style={{ '--longest': props.longest }}>
      <p class="label">{props.name}</p>
      <ol aria-label={props.name} tabIndex={0}>
        {drawn.map((batch, index) => (
          <BatchRows key={index} batch={batch} showMask={props.showMask} />
        ))}
      </ol>
      {hidden > 0 && <p class="hint">and {plural(hidden, 'more batch', 'more batches')}</p>}
    </div>
  );
}
