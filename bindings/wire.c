#include "wire.h"

#include <string.h>

double wire_slots[WIRE_SLOTS];
_Alignas(16) uint8_t wire_scratch[WIRE_SCRATCH_BYTES];

static int64_t ints[WIRE_SLOTS];
static td_atom atoms[WIRE_SLOTS];
static size_t next;
static td_status status_of_last_call;

void wire_begin(void) {
  next = 0;
}

int64_t wire_int(void) {
  double value = wire_slots[next++];
  return __builtin_isnan(value) ? TD_NONE : (int64_t)value;
}

td_ints wire_ints(void) {
  int count = (int)wire_slots[next++];
  td_ints list = {count, ints + next};
  for (; count > 0; count--, next++) ints[next] = (int64_t)wire_slots[next];
  return list;
}

td_path wire_path(void) {
  int count = (int)wire_slots[next++];
  td_path path = {count, atoms + next};
  for (; count > 0; count--, next++) atoms[next] = (td_atom)wire_slots[next];
  return path;
}

td_scalar wire_scalar(void) {
  td_scalar value = {.kind = (td_scalar_kind)wire_slots[next++]};
  memcpy(&value.natural, &wire_slots[next++], sizeof value.natural);
  if (value.kind == TD_ATOM) value.natural = (td_atom)value.real;
  return value;
}

bool wire_ok(td_status status) {
  status_of_last_call = status;
  return status == TD_OK;
}

td_node *wire_node(td_status status, td_node *const *result) {
  return wire_ok(status) ? *result : NULL;
}

TD_EXPORT(slots_address) double *slots_address(void) {
  return wire_slots;
}

TD_EXPORT(scratch_address) uint8_t *scratch_address(void) {
  return wire_scratch;
}

TD_EXPORT(last_status) td_status last_status(void) {
  return status_of_last_call;
}

TD_EXPORT(last_message) const char *last_message(void) {
  return td_error_message();
}
