// The third step: a query, and the lines that are nearest to it, ranked as it is typed.

import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { messageOf, plural } from '../shared/format.js';
import { kept, useValue } from '../shared/state.js';
import { Bar, Card } from '../shared/widgets.js';
import { MAX_LINE_CHARACTERS } from './embedder.js';
import type { Embedded, Match } from './line-index.js';
import { loading, ready } from './model.js';
import { current } from './stored-index.js';

const SHOWN_MATCHES = 5;
const SHOWN_CHARACTERS = 300;

const query = kept('query', 'my laptop is sluggish');

/** The latest query that has its vector. One that is overtaken by more typing is dropped. */
function useEmbedded(text: string): Embedded | undefined {
  const queries = useValue(ready)?.queries;
  const [embedded, setEmbedded] = useState<Embedded>();
  useLayoutEffect(() => {
    if (!queries || text === '') return setEmbedded(undefined);
    const controller = new AbortController();
    const { signal } = controller;
    queries.submit(text, { signal }).then(setEmbedded, (error: unknown) => {
      const isWanted = !signal.aborted && ready.value?.queries === queries;
      if (isWanted) loading.stop(messageOf(error));
    });
    return () => controller.abort();
  }, [queries, text]);
  return embedded;
}

function MatchRow({ text, score }: Match): JSX.Element {
  const [isWhole, setWhole] = useState(false);
  const isLong = text.length > SHOWN_CHARACTERS;
  // The cut must not fall between the halves of one character.
  const start = `${text.slice(0, SHOWN_CHARACTERS).replace(/\p{Surrogate}$/u, '')}…`;
  return (
    <li>
      <div>
        <span class="figure">{score.toFixed(3)}</span>
        <Bar parts={{ needed: Math.min(score, 1) }} />
      </div>
      <div>
        <p dir="auto">{isLong && !isWhole ? start : text}</p>
        {isLong && (
          <button class="button" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
            {isWhole ? 'Show less' : 'Show all'}
          </button>
        )}
      </div>
    </li>
  );
}

export function QueryCard(): JSX.Element {
  const text = useValue(query);
  const shown = useValue(current);
  const isReady = useValue(ready) !== null;
  const isTooLong = text.length > MAX_LINE_CHARACTERS;
  const embedded = useEmbedded(isTooLong ? '' : text.trim());
  const size = shown?.index.size ?? 0;
  const matches = useMemo(
    () => (embedded && shown && size > 0 ? shown.index.rank(embedded.vector, SHOWN_MATCHES) : []),
    [embedded, shown, size],
  );

  let status = `The nearest of ${plural(size, 'line')}, by cosine.`;
  if (text.trim() === '') status = `Type to rank ${plural(size, 'line')}.`;
  if (size === 0) status = 'The index is empty. Add some lines, or open an index.';
  if (isTooLong) status = `A query may have ${plural(MAX_LINE_CHARACTERS, 'character')} at most.`;
  if (!isReady) status = 'A query needs the model.';
  return (
    <Card title="3. Search by meaning">
      <div>
        <label class="label" for="query">
          Query
        </label>
        <input
          id="query"
          type="search"
          class="field query"
          autocomplete="off"
          aria-describedby="query-status"
          value={text}
          onInput={(event) => query.set(event.currentTarget.value)}
        />
        <p id="query-status" class="hint">
          {status}
        </p>
      </div>
      {matches.length > 0 && (
        <ol class="matches" aria-label="Nearest lines" aria-busy={embedded?.text !== text.trim()}>
          {matches.map((match) => (
            <MatchRow key={match.text} {...match} />
          ))}
        </ol>
      )}
    </Card>
  );
}
