// Writes the TypeScript side of the table: the constants, the module's type, and a stub for each call.
import { camelCase, fieldsOf, membersOf, parametersOf, snakeCase } from './table.js';
import { fill, typeNamed } from './types.js';

/** @import { Call, Enum, Table } from '../../bindings/table/rows.js' */

/** @param {[string, Enum]} entry */
function enumText([name, definition]) {
  const names = membersOf(definition).map((member) => `'${member.name}'`);
  return [
    `export const ${name} = { ${names.map((each, value) => `${each}: ${value}`).join()} } as const;`,
    `export type ${name} = (typeof ${name})[keyof typeof ${name}];`,
    `export const ${snakeCase(name).toUpperCase()}_NAMES = [${names.join()}] as const;`,
  ].join('\n');
}

/** @type {(table: Table, name: string, call: Call) => string} */
function rawSignature(table, name, call) {
  const parameters = parametersOf(call)
    .filter(([, type]) => typeNamed(table, type).wasm)
    .map(([parameter, type]) => `${parameter}: ${type === 'node' ? 'NodePtr' : 'number'}`);
  const number = call.gives || call.canFail ? 'number' : 'void';
  return `${name}(${parameters.join()}): ${call.gives === 'node' ? 'NodePtr' : number};`;
}

/** @param {Table} table */
export function abiSource(table) {
  const limits = Object.entries(table.LIMITS).map(
    ([name, { value, note }]) => `/** ${note} */\nexport const ${name} = ${value};`,
  );
  const exports = Object.entries(table.CALLS).map((row) => rawSignature(table, ...row));
  return [
    "/** A node's address, or 0 for none. It can be negative: addresses are signed 32-bit here. */",
    "export type NodePtr = number & { readonly brand: 'node' };",
    'export const NO_NODE = 0 as NodePtr;\n',
    `${limits.join('\n')}\n`,
    `${Object.entries(table.ENUMS).map(enumText).join('\n\n')}\n`,
    '/** The module as it is. The stubs in calls.ts are the way to call it. */',
    `export interface Exports {\nmemory: WebAssembly.Memory;\n${exports.join('\n')}\n}`,
  ].join('\n');
}

/**
 * The stub's result type, and the statements that make the call and read what it gives.
 * @param {Table} table
 * @param {Call} call
 * @param {string} expression
 * @returns {{ type: string, statements: string[] }}
 */
function readResult(table, { gives, canFail }, expression) {
  if (typeof gives === 'object') {
    const fields = fieldsOf(gives).map(({ name, type }) => {
      const { ts, tsResult = ts, takeField, fromWasm } = typeNamed(table, type);
      return { name, ts: tsResult, value: takeField ?? fill(fromWasm, 'wire.takeNumber()') };
    });
    const struct = `{ ${fields.map(({ name, ts }) => `${name}: ${ts}`).join('; ')} }`;
    return {
      type: canFail ? `${struct} | undefined` : struct,
      statements: [
        canFail ? `if (${expression} === 0) return undefined;` : `${expression};`,
        'wire.beginResults();',
        `return { ${fields.map(({ name, value }) => `${name}: ${value}`).join()} };`,
      ],
    };
  }
  if (canFail && gives) {
    return { type: 'NodePtr | undefined', statements: [`return ${expression} || undefined;`] };
  }
  if (canFail) return { type: 'boolean', statements: [`return ${expression} !== 0;`] };
  if (!gives) return { type: 'void', statements: [`${expression};`] };
  const { ts, fromWasm } = typeNamed(table, gives);
  const value = gives === 'node' ? expression : fill(fromWasm, expression);
  return { type: ts, statements: [`return ${value};`] };
}

/** @type {(table: Table, name: string, call: Call) => string} */
function stubText(table, name, call) {
  const parameters = parametersOf(call).map(([parameter, type]) => ({
    parameter,
    ...typeNamed(table, type),
  }));
  const puts = parameters.flatMap(({ parameter, put }) => (put ? `${fill(put, parameter)};` : []));
  const passed = parameters.flatMap(({ parameter, wasm, toWasm }) =>
    wasm ? fill(toWasm, parameter) : [],
  );
  // `begin` is also where atoms that are out of use get dropped, so a call that makes one needs it.
  const begins = puts.length > 0 || Object.values(call.takes ?? {}).includes('atom');
  const setUp = begins ? ['const wasm = wire.begin();', ...puts] : [];
  const expression = `${begins ? 'wasm' : 'core()'}.${name}(${passed.join()})`;
  const { type, statements } = readResult(table, call, expression);
  const signature = parameters.map(({ parameter, ts }) => `${parameter}: ${ts}`).join();
  return [
    ...(call.note ? [`/** ${call.note} */`] : []),
    `export function ${camelCase(name)}(${signature}): ${type} {`,
    ...setUp,
    ...statements,
    '}',
  ].join('\n');
}

/** @param {Table} table */
export function callsSource(table) {
  const head = [
    '// A stub that can fail then gives undefined or false, and `lastFailure` in wire.ts says why.',
    "import { atomOf, valueOf } from '../atoms.js';",
    "import { core } from '../instance.js';",
    "import * as wire from '../wire.js';",
    "import type * as abi from './abi.js';",
    "import type { NodePtr } from './abi.js';",
  ];
  const stubs = Object.entries(table.CALLS).map((row) => stubText(table, ...row));
  return [head.join('\n'), ...stubs].join('\n\n');
}
