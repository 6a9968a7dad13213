// The files that come in, by a button or by a drop, and the one that goes out.

import { checkSize, messageOf, MiB, plural } from '../shared/format.js';
import { tell, type Outcome } from '../shared/messages.js';
import { checkModel, looksLikeIndex, readIndexFile } from './index-file.js';
import type { LineIndex } from './line-index.js';
import { whenReady } from './model.js';
import { takeTextFiles } from './source.js';
import { addToIndex } from './stored-index.js';

const MAX_INDEX_BYTES = 256 * MiB;
const MAX_FILES = 1000;

async function openIndex(file: File): Promise<Outcome> {
  try {
    checkSize(file, MAX_INDEX_BYTES);
  } catch (error) {
    return { title: 'The index stays as it was.', detail: messageOf(error) };
  }
  try {
    const rows = await readIndexFile(file);
    const running = await whenReady();
    if (!running)
      throw new Error('start the model first, which checks that the vectors are its own');
    await checkModel(rows, running);
    const added = plural(await addToIndex(rows), 'new one');
    return {
      title: `${file.name} has ${plural(rows.text.length, 'line')}. Added ${added}.`,
      isGood: true,
    };
  } catch (error) {
    const reason = messageOf(error).replace(/^load: /, '');
    const detail = `${file.name} did not open as an index: ${reason}.`;
    return { title: 'The index stays as it was.', detail };
  }
}

/** Opens each file as an index or as text, by what it holds, unless `areIndexes` says so. */
export async function openFiles(files: File[], { areIndexes = false } = {}): Promise<void> {
  tell();
  const texts: File[] = [];
  const outcomes: Outcome[] = [];
  for (const file of files) {
    // A file that cannot be read at all is reported with the texts.
    const isIndex = areIndexes || (await looksLikeIndex(file).catch(() => false));
    if (isIndex) outcomes.push(await openIndex(file));
    else texts.push(file);
  }
  tell(...outcomes, ...(await takeTextFiles(texts)));
}

/** Adds a file, or the files in a folder but for hidden ones, to `found`. */
async function collectFiles(entry: FileSystemEntry, found: File[]): Promise<void> {
  if (found.length > MAX_FILES) return;
  if (entry.isFile) {
    found.push(await new Promise((...settle) => (entry as FileSystemFileEntry).file(...settle)));
    return;
  }
  // A reader gives a folder's entries a few at a time, and then none.
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((...settle) => reader.readEntries(...settle));
    if (some.length === 0) return;
    for (const each of some) if (!each.name.startsWith('.')) await collectFiles(each, found);
  }
}

async function openDropped({ items }: DataTransfer): Promise<void> {
  // The items are gone once the event has been handled.
  const dropped = [...items].map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
  const files: File[] = [];
  try {
    for (const each of dropped) {
      if (each instanceof File) files.push(each);
      else if (each) await collectFiles(each, files);
    }
    if (files.length === 0) throw new Error('There is no file in it.');
    if (files.length > MAX_FILES) throw new Error(`It has over ${plural(MAX_FILES, 'file')}.`);
  } catch (error) {
    return tell({ title: 'What you dropped was not read.', detail: messageOf(error) });
  }
  await openFiles(files);
}

/** Takes files that are dropped anywhere, which the browser would open in place of the page. */
export function takeDroppedFiles(): () => void {
  const listening = new AbortController();
  const take = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    if (event.type === 'drop') void openDropped(event.dataTransfer);
  };
  addEventListener('dragover', take, { signal: listening.signal });
  addEventListener('drop', take, { signal: listening.signal });
  return () => listening.abort();
}

export async function downloadIndex(index: LineIndex): Promise<void> {
  const href = URL.createObjectURL(await index.toBlob());
  Object.assign(document.createElement('a'), { href, download: 'index.safetensors' }).click();
  // The browser reads the file after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
