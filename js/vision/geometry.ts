// Reading the options that say how a picture gets its new size.
import {
  isList,
  isPlainObject,
  readChoice,
  readInt,
  readInts,
  readOptionalInt,
  readOptions,
} from '../base/arguments.js';
import { fail, refuse } from '../base/errors.js';

export const IMAGE_OPTIONS = [
  'channels',
  'background',
  'resize',
  'resample',
  'crop',
  'letterbox',
  'scale',
  'mean',
  'std',
  'layout',
  'dtype',
] as const;

type Side = number | undefined;
type Size = [height: Side, width: Side];
type Resize = [...size: Size, shortestEdge: Side, longestEdge: Side];
/** The parameters of the core's td_image_geometry, in its order. */
type Geometry = [...resize: Resize, ...crop: Size, ...letterbox: Size, alignsStart: boolean];

const NO_SIZE: Size = [undefined, undefined];
const YOLO_GRAY = 114;

function readResize(op: string, resize: unknown): Resize {
  if (resize === undefined) return [...NO_SIZE, undefined, undefined];
  const names = ['height', 'width', 'shortestEdge', 'longestEdge'];
  const given = isPlainObject(resize) ? readOptions(op, resize, names) : {};
  const sides = names.map((name) => readOptionalInt(op, `resize.${name}`, given[name]));
  const [height, width, shortestEdge, longestEdge] = sides;
  if (((height ?? width) === undefined) === ((shortestEdge ?? longestEdge) === undefined)) {
    fail(op, 'ARGUMENT', 'resize takes either { width, height } or { shortestEdge, longestEdge }');
  }
  return [height, width, shortestEdge, longestEdge];
}

/** Reads an option that has a width, a height and perhaps `others`. */
function readSized(op: string, what: string, value: unknown, others: string[] = []) {
  if (!isPlainObject(value)) refuse(op, what, '{ width, height }', value);
  const given = readOptions(op, value, ['width', 'height', ...others]);
  const size: Size = [
    readInt(op, `${what}.height`, given.height),
    readInt(op, `${what}.width`, given.width),
  ];
  return { size, given };
}

function readFill(op: string, fill: unknown): number[] {
  const what = 'letterbox.fill';
  if (!isList(fill)) return new Array<number>(3).fill(readInt(op, what, fill, YOLO_GRAY));
  return fill.length === 3 ? readInts(op, what, fill) : refuse(op, what, '1 or 3 bytes', fill);
}

/** `fill` is the colour of the padding, where no bytes stand for black. */
export function readGeometry(
  op: string,
  { resize, crop, letterbox }: { resize?: unknown; crop?: unknown; letterbox?: unknown },
): { geometry: Geometry; fill: number[] } {
  const resized = readResize(op, resize);
  if (letterbox === undefined) {
    const cropped = crop === undefined ? NO_SIZE : readSized(op, 'crop', crop).size;
    return { geometry: [...resized, ...cropped, ...NO_SIZE, false], fill: [] };
  }
  if (resize !== undefined || crop !== undefined) {
    fail(op, 'ARGUMENT', 'letterbox takes the place of resize and crop, so give it alone');
  }
  const { size, given } = readSized(op, 'letterbox', letterbox, ['fill', 'align']);
  const alignsStart = readChoice(op, 'letterbox.align', given.align, ['center', 'start']) === 1;
  return {
    geometry: [...resized, ...NO_SIZE, ...size, alignsStart],
    fill: readFill(op, given.fill),
  };
}
