// Every call in a full arena, which is given back a little at a time until the call fits.
import assert from 'node:assert/strict';
import { memory, scope, zeros } from 'tensordict-wasm';
import { freshArena, linearBytes, PAGE } from '../api/support.js';
import { checkEach, failsWith, live, test } from '../support/index.js';
import { CALLS, fillSlots, observe, outcomeOf } from './calls.js';

const SPARE = 40;
const NEVER_ALLOCATE =
  /^(?:dict|tensor)\.(?:get|entries|pop|delete)$|\.(?:to(?:List|Object|TypedArray|String|Transferable)|keys|has|dispose|members)$/;

const bytes = (count) => zeros([count], { dtype: 'uint8' });

function makeUntilRefused(make, code) {
  const made = [];
  for (;;) {
    try {
      made.push(make());
    } catch (error) {
      failsWith(code)(error);
      return made;
    }
  }
}

/** Takes every byte and every node. Returns crumbs to dispose: nodes, small tensors and slabs. */
function fillArena(code) {
  const tensors = Array.from({ length: SPARE }, () => bytes(16));
  // Each is room for one more slab of the core's own records.
  const slabs = Array.from({ length: 4 }, () => bytes(PAGE / 2));
  const view = () => tensors[0].view([16]);
  const nodes = Array.from({ length: SPARE }, view);
  for (let size = PAGE; size >= 16; size /= 8) makeUntilRefused(() => bytes(size), code);
  makeUntilRefused(view, code);
  return { nodes, tensors, slabs };
}

function checkCall(call, choose, { code, confine, order }) {
  const expected = outcomeOf(call, choose);
  freshArena();
  const [receiver, args] = [call.receiver(), fillSlots(call.args(), choose)];
  const before = observe([receiver, args]);
  confine(() => {
    const crumbs = order(fillArena(code));
    for (const [refusals, crumb] of crumbs.entries()) {
      const alive = live();
      try {
        const result = call.run(receiver, args);
        assert.ok(refusals > 0 || live().liveNodes <= alive.liveNodes, 'the arena was not full');
        return assert.deepEqual(observe([result, receiver]), expected);
      } catch (error) {
        failsWith(code)(error);
        assert.doesNotMatch(call.label, NEVER_ALLOCATE);
        assert.deepEqual([live(), observe([receiver, args])], [alive, before]);
        crumb.dispose();
      }
    }
    assert.fail('it never fitted');
  });
}

function underCap(body) {
  memory.configure({ maxBytes: linearBytes() + 2 * PAGE });
  try {
    body();
  } finally {
    memory.configure({ maxBytes: Infinity });
  }
}

const SHORTAGES = {
  'under a cap, with nodes coming back first': {
    code: 'OUT_OF_MEMORY',
    confine: underCap,
    order: ({ nodes, tensors, slabs }) => [...nodes, slabs.pop(), ...tensors, ...slabs],
  },
  'during a loan, with storage coming back first': {
    code: 'BORROWED',
    confine: (body) => bytes(1).borrow(body, { reserve: 2 * PAGE }),
    order: ({ tensors, slabs }) => [...tensors.reverse(), ...slabs],
  },
};

const outOfPlace = (_, valid, name) => (name === 'inplace' ? false : valid);

function canWorkInPlace(call) {
  return scope(() => fillSlots(call.args()).some((arg) => arg?.inplace));
}

const CASES = [
  ...CALLS.map((call) => ({ call })),
  ...CALLS.filter(canWorkInPlace).map((call) => ({ call, choose: outOfPlace })),
];

for (const [when, shortage] of Object.entries(SHORTAGES)) {
  test(`${when}, a call is refused with no change and no leak, until it is right`, () => {
    checkEach(
      CASES,
      ({ call, choose }) => checkCall(call, choose, shortage),
      ({ call, choose }) => `${call.label}${choose ? ' out of place' : ''}`,
    );
  });
}
