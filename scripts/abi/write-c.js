// Writes the C side of the table: the constants' header, and an export for each call.
import { fieldsOf, membersOf, parametersOf, snakeCase } from './table.js';
import { fill, typeNamed } from './types.js';

/** @import { Call, Enum, Table } from '../../bindings/table/rows.js' */

/** @type {(type: string | undefined, name: string) => string} */
const declaration = (type = 'void', name) => (type.endsWith('*') ? type + name : `${type} ${name}`);

/** @param {Enum} definition */
function enumText(definition) {
  const members = membersOf(definition);
  return [
    'typedef enum {',
    ...members.map(({ c, note }) => `  ${c},${note ? ` // ${note}` : ''}`),
    `} ${definition.c};`,
    `#define ${definition.c.toUpperCase()}_NAMES ${members.map(({ name }) => `"${name}"`).join(', ')}`,
  ].join('\n');
}

/** @param {Table} table */
export function constantsHeader({ LIMITS, ENUMS, POINTWISE }) {
  const pointwise = Object.entries(POINTWISE).map(
    ([name, { inputs, gives, takes = 'anything' }]) =>
      `  X(${snakeCase(name)}, ${inputs}, GIVES_${gives.toUpperCase()}, TAKES_${snakeCase(takes).toUpperCase()})`,
  );
  const limits = Object.entries(LIMITS).map(([name, { value, note }]) => {
    const fitsInt = value < 2 ** 31;
    return `// ${note}\n#define TD_${name} ${fitsInt ? value : `UINT64_C(${value})`}`;
  });
  return [
    '#ifndef TENSORDICT_CONSTANTS_H\n#define TENSORDICT_CONSTANTS_H',
    '#include <stdint.h>',
    ...limits,
    ...Object.values(ENUMS).map(enumText),
    ['#define TD_EACH_POINTWISE(X)', ...pointwise].join(' \\\n'),
    '#endif',
  ].join('\n\n');
}

/**
 * The export's own parameters, and the statements that give each argument the core's type.
 * @param {Table} table
 * @param {Call} call
 */
function unpackArguments(table, call) {
  const parameters = [];
  const statements = [];
  for (const [given, typeName] of parametersOf(call)) {
    const name = snakeCase(given);
    const { wasm, c, toC, take } = typeNamed(table, typeName);
    if (take) {
      statements.push(`${declaration(c, name)} = ${take};`);
    } else if (toC) {
      parameters.push(declaration(wasm, `given_${name}`));
      statements.push(`${declaration(c, name)} = ${fill(toC, `given_${name}`)};`);
    } else {
      parameters.push(declaration(wasm, name));
    }
  }
  const readsSlots = parametersOf(call).some(([, type]) => typeNamed(table, type).take);
  return { parameters, statements: readsSlots ? ['wire_begin();', ...statements] : statements };
}

/**
 * The export's result type, and the statements that call the core and hand back what it gives.
 * @param {Table} table
 * @param {Call} call
 * @param {string} expression
 * @returns {{ type?: string, statements: string[] }}
 */
function callCore(table, { gives, canFail, worksInPlace }, expression) {
  if (gives === undefined) {
    if (!canFail) return { statements: [`${expression};`] };
    return { type: 'bool', statements: [`return wire_ok(${expression});`] };
  }
  if (typeof gives === 'string') {
    const type = typeNamed(table, gives).wasm;
    if (!canFail) return { type, statements: [`return (${type})(${expression});`] };
    if (gives !== 'node') throw new Error(`${expression} can fail, so it gives a node or a struct`);
    const out = worksInPlace
      ? 'td_node *out = node, **result = in_place ? NULL : &out;'
      : 'td_node *out, **result = &out;';
    return { type, statements: [out, `return wire_ok(${expression}) ? out : NULL;`] };
  }
  const putFields = fieldsOf(gives).map(({ type, expression: field }) => {
    const { putField = 'wire_put((double)$)' } = typeNamed(table, type);
    return `${fill(putField, field)};`;
  });
  const getOut = canFail
    ? [`${gives.struct} out, *result = &out;`, `if (!wire_ok(${expression})) return false;`]
    : [`${gives.struct} out = ${expression};`];
  return { type: 'bool', statements: [...getOut, 'wire_begin();', ...putFields, 'return true;'] };
}

/**
 * @param {Table} table
 * @param {string} name
 * @param {Call} call
 */
function exportText(table, name, call) {
  const passed = Object.keys(call.takes ?? {}).map(snakeCase);
  if (call.canFail && call.gives) passed.push('result');
  const { parameters, statements: unpacking } = unpackArguments(table, call);
  const expression = call.call ?? `td_${name}(${passed.join(', ')})`;
  const { type, statements: calling } = callCore(table, call, expression);
  return [
    `TD_EXPORT(${name})`,
    `${declaration(type, `export_${name}`)}(${parameters.join(', ') || 'void'}) {`,
    ...[...unpacking, ...calling].map((statement) => `  ${statement}`),
    '}',
  ].join('\n');
}

/**
 * @param {Table} table
 * @param {string[]} headers
 */
export function exportsSource(table, headers) {
  return [
    headers.map((header) => `#include "${header}"`).join('\n'),
    ...Object.entries(table.CALLS).map(([name, call]) => exportText(table, name, call)),
  ].join('\n\n');
}
