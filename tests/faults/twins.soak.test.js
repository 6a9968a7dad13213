// Random programs on lazy stacks, tensorclasses and whole-batch strings, against dense dicts.
// For a longer search: PROPERTY_SEED=5 PROPERTY_RUNS=20000 npm test -- twins
import assert from 'node:assert/strict';
import { PROPERTY_RUNS, test } from '../support/index.js';
import { COPIES, EDITS, MOVES, RESHAPES, VIEWS, WRITES } from './twin-steps.js';
import { runTwins } from './twins.js';

const STEPS_PER_PROGRAM = 25;

test('every layout does what a dense dict does, and so do its views', () => {
  const { seed, numRuns } = PROPERTY_RUNS;
  const tally = new Set();
  for (let run = 0; run < 2 * numRuns; run++) runTwins(seed * 1e6 + run, STEPS_PER_PROGRAM, tally);

  const steps = Object.keys({ ...VIEWS, ...RESHAPES, ...MOVES, ...COPIES, ...EDITS, ...WRITES });
  const unmet = [...steps, 'SHAPE', 'KEY', 'DTYPE', 'INDEX'].filter((each) => !tally.has(each));
  assert.deepEqual(unmet, [], 'the programs are too tame');
});
