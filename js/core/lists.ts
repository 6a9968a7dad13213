// Reading a tensor or a tree out as nested arrays.
import { Kind } from '../../bindings/generated/abi.js';
import { readFlag, readOptions } from '../base/arguments.js';
import { fail } from '../base/errors.js';
import { nodeOf } from '../nodes/handles.js';
import {
  describe,
  readElements,
  readList,
  readNested,
  readTree,
  type Info,
} from '../nodes/read.js';

/** A bigint becomes a number where that is exact, and else its digits as a string. */
function toJsonValue(value: unknown): unknown {
  if (typeof value !== 'bigint') return value;
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

function readForJson(op: string, info: Info): unknown {
  if (info.kind === Kind.constant) return toJsonValue(info.constant);
  return readNested(Array.from(readElements(op, info), toJsonValue), info.shape);
}

function readExpanded(op: string, info: Info): unknown {
  return readNested(readElements(op, info), info.shape);
}

export function toList(object: object, options: unknown): unknown {
  const op = 'toList';
  const expands = readFlag(op, 'expand', readOptions(op, options, ['expand']).expand);
  const info = describe(op, nodeOf(op, object), [], true);
  return readTree(op, info, readList, expands ? readExpanded : readList);
}

/** A tensor's elements as numbers, or a non-tensor's values, in one flat array. */
export function toArray(object: object): unknown[] {
  const op = 'toArray';
  const info = describe(op, nodeOf(op, object));
  if (!info.dtype) return Array.from(readElements(op, info));
  const elements = readElements(op, info);
  const numbers = new Array<number>(elements.length);
  for (let i = 0; i < numbers.length; i++) {
    const element = elements[i];
    numbers[i] = Number(element);
    if (typeof element === 'bigint' && BigInt(numbers[i]) !== element) {
      fail(op, 'DTYPE', `a number cannot hold ${element}; use toList() or toTypedArray()`);
    }
  }
  return numbers;
}

export function toJson(object: object): unknown {
  const op = 'toJSON';
  return readTree(op, describe(op, nodeOf(op, object), [], true), readForJson, readForJson);
}
