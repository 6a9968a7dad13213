// Prints what a model that adds two float16 inputs gives, through a runner and through toFeeds.
import onnxProto from 'onnx-proto';
import * as ort from 'onnxruntime-node';
import { createBatcher, tensor, tensorDict } from 'tensordict-wasm';
import { fromOutputs, onnxRunner, toFeeds } from 'tensordict-wasm/onnx';

const { ModelProto, TensorProto } = onnxProto.onnx;

function floats(name, ...sizes) {
  const shape = { dim: sizes.map((dimParam) => ({ dimParam })) };
  return { name, type: { tensorType: { elemType: TensorProto.DataType.FLOAT16, shape } } };
}

const graph = {
  name: 'add',
  node: [{ opType: 'Add', input: ['x', 'shift'], output: ['y'] }],
  input: [floats('x', 'batch', 'n'), floats('shift')],
  output: [floats('y', 'batch', 'n')],
};
const model = ModelProto.encode({ irVersion: 8, opsetImport: [{ version: 17 }], graph }).finish();
const session = await ort.InferenceSession.create(model);

const one = tensor(1, { dtype: 'float16' });
const constants = { shift: new ort.Tensor('float16', one.toTypedArray(), []) };
const batcher = createBatcher({
  run: onnxRunner(ort, session, { constants }),
  finish: ({ y }) => tensor(y).toList(),
});
const rows = await batcher.map([{ x: [1, 2] }, { x: [3.5] }]);

const feeds = toFeeds(ort, tensorDict({ x: [[0.5]], shift: one }).to('float16'));
const direct = fromOutputs(await session.run(feeds)).toList().y;
console.log(JSON.stringify([...rows, direct]));
