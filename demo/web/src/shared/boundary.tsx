// The one place that catches a view that cannot be drawn, so that the page is never blank.

import type { ComponentChildren, JSX } from 'preact';
import { useErrorBoundary } from 'preact/hooks';
import { messageOf } from './format.js';
import { Message } from './messages.js';
import { Intro } from './widgets.js';

export function Boundary({ children }: { children: ComponentChildren }): JSX.Element {
  const [error, retry] = useErrorBoundary();
  if (typeof WebAssembly === 'undefined') {
    return (
      <Intro title="This page needs WebAssembly">
        This browser has none, or has turned it off, as strict security modes do. Allow it for this
        site, or use another browser.
      </Intro>
    );
  }
  if (error === undefined) return <>{children}</>;
  return (
    <>
      <Intro title="This view has stopped">Your text, picture and index are as they were.</Intro>
      <Message title="It met an error." onRetry={retry}>
        {messageOf(error)}
      </Message>
    </>
  );
}
