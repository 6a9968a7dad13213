// Keeps models from the Hugging Face hub in a folder. A file is checked before it is kept.
import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { download, downloadError } from './download.js';

const MINILM = {
  name: 'Xenova/all-MiniLM-L6-v2',
  size: '90 MB',
  files: ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'onnx/model.onnx'],
};

/** @param {number} processId */
function isRunning(processId) {
  try {
    return process.kill(processId, 0); // Signal 0 only asks.
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === 'EPERM';
  }
}

/**
 * Removes the partial files of processes that were ended while they wrote.
 * @param {string} folder
 */
async function removeLeftovers(folder) {
  for (const name of await readdir(folder)) {
    const writer = /\.(\d+)\.partial$/.exec(name)?.[1];
    if (writer && !isRunning(Number(writer))) await rm(join(folder, name), { force: true });
  }
}

/**
 * The file appears only once it is whole, so a broken one is never taken for it.
 * @param {string} path
 * @param {Parameters<typeof writeFile>[1]} contents
 */
export async function writeWhole(path, contents) {
  const partial = `${path}.${process.pid}.partial`;
  await mkdir(dirname(path), { recursive: true });
  await removeLeftovers(dirname(path));
  try {
    await writeFile(partial, contents);
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

/**
 * What the hub says of a file. Its own answer has the checksum, and the store that it redirects to
 * has not. A mirror that is a plain file server gives only the size.
 * @param {string} url
 * @returns {Promise<{ size?: string, checksum?: string }>}
 */
async function describeFile(url) {
  const request = { method: 'HEAD', headers: { 'accept-encoding': 'identity' } };
  let response = await fetch(url, { ...request, redirect: 'manual' });
  const isRedirect = response.headers.has('location');
  if (isRedirect && !response.headers.has('x-linked-etag')) response = await fetch(url, request);
  const { headers, ok, redirected } = response;
  const isFromHub = ok && !redirected && headers.has('x-repo-commit');
  const tag = headers.get('x-linked-etag') ?? (isFromHub ? headers.get('etag') : null);
  return {
    size: headers.get('x-linked-size') ?? (ok ? headers.get('content-length') : null) ?? undefined,
    checksum: tag?.match(/\b([\da-f]{64}|[\da-f]{40})\b/)?.[0],
  };
}

/**
 * The hub names a large file by its SHA-256, and a small one as git does.
 * @type {(file: Blob, checksum: string) => Promise<boolean>}
 */
async function hasChecksum(file, checksum) {
  const hash =
    checksum.length === 64
      ? createHash('sha256')
      : createHash('sha1').update(`blob ${file.size}\0`);
  for await (const chunk of file.stream()) hash.update(chunk);
  return hash.digest('hex') === checksum;
}

/** @type {(url: string, file: Blob) => Promise<void>} */
async function checkAgainstHub(url, file) {
  try {
    const { size, checksum } = await describeFile(url);
    if (!size && !checksum) throw new Error('the server states neither its size nor its checksum');
    if (size && file.size !== Number(size)) throw new Error(`${file.size} of ${size} bytes came`);
    if (checksum && !(await hasChecksum(file, checksum))) throw new Error('its checksum is wrong');
  } catch (error) {
    throw downloadError(url, error);
  }
}

/**
 * In a terminal, shows how much has come.
 * @type {(url: string, name: string) => Promise<Blob>}
 */
async function downloadWithProgress(url, name) {
  if (!process.stderr.isTTY) return download(url);
  const show = (/** @type {string} */ line) => process.stderr.write(`\r${line}\x1b[K`);
  let bytes = 0;
  const onBytes = (/** @type {number} */ count) => {
    bytes += count;
    show(`${name}: ${Math.round(bytes / 1e6)} MB`);
  };
  return download(url, { onBytes }).finally(() => show(''));
}

/** Downloads the files that the cache lacks, and gives the model's folder. */
export async function ensureModel({
  model = MINILM,
  hub = process.env.HF_ENDPOINT || 'https://huggingface.co',
  cache = join(homedir(), '.cache/tensordict-wasm/models'),
} = {}) {
  const folder = join(cache, model.name);
  const missing = model.files.filter(
    (name) => !statSync(join(folder, name), { throwIfNoEntry: false })?.size,
  );
  if (missing.length > 0) console.error(`Downloading ${model.name} (${model.size}) to ${folder}`);
  for (const name of missing) {
    const url = `${hub}/${model.name}/resolve/main/${name}`;
    const file = await downloadWithProgress(url, name);
    await checkAgainstHub(url, file);
    await writeWhole(join(folder, name), file.stream());
  }
  return folder;
}
