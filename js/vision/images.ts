// From a picture's bytes to the tensor that a model takes.
import { Channels, Filter, type NodePtr } from '../../bindings/generated/abi.js';
import * as calls from '../../bindings/generated/calls.js';
import type { Tensor } from '../api/tensor.js';
import { isList, readChoice, readInts, readOptions } from '../base/arguments.js';
import { ARRAY_TYPES, dtypeCode, numelOf } from '../base/dtypes.js';
import { refuse } from '../base/errors.js';
import { bufferOf, byteOffsetOf } from '../base/typed-arrays.js';
import { writeElements } from '../core/build.js';
import type { Elements, RecordSource } from '../input/source.js';
import { checked } from '../nodes/checked.js';
import { wrapResult } from '../nodes/handles.js';
import { IMAGE_OPTIONS, readGeometry } from './geometry.js';
import { readPicture } from './picture.js';

/**
 * A picture as bytes. An `ImageData` of a canvas is one, and so is a `RawImage` of Transformers.js.
 */
export interface Pixels {
  /** The bytes, row by row, with 1 (gray), 2 (gray, alpha), 3 (RGB) or 4 (RGBA) a pixel. */
  readonly data: ArrayLike<number>;
  /** The number of pixels in a row. */
  readonly width: number;
  /** The number of rows. */
  readonly height: number;
  /** The number of bytes in a pixel. If it is given, `data` must agree, or `SHAPE` is thrown. */
  readonly channels?: number;
}

/**
 * A new size for a picture, in pixels. To keep its proportions, give only `width` or `height`, or
 * the length that its `shortestEdge` or `longestEdge` should have. The other side is then rounded
 * down, but is at least 1.
 *
 * With both edges, the shortest gets its length unless the longest would then pass its own. That is
 * the rule of Hugging Face's DETR processor, with the same rounding.
 */
export type ImageResize =
  | { width: number; height?: number }
  | { height: number }
  | { shortestEdge: number; longestEdge?: number }
  | { longestEdge: number };

/**
 * A size to fit a whole picture into, as YOLO does. The picture is scaled by the smaller of the two
 * ratios, its sides are rounded to the nearest pixel, and the rest is padded.
 */
export interface Letterbox {
  /** The width of the result. */
  width: number;
  /** The height of the result. */
  height: number;
  /** What to pad with: one byte for all channels, or `[red, green, blue]`. The default is 114. */
  fill?: number | ArrayLike<number>;
  /**
   * Where the picture goes. The default is `'center'`, with the offsets rounded down, and `'start'`
   * is the top left corner.
   */
  align?: 'center' | 'start';
}

/** The dtypes that {@link prepareImage} can give. */
export type ImageDType = 'float32' | 'float16' | 'uint8';

/** The options of {@link prepareImage}, in the order in which it applies them. */
export interface ImageOptions<D extends ImageDType = ImageDType> {
  /** The channels of the result. The default is `'rgb'`, and `'gray'` is Pillow's mode `L`. */
  channels?: 'rgb' | 'bgr' | 'gray';
  /**
   * The colour to lay a transparent picture on, as `[red, green, blue]`. Without it, the alpha
   * channel is dropped.
   */
  background?: ArrayLike<number>;
  /** The size to scale the picture to. By default it keeps its size. */
  resize?: ImageResize;
  /** The filter for resizing, as in Pillow. The default is `'bilinear'`. */
  resample?: 'bilinear' | 'bicubic' | 'lanczos' | 'nearest';
  /**
   * The size of the part to keep, around the centre, with the offsets rounded down. A smaller
   * picture is padded with black. By default nothing is cropped.
   */
  crop?: { width: number; height: number };
  /** Scales and pads the picture to this size. It cannot be given with `resize` or `crop`. */
  letterbox?: Letterbox;
  /**
   * The factor in `(x × scale − mean) / std`, which is what each byte `x` becomes. It is one
   * number, or one for each channel of the result. The default is 1/255.
   */
  scale?: number | ArrayLike<number>;
  /**
   * What to subtract after scaling. It is one number, or one for each channel of the result. The
   * default is 0.
   */
  mean?: number | ArrayLike<number>;
  /**
   * What to divide by at the end. It is one number, or one for each channel of the result. The
   * default is 1.
   */
  std?: number | ArrayLike<number>;
  /**
   * The order of the result's dimensions. The default, `'chw'`, is `[channels, height, width]`, and
   * `'hwc'` puts the channels last.
   */
  layout?: 'chw' | 'hwc';
  /**
   * The dtype of the result. The default is `'float32'`. With `'uint8'` you get the bytes, and
   * `scale`, `mean` and `std` are ignored.
   */
  dtype?: D;
}

const op = 'prepareImage';

function choose<Choice extends string>(what: string, value: unknown, choices: Choice[]): Choice {
  return choices[readChoice(op, what, value, choices)];
}

function readPerChannel(what: string, value: unknown, channels: number): number[] {
  const isPerChannel = isList(value) && value.length === channels;
  const values = isPerChannel ? Array.from({ length: channels }, (_, c) => value[c]) : [value];
  if (!values.every(Number.isFinite)) {
    refuse(op, what, `a finite number, or a list of ${channels}`, value);
  }
  return values as number[];
}

function addBands(job: { work: NodePtr; band: number; bandBytes: number }, pixels: Elements): void {
  const { data, from } = pixels;
  const type = ARRAY_TYPES[from];
  const total = numelOf(pixels.shape);
  for (let done = 0; done < total; done += job.bandBytes) {
    const count = Math.min(job.bandBytes, total - done);
    const offset = byteOffsetOf(data) + done * type.BYTES_PER_ELEMENT;
    const band = new type(bufferOf(data), offset, count);
    writeElements(op, { ...pixels, data: band, shape: [count] }, job.band);
    calls.imageAddBand(job.work);
  }
}

/**
 * Turns a picture into a model's input, by resizing, cropping and normalising it. The resized bytes
 * are the same as those of Python's Pillow 12.3, in every browser and in Node.
 *
 * `image` is bytes with a width and a height, or a uint8 tensor or record of shape
 * `[height, width]` or `[height, width, channels]`. At every step, a side may have up to 65,535
 * pixels, and the picture up to 2²⁸. A larger one throws `LIMIT`.
 *
 * The picture passes through a few rows at a time, so a large photo needs little memory beside its
 * result. It is copied whole only if it gets shorter and is over 100 times as tall as wide, or if
 * it gets so much shorter that the rows under the filter would take more room than the copy.
 *
 * @example
 * const picture = { data: new Uint8Array(640 * 480 * 4), width: 640, height: 480 };
 * const resize = { width: 224, height: 224 };
 * const input = prepareImage(picture, { resize, mean: 0.5, std: 0.5 });
 * console.log(input.shape, input.max().item()); // [3, 224, 224] -1
 */
export function prepareImage<D extends ImageDType = 'float32'>(
  image: Pixels | Tensor | RecordSource,
  options?: ImageOptions<D>,
): Tensor<NoInfer<D>> {
  const given = readOptions(op, options, IMAGE_OPTIONS);
  const { background = [], scale = 1 / 255, mean = 0, std = 1 } = given;
  const channels = choose('channels', given.channels, ['rgb', 'bgr', 'gray']);
  const colour = readInts(op, 'background', background);
  const { geometry, fill } = readGeometry(op, given);
  const filter = choose('resample', given.resample, ['bilinear', 'bicubic', 'lanczos', 'nearest']);
  const [scales, means, stds] = Object.entries({ scale, mean, std }).map(([name, value]) =>
    readPerChannel(name, value, channels === 'gray' ? 1 : 3),
  );
  if (stds.includes(0)) refuse(op, 'std', 'other than 0', 0);
  const layout = choose('layout', given.layout, ['chw', 'hwc']);
  const dtype = choose('dtype', given.dtype, ['float32', 'float16', 'uint8']);
  // The picture is read last, so that no getter among the options can change it afterwards.
  const { height, width, byteCount, pixels } = readPicture(op, image);

  const job = checked(
    op,
    calls.imageBegin(
      height,
      width,
      byteCount,
      Channels[channels],
      colour,
      ...geometry,
      Filter[filter],
      fill,
      scales,
      means,
      stds,
      layout === 'hwc',
      dtypeCode(dtype),
    ),
  );
  try {
    if ('node' in pixels) calls.imageAddTensor(job.work, pixels.node);
    else addBands(job, pixels);
  } catch (error) {
    calls.nodeFree(job.result);
    throw error;
  } finally {
    calls.nodeFree(job.work);
  }
  return wrapResult(job.result);
}
