// The one place for every view's messages: a tray at an edge of the window, so it is always in view.

import { createPortal, type JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { lastControl } from './last-control.js';
import './messages.css';
import { State, useValue } from './state.js';

const GOOD_NEWS_MS = 10_000;
/** Room for the control's label, and for the tray's distance from the edge. */
const CLEARANCE = 32;

const tray = document.getElementById('messages')!;

/** The tray is at the foot of the window, unless it would cover the control in use there. */
function placeTray(): void {
  const control = lastControl.value?.getBoundingClientRect();
  // A phone's keyboard hides the foot of the window.
  const trayTop = (visualViewport?.height ?? innerHeight) - tray.offsetHeight - CLEARANCE;
  const { left, right } = tray.getBoundingClientRect();
  const isAtFoot = control && control.bottom > trayTop && control.top < innerHeight;
  tray.classList.toggle(
    'at-top',
    Boolean(isAtFoot && control.right > left && control.left < right),
  );
  clearHeader();
  // The page can then be scrolled out from under it.
  document.body.style.paddingBottom = `${tray.offsetHeight}px`;
}
new ResizeObserver(placeTray).observe(tray);
lastControl.watch(placeTray);

/** At the top, the tray starts below the links to the other views while they are on screen. */
function clearHeader(): void {
  const bottom = document.querySelector('header')?.getBoundingClientRect().bottom ?? 0;
  tray.style.setProperty('--header-bottom', `${Math.max(bottom, 0)}px`);
}
addEventListener('scroll', clearHeader);

interface MessageProps {
  title: string;
  children?: string;
  isGood?: boolean;
  onRetry?: () => void;
}

/** Shows in the tray for as long as it is drawn, or until the visitor dismisses these words. */
export function Message({ title, children, isGood, onRetry }: MessageProps): JSX.Element | null {
  const [dismissed, setDismissed] = useState<string>();
  const words = `${title} ${children}`;
  if (dismissed === words) return null;
  return createPortal(
    <div class={isGood ? 'alert good' : 'alert'} role={isGood ? 'status' : 'alert'}>
      <button class="button dismiss" aria-label="Dismiss" onClick={() => setDismissed(words)} />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {onRetry && (
        <button class="button" onClick={onRetry}>
          Try again
        </button>
      )}
    </div>,
    tray,
  );
}

export interface Outcome {
  title: string;
  detail?: string;
  isGood?: boolean;
}

const latest = new State({ turn: 0, outcomes: [] as Outcome[] });

/** Says how the visitor's latest action went, in place of what was said of the one before. */
export function tell(...outcomes: Outcome[]): void {
  latest.set({ turn: latest.value.turn + 1, outcomes });
}

/** Draws what `tell` said. Good news goes by itself. */
export function Outcomes(): JSX.Element {
  const { turn, outcomes } = useValue(latest);
  useLayoutEffect(() => {
    if (outcomes.length === 0 || outcomes.some(({ isGood }) => !isGood)) return;
    const timer = setTimeout(() => tell(), GOOD_NEWS_MS);
    return () => clearTimeout(timer);
  }, [outcomes]);
  return (
    <>
      {outcomes.map(({ title, detail, isGood }, place) => (
        <Message key={`${turn} ${place}`} title={title} isGood={isGood}>
          {detail}
        </Message>
      ))}
    </>
  );
}
