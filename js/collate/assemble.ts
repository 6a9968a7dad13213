// Making the batch, one field at a time. The core lays a field out, and a writer copies it in.
import { NO_NODE, type NodePtr } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import type { TensorDict } from '../api/tensordict.js';
import { dtypeCode, type AnyArray } from '../base/dtypes.js';
import { fail } from '../base/errors.js';
import { checked } from '../nodes/checked.js';
import { build } from '../core/build.js';
import type { Elements } from '../input/source.js';
import { wrapResult } from '../nodes/handles.js';
import { describe, findNode, isContainer, readElements } from '../nodes/read.js';
import { makeTarget } from './field-tensors.js';
import type { Constant } from './options.js';
import { withPlace } from './error-location.js';
import { truncatePair } from './pairs.js';
import type { Field, Structure } from './structure.js';
import { takesFill, type Numbers, type Strings, type Value } from './values.js';
import { writeValues } from './writers.js';

function addNumbers(
  op: string,
  parent: NodePtr,
  field: Field,
  values: Numbers[],
  fill: number | bigint,
): NodePtr {
  const target = makeTarget(op, parent, field, values, values[0].dtype, fill);
  try {
    writeValues(op, target, values);
    return target.node;
  } finally {
    calls.nodeFree(target.table);
  }
}

/** Strings are collated as their places in one list, whose first place, the padding, holds null. */
function addStrings(op: string, parent: NodePtr, field: Field, values: Strings[]): void {
  const list: (string | null)[] = [null];
  const places = values.map(({ data, shape }): Elements => {
    const own = Uint32Array.from(data, (text) => list.push(text) - 1);
    return { data: own as AnyArray, from: 'uint32', dtype: 'uint32', shape };
  });
  const padded = describe(op, addNumbers(op, parent, field, places, 0));
  try {
    const strings = Array.from(readElements(op, padded), (place) => list[place as number]);
    const node = build(op, { kind: 'values', values: strings, shape: padded.shape });
    calls.draftAdd(parent, field.path[field.path.length - 1], node);
  } catch (error) {
    throw withPlace(error, field.path);
  }
}

/** The dict that holds the entry at `path`, made if need be. */
function parentOf(op: string, root: NodePtr, path: string[]): NodePtr {
  let dict = root;
  for (let depth = 0; depth < path.length - 1; depth++) {
    const parent = dict;
    dict = findNode(parent, [path[depth]]);
    if (dict !== NO_NODE) continue;
    dict = checked(op, calls.draftDict(null));
    calls.draftAdd(parent, path[depth], dict);
  }
  return dict;
}

/** Holds a place for each key, so that an entry that is made late still comes in its turn. */
function reserveKeys(op: string, root: NodePtr, keys: string[]): void {
  for (const key of keys) calls.draftAdd(root, key, checked(op, calls.draftDict(null)));
}

function addConstant(op: string, root: NodePtr, { key, like, fill, dtype }: Constant): void {
  try {
    const model = describe(op, findNode(root, [like]));
    if (isContainer(model)) fail(op, 'ARGUMENT', `like names '${like}', which is a nested object`);
    const node = calls.tensorFull(model.shape, dtypeCode(dtype ?? model.dtype ?? 'float32'), fill);
    calls.draftAdd(root, key, checked(op, node));
  } catch (error) {
    throw withPlace(error, [key]);
  }
}

/** `columns` holds each field's values in all `count` samples. Those of one field share a dtype. */
export function assemble(
  op: string,
  { settings, fields }: Structure,
  columns: Value[][],
  count: number,
): TensorDict {
  const { constants = [], keys = [] } = settings;
  const root = checked(op, calls.draftDict(null));
  try {
    if (constants.length > 0) reserveKeys(op, root, keys);
    fields.forEach((field, i) => {
      const values = field.settings.pair
        ? columns[i].map((value, sample) => truncatePair(op, field, value, sample))
        : columns[i];
      const parent = parentOf(op, root, field.path);
      if (values[0].dtype === 'string') {
        addStrings(op, parent, field, values as Strings[]);
      } else {
        const fill = takesFill(field, values[0]) ? field.fill : 0;
        addNumbers(op, parent, field, values as Numbers[], fill);
      }
    });
    for (const constant of constants) addConstant(op, root, constant);
    checked(op, calls.draftSetBatch(root, [count]));
  } catch (error) {
    calls.nodeFree(root);
    throw error;
  }
  calls.draftFinish(root);
  return wrapResult(root);
}
