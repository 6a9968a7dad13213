// What the Memory view says of each operation.

import type { Settings } from '../settings.js';
import { DELETED_ROW, ROWS, type Method, type Operation } from './experiment.js';

export const METHOD_NAMES: Record<Method, string> = {
  outOfPlace: 'Out of place',
  leafByLeaf: 'Leaf by leaf',
  inPlace: 'In place',
};

export interface Wording {
  name: string;
  hint: string;
  /** What a leaf is after the operation. */
  changed: string;
  done: string;
  how: Record<Method, string>;
  caps: Record<Settings['cap'], string>;
}

const NO_CAP = 'Set a cap, as a phone would, and see who still fits.';

export const WORDING: Record<Operation, Wording> = {
  pad: {
    name: 'Pad',
    hint: 'Every row of every leaf gets longer.',
    changed: 'padded',
    done: 'Padded',
    how: {
      outOfPlace: 'Builds a second dict beside the first.',
      leafByLeaf: 'Pads a copy of one leaf, frees the old, repeats.',
      inPlace: 'Grows once, then slides the rows apart.',
    },
    caps: {
      none: NO_CAP,
      snug: 'Room for the result, but not for two copies.',
      tight: 'Too little for the result. Does the data survive?',
    },
  },
  delete: {
    name: 'Delete a row',
    hint: `td.deleteRows([${DELETED_ROW}]) takes one of ${ROWS} rows out of every leaf.`,
    changed: 'shortened',
    done: 'Deleted',
    how: {
      outOfPlace: 'Copies the other rows to a second dict.',
      leafByLeaf: 'Copies one leaf’s other rows, frees the old, repeats.',
      inPlace: 'Slides the later rows over the gap.',
    },
    caps: {
      none: NO_CAP,
      snug: 'Room for the data, but not for two copies.',
      tight: 'Memory is nearly full. Can a row still be deleted?',
    },
  },
};
