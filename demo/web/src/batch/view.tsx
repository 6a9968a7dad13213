// The Batch view: the visitor's lines in arrival order, beside the planner's batches.

import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { BATCH_SIZE_RANGE, CALL_COST_RANGE, type ViewProps } from '../settings.js';
import { count, plural } from '../shared/format.js';
import { Alert, Card, Choice, Intro, Legend, Slider } from '../shared/widgets.js';
import './batch.css';
import { ModelCard, STRATEGY_NAMES } from './model-card.js';
import { firstBatches, PlanColumn, PlanSummary } from './plan-column.js';
import { MAX_LINE_LENGTH, planBothWays, readText, type Plan, type Text } from './plan.js';

export const SAMPLE_TEXT = `Hello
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

const PLAN_NAMES = [STRATEGY_NAMES.arrival, STRATEGY_NAMES.planned];

function describe({ lines, blank, cut }: Text): string {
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
      <div class="halves">
        {plans.map((plan, side) => (
          <PlanColumn key={side} name={PLAN_NAMES[side]} {...{ plan, longest, showMask }} />
        ))}
      </div>
    </>
  );
}

export function BatchView(
  props: ViewProps & { text: string; onText: (text: string) => void },
): JSX.Element {
  const { batchSize, callCost } = props.settings;
  const [showMask, setShowMask] = useState(false);
  const text = useMemo(() => readText(props.text), [props.text]);
  const options = useMemo(() => ({ maxBatchSize: batchSize, callCost }), [batchSize, callCost]);
  const plans = useMemo(() => planBothWays(text.lines, options), [text, options]);

  return (
    <>
      <Intro title="Batch like with like">
        A batch is as wide as its longest item, and a model works through the padding too. The
        planner picks the batches that cost least, and each caller still gets its own answer.
      </Intro>
      <div class="workbench">
        <Card title="Your lines">
          <div>
            <label class="label" for="lines">
              Type or paste text, one sample to a line
            </label>
            <textarea
              id="lines"
              class="field"
              rows={12}
              wrap="off"
              spellcheck={false}
              value={props.text}
              onInput={(event) => props.onText(event.currentTarget.value)}
            />
            <p class="hint" data-testid="line-count">
              {text.lines.length > 0 && describe(text)}
            </p>
          </div>
          <Slider
            label="Largest batch"
            {...BATCH_SIZE_RANGE}
            value={batchSize}
            onChange={(size) => props.update({ batchSize: size })}
          />
          <Slider
            label="Cost of a call, in cells"
            {...CALL_COST_RANGE}
            value={callCost}
            hint="Dearer calls make fewer, fuller batches."
            onChange={(cost) => props.update({ callCost: cost })}
          />
          <Choice
            label="Show"
            options={[false, true]}
            name={(mask) => (mask ? 'Masks' : 'Text')}
            value={showMask}
            onChange={setShowMask}
          />
        </Card>
        <div class="stack">
          <Card
            title="Two ways to batch"
            aside={<Legend items={{ original: 'Text (mask 1)', padded: 'Padding (mask 0)' }} />}
          >
            {text.lines.length > 0 ? (
              <Comparison plans={plans} showMask={showMask} />
            ) : text.fault ? (
              <Alert title="Too much text.">{text.fault}</Alert>
            ) : (
              <p class="about">There is nothing to batch yet. Type a few lines.</p>
            )}
          </Card>
          <ModelCard lines={text.lines} options={options} />
        </div>
      </div>
    </>
  );
}
