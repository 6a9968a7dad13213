#include "support/world.h"

#include <stdio.h>
#include <stdlib.h>

#include "memory/fault.h"
#include "support/build.h"
#include "support/choose.h"
#include "support/host.h"

enum { TREES = 4, LOANS = 3 };

typedef struct {
  td_node *tree;
  uint64_t digest;
  uint64_t addresses; // of a loan's storage
} watched;

// The trees, then the loans.
static watched live[TREES + LOANS];
static size_t linear_bytes_when_lent;

#define EACH_WATCHED(w)                                                                            \
  for (watched * (w) = live; (w) < live + COUNT(live); (w)++)                                      \
    if ((w)->tree)

static bool is_loan(const watched *w) {
  return w >= live + TREES;
}

static uint64_t addresses_of(const td_node *node) {
  if (!td_is_container(node)) return td_is_non_tensor(node) ? 0 : node->view.block->address;
  uint64_t hash = 0;
  TD_EACH_CHILD(child, node) hash = mix(hash, addresses_of(child));
  return hash;
}

static void release(watched *w) {
  if (w->tree && is_loan(w)) td_loan_end(w->tree);
  if (!is_loan(w)) td_node_free(w->tree);
  w->tree = NULL;
}

// Accepts the tree as it is now.
static void watch(watched *w) {
  CHECK_SOUND(td_node_check(w->tree));
  if (is_small(w->tree)) {
    w->digest = digest_exactly(w->tree, NULL);
  } else {
    release(w);
  }
}

void world_end(void) {
  world_check();
  EACH_WATCHED(w) release(w);
  check_arena_is_empty();
}

void world_check(void) {
  CHECK_SOUND(td_memory_check());
  EACH_WATCHED(w) {
    CHECK_SOUND(td_node_check(w->tree));
    CHECK(digest_exactly(w->tree, NULL) == w->digest);
    if (!is_loan(w)) continue;
    CHECK(addresses_of(w->tree) == w->addresses);
    CHECK(host_linear_bytes() == linear_bytes_when_lent);
  }
}

// Disposing may move the views of other trees, which must keep their contents.
static void dispose(watched *gone, const td_node *unwatched) {
  uint64_t contents[COUNT(live)], unwatched_contents = digest_contents(unwatched);
  EACH_WATCHED(w) contents[w - live] = digest_contents(w->tree);
  td_node_dispose(gone->tree);
  gone->tree = NULL;
  CHECK(digest_contents(unwatched) == unwatched_contents);
  EACH_WATCHED(w) {
    CHECK(digest_contents(w->tree) == contents[w - live]);
    if (!is_loan(w)) watch(w);
  }
}

void world_add(td_node *tree) {
  if (!tree) return;
  // One value for a whole batch is no tree by itself.
  if (tree->kind == TD_CONSTANT) {
    td_node_free(tree);
    return;
  }
  watched *w = live;
  while (w < live + TREES && w->tree) w++;
  if (is_loan(w)) w = live + choose(TREES);
  if (w->tree && is_small(tree)) dispose(w, tree);
  release(w);
  w->tree = tree;
  watch(w);
}

td_node *world_choose_tree(void) {
  for (int i = 0, first = choose(TREES); i < TREES; i++) {
    if (live[(first + i) % TREES].tree) return live[(first + i) % TREES].tree;
  }
  return NULL;
}

void world_free_a_tree(void) {
  release(live + choose(TREES));
}

void world_lend(td_node *node, uint64_t reserve_bytes) {
  watched *w = live + TREES;
  while (w < live + COUNT(live) && w->tree) w++;
  if (w == live + COUNT(live)) return;
  td_node *loan;
  bool had_loans = td_arena_has_loans();
  if (td_loan_begin(node, reserve_bytes, &loan) == TD_OK) {
    *w = (watched){loan, digest_exactly(loan, NULL), addresses_of(loan)};
    if (!had_loans) linear_bytes_when_lent = host_linear_bytes();
  } else if (td_is_container(node)) {
    TD_EACH_CHILD(child, node) world_lend(child, reserve_bytes);
  }
}

void world_end_a_loan(void) {
  release(live + TREES + choose(LOANS));
}

static void print_ints(const char *name, const int_list *list) {
  for (int i = 0; i < list->count; i++)
    fprintf(stderr, "%s%lld", i ? "," : name, (long long)list->at[i]);
}

static void trace(const action *a, const call *c, bool in_place) {
  if (!getenv("TD_TRACE")) return;
  fprintf(stderr, "%s%s dim=%lld start=%lld variant=%d", a->name, in_place ? " in place" : "",
          (long long)c->dim, (long long)c->start, c->variant);
  print_ints(" ints=", &c->ints);
  print_ints(" dims=", &c->dims);
  for (int i = 0; i < c->path.count; i++) fprintf(stderr, i ? ".%c" : " %c", (char)c->path.at[i]);
  for (int i = 0; i < c->new_path.count; i++) {
    fprintf(stderr, i ? ".%c" : " to %c", (char)c->new_path.at[i]);
  }
  const td_node *nodes[] = {c->node, c->other, c->operand};
  for (size_t i = 0; i < COUNT(nodes); i++) {
    if (!nodes[i]) continue;
    fputs("\n    ", stderr);
    print_tree(nodes[i]);
  }
  fputs("\n", stderr);
}

static bool is_short_of_memory(td_status status) {
  return status == TD_OUT_OF_MEMORY || status == TD_BORROWED;
}

static td_status attempt(const action *a, call *c, unsigned fault, td_node **result,
                         bool *was_injected) {
  td_stats before = td_memory_stats();
  td_fault_countdown = fault;
  td_status status = a->run(c, result);
  *was_injected = fault > 0 && td_fault_countdown == 0;
  td_fault_countdown = 0;
  if (status == TD_OK) return status;
  td_stats after = td_memory_stats();
  CHECK(after.live_bytes == before.live_bytes && after.live_nodes == before.live_nodes);
  CHECK(free_evicted() == 0);
  world_check();
  return status;
}

static td_status run_through_faults(const action *a, call *c, fault_range faults, td_node **result,
                                    outcome *o) {
  bool was_injected;
  for (unsigned fault = faults.first; fault <= faults.last; fault++) {
    td_status status = attempt(a, c, fault, result, &was_injected);
    // Growing the metadata has ways round a failure, so the call may get past it.
    if (status == TD_OK || !was_injected) return status;
    if (!is_short_of_memory(status)) {
      td_status unharmed = attempt(a, c, 0, result, &was_injected);
      CHECK(unharmed == status || is_short_of_memory(unharmed));
      return status;
    }
    o->injected_failures += status == TD_OUT_OF_MEMORY;
  }
  return attempt(a, c, 0, result, &was_injected);
}

// The rows of the node and then of the other tree, before the call.
static row_digest rows[2 * SMALL_TREE], filled_rows[SMALL_TREE];

static void record_rows(const action *a, call *c) {
  c->is_unmodelled |= !a->source || td_shape_numel(&c->shape) == 0;
  c->is_unmodelled |= a->effect == WRITES && overlaps_itself(c->node);
  if (c->is_unmodelled) return;
  digest_rows(c->node, AS_THEY_ARE, rows);
  digest_rows(c->node, c->fill, filled_rows);
  if (c->other) digest_rows(c->other, AS_THEY_ARE, rows + td_shape_numel(&c->shape));
}

static void check_against_model(const action *a, const call *c, const td_node *result) {
  CHECK_SOUND(td_node_check(result));
  if (!is_small(result)) return;
  if (a->verify) a->verify(c, result);
  if (c->is_unmodelled) return;
  static row_digest found[SMALL_TREE];
  digest_rows(result, AS_THEY_ARE, found);
  for (size_t i = 0; i < td_shape_numel(&result->shape); i++) {
    place to = place_of(&result->shape, i);
    int64_t from = a->source(c, &to);
    CHECK(found[i].numbers == (from < 0 ? filled_rows[FILLED_LIKE(from)] : rows[from]).numbers);
    CHECK(from < 0 || found[i].non_tensors == rows[from].non_tensors);
  }
}

// A tree that a call has adopted is no longer its holder's to free.
static void forget_adopted(call *c) {
  EACH_WATCHED(w) {
    if (w->tree->parent) w->tree = NULL;
  }
  for (int i = 0; i < c->temporary_count; i++) {
    if (c->temporaries[i]->parent) c->temporaries[i] = NULL;
  }
}

static td_status make_result(const action *a, call *c, fault_range faults, td_node **result,
                             outcome *o) {
  td_status status = run_through_faults(a, c, faults, result, o);
  if (status != TD_OK) *result = NULL;
  if (!*result) return status;
  if (c->adopts) forget_adopted(c);
  check_against_model(a, c, *result);
  EACH_WATCHED(w) CHECK(a->effect != MAKES_COPY || !td_shares_storage(w->tree, *result));
  return status;
}

static watched *watcher_of(const td_node *node) {
  while (node->parent) node = node->parent;
  watched *w = live;
  while (w->tree != node) w++;
  return w;
}

static bool shares_value(const td_node *constant, const td_node *node) {
  for (td_node *other = constant->next_sharer; other && other != constant;
       other = other->next_sharer) {
    for (const td_node *above = other; above; above = above->parent) {
      if (above == node) return true;
    }
  }
  return false;
}

// Unlike td_shares_storage, this looks at the nodes that a container only keeps alive.
static bool shares_any(const td_node *tree, const td_node *node) {
  if (tree->kind == TD_CONSTANT) return tree == node || shares_value(tree, node);
  if (!td_is_container(tree)) return td_shares_storage(tree, node);
  bool shares = tree == node;
  TD_EACH_CHILD(child, tree) shares |= shares_any(child, node);
  for (td_node *hidden = tree->hidden; hidden; hidden = hidden->next)
    shares |= shares_any(hidden, node);
  return shares;
}

static td_status change_node(const action *a, call *c, fault_range faults, outcome *o) {
  watched *own = watcher_of(c->node);
  uint64_t surroundings = digest_exactly(own->tree, c->node);
  // An op that changes shapes may move the views of other trees, which must keep their contents.
  bool may_move[COUNT(live)] = {0};
  uint64_t contents[COUNT(live)];
  EACH_WATCHED(w) {
    may_move[w - live] = a->effect != WRITES && w != own && shares_any(w->tree, c->node);
    contents[w - live] = digest_contents(w->tree);
  }
  td_status status = run_through_faults(a, c, faults, NULL, o);
  if (status != TD_OK) return status;
  if (c->adopts) forget_adopted(c);
  check_against_model(a, c, c->node);
  CHECK(a->effect == WRITES || digest_exactly(own->tree, c->node) == surroundings);
  EACH_WATCHED(w) {
    if (a->effect == WRITES && shares_any(w->tree, c->node)) watch(w);
    if (!may_move[w - live]) continue;
    CHECK(digest_contents(w->tree) == contents[w - live]);
    watch(w);
  }
  return TD_OK;
}

static td_status run_in_place(const action *a, call *c, fault_range faults, outcome *o) {
  td_node *copy = NULL;
  td_status expected = make_result(a, c, NO_FAULTS, &copy, o);
  bool is_known = copy && is_small(copy);
  uint64_t contents = is_known ? digest_contents(copy) : 0;
  bool changes_kind = copy && copy->kind != c->node->kind;
  bool is_allowed = copy && td_check_unlocked(c->node) == TD_OK &&
                    td_check_parent(c->node, &copy->shape) == TD_OK;
  td_node_free(copy);
  td_status status = change_node(a, c, faults, o);
  if (is_short_of_memory(status) || is_short_of_memory(expected)) return status;
  CHECK(status == TD_OK ? is_allowed : !is_allowed || changes_kind);
  CHECK(status != TD_OK || !is_known || digest_contents(c->node) == contents);
  return status;
}

outcome world_perform(const action *a, td_node *node, bool in_place, fault_range faults) {
  outcome o = {0};
  if (a->needs_container && !td_is_container(node)) return o;
  call c = {.node = node, .shape = node->shape};
  if (a->choose) a->choose(&c);
  if (!c.is_incomplete && one_in(16)) spoil_arguments(&c);
  td_node *result = NULL;
  bool changes_node = in_place || a->effect >= EDITS;
  if (!c.is_incomplete && (!c.other || is_small(c.other))) {
    trace(a, &c, in_place);
    record_rows(a, &c);
    td_status status = in_place       ? run_in_place(a, &c, faults, &o)
                       : changes_node ? change_node(a, &c, faults, &o)
                                      : make_result(a, &c, faults, &result, &o);
    o.has_succeeded = status == TD_OK;
  }
  if (o.has_succeeded && changes_node) watch(watcher_of(c.node));
  for (int i = 0; i < c.temporary_count; i++) td_node_free(c.temporaries[i]);
  for (td_node *entry, *parent; (entry = td_take_evicted(&parent)); result = entry) {
    td_node_free(result);
  }
  world_add(result);
  world_check();
  return o;
}
