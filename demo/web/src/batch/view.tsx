// The Batch view: the visitor's lines in arrival order, beside the planner's batches.

import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { BATCH_SIZE_RANGE, CALL_COST_RANGE, type ViewProps } from '../settings.js';
import { count, plural } from '../shared/format.js';
import { Message } from '../shared/messages.js';
import { kept, useValue } from '../shared/state.js';
import { Card, Choice, Intro, Legend, LinesField, Slider } from '../shared/widgets.js';
import './batch.css';
import { ModelCard } from './model-card.js';
import { firstBatches, PlanColumn, PlanSummary } from './plan-column.js';
import { MAX_LINE_LENGTH, planBothWays, readText, type Plan, type Text } from './plan.js';

const SAMPLE_TEXT = `OK
One long line makes its whole batch wide
Thanks
See you at noon
Yes
Where is the station
Short lines then wait on empty cells
Good night
The planner puts like lengths together
No
Two coffees please
Well done`;

const pasted = kept('text to batch', SAMPLE_TEXT);

/** Wider batches than this are drawn one plan above the other. */
const WIDEST_BESIDE = 50;

const PLAN_NAMES = ['Arrival order', 'Planned'];

function describe({ lines, blank }: Text): string {
  const cut = lines.filter((line) => line.isCut).length;
  const notes = [`${plural(lines.length, 'line')}, one cell to a character.`];
  if (blank > 0) notes.push(`${plural(blank, 'blank line')} skipped.`);
  if (cut > 0) notes.push(`${count(cut)} cut to ${MAX_LINE_LENGTH} characters.`);
  return notes.join(' ');
}

function Comparison({ plans, showMask }: { plans: Plan[]; showMask: boolean }): JSX.Element {
  const longest = Math.max(...plans.flatMap(firstBatches).map((batch) => batch.width));
  return (
    <>
      <div class="summaries">
        {plans.map((plan, side) => (
          <PlanSummary key={side} name={PLAN_NAMES[side]} plan={plan} />
        ))}
      </div>
      <div class={longest > WIDEST_BESIDE ? 'stack' : 'halves'}>
        {plans.map((plan, side) => (
          <PlanColumn key={side} name={PLAN_NAMES[side]} {...{ plan, longest, showMask }} />
        ))}
      </div>
    </>
  );
}

export function BatchView({ settings, update }: ViewProps): JSX.Element {
  const { batchSize, callCost, masks } = settings;
  const typed = useValue(pasted);
  const text = useMemo(() => readText(typed), [typed]);
  const options = useMemo(() => ({ maxBatchSize: batchSize, callCost }), [batchSize, callCost]);
  const plans = useMemo(() => planBothWays(text.lines, options), [text, options]);

  return (
    <>
      <Intro title="Batch like with like">
        A batch is as wide as its longest item, and a model works through the padding too. The
        planner picks the batches that cost least. The default batcher pads only where that changes
        no answer.
      </Intro>
      <div class="workbench">
        <Card title="Your lines">
          <LinesField
            label="Type or paste text, one sample to a line"
            rows={12}
            sample={SAMPLE_TEXT}
            value={typed}
            hint={text.lines.length > 0 ? describe(text) : undefined}
            onChange={(value) => pasted.set(value)}
          />
          <Slider
            label="Largest batch"
            {...BATCH_SIZE_RANGE}
            value={batchSize}
            onChange={(size) => update({ batchSize: size })}
          />
          <Slider
            label="Cost of a call, in cells"
            {...CALL_COST_RANGE}
            value={callCost}
            hint="Dearer calls make fewer, fuller batches."
            onChange={(cost) => update({ callCost: cost })}
          />
          <Choice
            label="Show"
            options={[false, true]}
            name={(mask) => (mask ? 'Masks' : 'Text')}
            value={masks}
            onChange={(shown) => update({ masks: shown })}
          />
        </Card>
        <div class="stack">
          <Card
            title="Two ways to batch"
            aside={<Legend items={{ original: 'Text (mask 1)', padded: 'Padding (mask 0)' }} />}
          >
            {text.lines.length > 0 ? (
              <Comparison plans={plans} showMask={masks} />
            ) : (
              <p class="about">
                {text.fault ?? 'There is nothing to batch yet. Type a few lines.'}
              </p>
            )}
          </Card>
          {text.fault && <Message title="Too much text.">{text.fault}</Message>}
          <ModelCard lines={text.lines} options={options} />
        </div>
      </div>
    </>
  );
}
