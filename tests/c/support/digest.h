// Hashes of what a tree holds, read by plain loops that share no code with the kernels.
#ifndef TESTS_SUPPORT_DIGEST_H
#define TESTS_SUPPORT_DIGEST_H

#include "tree/node.h"

// The most that a small tree weighs, counting its elements and its nodes.
enum { SMALL_TREE = 1500 };

// Only small trees may be passed to the rest.
bool is_small(const td_node *node);

// Kinds, classes, keys in order, names, shapes, dtypes and elements.
uint64_t digest_contents(const td_node *node);
// Also identities, locks, storage and strides; but nothing at or under `except`.
uint64_t digest_exactly(const td_node *node, const td_node *except);

// All that lies at one batch index, however it is stored. Key order does not count.
typedef struct {
  uint64_t numbers, non_tensors;
} row_digest;

enum { AS_THEY_ARE = -1 };
// Writes the rows in row-major order. A `fill` of 0 or 1 takes the place of every number.
void digest_rows(const td_node *node, int fill, row_digest *rows);

// The numbers under a path, as if that entry stood alone, and those elsewhere.
typedef struct {
  uint64_t inside, outside;
} split_digest;
split_digest digest_at(const td_node *node, td_path path);

// Whether two of a tree's elements are one in memory.
bool overlaps_itself(const td_node *node);

void print_tree(const td_node *node);

#endif
