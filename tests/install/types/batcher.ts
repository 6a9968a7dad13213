// Compiled, never run: what a batcher infers.
import { createBatcher, tensorDict, zeros } from 'tensordict-wasm';
import type { OwnRecord, Row, Tensor } from 'tensordict-wasm';
import { onnxRunner } from 'tensordict-wasm/onnx';
import type { OnnxRuntime, OnnxSession, OnnxTensor } from 'tensordict-wasm/onnx';
import { is } from './inference.js';

declare const ort: OnnxRuntime<OnnxTensor>;
declare const session: OnnxSession;

// The rows follow what the runner returns.
export const own = createBatcher({
  run: async () => ({
    output: zeros([1]),
    ids: { data: BigInt64Array.of(1n), shape: [1] },
    nested: { done: [true] },
    label: ['a'],
  }),
});
const row = await own.submit({ x: [1] });
is<number>()(row.output.data[0]!);
is<bigint>()(row.ids.data[0]!);
is<OwnRecord<'bool'>>()(row.nested.done);
row.label satisfies string | unknown[];
// @ts-expect-error The runner does not return it.
void row.other;
new Blob([row.output.data]);
const ofDict = createBatcher({ run: () => tensorDict({ y: Int8Array.of(1) }) });
is<OwnRecord<'int8'>>()((await ofDict.submit([1])).y);
const run = () => ({ y: zeros([1]) });
is<OwnRecord<'float32'>>()((await createBatcher({ run: [run, run] }).submit([1])).y);
is<Row>()(await createBatcher({ run: (batch) => batch }).submit([1]));
is<Row>()(await createBatcher({ run: onnxRunner(ort, session) }).submit([1]));

// Each step knows what the one before it gave.
export const chained = createBatcher({
  preprocess: (text: string) => ({ ids: [text.length], bytes: new Uint8Array(1) }),
  collate: { fields: { ids: { dtype: 'int32', mask: 'mask' }, bytes: true } },
  run: (batch, { signal }) => {
    is<boolean>()(signal.aborted);
    is<Tensor<'uint8'>>()(batch.get('bytes'));
    return { doubled: batch.get('ids').add(batch.get('ids')) };
  },
  postprocess: (outputs, batch) => {
    is<Tensor<'int32'>>()(outputs.get('doubled'));
    is<Tensor<'bool'>>()(batch.get('mask'));
    return { mean: outputs.get('doubled').mean(1, { mask: batch.get('mask') }) };
  },
  finish: async ({ mean }, text) => ({ text, mean }),
});
is<{ text: string; mean: OwnRecord<'float32'> }>()(await chained.submit('text'));

// After `postprocess`, a row has only the keys that it returns.
export const pooled = createBatcher({
  run: onnxRunner(ort, session, { outputs: { hidden: 'float32' } }),
  postprocess: (outputs) => ({ vector: outputs.get('hidden').mean(1).normalize() }),
});
is<{ vector: OwnRecord<'float32'> }[]>()(await pooled.map([{ ids: [1] }]));
// @ts-expect-error It was not returned.
void (await pooled.submit({})).hidden;

// A batch that a runner hands on keeps its keys, and its dtypes unless math may have changed them.
const fields = { ids: { dtype: 'int32' } } as const;
const passed = createBatcher({ collate: { fields }, run: (batch) => batch.clone() });
is<OwnRecord<'int32'>>()((await passed.submit({})).ids);
const halved = createBatcher({ collate: { fields }, run: (batch) => batch.div(2) });
is<{ ids: OwnRecord }>()(await halved.submit({}));

// @ts-expect-error There is no such option of a field.
createBatcher({ run, collate: { fields: { ids: { dtype: 'int32', masks: true } } } });
// @ts-expect-error A runner returns outputs.
createBatcher({ run: () => 1 });

// With windows, each output has the type that its way of merging gives.
const threeOutputs = () => ({ y: zeros([1]), n: Int8Array.of(1), rest: zeros([1]) });
const windowed = createBatcher({
  preprocess: (text: string) => ({ ids: [text.length], start: 1 }),
  windows: { length: 8, keep: ({ start }) => [start, 1], merge: { y: 'stitch', n: 'mean' } },
  run: threeOutputs,
  finish: (merged, _text, { windows }) => ({ ...merged, start: windows[0]!.start }),
});
const merged = await windowed.submit('a');
is<OwnRecord<'float32'>>()(merged.y);
is<OwnRecord<'float32'>>()(merged.n);
is<OwnRecord<'float32'>[]>()(merged.rest);
is<number>()(merged.start);
const listed = createBatcher({ run: threeOutputs, windows: { length: 8 } });
is<OwnRecord<'int8'>[]>()((await listed.submit([1])).n);
createBatcher({
  run: onnxRunner(ort, session),
  windows: { length: [8, 8], merge: { logits: 'stitch' } },
  finish(tiled, _sample, { windows }) {
    is<number[]>()(windows[0]!.start);
    is<number[]>()(tiled.logits.shape);
  },
});
// @ts-expect-error There is no such way to merge.
createBatcher({ run: threeOutputs, windows: { length: 8, merge: 'sum' } });
createBatcher({
  run: threeOutputs,
  collate: { maxLength: 9, truncation: { segments: 'token_type_ids', keep: [1, 2, 1] } },
});
