// Compiled, never run: what `collate` infers.
import { collate, TensorDict, tensorDict, uncollate, zeros } from 'tensordict-wasm';
import type { CollateOptions, NonTensor, Tensor } from 'tensordict-wasm';
import { is } from './inference.js';

interface Sample {
  ids: number[];
  pixels: Uint8Array;
  label: string;
  obs: { time: bigint[] };
}
declare const samples: Sample[];

// Without `fields`, the batch has the samples' keys.
export const whole = collate(samples);
is<Tensor<'float32'>>()(whole.get('ids'));
is<Tensor<'uint8'>>()(whole.get('pixels'));
is<NonTensor<string>>()(whole.get('label'));
is<Tensor<'int64'>>()(whole.get('obs').get('time'));
is<Tensor<'int32'>>()(collate(samples, { dtype: 'int32' }).get(['obs', 'time']));
is<Tensor<'float32'>>()(collate([{ x: [] }, { x: [1] }], { padDim: [0] }).get('x'));

// Columns, bare arrays, tensors and dicts are samples too.
is<Tensor<'int64'>>()(collate({ ids: [[1n], [2n, 3n]] }).get('ids'));
is<Tensor<'int8'>>()(collate({ obs: { x: Int8Array.of(1) } }).get(['obs', 'x']));
is<Tensor<'int16'>>()(collate([new Int16Array(1)]).get('data'));
is<Tensor<'float64'>>()(collate([zeros([1], { dtype: 'float64' })]).get('data'));
is<Tensor<'bool'>>()(collate([tensorDict({ done: [true] })]).get('done'));
is<Tensor<'int32'>>()(
  collate([new TensorDict()], { fields: { ids: { dtype: 'int32' } } }).get('ids'),
);

// With `fields`, it has those, and their masks, lengths and positions.
export const batch = collate(samples, {
  fields: {
    input_ids: {
      from: 'ids',
      dtype: 'int64',
      mask: { key: 'attention_mask', dtype: 'int32' },
      positions: 'position_ids',
    },
    token_type_ids: { like: 'input_ids' },
    weights: { like: 'input_ids', fill: 1, dtype: 'float16' },
    pixels: { mask: true, lengths: { dtype: 'uint16' } },
    time: { from: ['obs', 'time'], lengths: true, mask: false },
    label: true,
  },
});
is<Tensor<'int64'>>()(batch.get('input_ids'));
is<Tensor<'int32'>>()(batch.get('attention_mask'));
is<Tensor<'int64'>>()(batch.get('position_ids'));
is<Tensor<'int64'>>()(batch.get('token_type_ids'));
is<Tensor<'float16'>>()(batch.get('weights'));
is<Tensor<'uint8'>>()(batch.get('pixels'));
is<Tensor<'bool'>>()(batch.get('pixels_mask'));
is<Tensor<'uint16'>>()(batch.get('pixels_lengths'));
is<Tensor<'int64'>>()(batch.get('time'));
is<Tensor<'int64'>>()(batch.get('time_lengths'));
is<NonTensor<string>>()(batch.get('label'));
// @ts-expect-error Its mask was turned off.
batch.get('time_mask');
is<Tensor<'int8'>>()(collate(samples, { dtype: 'int8', fields: { ids: true } }).get('ids'));
batch.toObject().input_ids.data satisfies BigInt64Array;
// @ts-expect-error It is no other array.
batch.toObject().input_ids.data satisfies Float32Array;

// The types carry through the shape ops and `to`, and not through what may change them.
is<Tensor<'bool'>>()(batch.pad([0, 1]).select('pixels_mask').get('pixels_mask'));
is<Tensor<'float32'>>()(batch.to('float32').get('input_ids'));
is<Tensor>()(batch.mul(0.5).get('input_ids'));
is<Tensor<'float32'>>()(batch.set('input_ids', [0.5]).get('input_ids'));

is<bigint>()(uncollate(batch)[0]!.input_ids.data[0]!);

// It refuses other keys.
// @ts-expect-error `fields` left it out.
batch.get('ids');
// @ts-expect-error Nor is it in a copy.
void batch.toObject().ids;
is<Tensor<'int64'>>()(tensorDict(batch).get('input_ids'));

// Options in a variable have lost their words, so the dtype is not known.
const options = { truncation: { side: 'left' }, fields: { ids: { dtype: 'int32', mask: true } } };
is<Tensor>()(collate(samples, options).get('ids'));
is<Tensor<'bool'>>()(collate(samples, options).get('ids_mask'));
uncollate(collate(samples, options), options);
is<TensorDict>()(collate(samples, {} as CollateOptions));
is<Tensor>()(collate(samples, {} as Omit<CollateOptions, 'fields'>).get('ids'));

// @ts-expect-error There is no such dtype.
collate(samples, { fields: { ids: { dtype: 'int46' } } });
// @ts-expect-error There is no such option.
collate(samples, { fields: { ids: { mask: { key: 'mask', type: 'bool' } } } });
// @ts-expect-error A length is a number.
collate(samples, { length: String(1) });
