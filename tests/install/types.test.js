// The published declarations, under the compiler settings that users have.
import assert from 'node:assert/strict';
import { cpSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { fixture, install, pack, typeCheck } from './support/consumer.js';
import { inspect } from './support/editor.js';

const project = install(pack());
cpSync(fixture('types'), project, { recursive: true });

const programs = readdirSync(fixture('types')).filter((name) => name.endsWith('.ts'));

const settings = {
  'a browser project, without Node types': { module: 'esnext', moduleResolution: 'bundler' },
  'a Node project, without DOM types': {
    lib: ['es2022'],
    types: ['node'],
    typeRoots: [fixture('node_modules/@types')],
  },
  'the strictest options': { exactOptionalPropertyTypes: true, noUncheckedIndexedAccess: true },
};

for (const [name, options] of Object.entries(settings)) {
  test(`types are inferred in ${name}`, () => typeCheck(project, programs, options));
}

test('a library can export what the package returns', () => {
  typeCheck(project, programs, { declaration: true });
});

const preamble = `
  import { collate, createBatcher, tensorDict, zeros } from 'tensordict-wasm';
  const td = tensorDict({ ids: Int32Array.of(1), obs: { x: zeros([1]) } });`;

test('a hover shows keys and dtypes, and not how they were worked out', () => {
  const { hovers, errors } = inspect(
    project,
    `${preamble}
    const selected = td.select('ids').to('int8');
    const array = td.get('ids').toTypedArray();
    const batch = collate([{ ids: [1] }], { fields: { ids: { dtype: 'int64', mask: true } } });
    const batcher = createBatcher({
      preprocess: (text: string) => ({ ids: [text.length] }),
      run: () => ({ hidden: zeros([1, 1]) }),
      postprocess: (outputs) => ({ vector: outputs.get('hidden').mean(1) }),
    });`,
  );
  assert.deepEqual(errors, []);
  assert.deepEqual(hovers, {
    td: 'TypedTensorDict<{ ids: Tensor<"int32">; obs: TypedTensorDict<{ x: Tensor<"float32">; }>; }>',
    selected: 'TypedTensorDict<{ ids: Tensor<"int8">; }>',
    array: 'Int32Array<ArrayBuffer>',
    batch: 'TypedTensorDict<{ ids: Tensor<"int64">; ids_mask: Tensor<"bool">; }>',
    batcher: 'Batcher<string, { vector: OwnRecord<"float32">; }>',
  });
});

test('a mistyped key or dtype gets one line, which names it', () => {
  const { errors } = inspect(
    project,
    `${preamble}
    td.get('idz');
    td.select('idz');
    td.toObject().idz;
    collate([{ ids: [1] }]).get('idz');
    collate([[1]], { fields: { data: { dtype: 'idz' } } });`,
  );
  assert.equal(errors.length, 5);
  for (const error of errors) assert.match(error, /^(?=.*idz).{1,200}$/);
});
