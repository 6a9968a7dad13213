// Changes one dict by one method. Linear memory never shrinks, so in a fresh Worker its final size
// is that method's true peak.

import { memory, TensorDict, zeros, type Tensor } from 'tensordict-wasm';
import { attempt } from '../shared/refusal.js';
import { serveJob } from '../shared/worker.js';
import { DELETED_ROW, EXTRA_STEPS, ROWS, STEPS } from './experiment.js';
import type { Arena, Block, Experiment, Measurement, Method, Operation } from './experiment.js';

const PAD_SIZE = [0, 0, 0, EXTRA_STEPS];

const KEPT_ROWS = [...Array(ROWS).keys()].filter((row) => row !== DELETED_ROW);

interface Change {
  /** The result's. */
  batchSize: number[];
  copy: (input: Tensor | TensorDict) => Tensor | TensorDict;
  inPlace: (td: TensorDict) => void;
}

const CHANGES: Record<Operation, Change> = {
  pad: {
    batchSize: [ROWS, STEPS + EXTRA_STEPS],
    copy: (input) => input.pad(PAD_SIZE),
    inPlace: (td) => td.pad(PAD_SIZE, { inplace: true }),
  },
  delete: {
    batchSize: [ROWS - 1, STEPS],
    copy: (input) => input.indexSelect(0, KEPT_ROWS),
    inPlace: (td) => td.deleteRows([DELETED_ROW]),
  },
};

/** Each makes the change to `td`, and adds any other dict that it makes to `dicts`. */
const CHANGE_BY: Record<Method, (change: Change, td: TensorDict, dicts: TensorDict[]) => void> = {
  outOfPlace: ({ copy }, td, dicts) => dicts.push(copy(td) as TensorDict),
  inPlace: ({ inPlace }, td) => inPlace(td),
  leafByLeaf: ({ copy, batchSize }, td, dicts) => {
    const result = new TensorDict({}, { batchSize });
    dicts.push(result);
    for (const [name, leaf] of leavesOf(td)) {
      result.set(name, copy(leaf));
      td.delete(name);
    }
  },
};

function leavesOf(td: TensorDict): [string, Tensor][] {
  return td.entries() as [string, Tensor][];
}

const isChanged = ({ shape }: Tensor): boolean => shape[0] !== ROWS || shape[1] !== STEPS;

/** Fills a leaf with values that count up from its letter, so that no two places look alike. */
function fill(name: string, leaf: Tensor): void {
  const first = name.charCodeAt(0);
  leaf.borrow((view) => {
    for (let i = 0; i < view.length; i++) view[i] = first + i;
  });
}

/** Whether each row that is left counts up as it was filled, with zeros after its own steps. */
function holdsItsValues(name: string, leaf: Tensor): boolean {
  const [rows, steps, features] = leaf.shape;
  const [rowLength, filled] = [steps * features, STEPS * features];
  return leaf.borrow((view) => {
    for (let row = 0; row < rows; row++) {
      const first = name.charCodeAt(0) + (rows < ROWS ? KEPT_ROWS[row] : row) * filled;
      for (let i = 0; i < rowLength; i++) {
        if (view[row * rowLength + i] !== (i < filled ? first + i : 0)) return false;
      }
    }
    return true;
  });
}

function survey(dicts: TensorDict[]): Arena {
  const owners = new Map<number | undefined, Block['leaf']>();
  for (const [name, leaf] of dicts.flatMap(leavesOf)) {
    // Blocks carry no names, but during a loan the leaf's block is the one marked as lent.
    const id = leaf.borrow(() => memory.blocks().find((block) => block.lent)?.id);
    owners.set(id, { name, changed: isChanged(leaf) });
  }
  return {
    linearBytes: memory.stats().linearBytes,
    blocks: memory.blocks().map(({ id, kind, offset, byteLength }) => ({
      offset,
      byteLength,
      leaf: kind === 'tensor' ? owners.get(id) : undefined,
    })),
  };
}

serveJob(({ operation, method, bytes, shares, maxBytes }: Experiment): Measurement => {
  memory.configure({ maxBytes });
  const td = new TensorDict({}, { batchSize: [ROWS, STEPS] });
  const featuresPerShare = bytes / 16 / (ROWS * STEPS * Int32Array.BYTES_PER_ELEMENT);
  shares.forEach((share, index) => {
    const name = String.fromCharCode('a'.charCodeAt(0) + index);
    const leaf = zeros([ROWS, STEPS, share * featuresPerShare], { dtype: 'int32' });
    fill(name, leaf);
    td.set(name, leaf);
  });

  const dicts = [td];
  const before = survey(dicts);
  const { refusal } = attempt(() => CHANGE_BY[method](CHANGES[operation], td, dicts));
  const leaves = dicts.flatMap(leavesOf);
  return {
    before,
    after: survey(dicts),
    refusal,
    leaves: shares.length,
    changedLeaves: leaves.filter(([, leaf]) => isChanged(leaf)).length,
    verified:
      new Set(leaves.map(([name]) => name)).size === shares.length &&
      leaves.every(([name, leaf]) => holdsItsValues(name, leaf)),
  };
});
