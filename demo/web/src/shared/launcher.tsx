// A task's button, with its progress, its Stop and its fault.

import type { ComponentChildren, JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { Message, tell } from './messages.js';
import { useValue } from './state.js';
import type { Task } from './task.js';

interface LauncherProps {
  task: Task;
  label: string;
  /** What the message says after a failure. */
  failure: string;
  disabled?: boolean;
  onStart: () => void;
  /** What to say while the task is not running. */
  children: ComponentChildren;
}

export function Launcher(props: LauncherProps): JSX.Element {
  const { progress, fault } = useValue(props.task);
  const start = useRef<HTMLButtonElement>(null);
  // A button that is really disabled would drop the keyboard's focus.
  const disabled = Boolean(props.disabled || progress);
  const begin = (): void => {
    tell();
    props.onStart();
  };
  const stop = (): void => {
    props.task.stop();
    start.current?.focus();
  };
  // Stop is a button of its own, so that a double click cannot undo its first half.
  return (
    <>
      <div class="launch">
        <button
          ref={start}
          class="button primary"
          aria-disabled={disabled}
          onClick={() => disabled || begin()}
        >
          {props.label}
        </button>
        {progress && (
          <>
            <button class="button" onClick={stop}>
              Stop
            </button>
            <label class="hint">
              {progress.label}
              {progress.share === undefined ? (
                <progress key="unknown" />
              ) : (
                <progress value={progress.share} />
              )}
            </label>
          </>
        )}
        <span class="hint" role="status">
          {!progress && props.children}
        </span>
      </div>
      {fault && (
        <Message title={props.failure} onRetry={props.disabled ? undefined : begin}>
          {fault}
        </Message>
      )}
    </>
  );
}
