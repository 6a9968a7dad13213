// Turns a string of bytes, from the fuzzer or from a seed, into numbers, shapes and trees.
#ifndef TESTS_SUPPORT_CHOOSE_H
#define TESTS_SUPPORT_CHOOSE_H

#include "tree/node.h"

void choose_from(const uint8_t *bytes, size_t count);
void choose_from_seed(uint64_t seed, size_t count);
// Once the bytes run out, every choice is the lowest.
bool has_choices(void);

// From 0 to `count` - 1, where `count` is at most 256.
int choose(int count);
bool one_in(int count);
// Now and then these give a number far outside the range instead.
int64_t choose_int(int64_t low, int64_t high);
int64_t choose_dim(int ndim);

td_atom choose_key(void);
td_dtype choose_dtype(void);
// Adds up to `most` small dimensions.
td_shape choose_longer(td_shape shape, int most);
// The node itself, or one under it.
td_node *choose_within(td_node *node);

// These give NULL when memory is short.
td_node *choose_leaf(const td_shape *shape, td_dtype dtype);
// A tree that can be an entry under this batch size.
td_node *choose_tree(const td_shape *batch_size, int depth);
// The same keys and shapes, with other values.
td_node *choose_twin(td_node *node);

#endif
