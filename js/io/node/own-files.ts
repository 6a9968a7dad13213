// Which files of a folder belong to the dict that was saved there. Only those are ever deleted.
import { TensorDictError } from '../../index.js';
import { countMembers, kindOf, readMeta, recordsOf, type Meta } from '../folder/meta.js';
import {
  DATA_EXTENSION,
  FIELDS_FOLDER,
  META,
  percentEncoded,
  PICKLED_FIELDS,
  PICKLED_ROWS,
  SOURCE_FOLDER,
} from '../folder/names.js';
import { diskFolder } from './disk-folder.js';
import { fs, paths, type Stats } from './system.js';

/** Python names here the classes that it has pickled. */
const PICKLED_CLASS_NAMES = 'json_types.json';

export interface Listing {
  /** What the folder's meta.json accounts for. Each folder among it has a listing of its own. */
  own: Map<string, { stats: Stats; inside: Listing | undefined }>;
  strangers: string[];
}

interface Names {
  files: string[];
  folders: string[];
}

/** A key counts under both of its spellings, since Python may have saved over a raw name. */
function namesOfEntries(meta: Meta): Names {
  const names: Names = { files: [], folders: [] };
  for (const [key, record] of recordsOf(meta)) {
    for (const stem of [key, percentEncoded(key)]) {
      if (record.type !== undefined) names.folders.push(stem);
      else names.files.push(stem + DATA_EXTENSION);
      if (record.is_nested) names.files.push(`${stem}.shape${DATA_EXTENSION}`);
    }
  }
  return names;
}

function namesListedBy(meta: Meta, found: readonly string[]): Names {
  const kind = kindOf(meta);
  if (kind === 'nonTensorStack' && meta.data !== undefined) {
    return { files: meta.data === PICKLED_ROWS ? [PICKLED_ROWS] : [], folders: [] };
  }
  if (kind === 'lazyStack' || kind === 'nonTensorStack') {
    const count = countMembers(meta, found);
    const isMember = (name: string): boolean => /^(0|[1-9]\d*)$/.test(name) && Number(name) < count;
    return { files: [], folders: found.filter(isMember) };
  }
  if (kind === 'subDict' || typeof meta.custom_op === 'string') {
    return { files: [], folders: [SOURCE_FOLDER] };
  }
  const isTensorclass = kind !== 'dict' && (!meta.shape || found.includes(FIELDS_FOLDER));
  return isTensorclass
    ? { files: [PICKLED_FIELDS, PICKLED_CLASS_NAMES], folders: [FIELDS_FOLDER] }
    : namesOfEntries(meta);
}

/** A meta.json that is missing, damaged, another program's or of a later version lists nothing. */
async function readOwnMeta(folder: string): Promise<Meta | undefined> {
  try {
    const meta = await readMeta(diskFolder(folder), []);
    return meta._type.startsWith('<class ') ? meta : undefined;
  } catch (error) {
    if (error instanceof TensorDictError) return undefined;
    throw error;
  }
}

export async function listFolder(folder: string): Promise<Listing> {
  const found = (await fs().readdir(folder)).sort();
  const meta = await readOwnMeta(folder);
  if (!meta) return { own: new Map(), strangers: found };
  const listed = namesListedBy(meta, found);
  const [files, folders] = [new Set(listed.files).add(META), new Set(listed.folders)];
  const listing: Listing = { own: new Map(), strangers: [] };
  for (const name of found) {
    const path = paths().join(folder, name);
    // A link is neither a file nor a folder here, since no save makes one.
    const stats = await fs().lstat(path);
    if (stats.isFile() && files.has(name)) {
      listing.own.set(name, { stats, inside: undefined });
    } else if (stats.isDirectory() && folders.has(name)) {
      listing.own.set(name, { stats, inside: await listFolder(path) });
    } else {
      listing.strangers.push(name);
    }
  }
  return listing;
}
