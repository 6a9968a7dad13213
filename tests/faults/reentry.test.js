// Getters, proxies and callbacks that use the library while one of its calls is under way.
import assert from 'node:assert/strict';
import { lazyStack, memory, scope, tensor, TensorDict, zeros } from 'tensordict-wasm';
import { detach, dict, freshArena, inplace, linearBytes, PAGE, refuses } from '../api/support.js';
import { checkEach, failsWith, scopedTest, test } from '../support/index.js';
import { CALLS, fillSlots, observe, outcomeOf } from './calls.js';

// A non-tensor's value is held, not read.
const READING_CALLS = CALLS.filter(({ name }) => !String(name).startsWith('nonTensor'));
const labelOf = ({ label }) => label;

/** `value`, calling `onTouch` whenever anything in it is read or called. */
function spy(value, onTouch) {
  const isSpied = Array.isArray(value) || value?.constructor === Object;
  if (typeof value === 'function') return (...args) => (onTouch(), value(...args));
  if (!isSpied) return value;
  const trap =
    (name) =>
    (...args) => {
      onTouch();
      const result = Reflect[name](...args);
      return name === 'get' && Object.hasOwn(value, args[1]) ? spy(result, onTouch) : result;
    };
  const TRAPS = ['get', 'has', 'ownKeys', 'getPrototypeOf'];
  return new Proxy(value, Object.fromEntries(TRAPS.map((name) => [name, trap(name)])));
}

function spiedArguments(call, onTouch) {
  return fillSlots(call.args()).map((arg) => spy(arg, onTouch));
}

/** Runs the call once for each time it touches an argument, doing `act` at that touch only. */
function atEachTouch(call, act, check) {
  // It ends with a run that has too few touches to reach the target.
  for (let target = 0, touches = 0; target <= touches; target++) {
    touches = 0;
    scope(() => {
      const receiver = call.receiver();
      const args = spiedArguments(call, () => touches++ === target && act(receiver));
      check(
        () => call.run(receiver, args),
        receiver,
        () => touches > target,
      );
    });
  }
}

test('calls that come back in, and grow memory, change no result', () => {
  const check = (call) => {
    const expected = outcomeOf(call);
    freshArena();
    const interfere = () => {
      if (!memory.blocks().some(({ lent }) => lent)) memory.reserve(linearBytes());
      scope(
        () =>
          void dict({ x: [[9], [9]] })
            .pad([3, 4], { value: 5n })
            .transpose(0, 0),
      );
    };
    const receiver = call.receiver();
    assert.deepEqual(
      observe([call.run(receiver, spiedArguments(call, interfere)), receiver]),
      expected,
    );
  };
  checkEach(READING_CALLS, check, labelOf);
});

test('a receiver disposed at any moment gives DISPOSED, though its place is taken', () => {
  const replace = (receiver) => {
    receiver.dispose();
    lazyStack([{ intruder: zeros([7]) }]);
  };
  const check = (call) =>
    atEachTouch(call, replace, (run, _, wasTouched) => {
      try {
        run();
      } catch (error) {
        return failsWith('DISPOSED')(error);
      }
      assert.ok(!wasTouched() || call.name === 'borrow', 'it went on with a disposed receiver');
    });
  checkEach(
    READING_CALLS.filter(({ name, label }) => name !== label),
    check,
    labelOf,
  );
});

test("a user's error passes through at any moment, and changes nothing", () => {
  const error = new Error('from a getter');
  const check = (call) => {
    const before = scope(() => observe(call.receiver()));
    atEachTouch(
      call,
      () => assert.fail(error),
      (run, receiver, wasTouched) => {
        try {
          run();
        } catch (thrown) {
          return assert.deepEqual([thrown === error, observe(receiver)], [true, before]);
        }
        assert.ok(!wasTouched(), 'the error was swallowed');
      },
    );
  };
  checkEach(READING_CALLS, check, labelOf);
});

/** Entries whose second key runs `act` when it is read. */
function thenRunning(first, act) {
  return { first, second: Object.defineProperty([1, 2], 0, { get: () => (act(), 1) }) };
}

scopedTest('an entry that a later getter disposes, detaches or resizes is refused', () => {
  const [leaf, typed] = [zeros([2]), new Int8Array(2)];
  const tracking = new Int8Array(new ArrayBuffer(2, { maxByteLength: PAGE }));
  assert.throws(
    () => dict(thenRunning(leaf, () => leaf.dispose())),
    failsWith('DISPOSED', 'first'),
  );
  refuses(() => dict(thenRunning(typed, () => detach(typed))), 'ARGUMENT', 'detached');
  refuses(
    () => dict(thenRunning(tracking, () => tracking.buffer.resize(PAGE))),
    'ARGUMENT',
    'resized',
  );
});

scopedTest('an entry that a later getter adopts elsewhere stays there', () => {
  const [leaf, home] = [tensor([3, 4]), dict({})];
  dict(thenRunning(leaf, () => home.set('a', leaf))).dispose();
  assert.deepEqual([home.get('a') === leaf, leaf.toList()], [true, [3, 4]]);
});

scopedTest('a receiver that a getter reshapes or locks is checked as it then is', () => {
  const td = dict({});
  const update = (act) => () => td.update(thenRunning([1, 2], act));
  refuses(
    update(() => (td.batchSize = [3])),
    'SHAPE',
    '[3]',
  );
  refuses(
    update(() => Object.assign(td, { batchSize: [2] }).lock()),
    'LOCKED',
  );
});

test('a getter may release linear memory', () => {
  const td = dict(thenRunning([3, 4], () => assert.ok(memory.release())));
  assert.deepEqual(td.toList(), { first: [3, 4], second: [1, 2] });
  td.dispose();
});

scopedTest('a TypedArray that lies about itself is read as it is', () => {
  const liar = Int32Array.of(1, 2);
  for (const name of ['length', 'byteOffset', 'byteLength']) {
    Object.defineProperty(liar, name, { value: 1 << 20 });
  }
  assert.deepEqual(tensor(liar, { dtype: 'float64' }).toList(), [1, 2]);
});

scopedTest("apply's callback may refill one array for every entry", () => {
  const reused = new Float32Array(2);
  const refill = (leaf) => (reused.set(leaf.toTypedArray()), reused);
  assert.deepEqual(
    dict({ a: [1, 2], b: [3, 4] })
      .apply(refill)
      .toList(),
    { a: [1, 2], b: [3, 4] },
  );
});

scopedTest("apply's callback may lock the container, which stops it in place", () => {
  const td = new TensorDict({ a: 1 });
  refuses(() => td.apply(() => td.lock() && 2, { inplace }), 'LOCKED');
  assert.deepEqual(td.toList(), { a: 1 });
});
