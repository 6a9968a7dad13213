// The copying ops as plain loops over bytes, slow and obvious, for the property tests to compare with.
// An array here is what `snapshot` makes of a tensor: { dtype, shape, bytes }.
import { ARRAY_OF, numel } from '../support/index.js';

const modulo = (value, size) => ((value % size) + size) % size;

export function offsetOf(shape, position) {
  let offset = 0;
  for (let dim = 0; dim < shape.length; dim++) offset = offset * shape[dim] + position[dim];
  return offset;
}

/** Builds an array from `pick(position)`, which gives a source array and an element number in it. */
export function generate(dtype, shape, pick) {
  const width = ARRAY_OF[dtype].BYTES_PER_ELEMENT;
  const bytes = Buffer.alloc(numel(shape) * width);
  const position = shape.map(() => 0);
  for (let at = 0; at < bytes.length; at += width) {
    const [source, element] = pick(position);
    for (let byte = 0; byte < width; byte++)
      bytes[at + byte] = source.bytes[element * width + byte];
    for (let dim = shape.length - 1; dim >= 0 && ++position[dim] === shape[dim]; dim--) {
      position[dim] = 0;
    }
  }
  return { dtype, shape, bytes };
}

/** Output position i of dimension d reads input position `reads[d][i]`; -1 reads `fill`. */
function remap(input, reads, fill) {
  const shape = input.shape.map((size, dim) => reads[dim]?.length ?? size);
  return generate(input.dtype, shape, (position) => {
    let offset = 0;
    for (let dim = 0; dim < shape.length; dim++) {
      const from = reads[dim] ? reads[dim][position[dim]] : position[dim];
      if (from < 0) return [fill, 0];
      offset = offset * input.shape[dim] + from;
    }
    return [input, offset];
  });
}

const range = (length, value = (at) => at) => Array.from({ length }, (_, at) => value(at));

/** The position that a mode reads for position `at` of the input, which may lie outside it. */
const PAD_RULES = {
  constant: (at, size) => (at >= 0 && at < size ? at : -1),
  replicate: (at, size) => Math.min(Math.max(at, 0), size - 1),
  reflect: (at, size) => (at < 0 ? -at : at < size ? at : 2 * size - 2 - at),
  symmetric: (at, size) => (at < 0 ? -at - 1 : at < size ? at : 2 * size - 1 - at),
  circular(at, size, before, after) {
    const [first, end] = [Math.max(-before, 0), size - Math.max(-after, 0)];
    return first + modulo(at - first, end - first);
  },
};

export const MODES = Object.keys(PAD_RULES);

export function pad(input, pairs, mode, fill) {
  const reads = pairs.map(([before, after], dim) => {
    const size = input.shape[dim];
    return range(size + before + after, (at) => PAD_RULES[mode](at - before, size, before, after));
  });
  return remap(input, reads, fill);
}

export function indexSelect(input, dim, index) {
  return remap(input, { [dim]: index });
}

export function repeat(input, counts) {
  const tiled = (count, dim) => range(count * input.shape[dim], (at) => at % input.shape[dim]);
  return remap(input, counts.map(tiled));
}

export function repeatInterleave(input, counts, dim) {
  const index = counts.flatMap((count, at) => Array(count).fill(at));
  return indexSelect(input, dim, index);
}

export function roll(input, shifts) {
  const rolled = (shift, dim) =>
    range(input.shape[dim], (at) => modulo(at - shift, input.shape[dim]));
  return remap(input, shifts.map(rolled));
}

export function permute(input, order) {
  const shape = order.map((dim) => input.shape[dim]);
  const from = [];
  return generate(input.dtype, shape, (position) => {
    order.forEach((dim, at) => (from[dim] = position[at]));
    return [input, offsetOf(input.shape, from)];
  });
}

/** `index` is { shape, values }, over the leading dimensions. */
export function gather(input, dim, index) {
  const shape = [...index.shape, ...input.shape.slice(index.shape.length)];
  return generate(input.dtype, shape, (position) => {
    const from = position.with(dim, index.values[offsetOf(index.shape, position)]);
    return [input, offsetOf(input.shape, from)];
  });
}

/** `condition` is { shape, values }, over the leading dimensions; `other` may be one element. */
export function where(input, condition, other) {
  return generate(input.dtype, input.shape, (position) => {
    const source = condition.values[offsetOf(condition.shape, position)] ? input : other;
    return [source, offsetOf(source.shape, position)];
  });
}

export function cat(inputs, dim) {
  const owners = inputs.flatMap((input) => range(input.shape[dim], (at) => [input, at]));
  return generate(inputs[0].dtype, inputs[0].shape.with(dim, owners.length), (position) => {
    const [input, at] = owners[position[dim]];
    return [input, offsetOf(input.shape, position.with(dim, at))];
  });
}

export function stack(inputs, dim) {
  const raised = inputs.map((input) => ({ ...input, shape: input.shape.toSpliced(dim, 0, 1) }));
  return cat(raised, dim);
}
