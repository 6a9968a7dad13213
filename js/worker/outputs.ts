// Carrying what a `run` returns out of its worker. The buffers that move are copies, since the
// runner may keep its own, or they may be a runtime's whole memory.
import { isContainer } from '../adapters/shared.js';
import { isPlainObject } from '../base/arguments.js';
import { fail } from '../base/errors.js';
import { descriptionOf, withDescription, type OutputDescription } from '../base/runners.js';
import { scope, Tensor, TensorDict, TensorDictError } from '../index.js';
import type { Entries, TensorRecord } from '../index.js';

/** A tensor goes as a record, which a batcher splits with no further copy. The rest go in a dict. */
type PackedEntry = { key: string; description?: OutputDescription } & (
  { record: TensorRecord } | { dict: object }
);

export type PackedOutputs = PackedEntry[] | { dict: object };

/** A dict reads the output, so that it may be whatever a batcher takes. */
function toDict(key: string, output: unknown, batchSize: number[]): TensorDict {
  const entries = { [key]: output } as Entries;
  try {
    return new TensorDict(entries, { batchSize });
  } catch (error) {
    if (!(error instanceof TensorDictError && error.code === 'SHAPE')) throw error;
    // `postprocess` may drop or rearrange an output that has no row for each sample.
    return new TensorDict(entries);
  }
}

/** Adds the buffers to move to `transfer`. */
export function packOutputs(
  outputs: unknown,
  batchSize: number[],
  transfer: ArrayBuffer[],
): PackedOutputs {
  function packDict(container: Pick<TensorDict, 'toTransferable'>): { dict: object } {
    const packed = container.toTransferable();
    for (const buffer of packed.transfer) transfer.push(buffer);
    return { dict: packed.value };
  }

  function packEntry(key: string, output: unknown): PackedEntry {
    const description = descriptionOf(output);
    const dict = toDict(key, output, batchSize);
    const entry: unknown = dict.get(key);
    if (!(entry instanceof Tensor)) return { key, description, ...packDict(dict) };
    const record = (entry as Tensor).toObject();
    transfer.push(record.data.buffer as ArrayBuffer);
    return { key, description, record };
  }

  if (isContainer(outputs)) return packDict(outputs);
  if (!isPlainObject(outputs) && !(outputs instanceof Map)) {
    fail('serve', 'ARGUMENT', 'expected run to return outputs by key, in a plain object or a dict');
  }
  const entries =
    outputs instanceof Map ? [...(outputs as Map<string, unknown>)] : Object.entries(outputs);
  return entries
    .filter(([, output]) => output != null)
    .map(([key, output]) => scope(() => packEntry(key, output)));
}

export function unpackOutputs(packed: PackedOutputs): object {
  if (!Array.isArray(packed)) return TensorDict.fromTransferable(packed.dict);
  const unpackEntry = (entry: PackedEntry): [string, object] => {
    const { key, description } = entry;
    const output: object =
      'record' in entry ? entry.record : TensorDict.fromTransferable(entry.dict).pop(key);
    return [key, withDescription(output, description)];
  };
  return scope(() => Object.fromEntries(packed.map(unpackEntry)));
}
