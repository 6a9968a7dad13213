// The containers behind the files in fixtures/stored. Those files stand for what users have saved,
// so neither they nor these ever change.
import { lazyStack, nonTensor, nonTensorStack, scope, TensorDict, zeros } from 'tensordict-wasm';
import { DTYPES } from '../support/index.js';
import { randomTensor } from './support.js';

const everyDType = (dtypes) =>
  Object.fromEntries(dtypes.map((dtype, seed) => [dtype, randomTensor(dtype, [2, 3], seed)]));

const ragged = () =>
  lazyStack([
    { ids: Int32Array.of(1, 2, 3), word: 'one' },
    { ids: Int32Array.of(4), other: true },
  ]);

/** Each is the raw or the encoded name of another, or was written otherwise by the first release. */
const AWKWARD_KEYS = ['a b', 'a%20b', 'a%2520b', '', '%', '.', '..'];
const LARGE_NUMBERS = [2 ** 53, 2 ** 60, 1e21];

const awkward = () =>
  new TensorDict({
    ...Object.fromEntries(AWKWARD_KEYS.map((key, at) => [key, at])),
    folders: { 'a b': 'raw', 'a%20b': { x: 1 } },
    numbers: nonTensorStack(LARGE_NUMBERS),
    number: nonTensor(2 ** 60),
  });

function secondVersion() {
  const alike = (seed) =>
    new TensorDict({ x: randomTensor('int16', [2, 2], seed), note: 'hi' }, { batchSize: [2] });
  const td = new TensorDict(
    {
      'x:0': { 'a/b': [1, 2], '': 'text' },
      alike: lazyStack([alike(0), alike(1), alike(2)], 1),
      rows: lazyStack(new TensorDict({ note: ['ok', 'ok'] }, { batchSize: [2] }).unbind(0)),
      ragged: ragged(),
      numbers: nonTensor([-0, NaN, Infinity, 2n ** 53n + 1n, ...LARGE_NUMBERS]),
      lists: nonTensorStack([[[1, 2]], [null]]),
    },
    { batchSize: [2], names: ['row'] },
  );
  td.get('alike').names = ['row', 'time'];
  return td;
}

const makers = {
  'version-1-awkward': awkward,
  'version-1-awkward.safetensors': awkward,
  'version-2': secondVersion,
  'version-2.safetensors': secondVersion,
  'version-2.tdz': secondVersion,
  'version-1.safetensors': () =>
    new TensorDict(
      new Map([
        ['10', [1, 2]],
        ['2', [3, 4]],
        ['a.b', [5, 6]],
        ['a', { b: [7, 8], nothing: {} }],
        ['__metadata__', zeros([2, 0])],
        [
          'dtypes',
          new TensorDict(everyDType(DTYPES), { batchSize: [2, 3], names: ['row', 'column'] }),
        ],
        ['ragged', ragged()],
        [
          'emptied',
          lazyStack([new TensorDict({ x: [[1], [2]] }, { batchSize: [2] })], 1).narrow(1, 0, 0),
        ],
        ['settings', nonTensor({ rate: 0.5, tags: ['x', null] })],
        ['rows', nonTensorStack([[1, 2], null])],
      ]),
      { batchSize: [2], names: ['row'] },
    ),
  'version-1.npy': () => randomTensor('int16', [2, 3]),
  'version-1.npz': () =>
    new TensorDict({
      dtypes: everyDType(DTYPES.filter((dtype) => dtype !== 'bfloat16')),
      scalar: 1.5,
      empty: zeros([0, 2]),
      text: { one: 'é✓𝄞', rows: ['a', ''] },
    }),
  'version-1': () =>
    new TensorDict(
      {
        'a/b': randomTensor('bfloat16', [2]),
        empty: zeros([2, 0]),
        ragged: ragged(),
        note: 'hi',
        rows: nonTensorStack([
          [1, 2],
          [3, 4],
        ]),
        none: nonTensorStack([]).reshape([2, 0]),
      },
      { batchSize: [2] },
    ),
};

export const SAMPLE_NAMES = Object.keys(makers);
export const sample = (name) => scope(makers[name]);
