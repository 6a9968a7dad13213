// The names that Python's tensordict uses in a saved folder.

export const META = 'meta.json';
export const DATA_EXTENSION = '.memmap';
/** Python pickles here what JSON cannot hold. */
export const PICKLED_FIELDS = 'other.pickle';
export const PICKLED_ROWS = 'pickle.pkl';
/** The folder of a tensorclass's entries, and that of the dict which a view looks at. */
export const FIELDS_FOLDER = '_tensordict';
export const SOURCE_FOLDER = '_source';

export const FORMAT_VERSION = 1;

/** A dict's meta.json has these beside its entries, so no entry can have them as its key. */
export const RESERVED_KEYS = ['shape', 'device', '_type'];

export const CLASSES = {
  dict: { module: '_td', name: 'TensorDict' },
  subDict: { module: '_td', name: '_SubTensorDict' },
  lazyStack: { module: '_lazy', name: 'LazyStackedTensorDict' },
  nonTensor: { module: 'tensorclass', name: 'NonTensorData' },
  nonTensorStack: { module: 'tensorclass', name: 'NonTensorStack' },
};

export type Kind = keyof typeof CLASSES;

/** The name that Python gives the file or the folder of a key. */
export function percentEncoded(key: string): string {
  if (key === '') return '%';
  if (key === '.' || key === '..') return '%2E'.repeat(key.length);
  return key.replace(/[^!-~\x80-\uFFFF]|[/\\<>:"|?*%]/g, (character) => {
    return `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  });
}
