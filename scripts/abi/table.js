// Reads the table in bindings/table/, and fills in the defaults of its rows.
import { pathToFileURL } from 'node:url';
import { join } from 'node:path';
import { findFiles, root } from '../lib/project.js';

/** @import { Call, Enum, Member, Struct, Table } from '../../bindings/table/rows.js' */

/** @returns {Promise<Table>} The rows of all the table's files together. */
export async function readTable() {
  /** @type {Table} */
  const table = { LIMITS: {}, ENUMS: {}, CALLS: {}, POINTWISE: {} };
  for (const file of findFiles('bindings/table', /\.js$/)) {
    const part = await import(pathToFileURL(join(root, file)).href);
    for (const [section, rows] of Object.entries(table)) {
      const repeated = Object.keys(part[section] ?? {}).find((name) => name in rows);
      if (repeated) throw new Error(`${file} repeats the row ${repeated}`);
      Object.assign(rows, part[section]);
    }
  }
  const members = Object.keys(table.POINTWISE);
  table.ENUMS.PointwiseOp = { c: 'td_pointwise_op', prefix: 'TD_POINTWISE_', members };
  return table;
}

/** @param {string} name */
export function snakeCase(name) {
  return name.replace(/(?<=[a-z])[A-Z]/g, '_$&').toLowerCase();
}

/** @param {string} name */
export function camelCase(name) {
  return name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
}

/**
 * @param {Enum} definition
 * @returns {(Member & { c: string })[]}
 */
export function membersOf({ prefix = 'TD_', members }) {
  return members.map((given) => {
    const member = typeof given === 'string' ? { name: given } : given;
    return { ...member, c: member.c ?? prefix + snakeCase(member.name).toUpperCase() };
  });
}

/**
 * @param {Struct} struct
 * @returns {{ name: string, type: string, expression: string }[]}
 */
export function fieldsOf({ fields }) {
  return Object.entries(fields).map(([name, field]) => {
    const [type, expression] =
      typeof field === 'string' ? [field, `out.${snakeCase(name)}`] : field;
    return { name, type, expression };
  });
}

/**
 * @param {Call} call
 * @returns {[name: string, type: string][]}
 */
export function parametersOf({ takes = {}, worksInPlace }) {
  return Object.entries(worksInPlace ? { ...takes, inPlace: 'flag' } : takes);
}
