// Runs commands on the library and on the model side by side, and compares them after each.
import assert from 'node:assert/strict';
import { memory, openScope, scope, tensor, TensorDictError } from 'tensordict-wasm';
import { assertDisposed, dict, linearBytes, PAGE } from '../api/support.js';
import { live } from '../support/index.js';
import * as model from './model.js';

const range = (start, length) => Array.from({ length }, (_, at) => start + at);
const MOST_ROWS = 24;
const THROWN = new Error('from a scope');

export class World {
  /** The model nodes that have an `object`, disposed ones too. */
  known = [];
  runningScope = undefined;
  loans = [];
  isCapped = false;
  open = openScope();
  nextValue = 1;

  /** Counts how each command ended, across runs. */
  constructor(tally) {
    this.tally = tally;
  }

  run(commands) {
    for (const command of commands) {
      this.command = command;
      COMMANDS[command.name](this, command);
      this.verify();
    }
  }

  /** A known node, now and then a disposed one. */
  pick(choice, suits = () => true) {
    const fit = this.known.filter(
      (node) => suits(node) && (!node.isDisposed || choice % 16 === 15),
    );
    return fit.at(-1 - (choice % fit.length));
  }

  roots() {
    return this.known.filter((node) => !node.isDisposed && !node.parent);
  }

  know(node, object) {
    if (node.object) return assert.equal(object, node.object);
    this.known.push(Object.assign(node, { object }));
  }

  /** `node` becomes a root, which belongs to the running scope. */
  own(node, object = node.object) {
    model.unlink(node);
    node.owner = this.runningScope;
    if (object) this.know(node, object);
  }

  evict(node) {
    this.own(node);
    if (!this.runningScope) model.free(node);
  }

  /** The node that `child` enters a container as. */
  admit(child) {
    const isAdoptable = !child.parent && (!this.runningScope || child.owner === this.runningScope);
    return isAdoptable ? child : model.viewOf(child);
  }

  /**
   * `call` must throw one of the codes that are true in `refusals`, if any is. Else it may run short
   * of memory, where that can happen, or it succeeds and `commit` brings the model up to date.
   */
  attempt(used, refusals, call, commit) {
    const { name } = this.command;
    const faults = { DISPOSED: used.some((node) => node.isDisposed), ...refusals };
    const expected = Object.keys(faults).filter((code) => faults[code]);
    let result;
    try {
      result = call();
    } catch (error) {
      if (!(error instanceof TensorDictError)) throw error;
      const shortages = { OUT_OF_MEMORY: this.isCapped, BORROWED: this.loans.length > 0 };
      assert.ok(expected.includes(error.code) || shortages[error.code], error);
      return this.tally.add(error.code);
    }
    assert.deepEqual(expected, [], `${name} was not refused`);
    this.tally.add(name);
    commit(result);
  }

  verify() {
    for (const node of this.known) {
      const { object } = node;
      if (node.isDisposed) {
        if (!node.wasSeenDisposed) assertDisposed(object);
        node.wasSeenDisposed = true;
        continue;
      }
      if (node.parent) assert.equal(node.parent.object.get(node.key), object);
      else assert.deepEqual(object.toObject(), model.plainOf(node));
      if (!node.entries) continue;
      assert.deepEqual(
        [object.batchSize, object.isLocked, object.keys()],
        [[node.size], node.isLocked, [...node.entries.keys()]],
      );
    }
    for (const { leaf, data } of this.loans.flat()) assert.deepEqual(data, model.elementsOf(leaf));
    if (!this.runningScope && this.loans.length === 0) {
      const { liveNodes, leastBytes, mostBytes } = model.totalsOf(this.roots());
      const { liveBytes } = live();
      assert.equal(live().liveNodes, liveNodes);
      assert.ok(liveBytes >= leastBytes && liveBytes <= mostBytes, `${liveBytes} live bytes`);
    }
  }

  close() {
    for (const { object } of this.known) object.dispose();
  }
}

const isDict = (node) => !!node.entries;

/** A command on a picked node, which is skipped while there is none. */
function on(suits, body) {
  return (world, command) => {
    const node = world.pick(command.target, suits);
    if (node) body(world, node, command);
  };
}

const onAny = (body) => on(undefined, body);

/** A command on an entry of a dict: mostly one that it has. */
function onEntry(body) {
  return on(isDict, (world, node, command) => {
    const key = [...node.entries.keys(), command.key][command.other % (node.entries.size + 1)];
    const entry = node.entries.get(key);
    body(world, node, { ...command, from: key, entry }, { KEY: !entry, LOCKED: node.isLocked });
  });
}

/** An op that copies rows. `plan` gives its arguments, and the rows that it picks. */
function copying(name, plan) {
  return onAny((world, node, command) => {
    const fill = world.nextValue++;
    const { args, picks, options } = plan(node.size, command, fill) ?? {};
    if (!picks) return;
    const { flag: inplace } = command;
    const refusals = inplace && {
      LOCKED: node.parent?.isLocked || model.nodesUnder(node).some((each) => each.isLocked),
      SHAPE: node.parent && picks.length !== node.size,
    };
    world.attempt(
      [node],
      refusals,
      () => node.object[name](...args, { ...options, inplace }),
      (object) => {
        const result = model.copyOf(node, picks, fill);
        if (!inplace) return world.own(result, object);
        assert.equal(object, node.object);
        model.takeOn(node, result);
      },
    );
  });
}

/** Runs `body` as a scope through `run`. What it returns goes to `heir`. */
function runScope(world, run, heir, { body, target, other, size, flag }) {
  const [outer, made] = [world.runningScope, {}];
  const throws = flag && size === 1;
  let returned = [];
  try {
    run(() => {
      world.runningScope = made;
      world.run(body);
      if (throws) throw THROWN;
      returned = [world.pick(target), world.pick(other)].filter(Boolean);
      return { list: returned.map(({ object }) => object) };
    });
  } catch (error) {
    if (error !== THROWN) throw error;
  }
  world.runningScope = outer;
  const kept = returned.filter((node) => {
    const line = model.lineOf(node);
    return line.at(-1).owner === made && !line.slice(1).some((above) => returned.includes(above));
  });
  for (const node of kept) {
    model.unlink(node);
    node.owner = heir;
  }
  for (const root of world.roots()) if (root.owner === made) model.free(root);
}

function recordsOf(node, lent) {
  if (!node.entries) return [{ leaf: model.viewOf(node), data: lent.data ?? lent }];
  return [...node.entries].flatMap(([key, child]) => recordsOf(child, lent[key]));
}

function write({ storage, rows }, value) {
  for (const row of rows) storage.values[row] = value;
}

/** The commands that run the commands of their `body` inside them. */
export const NESTING = {
  scope: (world, command) => runScope(world, scope, world.runningScope, command),
  openRun: (world, command) => runScope(world, world.open.run, world.open, command),

  borrow: onAny((world, node, { body, flag, width }) => {
    const during = (lent) => {
      const loan = recordsOf(node, lent);
      world.loans.push(loan);
      world.run(body);
      for (const { leaf, data } of world.loans.pop()) {
        data.fill(world.nextValue);
        write(leaf, world.nextValue++);
      }
    };
    const refusals = { SHAPE: !model.leavesUnder(node).every(model.isContiguous) };
    const options = { reserve: flag ? 16 * width : 0 };
    world.attempt(
      [node],
      refusals,
      () => node.object.borrow(during, options),
      () => {},
    );
  }),
};

export const COMMANDS = {
  ...NESTING,

  tensor(world, { size, width }) {
    const leaf = model.leafOf(range(world.nextValue, size), width);
    world.nextValue += size;
    world.attempt(
      [],
      {},
      () => tensor(model.plainOf(leaf)),
      (object) => world.own(leaf, object),
    );
  },

  dict: onAny((world, first, { other, flag }) => {
    const second = world.pick(other, (node) => flag || node.size === first.size);
    if (!second) return;
    const make = () => dict({ a: first.object, b: second.object }, [first.size]);
    world.attempt([first, second], { SHAPE: second.size !== first.size }, make, (object) => {
      const node = model.dictOf(first.size, [['a', world.admit(first)]]);
      model.link(node, 'b', world.admit(second));
      world.own(node, object);
    });
  }),

  set: on(isDict, (world, node, { other, key, flag }) => {
    const child = world.pick(other, (each) => flag || each.size === node.size);
    if (!child) return;
    const old = node.entries.get(key);
    const refusals = old !== child && {
      ARGUMENT: model.lineOf(node).includes(child),
      LOCKED: node.isLocked,
      SHAPE: child.size !== node.size,
    };
    world.attempt(
      [node, child],
      refusals,
      () => node.object.set(key, child.object),
      () => {
        if (old === child) return;
        model.link(node, key, world.admit(child));
        if (old) world.evict(old);
      },
    );
  }),

  get: onEntry((world, node, { from, entry }, { KEY }) => {
    world.attempt(
      [node],
      { KEY },
      () => node.object.get(from),
      (object) => world.know(entry, object),
    );
  }),

  delete: onEntry((world, node, { from, entry }, refusals) => {
    world.attempt(
      [node],
      refusals,
      () => node.object.delete(from),
      () => world.evict(entry),
    );
  }),

  pop: onEntry((world, node, { from, entry }, refusals) => {
    world.attempt(
      [node],
      refusals,
      () => node.object.pop(from),
      (object) => world.own(entry, object),
    );
  }),

  rename: onEntry((world, node, { from, entry, key }, refusals) => {
    if (from === key) return;
    world.attempt(
      [node],
      refusals,
      () => node.object.rename(from, key),
      () => {
        const old = node.entries.get(key);
        model.unlink(entry);
        model.link(node, key, entry);
        if (old) world.evict(old);
      },
    );
  }),

  view: onAny((world, node, { other, flag }) => {
    const start = other % node.size;
    const step = flag ? 2 : 1;
    const picks = range(0, Math.ceil((node.size - start) / step)).map((at) => start + step * at);
    const make = () => node.object.index(`${start}::${step}`);
    world.attempt([node], {}, make, (object) => world.own(model.viewOf(node, picks), object));
  }),

  pad: copying('pad', (size, { before, after }, value) => {
    const isSound = size + Math.min(before, 0) + Math.min(after, 0) > 0 && (before || after);
    const picks = isSound ? range(-before, before + size + after) : undefined;
    return { args: [[before, after]], picks, options: { value } };
  }),

  roll: copying('roll', (size) =>
    size > 1 ? { args: [1, 0], picks: [size - 1, ...range(0, size - 1)] } : undefined,
  ),

  indexSelect: copying('indexSelect', (size, { other, size: count }) => {
    const picks = range(other, count).map((at) => (at * at) % size);
    return { args: [0, picks], picks };
  }),

  shuffle: copying('indexSelect', (size, { other }) => {
    const picks = range(0, size).map((at) => (other + size - at) % size);
    return { args: [0, picks], picks };
  }),

  repeat: copying('repeatInterleave', (size) => {
    const picks = 2 * size <= MOST_ROWS ? range(0, 2 * size).map((at) => at >> 1) : undefined;
    return { args: [2], picks, options: { dim: 0 } };
  }),

  deleteRows: onAny((world, node, { other, size: count }) => {
    const gone = range(other, count).map((at) => (at * at) % node.size);
    const kept = range(0, node.size).filter((row) => !gone.includes(row));
    if (kept.length === 0) return;
    const refusals = {
      LOCKED: node.parent?.isLocked || model.nodesUnder(node).some((each) => each.isLocked),
      SHAPE: node.parent && kept.length !== node.size,
    };
    const update = () => model.takeOn(node, model.copyOf(node, kept));
    world.attempt([node], refusals, () => node.object.deleteRows(gone), update);
  }),

  append: onAny((world, node, { other, flag }) => {
    const rows = flag ? node : world.pick(other);
    if (!rows || node.size + rows.size > MOST_ROWS) return;
    const refusals = {
      LOCKED: node.parent?.isLocked || model.nodesUnder(node).some((each) => each.isLocked),
      SHAPE: !!node.parent,
      ...model.mismatchesOf(node, rows),
    };
    world.attempt(
      [node, rows],
      refusals,
      () => node.object.append(rows.object),
      (object) => {
        assert.equal(object, node.object);
        model.takeOn(node, model.joinedOf(node, rows));
      },
    );
  }),

  fill: onAny((world, node) => {
    const value = world.nextValue++;
    world.attempt(
      [node],
      {},
      () => node.object.fill_(value),
      () => {
        for (const leaf of model.leavesUnder(node)) write(leaf, value);
      },
    );
  }),

  lock: on(isDict, (world, node, { flag }) => {
    const refusals = { LOCKED: !flag && node.parent?.isLocked };
    world.attempt(
      [node],
      refusals,
      () => node.object[flag ? 'lock' : 'unlock'](),
      () => {
        for (const each of model.nodesUnder(node).filter(isDict)) each.isLocked = flag;
      },
    );
  }),

  dispose: onAny((world, node) => {
    world.attempt(
      [],
      {},
      () => node.object.dispose(),
      () => node.parent || model.free(node),
    );
  }),

  openDispose(world) {
    if (world.runningScope) return;
    world.open.dispose();
    for (const root of world.roots()) if (root.owner === world.open) model.free(root);
    world.open = openScope();
  },

  cap(world, { flag, size }) {
    memory.configure({ maxBytes: flag ? linearBytes() + size * PAGE : Infinity });
    world.isCapped = flag;
  },
};
