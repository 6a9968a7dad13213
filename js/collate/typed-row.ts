// The type of one sample's row, worked out from that of its batch's entries.
import type { Container, PlainTree } from '../api/container.js';
import type { NonTensor, NonTensorList } from '../api/non-tensor.js';
import type { EntriesOf } from '../api/typed-dict.js';
import type { DType, OwnRecord } from '../base/dtypes.js';
import type { Row } from './types.js';

/** One sample's part of an entry. */
type RowValue<Entry> = Entry extends { readonly dtype: infer D extends DType }
  ? OwnRecord<D>
  : Entry extends Container
    ? unknown extends EntriesOf<Entry>
      ? PlainTree
      : { [K in keyof EntriesOf<Entry>]: RowValue<EntriesOf<Entry>[K]> }
    : Entry extends NonTensor<infer T>
      ? T | NonTensorList<T>
      : never;

/** The row of a batch with the entries `E`. */
export type TypedRow<E> = unknown extends E ? Row : { -readonly [K in keyof E]: RowValue<E[K]> };
