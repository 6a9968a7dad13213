// The Pad view's controls, and the short tour that sets them.

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { CONTAINERS, DEFAULTS, MODES, parseNumber, WIDTH_RANGE } from '../settings.js';
import type { Settings, ViewProps } from '../settings.js';
import { Message } from '../shared/messages.js';
import { Card, Choice, Slider } from '../shared/widgets.js';
import { COLUMNS, ROWS, type PadOutcome } from './model.js';

type ControlProps = ViewProps & { outcome: PadOutcome };

const MODE_HINTS: Record<Settings['mode'], string> = {
  constant: 'Fills new cells with one value.',
  replicate: 'Repeats the edge cell outwards.',
  reflect: 'Mirrors the data, without the edge cell.',
  symmetric: 'Mirrors the data, edge cell included.',
  circular: 'Wraps round from the opposite side.',
};

const TOUR: { name: string; lesson: string; change: Partial<Settings> }[] = [
  {
    name: 'Add cells',
    lesson:
      'Widths come in pairs, before and after. A constant pad marks new cells false in the mask.',
    change: {},
  },
  {
    name: 'Mirror',
    lesson: 'Other modes copy from each leaf, the mask too, so a picture gets no hard edge.',
    change: { top: 1, bottom: 1, left: 2, right: 2, mode: 'reflect' },
  },
  {
    name: 'Crop and wrap',
    lesson: 'A negative width crops. Circular then wraps what is left.',
    change: { bottom: 0, left: -1, right: 3, mode: 'circular' },
  },
  {
    name: 'Grow a lazy stack',
    lesson: 'A lazy stack is a list of dicts, so new rows are new members.',
    change: { bottom: 2, right: 1, value: 255, container: 'lazy' },
  },
  {
    name: 'Ask too much',
    lesson: 'A pad is all or nothing: one that cannot be done changes nothing.',
    change: { bottom: 0, right: 4, mode: 'reflect' },
  },
];

export function Tour({ settings, update }: ViewProps): JSX.Element {
  const { top, bottom, left, right, mode, value, container } = DEFAULTS;
  const steps = TOUR.map((step) => ({
    ...step,
    change: { top, bottom, left, right, mode, value, container, ...step.change },
  }));
  const current = steps.find(({ change }) =>
    Object.entries(change).every(([name, wanted]) => settings[name as keyof Settings] === wanted),
  );
  return (
    <div class="buttons" role="group" aria-label="Examples">
      {steps.map((step, index) => (
        <button
          key={step.name}
          class="button step"
          aria-pressed={step === current}
          onClick={() => update(step.change)}
        >
          <b>{index + 1}</b> {step.name}
        </button>
      ))}
      <p class="hint lesson">{current?.lesson ?? 'Pick an example, or drag the sliders.'}</p>
    </div>
  );
}

function ValueField({ settings, update }: ViewProps): JSX.Element {
  // What is being typed may not be a number yet ("-", "1e"), so it is held apart from the value.
  const [typed, setTyped] = useState({ text: '', over: undefined as number | undefined });
  const text = Object.is(typed.over, settings.value) ? typed.text : String(settings.value);
  const invalid = parseNumber(text) === undefined;
  const unused = settings.mode !== 'constant';
  let hint = 'For ids and obs.xy; the mask gets false. Try 255, 1.5 or NaN.';
  if (invalid) hint = `Not a number, so ${settings.value} is still used.`;
  if (unused) hint = 'Only the constant mode takes a value.';
  return (
    <div class="value">
      <label class="label" for="value">
        Value
      </label>
      <input
        id="value"
        class="field"
        value={text}
        disabled={unused}
        autocomplete="off"
        aria-invalid={invalid}
        aria-describedby="value-hint"
        onInput={({ currentTarget: input }) => {
          const value = parseNumber(input.value) ?? settings.value;
          setTyped({ text: input.value, over: value });
          update({ value });
        }}
      />
      <p id="value-hint" class="hint">
        {hint}
      </p>
    </div>
  );
}

/** The library's reason, with the sliders' names in place of its dimension's number. */
function describeRefusal({ refusal, refusedAxis }: PadOutcome, settings: Settings): string {
  const { top, bottom, left, right, mode } = settings;
  const [size, before, after] =
    refusedAxis === 'rows' ? [ROWS, top, bottom] : [COLUMNS, left, right];
  const asked = `${before} before and ${after} after`;
  const reason = refusal?.message.split(': ').at(-1);
  return `The ${size} ${refusedAxis} cannot take ${asked} in ${mode} mode: ${reason}.`;
}

export function Widths({ settings, update, outcome }: ControlProps): JSX.Element {
  const width = (side: 'top' | 'bottom' | 'left' | 'right', label: string): JSX.Element => (
    <Slider
      label={label}
      {...WIDTH_RANGE}
      value={settings[side]}
      onChange={(cells) => update({ [side]: cells })}
    />
  );
  return (
    <Card title="Widths" aside={<span class="hint">Below zero crops</span>}>
      <div class="pair">
        {width('top', 'Rows before')}
        {width('bottom', 'Rows after')}
        {width('left', 'Columns before')}
        {width('right', 'Columns after')}
      </div>
      <Choice
        label="Mode"
        options={MODES}
        value={settings.mode}
        hint={MODE_HINTS[settings.mode]}
        onChange={(mode) => update({ mode })}
      />
      {outcome.refusedAxis && (
        <Message title={`These ${outcome.refusedAxis} are refused, so nothing has changed.`}>
          {describeRefusal(outcome, settings)}
        </Message>
      )}
    </Card>
  );
}

export function Options({ settings, update, outcome }: ControlProps): JSX.Element {
  return (
    <Card title="Options">
      <ValueField settings={settings} update={update} />
      {outcome.refusal && !outcome.refusedAxis && (
        <Message title="This value is refused, so nothing has changed.">
          {`${settings.value} does not fit in ids, whose cells are 32-bit whole numbers.`}
        </Message>
      )}
      <Choice
        label="Result"
        options={[true, false]}
        name={(inplace) => (inplace ? 'In place' : 'A new dict')}
        value={settings.inplace}
        hint={settings.inplace ? 'The dict itself grows.' : 'The input is left as it was.'}
        onChange={(inplace) => update({ inplace })}
      />
      <Choice
        label="Container"
        options={CONTAINERS}
        name={(container) => (container === 'lazy' ? 'Lazy stack' : 'Dense')}
        value={settings.container}
        hint={
          settings.container === 'lazy'
            ? 'Each row is a dict of its own.'
            : 'Each leaf is one block of memory.'
        }
        onChange={(container) => update({ container })}
      />
    </Card>
  );
}
