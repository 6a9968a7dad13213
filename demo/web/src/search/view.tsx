// The Search view: the whole trip, from lines of text to a ranked answer and a saved index.

import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { ViewProps } from '../settings.js';
import { CodeCard } from '../shared/code-card.js';
import { takeDroppedFiles } from '../shared/drops.js';
import { Intro } from '../shared/widgets.js';
import example from './example.mjs?raw';
import { openFiles } from './files.js';
import { IndexCard } from './index-card.js';
import { LinesCard } from './lines-card.js';
import { ModelCard } from './model-card.js';
import { QueryCard } from './query-card.js';
import './search.css';
import { readStoredIndex } from './stored-index.js';
import { WorkersCard } from './workers-card.js';

export function SearchView(props: ViewProps): JSX.Element {
  useLayoutEffect(() => void readStoredIndex(), []);
  useLayoutEffect(() => takeDroppedFiles(openFiles), []);
  return (
    <>
      <Intro title="Search your lines by meaning">
        A whole job, in this tab. The package batches and pads the lines for a model on several
        workers, pools its outputs, ranks them for a query, and saves them as a file.
      </Intro>
      <div class="workbench search">
        <div class="stack">
          <ModelCard />
          <LinesCard {...props} />
        </div>
        <div class="stack">
          <QueryCard />
          <WorkersCard />
          <IndexCard />
        </div>
      </div>
      <CodeCard
        packages={['onnxruntime-web', '@huggingface/tokenizers']}
        file="search.mjs"
        program={example}
        stress={/createBatcher\(|\.append\(|await save\(|\.topk\(|\.mean\(/}
      />
    </>
  );
}
