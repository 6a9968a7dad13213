// The main entry is minified, and the names that users see must come through that.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as library from 'tensordict-wasm';

test('the exported classes keep their names', () => {
  const names = ['Tensor', 'TensorDict', 'LazyStackedTensorDict', 'NonTensor', 'TensorDictError'];
  for (const name of names) assert.equal(library[name].name, name);
});
