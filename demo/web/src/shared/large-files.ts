// Fetches the large files that load only on request, and reports how far they are.

import { download } from 'demo-shared/download';
import { mebibytes } from './format.js';
import type { Report } from './task.js';

/** A server that compresses sends no usable Content-Length, so the caller gives `totalBytes`. */
export function downloadAll(
  urls: string[],
  totalBytes: number,
  signal: AbortSignal,
  report: Report,
): Promise<Blob[]> {
  let done = 0;
  const onBytes = (bytes: number): void => {
    done += bytes;
    const label = `Downloading: ${mebibytes(done)} of ${mebibytes(totalBytes)}`;
    report({ label, share: done / totalBytes });
  };
  onBytes(0);
  return Promise.all(urls.map((url) => download(url, { signal, onBytes })));
}
