// The ops along a dimension on lines longer than the sequence test makes, under the sanitizers.
#include "support/build.h"
#include "support/check.h"
#include "support/host.h"

static const int64_t lengths[] = {1, 3, 16, 65, 131, 256, 257, 700};

// Each of the numbers below `length` once, out of order.
static td_node *shuffled(int64_t length) {
  td_node *line;
  CHECK_OK(td_tensor_new(INTS(length), TD_FLOAT32, &line));
  float *values = td_tensor_data(line);
  for (int64_t i = 0; i < length; i++) values[i] = (float)(i * 37 % length);
  return line;
}

static void the_top_k_count_down(void) {
  host_start();
  for (size_t n = 0; n < COUNT(lengths); n++) {
    td_node *line = shuffled(lengths[n]);
    for (size_t at = 0; at <= n; at++) {
      td_sorted top;
      CHECK_OK(td_sort(line, &(td_sort_options){0, lengths[at], true, true, NULL}, &top));
      const float *values = td_tensor_data(top.values);
      for (int64_t i = 0; i < lengths[at]; i++) CHECK(values[i] == (float)(lengths[n] - 1 - i));
      td_node_free(top.values);
      td_node_free(top.indices);
    }
    td_node_free(line);
  }
}

static void a_softmax_adds_up_to_one(void) {
  host_start();
  for (size_t n = 0; n < COUNT(lengths); n++) {
    td_node *line = shuffled(lengths[n]), *shares, *totals;
    CHECK_OK(td_softmax(line, 0, false, NULL, &shares));
    CHECK_OK(td_cumsum(shares, 0, &totals));
    float total = ((const float *)td_tensor_data(totals))[lengths[n] - 1];
    CHECK(total > 0.999999F && total < 1.000001F);
    td_node_free(line);
    td_node_free(shares);
    td_node_free(totals);
  }
}

int main(void) {
  RUN(the_top_k_count_down);
  RUN(a_softmax_adds_up_to_one);
}
