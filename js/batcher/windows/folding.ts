// The mean or the maximum of one output over a sample's windows.
import { tensor } from '../../api/factories.js';
import { stack } from '../../api/functions.js';
import { scope } from '../../api/scope.js';
import { numelOf, type DType, type TensorRecord } from '../../base/dtypes.js';
import { fail, showList } from '../../base/errors.js';
import { isRecord } from '../queue/row-values.js';
import type { Tiling } from './tiling.js';

const op = 'windows';

/** Records wait until there are this many, or this many elements, and are then folded in one go. */
const MOST_WAITING = 256;
const MOST_WAITING_ELEMENTS = 16384;

abstract class Fold {
  /** The windows so far, folded into one record. */
  protected total: TensorRecord | undefined;
  protected first: TensorRecord | undefined;
  #records: TensorRecord[] = [];
  #windows: number[] = [];

  constructor(protected readonly tiling: Tiling) {}

  /** Gives the total with these windows' records taken in. It runs in a scope. */
  protected abstract fold(records: TensorRecord[], windows: number[]): TensorRecord;

  add(window: number, value: unknown): void {
    const record = this.#check(value);
    this.#records.push(record);
    const count = this.#windows.push(window);
    if (count >= MOST_WAITING || count * record.data.length >= MOST_WAITING_ELEMENTS) this.flush();
  }

  protected flush(): TensorRecord {
    if (this.#records.length > 0) this.total = scope(() => this.fold(this.#records, this.#windows));
    this.#records = [];
    this.#windows = [];
    return this.total as TensorRecord;
  }

  #check(value: unknown): TensorRecord {
    if (!isRecord(value)) fail(op, 'DTYPE', "to merge by 'mean' or 'max', it must be a tensor");
    this.first ??= value;
    const [expected, found] = [this.first, value].map(
      ({ dtype, shape }) => dtype + showList(shape),
    );
    if (found === expected) return value;
    const advice = "pool it in postprocess, or merge it by 'stitch' or 'list'";
    return fail(op, 'SHAPE', `one window gives ${expected} and another ${found}; ${advice}`);
  }
}

export class Maximum extends Fold {
  protected fold(records: TensorRecord[]): TensorRecord {
    return stack(this.total ? [this.total, ...records] : records)
      .amax(0)
      .toObject();
  }

  result(): TensorRecord {
    return this.flush();
  }
}

/** It sums in float64, so that the order in which the windows end does not show in the result. */
export class Mean extends Fold {
  #weight = 0;

  protected fold(records: TensorRecord[], windows: number[]): TensorRecord {
    // An empty sample has one window, which must still count.
    const weights = windows.map((window) =>
      numelOf(this.tiling.rangesOf(window).map(({ start, end }) => Math.max(end - start, 1))),
    );
    const shape = [weights.length, ...records[0].shape.map(() => 1)];
    const sum = stack(records)
      .to('float64')
      .mul_(tensor({ data: Float64Array.from(weights), shape }))
      .sum(0);
    this.#weight += weights.reduce((total, weight) => total + weight);
    return (this.total ? sum.add_(tensor(this.total)) : sum).toObject();
  }

  result(): TensorRecord {
    const first = this.first as TensorRecord;
    const dtype: DType = first.dtype.includes('float') ? first.dtype : 'float32';
    if (this.tiling.count === 1 && dtype === first.dtype) return first;
    const total = this.flush();
    return scope(() => tensor(total).div_(this.#weight).to(dtype).toObject());
  }
}
