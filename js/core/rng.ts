// The state of the random generators. It is kept here, between calls, so that none needs freeing.
import type { NodePtr } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { refuse } from '../base/errors.js';
import { checked } from '../nodes/checked.js';
import { wrapResult } from '../nodes/handles.js';

interface State {
  seed: bigint;
  draws: number;
}

/** A generator is only a key to its state. It is no plain object, so nothing takes it for options. */
class RandomGenerator {
  readonly [Symbol.toStringTag] = 'Rng';
}

const states = new WeakMap<object, State>();

export function newRng(seed: bigint): object {
  const rng = new RandomGenerator();
  states.set(rng, { seed, draws: 0 });
  return rng;
}

function stateOf(op: string, rng: unknown): State {
  if (rng === undefined) return { seed: BigInt(Math.floor(Math.random() * 2 ** 53)), draws: 0 };
  return states.get(rng as object) ?? refuse(op, 'rng', 'a generator from createRng(seed)', rng);
}

/** Makes a call that draws from `rng`, or from a fresh seed. Only a call that succeeds advances it. */
export function draw<T>(op: string, rng: unknown, call: () => NodePtr | undefined): T {
  const state = stateOf(op, rng);
  calls.rngLoad(state.seed, state.draws);
  const result = checked(op, call());
  state.draws = calls.rngDraws();
  return wrapResult<T>(result);
}
