// Compiled, never run: what `tensorDict`, `append` and `zerosLike` infer.
import {
  TensorDict,
  cat,
  lazyStack,
  nonTensor,
  padSequence,
  scope,
  tensorDict,
  tensorclass,
  zeros,
  zerosLike,
} from 'tensordict-wasm';
import type { NonTensor, OwnRecord, Tensor, TypedTensorDict } from 'tensordict-wasm';
import { is } from './inference.js';

class Step extends tensorclass({ reward: 'float32' }) {}
declare const step: Step;
declare class RuntimeTensor {
  data: Int16Array;
  dims: number[];
  location: string;
}

export const td = tensorDict(
  {
    ids: Int32Array.of(1, 2),
    done: [true, false],
    label: ['a', 'b'],
    meta: nonTensor({ epoch: 1 }),
    obs: { pixels: zeros([2, 4], { dtype: 'uint8' }), deep: { time: [1n, 2n] } },
    record: { data: Uint8Array.of(0, 1), shape: [2], dtype: 'bool' },
    foreign: new RuntimeTensor(),
    notARecord: { data: [1, 2], shape: [3, 4], more: [5, 6] },
    none: [],
    step,
    loose: new TensorDict(),
  },
  { batchSize: [2] },
);

// Each kind of source gives its own kind of entry.
is<Tensor<'int32'>>()(td.get('ids'));
is<Tensor<'bool'>>()(td.get('done'));
is<Tensor<'bool'>>()(td.get('record'));
is<Tensor<'int16'>>()(td.get('foreign'));
is<Tensor<'float32'>>()(td.get('none'));
is<NonTensor<string>>()(td.get('label'));
is<NonTensor<{ epoch: number }>>()(td.get('meta'));
is<Step>()(td.get('step'));

// Nested entries, by a path or one key at a time.
is<Tensor<'uint8'>>()(td.get('obs').get('pixels'));
is<Tensor<'int64'>>()(td.get(['obs', 'deep', 'time']));
is<Tensor<'int64'>>()(td.get(['obs', 'deep']).get('time'));
is<Tensor<'float32'>>()(td.get(['notARecord', 'more']));
is<Tensor>()(td.get(['loose', 'anything']));
is<Tensor<'int32'> | null>()(td.get('ids', null));
is<Tensor | null>()(td.get('absent', null));
// @ts-expect-error There is no such key.
td.get('idz');
// @ts-expect-error Nor in a nested dict.
td.get('obs').get('pixel');
// @ts-expect-error Nor at the end of a path.
td.get(['obs', 'deep', 'tim']);
// @ts-expect-error A tensor has no entries.
td.get(['ids', 'x']);

is<OwnRecord<'int64'>>()(td.toObject().obs.deep.time);
td.toObject().ids.data satisfies Int32Array;
// @ts-expect-error There is no such key.
void td.toObject().obs.pixel;

// It is a TensorDict, and its type can be written out.
td satisfies TensorDict;
td.get('obs') satisfies TensorDict;
lazyStack([td, td]).members satisfies TensorDict[];
tensorDict({ x: [1] }) satisfies TypedTensorDict<{ x: Tensor<'float32'> }>;
// @ts-expect-error The dtype is another.
tensorDict({ x: [1n] }) satisfies TypedTensorDict<{ x: Tensor<'float32'> }>;
is<TensorDict>()(tensorDict(new Map([['x', [1]]])));
is<Tensor<'float32'>>()(tensorDict({} as Record<string, number[]>).get('any'));

// Ops that keep keys and dtypes keep the type.
is<typeof td>()(scope(() => td.pad([0, 1]).index(':1').clone()));
is<typeof td>()(zerosLike(td, { batchSize: [0] }).append(td));
is<typeof td>()(cat([td, td]));
is<Step>()(zerosLike(step).append({ reward: [1] }));
is<Tensor<'int32'>>()(zerosLike(td.get('ids')).append([1]));

// `select` and `exclude` carry the keys that are left, by key or by path.
is<'ids' | 'done'>()(td.select('ids', 'done').keys()[0]!);
is<Tensor<'int32'>>()(td.select('ids', 'obs').get('ids'));
is<Tensor<'uint8'>>()(td.select('ids', 'obs').get(['obs', 'pixels']));
is<'deep'[]>()(td.select(['obs', 'deep', 'time']).get('obs').keys());
is<('pixels' | 'deep')[]>()(td.select('obs', ['obs', 'deep']).get('obs').keys());
is<'pixels'[]>()(td.exclude(['obs', 'deep']).get('obs').keys());
is<Tensor<'bool'>>()(td.exclude('ids').pad([0, 1]).get('done'));
is<never[]>()(td.select().keys());
declare const byName: Record<string, number[]>;
is<Tensor<'float32'>>()(tensorDict(byName).exclude('a').get('b'));
// @ts-expect-error It was not selected.
td.select('ids').get('done');
// @ts-expect-error It was excluded.
td.exclude('ids').get('ids');
// @ts-expect-error There is no such key.
td.select('idz');
// @ts-expect-error Nor such a path.
td.exclude(['obs', 'pixel']);

// `to` carries the new dtype to every tensor that it converts.
is<Tensor<'float64'>>()(td.to('float64').get('ids'));
is<Tensor<'float64'>>()(td.to('float64', { inplace: true }).get(['obs', 'deep', 'time']));
is<NonTensor<string>>()(td.to('float64').get('label'));
is<Tensor<'int32'>>()(td.to('float16', { only: 'float' }).get('ids'));
is<Tensor<'float16'>>()(td.to('float16', { only: 'float' }).get('none'));
is<Tensor<'int8'>>()(td.to('int8', { only: 'integer' }).get('ids'));
is<Tensor<'bool'>>()(td.to('int8', { only: 'integer' }).get('done'));
// @ts-expect-error There is no such option.
td.to('int8', { inPlace: true });
// @ts-expect-error It needs a dtype.
td.to();

// `set` gives the dict back with its new key, and `pop` and `borrow` know the old ones.
is<Tensor<'int64'>>()(td.set('more', [1n, 2n]).get('more'));
is<Tensor<'bool'>>()(td.set('ids', [true, true]).get('ids'));
is<Tensor<'uint8'>>()(td.set('more', [1, 2]).get('obs').get('pixels'));
is<Tensor>()(td.set(['obs', 'more'], [1, 2]).get(['obs', 'more']));
is<Tensor>()(tensorDict(byName).set('a', [1n]).get('a'));
is<Tensor<'int32'>>()(td.pop('ids'));
is<Uint8Array>()(td.borrow(({ obs }) => obs.pixels.data));

// `padSequence` adds the masks.
const padded = padSequence([td, td], { returnMask: true });
is<Tensor<'int32'>>()(padded.get('ids'));
is<Tensor<'bool'>>()(padded.get('masks').get('ids'));
is<Tensor<'bool'>>()(padSequence([td], { returnMask: 'valid' }).get(['valid', 'obs', 'pixels']));
is<typeof td>()(padSequence([td, td]));
// @ts-expect-error A non-tensor has no mask.
padded.get(['masks', 'label']);

// Entries may come as an interface, with a key that is a number, or with no type at all.
interface Sample {
  ids: number[];
  obs: { time?: BigInt64Array };
}
declare const sample: Sample;
is<Tensor<'int64'>>()(tensorDict(sample).get(['obs', 'time']));
is<Tensor<'int64'>>()(tensorDict({ sample }).get(['sample', 'obs', 'time']));
is<Tensor<'bool'>>()(tensorDict({ 0: [true] }).get('0'));
is<Tensor>()(tensorDict({ parsed: JSON.parse('[]') }).get('parsed'));
is<TensorDict>()(tensorDict(new TensorDict()));
is<Tensor<'int32'>>()(tensorDict(td).get('ids'));
// @ts-expect-error A function is no entry.
tensorDict({ x: () => 1 });

// Math keeps the keys, and promises no dtype.
is<Tensor>()(td.add(1).mean(0).get('none'));
is<Tensor>()(td.add(0.5).pad([0, 1]).get('ids'));
is<Tensor>()(td.mean(0).get(['obs', 'deep', 'time']));
is<Tensor>()(td.abs().max(0).values.get('ids'));
is<('pixels' | 'deep')[]>()(td.add(1).sum(0).get('obs').keys());
is<OwnRecord>()(td.div(2).toObject().obs.pixels);
is<Tensor<'int8'>>()(td.div(2).select('ids').to('int8').get('ids'));
is<Tensor>()(padSequence([td.div(2)], { returnMask: true }).get('ids'));
is<Tensor>()(td.argmax('feature').get('none'));
is<Tensor>()(tensorDict({ inner: td.softmax(0) }).get(['inner', 'ids']));
is<Tensor>()(td.mul(td).get('none'));
is<Step>()(td.sqrt().get('step'));
is<NonTensor<string>>()(td.eq(1).get('label'));
is<Tensor>()(td.eq(td).get('label'));
is<boolean>()(td.ne(td).any());
is<typeof td>()(td.add_(1));
td.add(1).sum(0) satisfies TensorDict;
export let weights = tensorDict({ x: [1], obs: { y: [2] } });
weights = weights.mul(2).mean();
export const chained = td.add(1).eq(td).sum(0);
// @ts-expect-error There is still no such key.
td.add(1).mean(0).get('idz');

// The others make no false promise.
is<Tensor>()(td.flattenKeys().add(1).get('obs.pixels'));
is<Tensor>()(td.flattenKeys().get('obs.pixels'));
is<Tensor>()(tensorDict({ inner: td.flattenKeys() }).get(['inner', 'ids']));
is<Tensor>()(td.apply((leaf) => leaf.to('int8')).get('ids'));

// A dict can be read by its own keys.
const pair = tensorDict({ a: [1], b: [2] });
for (const key of pair.keys()) is<Tensor<'float32'>>()(pair.get(key));
