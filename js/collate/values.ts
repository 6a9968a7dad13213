// A field's value in one sample: reading it, and making it agree with the other samples' values.
import { numelOf, type DType } from '../base/dtypes.js';
import { fail, refuse, show } from '../base/errors.js';
import { readSource, type Elements } from '../input/source.js';
import { withPlace } from './error-location.js';
import { SharedString } from './tensor-values.js';
import { readQuickly } from './typed-array-values.js';
import { refuseExtras, type Field } from './structure.js';

/** A plain array bound for int32 or int64. It is left unread, to go straight into the batch. */
export interface Ids {
  data: unknown[];
  from: 'ids';
  dtype: DType;
  shape: number[];
}

export interface Strings {
  data: string[];
  from: 'string';
  dtype: 'string';
  shape: number[];
  /** For a dict's one string for a whole batch, that batch's size. */
  standsFor?: number[];
}

export type Numbers = Elements | Ids;
export type Value = (Numbers | Strings) & {
  /** For a field that is truncated as a pair, the size of its first segment. */
  firstSegment?: number;
};

function readStrings(op: string, list: unknown[]): Strings {
  const data = Array.from(list, (each) =>
    typeof each === 'string' ? each : refuse(op, 'each element', 'a string', each),
  );
  return { data, from: 'string', dtype: 'string', shape: [data.length] };
}

/** `index` is the sample's number in messages. */
export function readValue(op: string, field: Field, value: unknown, index: number): Value {
  const { dtype } = field.settings;
  try {
    if (Array.isArray(value)) {
      const first: unknown = value[0];
      if (typeof first === 'number' && (dtype === 'int64' || dtype === 'int32')) {
        return { data: value, from: 'ids', dtype, shape: [value.length] };
      }
      if (typeof first === 'string') return readStrings(op, value);
    } else {
      const elements = readQuickly(op, value, dtype);
      if (elements) return elements;
    }

    if (value instanceof SharedString) {
      return {
        data: [value.text],
        from: 'string',
        dtype: 'string',
        shape: [],
        standsFor: value.shape,
      };
    }
    if (typeof value !== 'string') return readSource(op, value, { dtype });
    return { data: [value], from: 'string', dtype: 'string', shape: [] };
  } catch (error) {
    throw withPlace(error, field.path, index);
  }
}

export function elementsOf(op: string, value: Numbers): Elements {
  if (value.from !== 'ids') return value;
  return readSource(op, value.data, { dtype: value.dtype, shape: value.shape });
}

/** Copies ids to `words`, from `start` on. It gives up, with false, at one that is no int32. */
export function copyIds({ data, shape }: Ids, words: Int32Array, start: number): boolean {
  const count = shape[0];
  let i = 0;
  // An engine checks both arrays on every turn, so taking four at a time saves a quarter.
  // The checks are spelled out, as an engine does not always inline a helper here.
  for (; i + 4 <= count; i += 4) {
    const a = data[i];
    const b = data[i + 1];
    const c = data[i + 2];
    const d = data[i + 3];
    if (typeof a !== 'number' || typeof b !== 'number') return false;
    if (typeof c !== 'number' || typeof d !== 'number') return false;
    if ((a | 0) !== a || (b | 0) !== b || (c | 0) !== c || (d | 0) !== d) return false;
    words[start + i] = a;
    words[start + i + 1] = b;
    words[start + i + 2] = c;
    words[start + i + 3] = d;
  }
  for (; i < count; i++) {
    const id = data[i];
    if (typeof id !== 'number' || (id | 0) !== id) return false;
    words[start + i] = id;
  }
  return true;
}

/** Plain arrays with no element in them, such as `[[], []]`, have no dtype of their own. */
function hasNoDType({ from, dtype, shape }: Value): boolean {
  return from === 'float64' && dtype === 'float32' && shape.includes(0);
}

/** `[]` has no dtype of its own, nor any inner sizes. */
export function isEmptyList({ from, shape }: Value): boolean {
  return shape[0] === 0 && shape.length === 1 && from === 'float64';
}

/** What a `[]` takes from another sample's value. */
export type Form = Pick<Value, 'dtype' | 'shape'>;

/** An empty value of this form. It is empty where it is padded: on its first dimension if it may. */
export function emptyLike({ settings }: Field, empty: Value, { dtype, shape }: Form): Value {
  const dims = settings.dims.map((dim) => (dim < 0 ? dim + shape.length : dim));
  const emptyDims = dims.length === 0 || dims.includes(0) ? [0] : dims;
  const emptyShape = shape.map((size, dim) => (emptyDims.includes(dim) ? 0 : size));
  if (dtype === 'string') return { data: [], from: dtype, dtype, shape: emptyShape };
  return { ...(empty as Elements), dtype, shape: emptyShape };
}

/** A dict folds equal strings into one. Beside samples that have lists, it is a list again. */
function unfoldStrings(values: Value[]): void {
  if (!values.some(({ from, shape }) => from === 'string' && shape.length > 0)) return;
  values.forEach((value, sample) => {
    if (value.from !== 'string' || !value.standsFor) return;
    const data = new Array<string>(numelOf(value.standsFor)).fill(value.data[0]);
    values[sample] = { data, from: 'string', dtype: 'string', shape: value.standsFor };
  });
}

/** Gives each `[]` among a field's values the others' dtype and rank, and checks the dtypes. */
export function unify(op: string, field: Field, values: Value[]): void {
  if (values[0].from === 'string') unfoldStrings(values);
  const model =
    values.find((value) => !isEmptyList(value) && !hasNoDType(value)) ??
    values.find((value) => !isEmptyList(value)) ??
    values[0];
  let sample = 0;
  try {
    for (; sample < values.length; sample++) {
      const value = values[sample];
      if (isEmptyList(value) && model.shape.length > 0) {
        values[sample] = emptyLike(field, value, model);
      } else if (hasNoDType(value) && model.dtype !== 'string') {
        values[sample] = { ...(value as Elements), dtype: model.dtype };
      } else if (value.dtype !== model.dtype) {
        fail(op, 'DTYPE', `expected ${model.dtype}, got ${value.dtype}`);
      }
    }
  } catch (error) {
    throw withPlace(error, field.path, sample);
  }
}

function hasPadDim({ settings }: Field, { shape }: Value): boolean {
  return shape.length > 0 && settings.dims.length > 0;
}

/** Scalars are only stacked, and strings are padded with null. */
export function takesFill(field: Field, value: Value): boolean {
  return field.settings.pads && hasPadDim(field, value) && value.dtype !== 'string';
}

/** Checks the options whose sense depends on what the fields hold. `values` has one for each. */
export function checkOptions(op: string, fields: Field[], values: Value[]): void {
  let sharer: Field | undefined;
  for (let i = 0; i < fields.length; i++) {
    const field = fields[i];
    try {
      if (field.settings.extras.length > 0 && !hasPadDim(field, values[i])) refuseExtras(op);
    } catch (error) {
      throw withPlace(error, field.path);
    }
    if (!field.sharesFill || !takesFill(field, values[i])) continue;
    if (sharer) {
      const byKey = `paddingValue: { ${sharer.path[0]}: ${show(field.fill)} }`;
      fail(op, 'ARGUMENT', `one value would pad several fields; give it by key, as in ${byKey}`);
    }
    sharer = field;
  }
}
