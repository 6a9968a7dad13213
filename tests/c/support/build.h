// Short ways to make trees. They are for calls that are not under test, and abort on a failure.
#ifndef TESTS_SUPPORT_BUILD_H
#define TESTS_SUPPORT_BUILD_H

#include "support/check.h"

#define INTS(...) ((td_ints){COUNT(((int64_t[]){__VA_ARGS__})), (int64_t[]){__VA_ARGS__}})
#define NO_INTS ((td_ints){0})
#define PATH(...) ((td_path){COUNT(((td_atom[]){__VA_ARGS__})), (td_atom[]){__VA_ARGS__}})
#define NUMBER(value) ((td_scalar){.kind = TD_REAL, .real = (value)})
#define ATOM(value) ((td_scalar){.kind = TD_ATOM, .natural = (value)})

// These two adopt their nodes. A dict's keys are 'a', 'b' and so on.
#define DICT(batch_size, ...) make_dict(batch_size, (td_node *[]){__VA_ARGS__, NULL})
#define LAZY(dim, ...) make_lazy(dim, (td_node *[]){__VA_ARGS__, NULL})
td_node *make_dict(td_ints batch_size, td_node *const *entries);
td_node *make_lazy(int dim, td_node *const *members);

// Keeps a test's own hot loops from slowing and steering the fuzzer.
#define UNGUIDED __attribute__((no_sanitize("coverage", "undefined")))

// Mixes `value` into a hash.
uint64_t mix(uint64_t hash, uint64_t value);

// Writes elements that depend on `seed` and on their place. None is a NaN or an infinity.
void fill_with_noise(td_node *tensor, uint64_t seed);
td_node *make_noise(td_ints shape, td_dtype dtype, uint64_t seed);
td_node *make_int64(td_ints shape, td_ints values);
td_node *make_constant(td_scalar value);
// A list of nodes that only use up room for metadata: `count`, or as many as fit.
td_node *hoard_nodes(size_t count);

// A run of bytes that can tell later whether it is intact, even after it has been padded.
void fill_with_mark(td_node *bytes, uint8_t mark);
td_node *make_marked(size_t bytes, uint8_t mark);
bool has_mark(const td_node *bytes, size_t count, uint8_t mark);

// Whether an int64 tensor holds these values, in row-major order.
bool holds(const td_node *tensor, td_ints values);
// Frees what edits have replaced or removed, and counts it.
size_t free_evicted(void);

#endif
