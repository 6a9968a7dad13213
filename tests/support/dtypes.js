// The 13 dtypes, and the TypedArray that each one reads out as.

export const ARRAY_OF = {
  bool: Uint8Array,
  uint8: Uint8Array,
  int8: Int8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  uint64: BigUint64Array,
  int64: BigInt64Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
};

export const DTYPES = Object.keys(ARRAY_OF);

/** A copy of raw bytes as the dtype's TypedArray; for bool, each byte's lowest bit. */
export function arrayFromBytes(dtype, bytes) {
  const copy = new Uint8Array(bytes);
  return dtype === 'bool' ? copy.map((byte) => byte & 1) : new ARRAY_OF[dtype](copy.buffer);
}

/** The element count of a shape. */
export function numel(shape) {
  return shape.reduce((count, size) => count * size, 1);
}
