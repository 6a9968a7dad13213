// The two kinds of container: dense, and a lazy stack of other containers.
import { Kind } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { attachAdopted, build } from '../core/build.js';
import {
  bind,
  containerOf,
  findHandle,
  freeRoot,
  nodeOf,
  own,
  prototypes,
  wrapResult,
  type Handle,
} from '../nodes/handles.js';
import { membersOf } from '../nodes/members.js';
import { describe } from '../nodes/read.js';
import { construct } from '../core/rebuild.js';
import { retypedDraft } from '../core/retype.js';
import { unpack } from '../core/transfer.js';
import { fail, refuse } from '../base/errors.js';
import { checked } from '../nodes/checked.js';
import { readInt, readInts, readNames, readOptions } from '../base/arguments.js';
import { readEntries, readItems } from '../input/entries.js';
import { limitArguments } from './arity.js';
import { Container } from './container.js';
import type { Entries } from './shaped.js';
import type { Ints } from './types.js';

/** The options for making a dict. */
export interface TensorDictOptions {
  /**
   * The sizes that every entry's shape starts with. The default is `[]`, which fits any entries.
   */
  batchSize?: Ints;
  /** A name, or `null`, for each batch dimension. By default they have no names. */
  names?: readonly (string | null)[];
}

/**
 * A dict of tensors that share their first dimensions, so that one call can pad, index or reshape
 * them all. Dicts can be nested, and keys keep the order in which they were added.
 *
 * @example
 * const td = new TensorDict({ ids: [[1, 2], [3, 4]], label: ['cat', 'dog'] }, { batchSize: [2] });
 * console.log(td.index(1).toList()); // { ids: [3, 4], label: 'dog' }
 */
export class TensorDict extends Container {
  static {
    prototypes[Kind.dict] = this.prototype;
  }

  /**
   * Makes a dict of `entries`. Each entry is a tensor, a container, a source, a plain object or Map
   * (which becomes a nested dict), a string, an array of strings, or a {@link NonTensor}. Sources
   * are copied, and tensors and containers are taken over as by {@link Container.set}.
   *
   * Given a container in place of `entries`, it takes that container's entries, and by default its
   * batch size and names.
   *
   * @example
   * const td = new TensorDict({ reward: [0, 1], obs: { x: zeros([2, 8]) } }, { batchSize: [2] });
   * console.log(td.batchSize, td.keys()); // [2] ['reward', 'obs']
   */
  constructor(entries: Entries | Container = {}, options?: TensorDictOptions) {
    super();
    const op = 'TensorDict';
    const given = readOptions(op, options, ['batchSize', 'names']);
    const { batchSize: sizes } = given;
    const batchSize = sizes === undefined ? undefined : readInts(op, 'batchSize', sizes);
    const names = readNames(op, given.names);
    const cls = new.target === TensorDict ? undefined : new.target;
    const temporaries: Handle[] = [];
    try {
      const draft = findHandle(entries)
        ? retypedDraft(op, containerOf(op, entries, 'the entries'), cls, temporaries)
        : readEntries({ op, rank: batchSize?.length ?? 0 }, entries, cls);
      draft.names = names ?? (batchSize ? undefined : draft.names);
      draft.batchSize = batchSize ?? draft.batchSize ?? [];
      const adopted = new Set<Handle>();
      const handle = bind(this, build(op, draft, adopted));
      own(handle);
      attachAdopted(adopted, handle);
    } finally {
      for (const temporary of temporaries) freeRoot(temporary, op);
    }
  }

  /**
   * Rebuilds a container from the `value` that its `toTransferable()` gave. Classes do not cross
   * threads, so call this on your subclass to get that class.
   *
   * @example
   * const { value } = new TensorDict({ x: [1, 2] }).toTransferable();
   * console.log(TensorDict.fromTransferable(value).toList()); // { x: [1, 2] }
   */
  static fromTransferable<Result extends Container = TensorDict>(value: unknown): Result {
    return unpack(value, this === TensorDict ? undefined : this);
  }
}

/**
 * A list of containers that acts as one container with an extra batch dimension, without copying
 * them. {@link lazyStack} makes one. The members have one batch size, but their keys and the shapes
 * of their entries may differ.
 *
 * - `toTensorDict`, `toObject` and `toList` throw `SHAPE` if the members' keys or shapes differ.
 * - An operation whose result still has a stack dimension gives a lazy stack. In place, the members
 *   stay the same objects if the operation moves, copies or drops them whole.
 * - An operation that merges, splits or mixes the stack dimension makes new members, and needs the
 *   old ones to be all alike. `view` refuses to do that.
 * - `reshape`, `flatten` and `unflatten` give views of the members, so a write through the result
 *   reaches them. The new members may be lazy stacks themselves. To get ordinary members on a copy,
 *   call `toTensorDict()` first, and `lazyStack(result.unbind())` afterwards.
 * - A stack that is indexed down to no members keeps its keys, and `get` gives an empty tensor.
 *
 * @example
 * const texts = lazyStack([{ ids: [1, 2, 3] }, { ids: [4] }]);
 * console.log(texts.index(1).toList()); // { ids: [4] }
 */
export class LazyStackedTensorDict<Member extends Container = TensorDict> extends Container {
  static {
    prototypes[Kind.lazy] = this.prototype;
    limitArguments(this.prototype);
  }

  private constructor() {
    super();
    fail('LazyStackedTensorDict', 'ARGUMENT', 'make one with lazyStack(list), not with new');
  }

  /**
   * The containers in the stack. They belong to it as entries do, so you need not free them.
   *
   * @example
   * const texts = lazyStack([{ ids: [1, 2, 3] }, { ids: [4] }]);
   * console.log(texts.members.map((member) => member.get('ids').shape)); // [[3], [1]]
   */
  get members(): Member[] {
    const op = 'members';
    const stack = containerOf(op, this);
    if (calls.nodeFamily(stack.node) !== Kind.lazy)
      refuse(op, 'the receiver', 'a lazy stack', this);
    return membersOf(op, stack) as Member[];
  }

  /**
   * The batch dimension along which the members are stacked.
   *
   * @example
   * console.log(lazyStack([{ x: 1 }, { x: 2 }]).stackDim); // 0
   */
  get stackDim(): number {
    return describe('stackDim', nodeOf('stackDim', this)).stackDim;
  }

  /**
   * Copies the members into one ordinary dict. It throws `SHAPE` if their keys or shapes differ.
   *
   * @example
   * console.log(lazyStack([{ x: 1 }, { x: 2 }]).toTensorDict().toList()); // { x: [1, 2] }
   */
  toTensorDict(): Member extends TensorDict ? Member : TensorDict {
    const op = 'toTensorDict';
    const { node, kind } = describe(op, nodeOf(op, this));
    return wrapResult(checked(op, kind === Kind.lazy ? calls.toDense(node) : calls.clone(node)));
  }
}

/**
 * Stacks containers along a new batch dimension, without copying them. They must have one batch
 * size, and `dim` is 0 by default. The stack takes them over, as {@link Container.set} does.
 *
 * @example
 * const texts = lazyStack([new TensorDict({ ids: [1, 2, 3] }), new TensorDict({ ids: [4] })]);
 * console.log(texts.batchSize); // [2]
 */
export function lazyStack<Member extends Container = TensorDict>(
  list: readonly (Member | Entries)[],
  dim?: number,
): LazyStackedTensorDict<Member> {
  const op = 'lazyStack';
  const stack = { dim: readInt(op, 'dim', dim, 0), memberShape: [] };
  return construct(op, { ...readItems(op, list, { areDicts: true, isJoined: false }), stack });
}
