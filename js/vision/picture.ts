// Reading a user's picture: bytes with a width and a height, or a tensor or record of them.
import { readInt, readOptionalInt } from '../base/arguments.js';
import { numelOf } from '../base/dtypes.js';
import { fail, refuse, showList } from '../base/errors.js';
import { findHandle, liveNode, type Handle } from '../nodes/handles.js';
import { describe } from '../nodes/read.js';
import { asRecord, readSource, type Elements } from '../input/source.js';

export interface Picture {
  height: number;
  width: number;
  byteCount: number;
  pixels: Elements | Handle;
}

function checkBytes(op: string, dtype: string | undefined): void {
  if (dtype !== 'uint8') fail(op, 'DTYPE', `expected uint8 pixels, got ${dtype ?? 'no tensor'}`);
}

function readBytes(op: string, source: unknown): Elements {
  const elements = readSource(op, source, { plain: 'uint8' });
  checkBytes(op, elements.dtype);
  return elements;
}

function withShape(op: string, pixels: Picture['pixels'], shape: number[]): Picture {
  const [height, width, channels = 1] = shape;
  if (shape.length < 2 || shape.length > 3 || channels < 1 || channels > 4) {
    fail(op, 'SHAPE', `expected [H, W], or [H, W, C] with 1 to 4 channels, got ${showList(shape)}`);
  }
  return { height, width, byteCount: numelOf(shape), pixels };
}

export function readPicture(op: string, image: unknown): Picture {
  const handle = findHandle(image);
  if (handle) {
    const { dtype, shape } = describe(op, liveNode(op, handle));
    checkBytes(op, dtype);
    return withShape(op, handle, shape);
  }
  if (asRecord(image)) {
    const elements = readBytes(op, image);
    return withShape(op, elements, elements.shape);
  }
  const { data, width, height, channels } = (image ?? {}) as Record<string, unknown>;
  if (data === undefined) refuse(op, 'the picture', '{ data, width, height } or a tensor', image);
  const size = { height: readInt(op, 'height', height), width: readInt(op, 'width', width) };
  const stated = readOptionalInt(op, 'channels', channels);
  const pixels = readBytes(op, data);
  const byteCount = numelOf(pixels.shape);
  if (stated !== undefined && byteCount !== size.width * size.height * stated) {
    const claim = `${size.width} by ${size.height} pixels of ${stated} channels`;
    fail(op, 'SHAPE', `data has ${byteCount} bytes, which is not ${claim}`);
  }
  return { ...size, byteCount, pixels };
}
