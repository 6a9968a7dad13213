// What crosses between a batcher and its worker: batches, outputs, errors and aborts.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { after } from 'node:test';
import { collate, createBatcher, nonTensor, TensorDict } from 'tensordict-wasm';
import { serve, workerRunner } from 'tensordict-wasm/worker';
import { nextTurn, range } from '../batching/support.js';
import { failsWith, test } from '../support/index.js';
import { OUTPUTS, run as localRun, sessionRunner } from './models.js';
import { newWorker, start, task } from './support.js';

const run = workerRunner(newWorker());
after(run.close);

const pair = (name) => [
  { ids: [1, 2, 3], task: name },
  { ids: [4], task: name },
];
const mapPair = (name, options) =>
  createBatcher({ run, batching: 'padded', ...options }).map(pair(name));
const report = () => createBatcher({ run }).submit(task('report'));
const { liveNodes } = await report();

for (const name of [...Object.keys(OUTPUTS), 'onnx']) {
  test(`the rows are those of a local runner, for ${name}`, async () => {
    for (const postprocess of [undefined, (outputs) => outputs]) {
      const expected = await mapPair(name, { run: localRun, postprocess });
      assert.deepEqual(await mapPair(name, { postprocess }), expected);
    }
    assert.deepEqual((await report()).liveNodes, liveNodes, 'the worker leaked');
  });
}

test("onnxRunner's default trimming crosses, on any batch axis, and can be turned off", async () => {
  const [, trimmed] = await mapPair('onnx');
  assert.deepEqual([[...trimmed.same.data], [...trimmed.turned.data]], [[4], [4]]);
  const [, padded] = await mapPair('onnx', { trim: { same: false } });
  assert.deepEqual([...padded.same.data], [4, 0, 0]);
});

test("a runner's description crosses whole", async (context) => {
  const description = await start(context, 'serves a session').describeModel();
  assert.deepEqual(description, sessionRunner.describeModel());
  assert.deepEqual(description.outputs[1].follows, [{ dim: 0, input: 'ids', inputDim: 0 }]);
});

test('an output with no rows is refused, unless postprocess drops it', async () => {
  await assert.rejects(mapPair('rowless'), failsWith('SHAPE', 'table'));
  const rows = await mapPair('rowless', { postprocess: (outputs) => outputs.select('x') });
  assert.equal(rows[1].x.data[0], 2);
});

test('the buffers of a batch are moved, and the batch is left whole', async (context) => {
  const worker = newWorker();
  const moved = [];
  const post = worker.postMessage.bind(worker);
  worker.postMessage = (message, transfer) => {
    const before = transfer.map(({ byteLength }) => byteLength);
    post(message, transfer);
    transfer.forEach(({ byteLength }, i) => moved.push([before[i], byteLength]));
  };
  const batch = collate(pair('echo'));
  const { ids } = await start(context, undefined, worker)(batch);
  assert.deepEqual(moved, [[24, 0]]);
  assert.deepEqual(ids, batch.get('ids').toObject());
  assert.equal(ids.data.buffer.byteLength, 24);
  batch.dispose();
});

test('errors keep their class, name, code, cause and stack, and the worker goes on', async () => {
  const batcher = createBatcher({ run });
  const thrown = (error) => batcher.submit({ task: 'throw', error }).then(assert.fail, (e) => e);
  const ours = await thrown('ours');
  failsWith('SHAPE', 'wrong shape')(ours);
  assert.match(ours.stack, /models\.js/);
  const builtIn = await thrown('builtIn');
  assert.ok(builtIn instanceof RangeError);
  failsWith('KEY', 'no key')(builtIn.cause);
  const own = await thrown('own');
  assert.deepEqual([String(own), own.code, own.at], ['ModelError: mine', 'E_MODEL', [1]]);
  const dom = await thrown('dom');
  assert.deepEqual([dom instanceof DOMException, dom.name], [true, 'TimeoutError']);
  assert.equal(await thrown('number'), 1234);
  assert.deepEqual(await thrown('object'), { code: 7 });
  assert.equal((await thrown('ring')).cause.cause.message, 'ring');
  assert.deepEqual((await report()).liveNodes, liveNodes, 'the worker leaked');
});

test('what cannot cross rejects only its batch', async () => {
  await assert.rejects(mapPair('nothing'), failsWith('ARGUMENT', 'outputs by key'));
  await assert.rejects(mapPair('ragged'), failsWith('SHAPE', 'bad'));
  await assert.rejects(mapPair('unclonable'), { name: 'DataCloneError' });
  const batch = new TensorDict({ method: nonTensor(() => 1) });
  await assert.rejects(run(batch), { name: 'DataCloneError' });
  batch.dispose();
  await assert.rejects(run({ ids: [1] }), failsWith('ARGUMENT', 'TensorDict'));
  assert.deepEqual((await report()).liveNodes, liveNodes, 'the worker leaked');
});

test('a worker that runs out of memory gets smaller batches', async () => {
  const batcher = createBatcher({ run, finish: (row) => row.ids.data[0] });
  assert.deepEqual(await batcher.map(range(9).map((id) => task('small', id))), range(9));
});

test("an abort reaches the worker's run, with its reason", async () => {
  const controller = new AbortController();
  const batch = collate([task('listen')]);
  const answer = run(batch, { signal: controller.signal });
  batch.dispose();
  const reason = new RangeError('direct');
  controller.abort(reason);
  await assert.rejects(answer, (error) => error === reason);

  const batcher = createBatcher({ run });
  const submitted = batcher.submit(task('listen'));
  while (batcher.stats().running === 0) await nextTurn();
  await batcher.close({ abort: true });
  await assert.rejects(submitted, failsWith('DISPOSED'));
  assert.match((await report()).abortReasons, /^RangeError: direct,TensorDictError: close/);
});

test('a batch that is aborted while the model loads rejects at once, and is never sent', async (context) => {
  const loading = start(context, 'loads when told');
  const batch = collate([task('exit')]);
  const controller = new AbortController();
  const answer = loading(batch, { signal: controller.signal });
  controller.abort('enough');
  await assert.rejects(answer, (reason) => reason === 'enough');
  await assert.rejects(loading(batch, { signal: controller.signal }), (e) => e === 'enough');
  batch.dispose();
  loading.worker.postMessage('go');
  assert.equal((await mapPair('echo', { run: loading })).length, 2);
});

test('two batchers can share a worker', async () => {
  const ids = (first) => range(50, first);
  const batchers = [0, 100].map((first) =>
    createBatcher({ run, maxBatchSize: 4, finish: (row) => row.ids.data[0] }).map(
      ids(first).map((id) => task('echo', id)),
    ),
  );
  assert.deepEqual(await Promise.all(batchers), [ids(0), ids(100)]);
});

test("a program's own messages pass by", async (context) => {
  const chatty = start(context, 'chats');
  await mapPair('echo', { run: chatty });
  chatty.worker.postMessage(null);
  chatty.worker.postMessage('ping');
  assert.deepEqual(await once(chatty.worker, 'message'), [null]);
  assert.equal((await mapPair('echo', { run: chatty })).length, 2);
});

test('wrong arguments are refused by name', (context) => {
  for (const bad of [undefined, null, 'model.js', {}, { terminate() {} }]) {
    assert.throws(() => workerRunner(bad), failsWith('ARGUMENT', 'expected a Worker'));
  }
  const { worker } = start(context);
  assert.throws(() => workerRunner(worker), failsWith('ARGUMENT', 'already has a runner'));
  assert.throws(() => serve({}), failsWith('ARGUMENT', 'a function, or a promise'));
  assert.throws(() => serve(localRun), failsWith('ARGUMENT', 'inside a worker'));
});
