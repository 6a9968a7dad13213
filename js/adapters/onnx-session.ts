// What a session declares about its inputs and outputs.
import type { InputDescription } from '../base/runners.js';
import type { Metadata, OnnxSession } from './onnx-types.js';
import { fail } from '../base/errors.js';

/** An input or an output. Its shape is empty for a scalar, and also where the rank is unknown. */
export interface Declared extends Metadata {
  readonly shape: readonly (number | string)[];
  /** The dimension that counts the samples. */
  readonly axis: number;
  /** Whether `batchAxis` names it. */
  readonly isListed: boolean;
}

/** How the runtime may report a dimension of any size. */
const UNNAMED_DYNAMIC = 2 ** 32 - 1;

const NO_METADATA =
  'this session does not describe its inputs and outputs, as ONNX Runtime does from 1.22 on, ' +
  'WebGL aside. So a batcher that is given a `batching` needs `trim`; inputs keep their ' +
  'dtypes, which `dtype` in the collate options sets; shapes are not checked, so be sure of ' +
  '`batchAxis`; and a model with a sequence or map output needs `outputs`.';

const warnedSessions = new WeakSet<OnnxSession>();

export function checkSession(op: string, session: unknown): asserts session is OnnxSession {
  if (!Array.isArray((session as Partial<OnnxSession> | null | undefined)?.inputNames)) {
    fail(op, 'ARGUMENT', 'expected an InferenceSession; was it awaited?');
  }
}

export function readMetadata(session: OnnxSession, side: 'input' | 'output') {
  try {
    return session[`${side}Metadata`];
  } catch {
    // The WebGL backend has getters that only throw.
    return undefined;
  }
}

/** A session's inputs or its outputs. If it knows only their names, this says so once. */
export function declaredBy(
  op: string,
  session: OnnxSession,
  side: 'input' | 'output',
  axes?: ReadonlyMap<string, number>,
): Declared[] {
  const metadata = readMetadata(session, side);
  if (!metadata && !warnedSessions.has(session)) {
    warnedSessions.add(session);
    console.warn(`tensordict-wasm: ${op}: ${NO_METADATA}`);
  }
  const byName = new Map(metadata?.map((each) => [each.name, each]));
  return session[`${side}Names`].map((name) => {
    const { isTensor, type, shape = [] } = byName.get(name) ?? {};
    const axis = axes?.get(name);
    return { name, isTensor, type, shape, axis: axis ?? 0, isListed: axis !== undefined };
  });
}

export function isFixed(size: number | string | undefined): size is number {
  return typeof size === 'number' && size >= 0 && size !== UNNAMED_DYNAMIC;
}

function takesAnyBatchSize({ shape, axis }: Declared): boolean {
  return axis < shape.length && !isFixed(shape[axis]);
}

export function rowShapeOf({ shape, axis }: Declared): (number | string)[] {
  return shape.filter((_, dim) => dim !== axis);
}

export function describeInput(input: Declared): InputDescription {
  const fixedSizes = rowShapeOf(input).map((size) => (isFixed(size) ? size : undefined));
  return { name: input.name, batchAxis: input.axis, fixedSizes };
}

/** The one batch size that the inputs admit, if they admit no other. */
export function fixedBatchSizeOf(inputs: readonly Declared[]): number | undefined {
  const sizes = new Set(inputs.map(({ shape, axis }) => shape[axis]).filter(isFixed));
  const [size] = sizes;
  return sizes.size === 1 && size > 0 && !findWrongAxis(inputs) ? size : undefined;
}

export function showShape(shape: readonly (number | string)[]): string {
  const isKnown = (size: number | string) => isFixed(size) || (typeof size === 'string' && size);
  return `[${shape.map((size) => (isKnown(size) ? size : '?')).join(', ')}]`;
}

function isCalledBatch(size: number | string | undefined): boolean {
  return typeof size === 'string' && /^batch(_?size)?$/i.test(size);
}

/** The names that the model gives to the size of a batch. */
export function batchSymbolsOf(inputs: readonly Declared[]): Set<unknown> {
  const symbols = inputs.map(({ shape, axis }) => shape[axis]);
  // Exporters also write '' or '?' for every dimension that they have no name for.
  return new Set(symbols.filter((size) => typeof size === 'string' && /\w/.test(size)));
}

/** Another dimension than `axis` that is named as the batch is, if there is one. */
export function namedBatchAxis(value: Declared, symbols: Set<unknown>): number | undefined {
  const own = value.shape[value.axis];
  // A size of 1 admits only batches of one sample, where the axis makes no difference.
  if (value.isListed || own === 1 || isCalledBatch(own)) return undefined;
  const dim = value.shape.findIndex(
    (size) => size !== own && (isCalledBatch(size) || symbols.has(size)),
  );
  return dim < 0 ? undefined : dim;
}

/**
 * Says why the inputs cannot all batch on the axes that they were given, if the model shows it.
 * The check of each batch's shape is not enough: two states of `[2, 128]` fit `[2, ?, 128]`.
 */
export function findWrongAxis(inputs: readonly Declared[]): string | undefined {
  const symbols = batchSymbolsOf(inputs);
  const batchSizeVaries = inputs.some(takesAnyBatchSize);
  for (const input of inputs) {
    const { name, shape, isListed } = input;
    const isFixedToSeveral = batchSizeVaries && !isListed && isFixed(shape[0]) && shape[0] > 1;
    const firstDynamic = isFixedToSeveral ? shape.findIndex((size) => !isFixed(size)) : -1;
    const axis = namedBatchAxis(input, symbols) ?? firstDynamic;
    if (axis < 0) continue;
    const cause = `the input '${name}' is ${showShape(shape)}, so its first axis is not the batch`;
    return `${cause}; set batchAxis: { ${name}: ${axis} }, or give it in constants`;
  }
  return undefined;
}
