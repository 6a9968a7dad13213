// The files that come in, by a button or by a drop, and the one that goes out.

import { checkSize, messageOf, MiB, plural } from '../shared/format.js';
import { tell, type Outcome } from '../shared/messages.js';
import { checkModel, looksLikeIndex, readIndexFile } from './index-file.js';
import type { LineIndex } from './line-index.js';
import { whenReady } from './model.js';
import { takeTextFiles } from './source.js';
import { addToIndex } from './stored-index.js';

const MAX_INDEX_BYTES = 256 * MiB;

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

export async function downloadIndex(index: LineIndex): Promise<void> {
  const href = URL.createObjectURL(await index.toBlob());
  Object.assign(document.createElement('a'), { href, download: 'index.safetensors' }).click();
  // The browser reads the file after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
