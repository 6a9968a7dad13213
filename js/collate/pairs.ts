// Truncating a sample of two segments, such as a query and a passage, so that both are still read.
import { Cut } from '../../bindings/generated/abi.js';
import { fail } from '../base/errors.js';
import { readSource } from '../input/source.js';
import { withPlace } from './error-location.js';
import type { Pair, Settings } from './options.js';
import { select, type Selection, type Span } from './spans.js';
import { resolveDim } from './split-rows.js';
import type { Field } from './structure.js';
import type { Value } from './values.js';

function limitOf({ length, maxLength }: Settings): number {
  return Math.min(...length, ...maxLength);
}

function sizeOfFirstSegment(op: string, numbers: ArrayLike<unknown>): number {
  const endOfRun = (start: number): number => {
    let end = start;
    while (end < numbers.length && numbers[end] === numbers[start]) end++;
    return end;
  };
  const first = endOfRun(0);
  if (endOfRun(first) < numbers.length) {
    fail(op, 'ARGUMENT', 'truncation.segments shows more than two segments');
  }
  return first;
}

/**
 * Notes in a value where its first segment ends. `found` is what the structure's steps found in its
 * sample, whose number in messages is `index`.
 */
export function withSegments(
  op: string,
  field: Field,
  value: Value,
  found: unknown[],
  index: number,
): Value {
  const { settings, segmentsStep } = field;
  if (segmentsStep === undefined || value.shape.length === 0) return value;
  try {
    const size = value.shape.at(settings.dims[0]) ?? 0;
    const { data } = readSource(op, found[segmentsStep], {});
    if (data.length === size) return { ...value, firstSegment: sizeOfFirstSegment(op, data) };
    if (size <= limitOf(settings)) return value;
    const sizes = `${data.length} numbers for ${size} elements`;
    return fail(op, 'SHAPE', `truncation.segments has ${sizes}`);
  } catch (error) {
    throw withPlace(error, field.path, index);
  }
}

/** The shorter text is cut only if it would take over half the room. An odd place goes to the longer. */
function shareRoom(room: number, first: number, second: number): [number, number] {
  const shorter = Math.min(first, second, Math.floor(room / 2));
  return first > second ? [room - shorter, shorter] : [shorter, room - shorter];
}

/** The spans of `size` elements, of which the first segment has `first`, that fit in `limit`. */
function spansToKeep(size: number, first: number, limit: number, pair: Pair, cut: Cut): Span[] {
  const isSingle = first === 0 || first === size;
  const start = Math.min(pair.keep[0], isSingle ? size : first);
  // A segment may be too short for what would be kept of it, as in a window.
  const middle = isSingle ? 0 : Math.min(pair.keep[1], first - start);
  const end = Math.min(pair.keep[2], isSingle ? size - start : size - first);
  const border = isSingle ? start : first;
  const texts = [
    { start, size: border - middle - start },
    { start: border, size: size - end - border },
  ];
  const shares = shareRoom(limit - start - middle - end, texts[0].size, texts[1].size);
  const [firstText, secondText] = texts.map((text, i) => ({
    start: cut === Cut.left ? text.start + text.size - shares[i] : text.start,
    size: shares[i],
  }));
  return [
    { start: 0, size: start },
    firstText,
    { start: border - middle, size: middle },
    secondText,
    { start: size - end, size: end },
  ];
}

/** A value that is too long loses elements of both its segments. Any other is given back. */
export function truncatePair(op: string, field: Field, value: Value, index: number): Value {
  const { settings } = field;
  const { pair, dims, cut } = settings;
  if (!pair || value.firstSegment === undefined) return value;
  try {
    const dim = resolveDim(op, dims[0], value.shape.length);
    const limit = limitOf(settings);
    if (value.shape[dim] <= limit) return value;
    const selection: Selection = [];
    selection[dim] = spansToKeep(value.shape[dim], value.firstSegment, limit, pair, cut);
    return select(op, value, selection);
  } catch (error) {
    throw withPlace(error, field.path, index);
  }
}
