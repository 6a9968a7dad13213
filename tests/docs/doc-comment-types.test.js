// The examples in doc comments compile as strict TypeScript. Those that have imports are left to
// types.test.js and tests/models, which find them in docs/reference.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as main from 'tensordict-wasm';
import { commentExamples } from './doc-comments.js';
import { compilerFor } from './type-check.js';

test('the examples that have no imports compile with the main entry in scope', () => {
  const names = Object.keys(main).filter((name) => name !== 'internal');
  const imports = `import { ${names.join(', ')} } from 'tensordict-wasm';`;
  const examples = commentExamples
    .filter((example) => example.imports.length === 0)
    .map(({ file, line, code }) => ({ page: file, line, code: `${imports} {${code}}` }));
  assert.deepEqual(examples.flatMap(compilerFor(examples, 'tests/docs')), []);
});
