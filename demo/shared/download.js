// Fetches one file, in Node or in a browser.

/**
 * An error that names the address and the reason.
 * @param {string} url
 * @param {unknown} error
 */
export function downloadError(url, error) {
  const { message, cause } = /** @type {Error} */ (error);
  // Node says why in `cause`. A browser's TypeError says no more than "Failed to fetch".
  let reason =
    error instanceof TypeError ? 'the connection failed, so check that you are online' : message;
  if (cause instanceof Error && cause.message) reason = cause.message;
  return new Error(`cannot download ${url}: ${reason}`, { cause: error });
}

/**
 * @param {string} url
 * @param {{ signal?: AbortSignal, onBytes?: (count: number) => void }} [options]
 * @returns {Promise<Blob>}
 */
export async function download(url, { signal, onBytes } = {}) {
  try {
    const response = await fetch(url, { signal });
    if (!response.ok || !response.body) throw new Error(`the status is ${response.status}`);
    // A host's fallback page, or a network's sign-in page, answers for any address.
    if (response.headers.get('content-type')?.startsWith('text/html')) {
      throw new Error('the answer is a web page');
    }
    /** @type {TransformStream<Uint8Array, Uint8Array>} */
    const meter = new TransformStream({
      transform(chunk, controller) {
        onBytes?.(chunk.length);
        controller.enqueue(chunk);
      },
    });
    const file = await new Response(response.body.pipeThrough(meter)).blob();
    if (file.size === 0) throw new Error('the answer is empty');
    return file;
  } catch (error) {
    throw downloadError(url, error);
  }
}
