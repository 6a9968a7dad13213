// Between the batch that a runner is given, and the runs that its session makes of it.
import { withDescription } from '../base/runners.js';
import { cat, Tensor, TensorDict, type Container } from '../index.js';
import { moveAxis, type Leaf } from './onnx-feeds.js';
import type { Fetched, Output } from './onnx-outputs.js';
import type { OnnxTensor } from './onnx-types.js';

const op = 'onnxRunner';

/** It must run in a scope. A dict reads strings as well as numbers. */
function toBatchFirst({ name, axis }: Output, tensor: OnnxTensor): Leaf {
  return moveAxis(op, name, new TensorDict({ [name]: tensor }).get<Leaf>(name), axis, 0);
}

/** One output's first `count` rows, over all the runs of a batch. It must run in a scope. */
function rowsOf(output: Output, runs: Fetched[], count: number | undefined): OnnxTensor | Leaf {
  const tensors = runs.map((fetched) => fetched.get(output) as OnnxTensor);
  if (count === undefined) return output.axis === 0 ? tensors[0] : toBatchFirst(output, tensors[0]);
  const pieces = tensors.map((tensor) => {
    const rows = toBatchFirst(output, tensor);
    return new TensorDict({ rows }, { batchSize: rows.shape.slice(0, 1) });
  });
  return cat(pieces, 0).narrow(0, 0, count).get<Leaf>('rows');
}

/** `count` is given if the runs had other rows than the batch has. It must run in a scope. */
export function toOutputs(
  runs: Fetched[],
  hasRows: (output: Output) => boolean,
  count?: number,
): object {
  const someHaveRows = [...runs[0].keys()].some(hasRows);
  const outputs = {};
  for (const [output, tensor] of runs[0]) {
    const value = hasRows(output)
      ? withDescription(rowsOf(output, runs, count), output.description)
      : withDescription(tensor, { ...output.description, hasRows: false });
    // The batcher passes over what has no rows, but a `run` that wraps this one can read it.
    const enumerable = hasRows(output) || !someHaveRows;
    const property = { value, enumerable, writable: true, configurable: true };
    Object.defineProperty(outputs, output.name, property);
  }
  return outputs;
}

/** The batch in pieces of just `size` rows, the last of which repeats its last row. */
export function piecesOf(batch: Container, count: number, size: number): Container[] {
  return Array.from({ length: Math.ceil(count / size) }, (_, piece) => {
    const rows = Array.from({ length: size }, (_, i) => Math.min(piece * size + i, count - 1));
    return batch.indexSelect(0, rows);
  });
}

/** A batch like this one, but of `size` rows. Ones suit ids, masks and lengths, and divide safely. */
export function madeUpLike(batch: Container, size: number): Container {
  const madeUp = batch.indexSelect(0, new Array<number>(size).fill(0));
  for (const key of madeUp.keys({ nested: true, leavesOnly: true })) {
    const leaf: unknown = madeUp.get(key);
    if (leaf instanceof Tensor) leaf.fill_(1);
  }
  return madeUp;
}
