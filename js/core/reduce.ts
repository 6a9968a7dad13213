// Reading the arguments of the reductions.
import { Kind, Reduction } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import {
  readFlag,
  readInt,
  readIntOrInts,
  readOptions,
  readReal,
  splitOptions,
} from '../base/arguments.js';
import { refuse } from '../base/errors.js';
import { readTensorOperand } from '../input/entries.js';
import { freeRoot, handleOf, nodeOf } from '../nodes/handles.js';
import { invoke, perform, type Operands } from './call.js';

type ReductionName = keyof typeof Reduction;

interface Request {
  /** Neither a dimension nor 'feature' was given. */
  isWhole: boolean;
  operands: Operands;
  run: <Result>(receiver: object, which: Reduction) => Result;
}

/** `args` are the method's: the dimensions and the options, either of which may be left out. */
function readRequest(op: string, args: unknown[], readDims = readIntOrInts): Request {
  const isNorm = op === 'norm';
  const own = isNorm ? ['p', 'dim'] : op === 'std' || op === 'var' ? ['correction'] : [];
  const [positionals, given] = splitOptions(op, args, isNorm ? 0 : 1);
  const options = readOptions(op, given, [...own, 'keepdim', 'mask']);
  const { dim = positionals[0], p = 2, correction = 1, keepdim, mask } = options;
  const takesFeatures = dim === 'feature';
  if (typeof dim === 'string' && !takesFeatures) refuse(op, 'dim', "numbers or 'feature'", dim);
  const dims = dim === undefined || takesFeatures ? [] : readDims(op, 'dim', dim);
  const parameter = readReal(op, own[0], isNorm ? p : correction);
  const keepsDims = readFlag(op, 'keepdim', keepdim);
  const operands = [mask === undefined ? undefined : readTensorOperand(op, 'mask', mask)];
  return {
    isWhole: dim === undefined,
    operands,
    run: <Result>(receiver: object, which: Reduction) =>
      perform(
        op,
        receiver,
        (node, [flags]) =>
          calls.reduce(which, node, dims, takesFeatures, keepsDims, flags, parameter),
        operands,
      ) as Result,
  };
}

const readOneDim: typeof readIntOrInts = (op, what, value) => [readInt(op, what, value)];

export function reduce<Result>(op: ReductionName, receiver: object, args: unknown[]): Result {
  const takesOneDim = op === 'argmax' || op === 'argmin';
  return readRequest(op, args, takesOneDim ? readOneDim : undefined).run(receiver, Reduction[op]);
}

/** For `max` and `min`, which give indices too when they are given a dimension. */
export function reduceToExtreme(op: 'max' | 'min', receiver: object, args: unknown[]): object {
  const { isWhole, run } = readRequest(op, args, readOneDim);
  const values = run<object>(receiver, Reduction[`a${op}`]);
  try {
    return isWhole ? values : { values, indices: run(receiver, Reduction[`arg${op}`]) };
  } catch (error) {
    freeRoot(handleOf(op, values), op);
    throw error;
  }
}

/** For `all` and `any`, which give one boolean for a whole container. */
export function reduceToTruth(op: 'all' | 'any', receiver: object, args: unknown[]): unknown {
  const { isWhole, operands, run } = readRequest(op, args);
  const node = nodeOf(op, receiver);
  if (!isWhole || calls.nodeFamily(node) === Kind.leaf) return run(receiver, Reduction[op]);
  // One true element settles `any`, and one false element settles `all`.
  const truth = op === 'any';
  return (
    invoke(op, node, (_, [mask]) => calls.findTruth(node, mask, truth), operands).isFound === truth
  );
}
