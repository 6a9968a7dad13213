// Lending live views of linear memory for the length of a callback.
import type { NodePtr } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import { core, heap } from '../../bindings/instance.js';
import { ARRAY_TYPES, type DType, type TensorRecord } from '../base/dtypes.js';
import { fail } from '../base/errors.js';
import { checked } from '../nodes/checked.js';
import { isList, readByteCount, readFunction, readOptions } from '../base/arguments.js';
import { nodeOf } from '../nodes/handles.js';
import { describe, readTree, viewInPlace, type Info } from '../nodes/read.js';
import { eachReturned, isThenable } from '../base/returned.js';
import { announceFreeMemory } from './memory-waiters.js';

const OP = 'borrow';

function lendRecord(_: string, info: Info): TensorRecord {
  const dtype = info.dtype as DType;
  return { data: viewInPlace(info, ARRAY_TYPES[dtype]), shape: info.shape, dtype };
}

function refuseEscape<T>(result: T): T {
  const kind = (result as { [Symbol.toStringTag]?: unknown } | null | undefined)?.[
    Symbol.toStringTag
  ];
  if (kind === 'Generator' || kind === 'AsyncGenerator') {
    fail(
      OP,
      'ARGUMENT',
      'the callback must not be a generator, which would run after the loan ends',
    );
  }
  const { buffer } = heap(Uint8Array);
  const isLinear = (value: unknown): boolean =>
    value === buffer || (ArrayBuffer.isView(value) && value.buffer === buffer);
  eachReturned(result, (value) => {
    // A runtime's tensor class holds the array that it was given in a field.
    const fields = isList(value) ? [] : Object.values(value);
    if (isLinear(value) || fields.some(isLinear)) {
      fail(
        OP,
        'BORROWED',
        'the callback returned a view on linear memory; return a copy (slice())',
      );
    }
  });
  return result;
}

function endLoan(loan: NodePtr): void {
  // Growing by nothing detaches every view of linear memory, so that one kept too long is harmless.
  if (calls.loanEnd(loan)) core().memory.grow(0);
  announceFreeMemory();
}

/** Calls `fn` with the tree laid out as records, whose `data` are live views. */
export function borrow<Lent, Result>(
  owner: object,
  fn: (lent: Lent) => Result,
  options: unknown,
): Result {
  readFunction(OP, fn);
  const { reserve = 0 } = readOptions(OP, options, ['reserve']);
  const reserveBytes = readByteCount(OP, 'reserve', reserve);
  const loan = checked(OP, calls.loanBegin(nodeOf(OP, owner), reserveBytes));
  const end = (): void => endLoan(loan);
  let isPending = false;
  try {
    const result = fn(readTree(OP, describe(OP, loan), lendRecord) as Lent);
    if (!isThenable(result)) return refuseEscape(result);
    const settled = Promise.resolve(result).then(refuseEscape).finally(end);
    isPending = true;
    return settled as Result;
  } finally {
    if (!isPending) end();
  }
}
