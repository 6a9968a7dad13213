// A container's index of keys, against a plain array.
#include <string.h>

#include "support/build.h"
#include "tree/node.h"

enum { MOST_KEYS = 64 };

typedef struct {
  td_node *dict, *entries[MOST_KEYS];
  size_t count;
} model;

static size_t position_of(const model *m, td_atom key) {
  size_t i = 0;
  while (i < m->count && m->entries[i]->key != key) i++;
  return i;
}

static void check_order(const model *m) {
  CHECK_SOUND(td_node_check(m->dict));
  const td_node *child = td_node_first(m->dict);
  for (size_t i = 0; i < m->count; i++, child = td_node_next(child)) CHECK(child == m->entries[i]);
  CHECK(!child);
}

static void edit_at_random(td_atom (*key_of)(td_atom)) {
  model m = {.dict = DICT(NO_INTS, NULL)};
  for (uint64_t turn = 0; turn < 5000; turn++) {
    td_atom key = key_of(mix(turn, 0) % MOST_KEYS);
    size_t at = position_of(&m, key);
    bool is_there = at < m.count;
    CHECK(td_find(m.dict, PATH(key)) == (is_there ? m.entries[at] : NULL));
    if (mix(turn, 1) % 2) {
      m.entries[at] = make_constant(ATOM(1));
      m.count += !is_there;
      CHECK_OK(td_set(m.dict, PATH(key), m.entries[at]));
    } else {
      CHECK_STATUS(td_remove(m.dict, PATH(key)), is_there ? TD_OK : TD_KEY);
      for (m.count -= is_there; at < m.count; at++) m.entries[at] = m.entries[at + 1];
    }
    CHECK(free_evicted() == is_there);
    check_order(&m);
  }
  td_node_free(m.dict);
}

static td_atom consecutive(td_atom i) {
  return i + 1;
}

static td_atom scattered(td_atom i) {
  return (td_atom)mix(i, 0);
}

static td_atom alike_in_their_low_bits(td_atom i) {
  return i << 26 | 5;
}

static void keys_are_found_and_keep_their_order(void) {
  edit_at_random(consecutive);
  edit_at_random(scattered);
  edit_at_random(alike_in_their_low_bits);
}

static int height(const td_node *node) {
  if (!node) return 0;
  int low = height(node->branch[0]), high = height(node->branch[1]);
  return 1 + TD_MAX(low, high);
}

static void a_lookup_among_many_keys_takes_few_steps(void) {
  td_node *dict = DICT(NO_INTS, NULL);
  for (td_atom key = 1; key <= 1 << 14; key++) td_append(dict, key, make_constant(ATOM(key)));
  CHECK(height(dict->children.root) <= 16);
  td_node_free(dict);
}

static bool is_visited[UINT8_MAX];

static void note_visit(td_atom atom) {
  is_visited[atom] = true;
}

static void every_atom_in_use_is_visited_and_no_other(void) {
  td_node *values = make_noise(INTS(2), TD_OBJECT, 0);
  memcpy(td_tensor_data(values), (td_atom[]){1, 2}, 2 * sizeof(td_atom));
  td_node *dict = DICT(INTS(2), values, make_constant(ATOM(3)), make_constant(ATOM(4)));
  dict->tag = 5;
  CHECK_OK(td_set_names(dict, PATH(6)));
  CHECK_OK(td_remove(dict, PATH('c')));
  free_evicted();
  td_visit_atoms(note_visit);
  for (size_t atom = 1; atom < COUNT(is_visited); atom++) {
    CHECK(is_visited[atom] == ((atom <= 6 && atom != 4) || atom == 'a' || atom == 'b'));
  }
  td_node_free(dict);
}

static void the_tree_check_notices_damage(void) {
  td_node *leaf = make_noise(INTS(2, 3), TD_INT16, 0), *member = DICT(INTS(2), leaf);
  td_node *stack = LAZY(0, member);
  CHECK_NOTICED(td_node_check(stack), leaf->view.offset, 1);
  CHECK_NOTICED(td_node_check(stack), leaf->view.block, NULL);
  CHECK_NOTICED(td_node_check(stack), leaf->shape.size[0], 1);
  CHECK_NOTICED(td_node_check(stack), leaf->parent, stack);
  CHECK_NOTICED(td_node_check(stack), member->children.count, 2);
  CHECK_NOTICED(td_node_check(stack), member->draft, (td_draft){.is_loose = true});
  CHECK_NOTICED(td_node_check(stack), leaf->operand, (td_operand_traits){.was_scalar = true});
  CHECK_NOTICED(td_node_check(stack), stack->flags, (td_flags){.is_locked = true});
  CHECK_NOTICED(td_node_check(stack), stack->shape.size[0], 2);
  td_node_free(stack);
}

int main(void) {
  RUN(keys_are_found_and_keep_their_order);
  RUN(a_lookup_among_many_keys_takes_few_steps);
  RUN(every_atom_in_use_is_visited_and_no_other);
  RUN(the_tree_check_notices_damage);
}
