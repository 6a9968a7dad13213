// Pads one dict by one method. Linear memory never shrinks, so in a fresh Worker its final size
// is that method's true peak.

import { memory, TensorDict, zeros, type Tensor } from 'tensordict-wasm';
import { attempt } from '../shared/refusal.js';
import { serveJob } from '../shared/worker.js';
import { EXTRA_STEPS, ROWS, STEPS } from './experiment.js';
import type { Arena, Block, Experiment, Measurement, Method } from './experiment.js';

const PAD_SIZE = [0, 0, 0, EXTRA_STEPS];

/** Each pads `td`, and adds any other dict that it makes to `dicts`. */
const PAD_BY: Record<Method, (td: TensorDict, dicts: TensorDict[]) => void> = {
  outOfPlace: (td, dicts) => dicts.push(td.pad(PAD_SIZE)),
  inPlace: (td) => td.pad(PAD_SIZE, { inplace: true }),
  leafByLeaf: (td, dicts) => {
    const padded = new TensorDict({}, { batchSize: [ROWS, STEPS + EXTRA_STEPS] });
    dicts.push(padded);
    for (const [name, leaf] of leavesOf(td)) {
      padded.set(name, leaf.pad(PAD_SIZE));
      td.delete(name);
    }
  },
};

function leavesOf(td: TensorDict): [string, Tensor][] {
  return td.entries() as [string, Tensor][];
}

const isPadded = (leaf: Tensor): boolean => leaf.shape[1] > STEPS;

/** Fills a leaf with values that count up from its letter, so that no two places look alike. */
function fill(name: string, leaf: Tensor): void {
  const first = name.charCodeAt(0);
  leaf.borrow((view) => {
    for (let i = 0; i < view.length; i++) view[i] = first + i;
  });
}

/** Whether a leaf still counts up as it was filled, with zeros after each row's own steps. */
function holdsItsValues(name: string, leaf: Tensor): boolean {
  const [, steps, features] = leaf.shape;
  const [rowLength, filled] = [steps * features, STEPS * features];
  return leaf.borrow((view) => {
    for (let row = 0; row < ROWS; row++) {
      const first = name.charCodeAt(0) + row * filled;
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
    owners.set(id, { name, padded: isPadded(leaf) });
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

serveJob(({ method, bytes, shares, maxBytes }: Experiment): Measurement => {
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
  const { refusal } = attempt(() => PAD_BY[method](td, dicts));
  const leaves = dicts.flatMap(leavesOf);
  return {
    before,
    after: survey(dicts),
    refusal,
    leaves: shares.length,
    paddedLeaves: leaves.filter(([, leaf]) => isPadded(leaf)).length,
    verified:
      new Set(leaves.map(([name]) => name)).size === shares.length &&
      leaves.every(([name, leaf]) => holdsItsValues(name, leaf)),
  };
});
