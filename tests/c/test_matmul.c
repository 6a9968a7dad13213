// matmul across the edges of its tiles and pieces, where the sanitizers see any read past an
// operand.
#include "support/build.h"
#include "support/host.h"

static td_node *filled(int64_t rows, int64_t columns, td_dtype dtype, bool is_transposed) {
  td_node *stored, *view;
  td_ints shape = is_transposed ? INTS(columns, rows) : INTS(rows, columns);
  CHECK_OK(td_tensor_full(shape, dtype, NUMBER(1), &stored));
  CHECK_OK(td_transpose(stored, 0, is_transposed, &view));
  td_node_free(stored);
  return view;
}

static void check_product(const int64_t *sizes, td_dtype dtype, int layouts) {
  td_node *left = filled(sizes[0], sizes[1], dtype, layouts & 1);
  td_node *right = filled(sizes[1], sizes[2], dtype, layouts & 2);
  td_node *product, *expected;
  CHECK_OK(td_matmul(left, right, NULL, &product));
  CHECK_OK(td_tensor_full(INTS(sizes[0], sizes[2]), dtype, NUMBER((double)sizes[1]), &expected));
  bool is_equal;
  CHECK_OK(td_equals(product, expected, &is_equal));
  CHECK(is_equal);
  td_node *nodes[] = {left, right, product, expected};
  for (size_t i = 0; i < COUNT(nodes); i++) td_node_free(nodes[i]);
}

int main(void) {
  // Rows, inner size and columns.
  static const int64_t sizes[][3] = {{1, 1, 1},     {3, 0, 2},   {5, 513, 17},  {256, 7, 3},
                                     {259, 515, 1}, {2, 6, 513}, {17, 1024, 33}};
  static const td_dtype dtypes[] = {TD_FLOAT32, TD_FLOAT16, TD_FLOAT64, TD_INT32, TD_INT64};
  host_start();
  for (size_t s = 0; s < COUNT(sizes); s++) {
    for (size_t d = 0; d < COUNT(dtypes); d++) {
      for (int layouts = 0; layouts < 4; layouts++) check_product(sizes[s], dtypes[d], layouts);
    }
  }
  check_arena_is_empty();
}
