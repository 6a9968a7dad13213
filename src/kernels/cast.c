// Converting and comparing dtypes. What cast_vectors.c leaves passes through a short buffer of
// 64-bit lanes, so there is one loop per dtype each way, not one per pair.
#include "kernels/cast.h"

#include "kernels/kernels.h"
#include "kernels/loop.h"
#include "kernels/narrow.h"
#include "kernels/runs.h"

typedef struct {
  td_scalar_kind kind;
  union {
    double real[TD_CHUNK];
    int64_t integer[TD_CHUNK];
    uint64_t natural[TD_CHUNK];
  };
} lanes;

static inline float from_half(int16_t half, td_dtype dtype) {
  td_floats4 floats[2];
  td_widen(floats, (td_shorts8){half}, dtype);
  return floats[0][0];
}

// Truncates, saturating at 64 bits; narrower integers then wrap.
static inline uint64_t real_to_integer(double value, td_dtype dtype) {
  if (value >= -0x1p63 && value < 0x1p63) return (uint64_t)(int64_t)value;
  if (value < 0) return (uint64_t)INT64_MIN;
  if (__builtin_isnan(value)) return 0;
  if (dtype != TD_UINT64) return INT64_MAX;
  return value < 0x1p64 ? (uint64_t)value : UINT64_MAX;
}

#define LOAD(type, field, expression)                                                              \
  for (size_t i = 0; i < count; i++) {                                                             \
    type x;                                                                                        \
    memcpy(&x, from + i * step, sizeof x);                                                         \
    out->field[i] = (expression);                                                                  \
  }                                                                                                \
  break

TD_OUTLINE static void load(lanes *out, const uint8_t *from, size_t step, td_dtype dtype,
                            size_t count) {
  out->kind = dtype == TD_UINT64 ? TD_UNSIGNED : TD_SIGNED;
  if (td_dtype_is_float(dtype)) out->kind = TD_REAL;
  switch (dtype) {
  case TD_BOOL:
    LOAD(uint8_t, integer, x != 0);
  case TD_UINT8:
    LOAD(uint8_t, integer, x);
  case TD_INT8:
    LOAD(int8_t, integer, (int64_t)x);
  case TD_UINT16:
    LOAD(uint16_t, integer, x);
  case TD_INT16:
    LOAD(int16_t, integer, x);
  case TD_INT32:
    LOAD(int32_t, integer, x);
  case TD_UINT64:
  case TD_INT64:
    LOAD(uint64_t, natural, x);
  case TD_FLOAT16:
    LOAD(int16_t, real, from_half(x, TD_FLOAT16));
  case TD_BFLOAT16:
    LOAD(int16_t, real, from_half(x, TD_BFLOAT16));
  case TD_FLOAT32:
    LOAD(float, real, x);
  case TD_FLOAT64:
    LOAD(double, real, x);
  default:
    LOAD(uint32_t, integer, x);
  }
}

// Integers round once, straight to the precision of `dtype`; narrower floats go by way of float32.
static void make_real(lanes *values, td_dtype dtype, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (values->kind == TD_SIGNED) {
      int64_t x = values->integer[i];
      values->real[i] = dtype == TD_FLOAT64 ? (double)x : (double)(float)x;
    } else {
      uint64_t x = values->natural[i];
      values->real[i] = dtype == TD_FLOAT64 ? (double)x : (double)(float)x;
    }
  }
}

#define STORE(type, expression)                                                                    \
  for (size_t i = 0; i < count; i++) {                                                             \
    type x = (type)(expression);                                                                   \
    memcpy(to + i * step, &x, sizeof x);                                                           \
  }                                                                                                \
  break

TD_OUTLINE static void store(uint8_t *to, size_t step, td_dtype dtype, lanes *values,
                             size_t count) {
  if (td_dtype_is_integer(dtype) && values->kind == TD_REAL) {
    for (size_t i = 0; i < count; i++) values->natural[i] = real_to_integer(values->real[i], dtype);
  } else if (td_dtype_is_float(dtype) && values->kind != TD_REAL) {
    make_real(values, dtype, count);
  }
  switch (dtype) {
  case TD_BOOL:
    STORE(uint8_t, values->kind == TD_REAL ? values->real[i] != 0 : values->natural[i] != 0);
  case TD_UINT8:
  case TD_INT8:
    STORE(uint8_t, values->natural[i]);
  case TD_UINT16:
  case TD_INT16:
    STORE(uint16_t, values->natural[i]);
  case TD_UINT32:
  case TD_INT32:
    STORE(uint32_t, values->natural[i]);
  case TD_FLOAT16:
    STORE(uint16_t, td_to_float16(td_splat4((float)values->real[i]))[0]);
  case TD_BFLOAT16:
    STORE(uint16_t, td_to_bfloat16(td_splat4((float)values->real[i]))[0]);
  case TD_FLOAT32:
    STORE(float, values->real[i]);
  case TD_FLOAT64:
    STORE(double, values->real[i]);
  default:
    STORE(uint64_t, values->natural[i]);
  }
}

static void cast_through_lanes(td_run to, td_run from, size_t count) {
  lanes values;
  load(&values, from.data, from.step, from.dtype, count);
  store(to.data, to.step, to.dtype, &values, count);
}

static td_run skip(td_run run, size_t count) {
  run.data += count * run.step;
  return run;
}

// Packs elements a vector at a time, which is twice as fast as storing each. It says how many it
// did.
TD_INLINE size_t gather_vectors(uint8_t *to, td_run from, size_t count, size_t width) {
  size_t per_vector = 16 / width, done = 0, at = 0;
  for (; done + per_vector <= count; done += per_vector) {
    td_vector vector;
#pragma GCC unroll 16
    for (size_t lane = 0; lane < per_vector; lane++, at += from.step) {
      memcpy((uint8_t *)&vector + lane * width, from.data + at, width);
    }
    td_store(to + done * width, vector);
  }
  return done;
}

TD_INLINE void copy_run_of(td_run to, td_run from, size_t count, size_t width) {
  size_t i = to.step == width ? gather_vectors(to.data, from, count, width) : 0;
#pragma GCC unroll 4
  for (size_t to_at = i * to.step, from_at = i * from.step; i < count;
       i++, to_at += to.step, from_at += from.step) {
    uint64_t element;
    memcpy(&element, from.data + from_at, width);
    memcpy(to.data + to_at, &element, width);
  }
}

TD_OUTLINE static void copy_run(td_run to, td_run from, size_t count){
#define COPY(WIDTH) copy_run_of(to, from, count, WIDTH)
    TD_FOR_WIDTH(td_dtype_width(to.dtype), COPY)
#undef COPY
}

TD_OUTLINE void td_cast_run(td_run to, td_run from, size_t count) {
  enum { FEWEST_FOR_VECTORS = 8 };
  size_t to_width = td_dtype_width(to.dtype), from_width = td_dtype_width(from.dtype);
  if (to.dtype == from.dtype && (to.step != to_width || from.step != from_width)) {
    copy_run(to, from, count);
    return;
  }
  if (count < FEWEST_FOR_VECTORS) {
    cast_through_lanes(to, from, count);
    return;
  }
  // A side with gaps is packed on its way, so that vectors can do the converting.
  _Alignas(16) uint8_t buffers[2][TD_CHUNK * sizeof(uint64_t)];
  td_run source = {from.step == from_width ? from.data : buffers[0], from_width, from.dtype};
  td_run result = {to.step == to_width ? to.data : buffers[1], to_width, to.dtype};
  if (source.data != from.data) copy_run(source, from, count);
  size_t done = td_cast_vectors(result.data, to.dtype, source.data, from.dtype, count);
  if (done < count) cast_through_lanes(skip(result, done), skip(source, done), count - done);
  if (result.data != to.data) copy_run(to, result, count);
}

TD_OUTLINE void td_kernel_cast(const td_view *to, const td_view *from) {
  if (to->dtype == from->dtype) {
    td_kernel_copy(to, from);
    return;
  }
  td_loop loop;
  if (!td_loop_begin(&loop, (const td_view *[]){to, from}, 2)) return;
  size_t total = loop.size[0], to_step = loop.step[0][0], from_step = loop.step[1][0];
  // Widening in place has to start from the end.
  bool backward = loop.data[0] == loop.data[1] && to_step > from_step;
  do {
    td_run to_run = {loop.data[0], to_step, to->dtype};
    td_run from_run = {loop.data[1], from_step, from->dtype};
    for (size_t done = 0; done < total; done += TD_CHUNK) {
      size_t count = TD_MIN(total - done, (size_t)TD_CHUNK);
      size_t start = backward ? total - done - count : done;
      // Widening in place, the lowest chunks overwrite their own input, so it is loaded first.
      if (backward && start < count) {
        cast_through_lanes(skip(to_run, start), skip(from_run, start), count);
      } else {
        td_cast_run(skip(to_run, start), skip(from_run, start), count);
      }
    }
  } while (td_loop_next(&loop, 1));
}

TD_OUTLINE uint64_t td_kernel_encode(td_scalar value, td_dtype dtype) {
  if (value.natural == 0 || dtype == TD_OBJECT) return value.natural;
  lanes one;
  one.kind = value.kind == TD_HUGE ? TD_REAL : value.kind;
  one.natural[0] = value.natural;
  uint64_t bits = 0;
  store((uint8_t *)&bits, 0, dtype, &one, 1);
  return bits;
}

td_scalar td_kernel_decode(const void *element, td_dtype dtype) {
  lanes one;
  load(&one, element, 0, dtype, 1);
  return (td_scalar){.kind = dtype == TD_OBJECT ? TD_ATOM : one.kind, .natural = one.natural[0]};
}

bool td_kernel_equal(const td_view *a, const td_view *b) {
  td_loop loop;
  if (!td_loop_begin(&loop, (const td_view *[]){a, b}, 2)) return true;
  lanes x, y;
  do {
    for (size_t done = 0; done < loop.size[0]; done += TD_CHUNK) {
      size_t count = TD_MIN(loop.size[0] - done, (size_t)TD_CHUNK);
      load(&x, loop.data[0] + done * loop.step[0][0], loop.step[0][0], a->dtype, count);
      load(&y, loop.data[1] + done * loop.step[1][0], loop.step[1][0], a->dtype, count);
      for (size_t i = 0; i < count; i++) {
        if (x.kind == TD_REAL ? x.real[i] != y.real[i] : x.natural[i] != y.natural[i]) return false;
      }
    }
  } while (td_loop_next(&loop, 1));
  return true;
}
