// Files and folders that are dropped on the page.

import { messageOf, plural } from './format.js';
import { tell } from './messages.js';

const MAX_FILES = 1000;

type OnFiles = (files: File[]) => Promise<void>;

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

async function openDropped({ items }: DataTransfer, onFiles: OnFiles): Promise<void> {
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
  await onFiles(files);
}

/** Takes files that are dropped anywhere, which the browser would open in place of the page. */
export function takeDroppedFiles(onFiles: OnFiles): () => void {
  const listening = new AbortController();
  const take = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    if (event.type === 'drop') void openDropped(event.dataTransfer, onFiles);
  };
  addEventListener('dragover', take, { signal: listening.signal });
  addEventListener('drop', take, { signal: listening.signal });
  return () => listening.abort();
}
