// The page's one index, and its copy in the browser's storage, which all tabs share.
//
// Storage holds the index in parts. A part is written once and never changed, so no tab can write
// over another's lines. Lines are stored before they are shown, so a reload loses none that were.

import { delMany, getMany, keys } from 'idb-keyval';
import { messageOf } from '../shared/format.js';
import { tell } from '../shared/messages.js';
import { database, State, store } from '../shared/state.js';
import { readIndexFile } from './index-file.js';
import { LineIndex, type Rows } from './line-index.js';

/** Every part's key starts with this. A part is `Rows`, or a safetensors file in a Blob. */
const NAME = 'search index';

/** It is set anew after each change to the index, and is null until storage has been read. */
export const current = new State<{ index: LineIndex } | null>(null);

let index: LineIndex | undefined;
/** The keys of the stored parts that this tab has read or written. */
const knownParts = new Set<string>();
/** Parts that are shown, but that the browser has refused to store so far. */
const unstored: Rows[] = [];
const otherTabs = new BroadcastChannel(NAME);
let lastChange: Promise<unknown> = Promise.resolve();

/** Runs one change to the index at a time, and shows its result. */
function change<Result>(work: (index: LineIndex) => Promise<Result>): Promise<Result> {
  const result = lastChange.then(async () => {
    index ??= new LineIndex();
    try {
      return await work(index);
    } finally {
      current.set({ index });
    }
  });
  lastChange = result.catch(() => {}); // The caller hears of a failure, and the next change runs.
  return result;
}

async function storedKeys(): Promise<string[]> {
  try {
    return (await keys<string>(database)).filter((key) => key.startsWith(NAME));
  } catch {
    // A browser that refuses storage has nothing to restore. The first write reports it.
    return [...knownParts];
  }
}

/** Brings this tab's index up to date with what is stored. */
export function readStoredIndex(): Promise<void> {
  return change(async (index) => {
    const stored = new Set(await storedKeys());
    const wasCleared = [...knownParts].some((key) => !stored.has(key));
    if (wasCleared) {
      index.clear();
      knownParts.clear();
      for (const part of unstored) index.add(part);
    }
    const unread = [...stored].filter((key) => !knownParts.has(key));
    if (unread.length === 0) return;
    const parts = await getMany<Rows | Blob | null | undefined>(unread, database);
    for (const [place, part] of parts.entries()) {
      knownParts.add(unread[place]);
      try {
        if (part) index.add(part instanceof Blob ? await readIndexFile(part) : part);
      } catch (error) {
        tell({ title: 'Part of the stored index could not be read.', detail: messageOf(error) });
      }
    }
  });
}
otherTabs.onmessage = () => void (index && readStoredIndex());

/** Takes the oldest first, so the warning of a refusal lasts until every line is stored. */
async function storeParts(): Promise<void> {
  while (unstored.length > 0) {
    const key = `${NAME} ${Date.now()} ${Math.random()}`;
    if (!(await store(NAME, unstored[0], key))) return;
    knownParts.add(key);
    unstored.shift();
  }
}

/** Stores and then shows the rows that the index lacks. Gives their number. */
export function addToIndex(rows: Rows): Promise<number> {
  return change(async (index) => {
    const fresh = index.lacking(rows);
    if (fresh.text.length === 0) return 0;
    unstored.push(fresh);
    await storeParts();
    index.add(fresh);
    otherTabs.postMessage('changed');
    return fresh.text.length;
  });
}

/** Removes the lines that this tab shows, and none that another has added meanwhile. */
export function clearIndex(): Promise<void> {
  return change(async (index) => {
    if (knownParts.size > 0) await delMany([...knownParts], database);
    knownParts.clear();
    unstored.length = 0;
    index.clear();
    otherTabs.postMessage('changed');
  });
}
