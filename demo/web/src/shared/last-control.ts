// The control that the visitor is using, which must neither be covered nor move.

import { useLayoutEffect } from 'preact/hooks';
import { State } from './state.js';

export const lastControl = new State<Element | null>(null);

// Safari gives no focus to a button or a slider that is pressed.
for (const type of ['focusin', 'pointerdown']) {
  addEventListener(type, ({ target }) => {
    const control = (target as Element).closest?.('main :is(input, textarea, button)');
    if (control) lastControl.set(control);
  });
}

/** Keeps that control where it is on screen when this drawing changes the height of what is above. */
export function useSteadyControl(): void {
  const control = lastControl.value;
  const before = control?.getBoundingClientRect();
  useLayoutEffect(() => {
    if (!control?.isConnected || !before || before.bottom < 0 || before.top > innerHeight) return;
    scrollBy(0, control.getBoundingClientRect().top - before.top);
  });
}
