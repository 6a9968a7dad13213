// Assertions, and running one test in an arena of its own. The first failure ends the program.
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include "tensordict.h"

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
#define CHECK_STATUS(call, expected) check_status(__FILE__, __LINE__, call, expected)
#define CHECK_OK(call) CHECK_STATUS(call, TD_OK)
// For td_memory_check and td_node_check, which give the rule that is broken.
#define CHECK_SOUND(call) check_sound(__FILE__, __LINE__, call)

// Checks that one of those two gives a rule while `field` has a wrong value.
#define CHECK_NOTICED(call, field, wrong)                                                          \
  do {                                                                                             \
    __typeof__(field) right = (field);                                                             \
    (field) = (wrong);                                                                             \
    CHECK((call) != NULL);                                                                         \
    (field) = right;                                                                               \
  } while (0)

// The test must free all that it makes.
#define RUN(test) run_test(#test, test)

// Names what is being tried, for the report of a failure.
extern const char *check_context;

_Noreturn void check_failed(const char *file, int line, const char *what);
void check_status(const char *file, int line, td_status status, td_status expected);
void check_sound(const char *file, int line, const char *broken_rule);
void check_arena_is_empty(void);
void run_test(const char *name, void (*test)(void));

#endif
