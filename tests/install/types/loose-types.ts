// Compiled, never run: `collate` and the batcher beside plain types and generic code.
import { cat, collate, createBatcher, stack, TensorDict, uncollate, zeros } from 'tensordict-wasm';
import type {
  Batcher,
  BatcherOptions,
  CollateOptions,
  NonTensor,
  Row,
  Shaped,
  Tensor,
  TensorRecord,
  TypedArrays,
} from 'tensordict-wasm';

declare const name: string;
declare const ids: number[][];
declare const floats: Float32Array;
declare const options: CollateOptions;
declare const unknownSamples: object;

// As a plain TensorDict, a batch takes any key, and its variable any dict.
let batch: TensorDict = collate({ ids }, { fields: { ids: { dtype: 'int64', mask: true } } });
batch.set('extra', zeros([2]));
batch.get('extra').toTypedArray();
batch.get(name).toTypedArray();
batch.get([name, name], null);
batch.get<TensorDict>('obs').get('x');
batch.get<NonTensor<string>>('ids').toList();
batch.get<Tensor<'int64'>>('ids').toTypedArray() satisfies BigInt64Array;
batch.select(name).exclude('other').get(name);
batch.toObject()[name].data satisfies Float32Array;
batch.keys().push(name);
batch = batch.to('float32');
batch = batch.select('ids').apply((leaf) => leaf.clone());
batch = cat([batch, new TensorDict()]);
batch = collate([{ ids: [true], other: [batch.ndim] }]);
batch = new TensorDict({ batch });
export const dicts = [batch];
dicts.push(new TensorDict());

// What a call is assigned to says what it gives.
export const nested: TensorDict = collate([{ obs: { x: [1] } }]).get('obs');
export const exact: Tensor<'int64'> = collate([{ ids }], options).get('ids');
export const labels: { label: string }[] = uncollate(batch);
export const told = uncollate<{ label: string }>(batch, options)[0]!.label;
export const plain: Row[] = uncollate(collate([{ label: 'a' }]));

// Calls pass through generic code.
export const wrap = <Sample extends object, Options extends CollateOptions>(
  samples: Sample[],
  given?: Options,
): TensorDict => collate(samples, given);
export const join = <T extends Shaped>(list: T[]): T => stack(list);
export const make = <Sample, Result>(
  given: BatcherOptions<Sample, Result>,
): Batcher<Sample, Result> => createBatcher(given);
export const plainCollate: (samples: object, options?: CollateOptions) => TensorDict = collate;
export const second: Parameters<typeof collate>[1] = { dtype: 'int32' };
export const result: ReturnType<typeof collate> = new TensorDict();
export const joined: ReturnType<typeof stack> = batch;
collate(unknownSamples).get(name);
collate(JSON.parse('[]'), JSON.parse('{}')).get(name).toTypedArray();

// Arrays on any kind of buffer are the package's arrays.
export const record: TensorRecord<'float32'> = { data: floats, shape: [1], dtype: 'float32' };
export const array: TypedArrays['float32'] = floats;
export let state = zeros([1]).toObject();
state = record;

// As a plain Row, a row takes any key.
const batcher = createBatcher({ run: () => ({ y: zeros([1]) }) });
export const untyped: Batcher = batcher;
export const row: Row = await batcher.submit({ x: [1] });
void (await untyped.submit('anything'))[name]!.data;
export const ownRows: Batcher<number[], { y: string }> = createBatcher({ run: (inputs) => inputs });
createBatcher<number[]>({ run: (inputs) => inputs.clone() }) satisfies Batcher<number[], Row>;
createBatcher<string, number>({ run: (inputs) => inputs, finish: (_, text) => text.length });
createBatcher({ finish: (each) => each.y!.shape, run: (inputs) => ({ y: inputs.get('x') }) });
createBatcher({
  run: async (inputs: TensorDict) => ({ y: inputs.get('x') }),
  finish: (each: Row, sample: { id: number }) => [each[name], sample.id],
});
createBatcher({ run: () => JSON.parse('{}'), finish: (each) => each[name]!.data });

// @ts-expect-error There is no such option.
collate({ ids }, { dtype: 'int64', padSide: 'left' });
// @ts-expect-error Nor for a field.
collate({ ids }, { fields: { ids: { dtype: 'int64', masks: true } } });
// @ts-expect-error Nor for a batcher.
createBatcher({ run: (inputs: TensorDict) => inputs, maxBatch: 2 });
