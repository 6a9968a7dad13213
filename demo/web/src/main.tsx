// The page's frame: header, the three views, and what must outlive a change of view.

import { render, type JSX } from 'preact';
import { useState } from 'preact/hooks';
import './shared/base.css';
import { BatchView, SAMPLE_TEXT } from './batch/view.js';
import logo from './logo.svg';
import { MemoryView } from './memory/view.js';
import { builtInPicture } from './pad/picture-source.js';
import { PadView } from './pad/view.js';
import { toHash, useSettings, VIEWS } from './settings.js';
import { Alert } from './shared/widgets.js';

const VIEW_NAMES = { pad: 'Pad', memory: 'Memory', batch: 'Batch' };

function App(): JSX.Element {
  const { settings, update, linkFaults } = useSettings();
  const [picture, setPicture] = useState(builtInPicture);
  const [text, setText] = useState(SAMPLE_TEXT);
  const shared = { settings, update };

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
            >
              {VIEW_NAMES[view]}
            </a>
          ))}
        </nav>
        <code class="install">npm install tensordict-wasm</code>
      </header>
      <main>
        {linkFaults.length > 0 && (
          <Alert title="Part of this link could not be read, so defaults stand in for it.">
            {linkFaults.join(' ')}
          </Alert>
        )}
        {settings.view === 'pad' && (
          <PadView {...shared} picture={picture} onPicture={setPicture} />
        )}
        {settings.view === 'memory' && <MemoryView {...shared} />}
        {settings.view === 'batch' && <BatchView {...shared} text={text} onText={setText} />}
      </main>
      <footer>
        Every cell and figure here comes from the WebAssembly module, running in this tab. Your
        pictures and text stay in it.
      </footer>
    </>
  );
}

render(<App />, document.getElementById('app')!);
