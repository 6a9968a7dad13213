// A saved folder, on a disk or in a zip, and what its meta.json says.
import { about, blaming, expect, failAt, type Path } from '../errors.js';
import { decodeText, isObject, isSize, parseJson, type JsonObject } from '../json.js';
import { checkHeaderBytes } from '../limits.js';
import { parsePythonJson } from '../python-json.js';
import type { ByteReader } from '../reader.js';
import { CLASSES, FORMAT_VERSION, META, RESERVED_KEYS, type Kind } from './names.js';

export interface SavedFile {
  size: number;
  /** Lends `use` the file's bytes. */
  read<T>(use: (reader: ByteReader) => Promise<T>): Promise<T>;
}

/** A name may have slashes, since Python once wrote a dict under the key 'a/b' as two folders. */
export interface SavedFolder<File extends SavedFile = SavedFile> {
  /** The same for one folder, however it was reached. */
  id: string;
  names(): Promise<string[]>;
  file(name: string): Promise<File | undefined>;
  folder(name: string): Promise<SavedFolder<File> | undefined>;
}

export type Meta = JsonObject & { _type: string };

/**
 * Our first release wrote JavaScript's JSON, in which a long run of digits is a number and not an
 * integer. Such a file is just what JSON.stringify gives, and names no version.
 */
function parseMeta(text: string): unknown {
  const meta = parsePythonJson(META, text);
  if (!/\d{16}/.test(text) || /"_format_version":\d/.test(text)) return meta;
  try {
    const plain = parseJson(META, text);
    return JSON.stringify(plain) === text ? plain : meta;
  } catch {
    return meta;
  }
}

export async function readMeta(folder: SavedFolder, path: Path): Promise<Meta> {
  const file = await blaming(path, folder.file(META));
  if (!file) failAt(path, 'FORMAT', `the folder has no ${META}, so it is not a saved tensordict`);
  checkHeaderBytes(`a ${META}`, file.size);
  const parse = async (reader: ByteReader): Promise<unknown> =>
    parseMeta(decodeText(META, await reader.take(file.size)));
  const meta = await blaming(path, file.read(parse));
  expect(isObject(meta) && typeof meta._type === 'string', `a _type in ${META}${about(path)}`);
  const { _format_version: version } = meta;
  if (isSize(version) && version > FORMAT_VERSION) {
    const versions = `is ${version}, and this release reads up to ${FORMAT_VERSION}`;
    failAt(path, 'FORMAT', `the _format_version of ${META} ${versions}; update tensordict-wasm`);
  }
  return meta as Meta;
}

/** Undefined for a class of the user's. `_class` stays the same when Python moves a class. */
export function kindOf(meta: Meta): Kind | undefined {
  return (Object.keys(CLASSES) as Kind[]).find(
    (kind) => meta._type === typeText(kind) || meta._class === classText(kind),
  );
}

export function typeText(kind: Kind): string {
  return `<class 'tensordict.${CLASSES[kind].module}.${CLASSES[kind].name}'>`;
}

export function classText(kind: Kind): string {
  return `tensordict:${CLASSES[kind].name}`;
}

/** The record of each of a dict's entries. One with a `type` is a folder, and the others are files. */
export function recordsOf(meta: Meta): [string, JsonObject][] {
  return Object.entries(meta).filter(
    (pair): pair is [string, JsonObject] => !RESERVED_KEYS.includes(pair[0]) && isObject(pair[1]),
  );
}

/** Python leaves old members behind when it saves over a longer stack, and then says how many count. */
export function countMembers({ num_members: count }: Meta, names: readonly string[]): number {
  return isSize(count) ? count : names.filter((name) => /^\d+$/.test(name)).length;
}
