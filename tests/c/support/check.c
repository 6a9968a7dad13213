#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/host.h"

const char *check_context = "";

void check_failed(const char *file, int line, const char *what) {
  fprintf(stderr, "%s:%d: in %s: %s\n", file, line, check_context, what);
  abort();
}

void check_status(const char *file, int line, td_status status, td_status expected) {
  if (status == expected) return;
  fprintf(stderr, "expected status %d, got %d\n", expected, status);
  check_failed(file, line, status == TD_OK ? "the call succeeded" : td_error_message());
}

void check_sound(const char *file, int line, const char *broken_rule) {
  if (broken_rule) check_failed(file, line, broken_rule);
}

void check_arena_is_empty(void) {
  CHECK_SOUND(td_memory_check());
  CHECK(td_memory_stats().live_nodes == 0);
  CHECK(td_memory_stats().live_bytes == 0);
  CHECK(host_block_count() == 1);
}

void run_test(const char *name, void (*test)(void)) {
  check_context = name;
  host_start();
  test();
  check_arena_is_empty();
  printf("ok %s\n", name);
}
