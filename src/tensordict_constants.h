// Written by `npm run generate` from bindings/table/. Change the table, not this.
// clang-format off
#ifndef TENSORDICT_CONSTANTS_H
#define TENSORDICT_CONSTANTS_H

#include <stdint.h>

// The fewest samples a second.
#define TD_MIN_SAMPLE_RATE 1000

// The most samples a second.
#define TD_MAX_SAMPLE_RATE 384000

// The most channels in a recording.
#define TD_MAX_AUDIO_CHANNELS 1024

// The longest transform, and the most mel bins.
#define TD_MAX_FFT_LENGTH 16384

// The most dimensions that a tensor or a batch size may have.
#define TD_MAX_DIMS 16

// The most levels that containers may nest.
#define TD_MAX_DEPTH 64

// One page short of 4 GiB, so that the address just past the last block fits 32 bits.
#define TD_MAX_LINEAR_BYTES UINT64_C(4294901760)

// How many numbers the block for arguments and results holds.
#define TD_SLOTS 512

// The size of the block that bulk data passes through.
#define TD_SCRATCH_BYTES 65536

// The most pixels on a side, before or after resizing.
#define TD_MAX_IMAGE_SIDE 65535

// The most pixels in a picture, or in its result.
#define TD_MAX_IMAGE_PIXELS 268435456

typedef enum {
  TD_MEL_HTK,
  TD_MEL_SLANEY,
  TD_MEL_KALDI,
} td_mel_scale;
#define TD_MEL_SCALE_NAMES "htk", "slaney", "kaldi"

typedef enum {
  TD_LOGARITHM_NONE,
  TD_LOGARITHM_LOG,
  TD_LOGARITHM_LOG10,
} td_logarithm;
#define TD_LOGARITHM_NAMES "none", "log", "log10"

typedef enum {
  TD_CUT_NONE,
  TD_CUT_RIGHT,
  TD_CUT_LEFT,
} td_cut;
#define TD_CUT_NAMES "none", "right", "left"

typedef enum {
  TD_SAMPLE_OFFSET,
  TD_SAMPLE_RANK,
  TD_SAMPLE_SIZES, // the first of them
} td_sample_column;
#define TD_SAMPLE_COLUMN_NAMES "offset", "rank", "sizes"

typedef enum {
  TD_OK,
  TD_ARGUMENT,
  TD_SHAPE,
  TD_DTYPE,
  TD_KEY,
  TD_INDEX,
  TD_LOCKED,
  TD_DISPOSED,
  TD_BORROWED,
  TD_OUT_OF_MEMORY,
  TD_LIMIT,
} td_status;
#define TD_STATUS_NAMES "OK", "ARGUMENT", "SHAPE", "DTYPE", "KEY", "INDEX", "LOCKED", "DISPOSED", "BORROWED", "OUT_OF_MEMORY", "LIMIT"

typedef enum {
  TD_BOOL,
  TD_UINT8,
  TD_INT8,
  TD_UINT16,
  TD_INT16,
  TD_UINT32,
  TD_INT32,
  TD_UINT64,
  TD_INT64,
  TD_FLOAT16,
  TD_BFLOAT16,
  TD_FLOAT32,
  TD_FLOAT64,
  TD_OBJECT, // each element is a td_atom
} td_dtype;
#define TD_DTYPE_NAMES "bool", "uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64", "float16", "bfloat16", "float32", "float64", "non-tensor"

typedef enum {
  TD_LEAF, // a strided tensor, or one non-tensor per element
  TD_CONSTANT, // one value: a whole batch's non-tensor, or a scalar operand
  TD_DICT,
  TD_LAZY, // a lazy stack, or a list of operands
} td_kind;
#define TD_KIND_NAMES "leaf", "constant", "dict", "lazy"

typedef enum {
  TD_REAL,
  TD_SIGNED,
  TD_UNSIGNED,
  TD_BOOLEAN, // false or true, as 0 or 1 in `natural`
  TD_HUGE, // an integer past 64 bits, rounded into `real`
  TD_ATOM,
} td_scalar_kind;
#define TD_SCALAR_KIND_NAMES "real", "signed", "unsigned", "boolean", "huge", "atom"

typedef enum {
  TD_FILL,
  TD_REPLICATE,
  TD_REFLECT,
  TD_SYMMETRIC,
  TD_CIRCULAR,
} td_pad_mode;
#define TD_PAD_MODE_NAMES "constant", "replicate", "reflect", "symmetric", "circular"

typedef enum {
  TD_CAST_ALL,
  TD_CAST_FLOAT,
  TD_CAST_INTEGER,
} td_cast_filter;
#define TD_CAST_FILTER_NAMES "all", "float", "integer"

typedef enum {
  TD_AT,
  TD_SLICE,
  TD_NEW_AXIS,
  TD_ELLIPSIS,
  TD_PICK,
} td_index_kind;
#define TD_INDEX_KIND_NAMES "at", "slice", "newAxis", "ellipsis", "pick"

typedef enum {
  TD_NEAREST,
  TD_NEAREST_EXACT,
  TD_BILINEAR,
  TD_BICUBIC,
  TD_LANCZOS,
} td_filter;
#define TD_FILTER_NAMES "nearest", "nearest-exact", "bilinear", "bicubic", "lanczos"

typedef enum {
  TD_RGB,
  TD_BGR,
  TD_GRAY,
} td_channels;
#define TD_CHANNELS_NAMES "rgb", "bgr", "gray"

typedef enum {
  TD_XYXY,
  TD_XYWH,
  TD_CXCYWH,
} td_box_format;
#define TD_BOX_FORMAT_NAMES "xyxy", "xywh", "cxcywh"

typedef enum {
  TD_REDUCE_SUM,
  TD_REDUCE_PROD,
  TD_REDUCE_AMAX,
  TD_REDUCE_AMIN,
  TD_REDUCE_ANY,
  TD_REDUCE_ALL,
  TD_REDUCE_ARGMAX,
  TD_REDUCE_ARGMIN,
  TD_REDUCE_MEAN,
  TD_REDUCE_VAR,
  TD_REDUCE_STD,
  TD_REDUCE_LOGSUMEXP,
  TD_REDUCE_NORM,
} td_reduction;
#define TD_REDUCTION_NAMES "sum", "prod", "amax", "amin", "any", "all", "argmax", "argmin", "mean", "var", "std", "logsumexp", "norm"

typedef enum {
  TD_POINTWISE_ADD,
  TD_POINTWISE_SUB,
  TD_POINTWISE_MUL,
  TD_POINTWISE_DIV,
  TD_POINTWISE_POW,
  TD_POINTWISE_REMAINDER,
  TD_POINTWISE_MAXIMUM,
  TD_POINTWISE_MINIMUM,
  TD_POINTWISE_CLAMP,
  TD_POINTWISE_NEG,
  TD_POINTWISE_ABS,
  TD_POINTWISE_SIGN,
  TD_POINTWISE_FLOOR,
  TD_POINTWISE_CEIL,
  TD_POINTWISE_ROUND,
  TD_POINTWISE_SQRT,
  TD_POINTWISE_RSQRT,
  TD_POINTWISE_EXP,
  TD_POINTWISE_LOG,
  TD_POINTWISE_LOG1P,
  TD_POINTWISE_SIN,
  TD_POINTWISE_COS,
  TD_POINTWISE_TANH,
  TD_POINTWISE_SIGMOID,
  TD_POINTWISE_EQ,
  TD_POINTWISE_NE,
  TD_POINTWISE_LT,
  TD_POINTWISE_LE,
  TD_POINTWISE_GT,
  TD_POINTWISE_GE,
  TD_POINTWISE_ISNAN,
  TD_POINTWISE_ISFINITE,
  TD_POINTWISE_LOGICAL_AND,
  TD_POINTWISE_LOGICAL_OR,
  TD_POINTWISE_LOGICAL_NOT,
} td_pointwise_op;
#define TD_POINTWISE_OP_NAMES "add", "sub", "mul", "div", "pow", "remainder", "maximum", "minimum", "clamp", "neg", "abs", "sign", "floor", "ceil", "round", "sqrt", "rsqrt", "exp", "log", "log1p", "sin", "cos", "tanh", "sigmoid", "eq", "ne", "lt", "le", "gt", "ge", "isnan", "isfinite", "logicalAnd", "logicalOr", "logicalNot"

#define TD_EACH_POINTWISE(X) \
  X(add, 2, GIVES_COMMON, TAKES_ANYTHING) \
  X(sub, 2, GIVES_COMMON, TAKES_NO_BOOLS) \
  X(mul, 2, GIVES_COMMON, TAKES_ANYTHING) \
  X(div, 2, GIVES_FLOAT, TAKES_ANYTHING) \
  X(pow, 2, GIVES_COMMON, TAKES_EXPONENT) \
  X(remainder, 2, GIVES_COMMON, TAKES_DIVISOR) \
  X(maximum, 2, GIVES_COMMON, TAKES_ANYTHING) \
  X(minimum, 2, GIVES_COMMON, TAKES_ANYTHING) \
  X(clamp, 3, GIVES_COMMON, TAKES_NUMBERS) \
  X(neg, 1, GIVES_COMMON, TAKES_NUMBERS) \
  X(abs, 1, GIVES_COMMON, TAKES_NUMBERS) \
  X(sign, 1, GIVES_COMMON, TAKES_ANYTHING) \
  X(floor, 1, GIVES_COMMON, TAKES_NUMBERS) \
  X(ceil, 1, GIVES_COMMON, TAKES_NUMBERS) \
  X(round, 1, GIVES_COMMON, TAKES_NUMBERS) \
  X(sqrt, 1, GIVES_FLOAT, TAKES_ANYTHING) \
  X(rsqrt, 1, GIVES_FLOAT, TAKES_ANYTHING) \
  X(exp, 1, GIVES_FLOAT, TAKES_ANYTHING) \
  X(log, 1, GIVES_FLOAT, TAKES_ANYTHING) \
  X(log1p, 1, GIVES_FLOAT, TAKES_ANYTHING) \
  X(sin, 1, GIVES_FLOAT, TAKES_ANYTHING) \
  X(cos, 1, GIVES_FLOAT, TAKES_ANYTHING) \
  X(tanh, 1, GIVES_FLOAT, TAKES_ANYTHING) \
  X(sigmoid, 1, GIVES_FLOAT, TAKES_ANYTHING) \
  X(eq, 2, GIVES_BOOL, TAKES_ANYTHING) \
  X(ne, 2, GIVES_BOOL, TAKES_ANYTHING) \
  X(lt, 2, GIVES_BOOL, TAKES_ANYTHING) \
  X(le, 2, GIVES_BOOL, TAKES_ANYTHING) \
  X(gt, 2, GIVES_BOOL, TAKES_ANYTHING) \
  X(ge, 2, GIVES_BOOL, TAKES_ANYTHING) \
  X(isnan, 1, GIVES_BOOL, TAKES_ANYTHING) \
  X(isfinite, 1, GIVES_BOOL, TAKES_ANYTHING) \
  X(logical_and, 2, GIVES_BOOL, TAKES_TRUTHS) \
  X(logical_or, 2, GIVES_BOOL, TAKES_TRUTHS) \
  X(logical_not, 1, GIVES_BOOL, TAKES_TRUTHS)

#endif
