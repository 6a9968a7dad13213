// Every allocation can fail. For each call on each kind of container, this fails the first
// allocation, then the second, and so on; world_perform checks that each attempt changes nothing.
#include <stdio.h>
#include <string.h>

#include "support/build.h"
#include "support/choose.h"
#include "support/host.h"
#include "support/world.h"

static td_node *noise(td_ints shape, td_dtype dtype) {
  static uint64_t seed;
  return make_noise(shape, dtype, ++seed);
}

static td_node *tensor(void) {
  return noise(INTS(2, 3, 2), TD_INT16);
}

static td_node *dense(void) {
  return DICT(INTS(2, 3), tensor(), noise(INTS(2, 3), TD_FLOAT32));
}

static td_node *nested(void) {
  return DICT(INTS(2, 3), dense(), DICT(INTS(2, 3, 2), tensor()), tensor());
}

static td_node *member(int64_t size) {
  return DICT(INTS(size), DICT(INTS(size), noise(INTS(size), TD_INT64)),
              noise(INTS(size, 2), TD_UINT8));
}

static td_node *lazy_on_0(void) {
  return LAZY(0, member(3), member(3));
}

static td_node *lazy_on_1(void) {
  return LAZY(1, member(2), member(2), member(2));
}

static td_node *holding_lazy(void) {
  return DICT(INTS(2, 3), lazy_on_1(), tensor());
}

static td_node *strided(void) {
  td_node *base = DICT(INTS(3, 2), noise(INTS(3, 2, 2), TD_INT8), noise(INTS(3, 2), TD_FLOAT64));
  td_node *view;
  CHECK_OK(td_transpose(base, 0, 1, &view));
  td_node_free(base);
  return view;
}

static td_node *shared(void) {
  td_node *base = nested(), *alias;
  CHECK_OK(td_node_alias(base, &alias));
  world_add(base);
  return alias;
}

// Of its leaves, only the middle ones are lent.
static td_node *lent(void) {
  td_node *tree = nested();
  world_lend(td_child(tree, 'b'), 1 << 20);
  return tree;
}

static td_node *non_tensors(void) {
  return DICT(INTS(2, 3), tensor(), noise(INTS(2, 3), TD_OBJECT), make_constant(ATOM(7)));
}

static const struct {
  const char *name;
  td_node *(*make)(void);
} kinds[] = {
    {"a tensor", tensor},
    {"a dense dict", dense},
    {"a nested dict", nested},
    {"a lazy stack on 0", lazy_on_0},
    {"a lazy stack on 1", lazy_on_1},
    {"a dict holding a lazy stack", holding_lazy},
    {"strided leaves", strided},
    {"shared leaves", shared},
    {"lent leaves", lent},
    {"non-tensors", non_tensors},
};

static td_node *start_with(td_node *(*make)(void)) {
  host_start();
  CHECK_OK(td_memory_cap(4 << 20));
  td_node *tree = make();
  world_add(tree);
  return tree;
}

static bool is_always_refused(const action *a, td_node *(*make)(void)) {
  bool is_lazy = make == lazy_on_0 || make == lazy_on_1;
  if (strcmp(a->name, "borrow") == 0) return is_lazy || make == holding_lazy || make == strided;
  return (a->needs_container && make == tensor) ||
         (strcmp(a->name, "set batch size") == 0 && is_lazy);
}

// Arguments are chosen at random, so it goes on until enough of them have been valid.
static unsigned sweep(const action *a, bool in_place, size_t kind) {
  enum { SUCCESSES = 3, SEEDS = 60, CHOICES = 200 };
  static char context[200];
  check_context = context;
  unsigned successes = 0, failures = 0;
  for (unsigned seed = 0; seed < SEEDS && successes < SUCCESSES; seed++) {
    snprintf(context, sizeof context, "%s%s of %s, seed %u", a->name, in_place ? " in place" : "",
             kinds[kind].name, seed);
    td_node *tree = start_with(kinds[kind].make);
    choose_from_seed(seed, CHOICES);
    outcome o = world_perform(a, tree, in_place, EVERY_FAULT);
    successes += o.has_succeeded;
    failures += o.injected_failures;
    world_end();
  }
  CHECK(successes > 0 || is_always_refused(a, kinds[kind].make));
  return failures;
}

static size_t metadata_extent(void) {
  td_block_info first;
  td_memory_next_block(NULL, &first);
  return first.bytes + host_metadata_blocks();
}

static size_t nodes_that_fit_beside(td_node *(*make)(void)) {
  start_with(make);
  td_node *hoard = hoard_nodes(0);
  for (size_t extent = metadata_extent(); metadata_extent() == extent;) {
    td_draft_add(hoard, 0, make_constant(NUMBER(0)));
  }
  size_t count = hoard->children.count - 1;
  td_node_free(hoard);
  world_end();
  return count;
}

// More room for metadata slides every tensor in the middle of a call, or during a loan lands among
// them, and the call may get past a failure there. The hoard moves that moment through the call.
static void sweep_while_metadata_grows(td_node *(*make)(void)) {
  enum { SPARE_NODES = 6, FAULTS = 30 };
  check_context = "a pad while metadata grows";
  choose_from_seed(0, 0);
  size_t fitting = nodes_that_fit_beside(make);
  for (size_t spare = 0; spare < SPARE_NODES; spare++) {
    for (unsigned fault = 1; fault <= FAULTS; fault++) {
      td_node *tree = start_with(make), *hoard = hoard_nodes(fitting - spare);
      size_t extent = metadata_extent();
      CHECK(
          world_perform(&shape_actions[0], tree, false, (fault_range){fault, fault}).has_succeeded);
      CHECK(metadata_extent() > extent);
      td_node_free(hoard);
      world_end();
    }
  }
}

int main(void) {
  const action *lists[] = {shape_actions, tree_actions,   math_actions,   along_actions,
                           batch_actions, buffer_actions, tensor_actions, audio_actions};
  unsigned total = 0;
  for (size_t list = 0; list < COUNT(lists); list++) {
    for (const action *a = lists[list]; a->name; a++) {
      unsigned failures = 0;
      for (size_t kind = 0; kind < COUNT(kinds); kind++) {
        failures += sweep(a, false, kind);
        if (a->works_in_place) failures += sweep(a, true, kind);
      }
      printf("ok %s: %u failures injected\n", a->name, failures);
      total += failures;
    }
  }
  // Only a few edits allocate nothing.
  CHECK(total > 10000);
  sweep_while_metadata_grows(holding_lazy);
  sweep_while_metadata_grows(lent);
}
