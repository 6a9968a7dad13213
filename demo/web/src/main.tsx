// The page's frame: the header, the current view inside the failure boundary, and the footer.

import { render, type JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import './shared/base.css';
import { BatchView } from './batch/view.js';
import logo from './logo.svg';
import { MemoryView } from './memory/view.js';
import { PadView } from './pad/view.js';
import { SearchView } from './search/view.js';
import { followUrl, link, toHash, update, VIEWS, writeUrl } from './settings.js';
import { Boundary } from './shared/boundary.js';
import { INSTALL } from './shared/code-card.js';
import { Message, Outcomes, tell } from './shared/messages.js';
import { restoreKeptStates, storageFaults, useValue } from './shared/state.js';

const PAGES = {
  pad: { name: 'Pad', View: PadView },
  memory: { name: 'Memory', View: MemoryView },
  batch: { name: 'Batch', View: BatchView },
  search: { name: 'Search', View: SearchView },
};

function App(): JSX.Element {
  const { settings, faults } = useValue(link);
  const unstored = useValue(storageFaults);
  const { name, View } = PAGES[settings.view];
  useLayoutEffect(() => {
    document.title = `${name} · tensordict-wasm`;
    tell();
  }, [name]);

  return (
    <>
      <header class="masthead">
        <p class="brand">
          <img src={logo} alt="" width="22" height="22" />
          tensordict-wasm
        </p>
        <nav aria-label="Views">
          {VIEWS.map((view) => (
            <a
              key={view}
              href={toHash({ ...settings, view })}
              aria-current={view === settings.view ? 'page' : undefined}
              onClick={writeUrl}
            >
              {PAGES[view].name}
            </a>
          ))}
        </nav>
        <code class="install">{INSTALL}</code>
      </header>
      <main>
        {faults.length > 0 && (
          <Message title="Part of this link could not be read, so defaults stand in for it.">
            {faults.join(' ')}
          </Message>
        )}
        {Object.entries(unstored).map(([what, reason]) => (
          <Message
            key={what}
            title={`The browser did not store the ${what}, so a reload loses it.`}
          >
            {reason}
          </Message>
        ))}
        <Outcomes />
        <Boundary key={settings.view}>
          <View settings={settings} update={update} />
        </Boundary>
      </main>
      <footer>
        Every cell and figure here comes from the WebAssembly module, running in this tab. Your
        pictures and text stay in this browser.
      </footer>
    </>
  );
}

followUrl();
void restoreKeptStates().then(() => render(<App />, document.getElementById('app')!));
