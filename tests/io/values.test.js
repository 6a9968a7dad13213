// A non-tensor loads as it was saved, in every format that holds it.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { lazyStack, nonTensor, nonTensorStack, scope, TensorDict } from 'tensordict-wasm';
import { save } from 'tensordict-wasm/io';
import { snapshot, test } from '../support/index.js';
import { consume, loaded, newFolder } from './support.js';

const NUMBERS = [-0, NaN, Infinity, -Infinity, 2 ** 53, -(2 ** 60), 1e21, 5e-324, 0.1 + 0.2];
const BIGINTS = [2n ** 53n + 1n, -(10n ** 30n), 1152921504606847000n];
const LOOK_ALIKES = ['NaN', '"Infinity', '\\', '\\"9007199254740993', { NaN: '\uD800' }];
const VALUES = [...NUMBERS, ...BIGINTS, ...LOOK_ALIKES];

for (const name of ['x.safetensors', 'x.tdz', 'x']) {
  const comesBack = async (make, look = snapshot) => {
    const path = join(newFolder(), name);
    const input = scope(make);
    await save(input, path);
    await save(input, path);
    assert.deepEqual(await loaded(path, undefined, look), consume(input, look));
  };

  test(`${name}: numbers that JSON.stringify would change come back`, () =>
    comesBack(
      () =>
        new TensorDict({
          rows: nonTensorStack(VALUES),
          ...Object.fromEntries(VALUES.map((value, at) => [`k${at}`, nonTensor(value)])),
        }),
    ));

  test(`${name}: rows that are equal stay one value for each row`, () =>
    comesBack(
      () => lazyStack(new TensorDict({ note: ['ok', 'ok'] }, { batchSize: [2] }).unbind(0)),
      (stack) => scope(() => [stack.toList(), stack.members[0].unsqueeze(0).toList()]),
    ));

  test(`${name}: values that are lists come back, whatever their lengths`, () =>
    comesBack(() => {
      const values = [[[1, 2]], [null], [[3]], ['x']];
      return new TensorDict({ grid: nonTensorStack(values).reshape([2, 2]) }, { batchSize: [2] });
    }));
}
