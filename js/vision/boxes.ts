// From a detector's output to boxes on the original picture.
import { BoxFormat as Format, NO_NODE, type NodePtr } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import type { Tensor } from '../api/tensor.js';
import { readChoice, readInt, readOptionalInt, readOptions, readReal } from '../base/arguments.js';
import type { DType } from '../base/dtypes.js';
import { refuse } from '../base/errors.js';
import { invoke, type Operands } from '../core/call.js';
import { readTensorOperand } from '../input/entries.js';
import type { Source } from '../input/source.js';
import { wrapResult } from '../nodes/handles.js';
import { IMAGE_OPTIONS, readGeometry } from './geometry.js';
import type { ImageOptions } from './images.js';

/**
 * What the four numbers of a box are. `'xyxy'` is the top left and the bottom right corner, `'xywh'`
 * the top left corner and the size, and `'cxcywh'` the centre and the size.
 */
export type BoxFormat = 'xyxy' | 'xywh' | 'cxcywh';

/** The dtype of boxes that are made from `Given`: float64 stays, and any other becomes float32. */
export type BoxDType<Given> = Given extends { readonly dtype: infer D extends DType }
  ? D extends 'float64'
    ? D
    : 'float32'
  : Given extends readonly (number | readonly number[])[] | Float32Array
    ? 'float32'
    : 'float32' | 'float64';

/** The options of {@link nms}. */
export interface NmsOptions {
  /**
   * A box is dropped if its intersection over union with a better one that was kept is above this.
   * It is from 0 to 1, and the default is 0.5.
   */
  iou?: number;
  /** A whole number for each box. Only boxes of the same class then suppress each other. */
  classes?: Tensor | Source;
  /** Drops the boxes whose score is below this, or NaN. By default none is dropped for its score. */
  minScore?: number;
  /** The most boxes to keep. */
  limit?: number;
}

const FORMATS = ['xyxy', 'xywh', 'cxcywh'] as const;

function readFormat(op: string, what: string, value: unknown): Format {
  // Neither format has a default, since a wrong guess would give boxes that look plausible.
  if (value === undefined) refuse(op, what, `one of ${FORMATS.join(', ')}`, value);
  return Format[FORMATS[readChoice(op, what, value, FORMATS)]];
}

function make<Result>(
  op: string,
  operands: Operands,
  call: (...nodes: NodePtr[]) => NodePtr | undefined,
): Result {
  return wrapResult(invoke(op, NO_NODE, (_, nodes) => call(...nodes), operands));
}

/**
 * Gives boxes in another format, as torchvision's `box_convert` does. `boxes` has the shape `[n, 4]`,
 * or more dimensions before the last. The result is float32, unless the boxes are float64.
 *
 * @example
 * const corners = convertBoxes([[50, 40, 20, 10]], { from: 'cxcywh', to: 'xyxy' });
 * console.log(corners.toList()); // [[40, 35, 60, 45]]
 */
export function convertBoxes<Boxes extends Tensor | Source>(
  boxes: Boxes,
  options: { from: BoxFormat; to: BoxFormat },
): Tensor<BoxDType<Boxes>> {
  const op = 'convertBoxes';
  const given = readOptions(op, options, ['from', 'to']);
  const from = readFormat(op, 'from', given.from);
  const to = readFormat(op, 'to', given.to);
  const operands = [readTensorOperand(op, 'boxes', boxes)];
  return make(op, operands, (node) => calls.convertBoxes(node, from, to));
}

/**
 * Takes boxes from a prepared picture back to the original, and clips them to it. `boxes` are corners
 * (`'xyxy'`) in the pixels that {@link prepareImage} made with the same `options`. `original` is the
 * picture that it was given, or just its width and height. The result is float32, unless the boxes
 * are float64.
 *
 * @example
 * const options = { letterbox: { width: 640, height: 640 } };
 * const boxes = restoreBoxes([[0, 100, 320, 600]], { width: 1280, height: 720 }, options);
 * console.log(boxes.toList()); // [[0, 0, 640, 720]]
 */
export function restoreBoxes<Boxes extends Tensor | Source>(
  boxes: Boxes,
  original: { readonly width: number; readonly height: number },
  options?: ImageOptions,
): Tensor<BoxDType<Boxes>> {
  const op = 'restoreBoxes';
  const { geometry } = readGeometry(op, readOptions(op, options, IMAGE_OPTIONS));
  const size = original as Partial<typeof original> | null | undefined;
  const width = readInt(op, "the original's width", size?.width);
  const height = readInt(op, "the original's height", size?.height);
  const operands = [readTensorOperand(op, 'boxes', boxes)];
  return make(op, operands, (node) => calls.restoreBoxes(node, height, width, ...geometry));
}

/**
 * Picks the best of each group of overlapping boxes, which is called non-maximum suppression. `boxes`
 * are corners of the shape `[n, 4]`, and `scores` has the shape `[n]`. It gives the indices of the
 * boxes to keep, best first, as torchvision's `batched_nms` does. Ties go to the lowest index, and
 * NaN counts as the greatest score.
 *
 * @example
 * const boxes = [[0, 0, 10, 10], [1, 1, 11, 11], [20, 20, 30, 30]];
 * console.log(nms(boxes, [0.8, 0.9, 0.7]).toList()); // [1n, 2n]
 */
export function nms(
  boxes: Tensor | Source,
  scores: Tensor | Source,
  options?: NmsOptions,
): Tensor<'int64'> {
  const op = 'nms';
  const given = readOptions(op, options, ['iou', 'classes', 'minScore', 'limit']);
  const { iou = 0.5, classes, minScore } = given;
  const overlap = readReal(op, 'iou', iou);
  const least = minScore === undefined ? NaN : readReal(op, 'minScore', minScore);
  const limit = readOptionalInt(op, 'limit', given.limit);
  const operands = [
    readTensorOperand(op, 'boxes', boxes),
    readTensorOperand(op, 'scores', scores),
    classes === undefined ? undefined : readTensorOperand(op, 'classes', classes),
  ];
  return make(op, operands, (corners, values, groups) =>
    calls.nms(corners, values, overlap, groups, least, limit),
  );
}
