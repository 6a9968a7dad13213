// A few live trees, loans and bystanders, and all that must hold of them across any one call.
//
// With TD_TRACE set in the environment, each call is printed before it is made.
#ifndef TESTS_SUPPORT_WORLD_H
#define TESTS_SUPPORT_WORLD_H

#include "support/actions.h"

// Frees everything, and checks that the arena is empty.
void world_end(void);

// Takes a tree over. It is freed at once if it is not small, and another is if there is no room.
void world_add(td_node *tree);
// NULL if there is none.
td_node *world_choose_tree(void);
void world_free_a_tree(void);
// Lends each contiguous part of the node, as far as there is room for loans.
void world_lend(td_node *node, uint64_t reserve_bytes);
void world_end_a_loan(void);
// Checks that every tree and loan is as the last call left it.
void world_check(void);

// The allocations to fail, one in each attempt, before an attempt with no failure.
typedef struct {
  unsigned first, last;
} fault_range;

#define NO_FAULTS ((fault_range){1, 0})
#define EVERY_FAULT ((fault_range){1, UINT32_MAX})

typedef struct {
  bool has_succeeded;
  unsigned injected_failures;
} outcome;

// Chooses arguments and makes the call, checking every attempt.
outcome world_perform(const action *a, td_node *node, bool in_place, fault_range faults);

#endif
