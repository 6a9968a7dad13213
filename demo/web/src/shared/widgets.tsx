// The controls and small parts that the views share. Each is a native element underneath, which
// is what makes it work by keyboard and with a screen reader.

import type { ComponentChildren, JSX } from 'preact';
import { useId } from 'preact/hooks';
import { extent } from './format.js';
import './widgets.css';

interface Titled {
  title: string;
  children: ComponentChildren;
}

export function Intro({ title, children }: Titled): JSX.Element {
  return (
    <div class="intro">
      <h1>{title}</h1>
      <p>{children}</p>
    </div>
  );
}

export function Card(props: Titled & { aside?: ComponentChildren }): JSX.Element {
  const id = useId();
  return (
    <section class="card" aria-labelledby={id}>
      <div class="card-head">
        <h2 id={id}>{props.title}</h2>
        {props.aside}
      </div>
      {props.children}
    </section>
  );
}

export function FileButton(props: {
  label: string;
  accept?: string;
  multiple?: boolean;
  onFiles: (files: File[]) => void;
}): JSX.Element {
  return (
    <label class="button">
      {props.label}
      <input
        type="file"
        accept={props.accept}
        multiple={props.multiple}
        onChange={({ currentTarget: input }) => {
          if (input.files?.length) props.onFiles([...input.files]);
          // Or choosing the same file again would be no change.
          input.value = '';
        }}
      />
    </label>
  );
}

/** While it is empty, a button offers the `sample` again. */
export function LinesField(props: Control<string> & { rows: number; sample: string }): JSX.Element {
  const id = useId();
  return (
    <div>
      <label class="label" for={id}>
        {props.label}
      </label>
      <textarea
        id={id}
        class="field"
        rows={props.rows}
        wrap="off"
        spellcheck={false}
        value={props.value}
        onInput={(event) => props.onChange(event.currentTarget.value)}
      />
      <p class="hint" data-testid="line-count">
        {props.hint}
      </p>
      {props.value.trim() === '' && (
        <button class="button" onClick={() => props.onChange(props.sample)}>
          Use the sample
        </button>
      )}
    </div>
  );
}

/** `items` maps a fill (a class of base.css) to what it means in this view. */
export function Legend({ items }: { items: Record<string, string> }): JSX.Element {
  return (
    <ul class="legend" aria-label="Legend">
      {Object.entries(items).map(([fill, meaning]) => (
        <li key={fill}>
          <span class={`swatch ${fill}`} />
          {meaning}
        </li>
      ))}
    </ul>
  );
}

/** Fills laid end to end, each as a share of the whole width. It repeats figures beside it. */
export function Bar({ parts }: { parts: Record<string, number> }): JSX.Element {
  return (
    <div class="bar" aria-hidden="true">
      {Object.entries(parts).map(
        ([fill, share]) =>
          share > 0 && <span key={fill} class={fill} style={{ width: extent(share) }} />,
      )}
    </div>
  );
}

interface Control<T> {
  label: string;
  value: T;
  onChange: (value: T) => void;
  hint?: string;
}

export function Slider(props: Control<number> & { min: number; max: number }): JSX.Element {
  const id = useId();
  return (
    <div class="slider">
      <label for={id}>{props.label}</label>
      <span class="reading" aria-hidden="true">
        {props.value}
      </span>
      <input
        id={id}
        type="range"
        min={props.min}
        max={props.max}
        value={props.value}
        onInput={(event) => props.onChange(event.currentTarget.valueAsNumber)}
      />
      {props.hint && <p class="hint">{props.hint}</p>}
    </div>
  );
}

export function Choice<T>(
  props: Control<T> & { options: readonly T[]; name?: (option: T) => string },
): JSX.Element {
  const group = useId();
  return (
    <fieldset>
      <legend>{props.label}</legend>
      <div class="choices">
        {props.options.map((option) => (
          <label key={String(option)}>
            <input
              type="radio"
              name={group}
              checked={option === props.value}
              onChange={() => props.onChange(option)}
            />
            {(props.name ?? String)(option)}
          </label>
        ))}
      </div>
      {props.hint && <p class="hint">{props.hint}</p>}
    </fieldset>
  );
}
