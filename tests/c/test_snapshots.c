// Snapshots keep their values, and take memory only when those would be overwritten.
#include "support/build.h"
#include "tree/snapshot.h"

static td_node *snapshot_of_part(td_node *tensor, int64_t start, int64_t length) {
  td_node *view, *snapshot;
  CHECK_OK(td_narrow(tensor, 0, start, length, &view));
  CHECK_OK(td_snapshot(view, &snapshot));
  td_node_free(view);
  return snapshot;
}

static void a_write_copies_only_the_snapshots_that_it_reaches(void) {
  td_node *tensor = make_int64(INTS(4), INTS(1, 2, 3, 4)), *zero = make_constant(NUMBER(0));
  td_node *front = snapshot_of_part(tensor, 0, 2), *back = snapshot_of_part(tensor, 2, 2);
  CHECK_OK(td_assign_at(tensor, &(td_index_item){.kind = TD_AT, .start = 3}, 1, zero));
  CHECK(holds(tensor, INTS(1, 2, 3, 0)) && holds(back, INTS(3, 4)));
  CHECK(td_shares_storage(front, tensor) && !td_shares_storage(back, tensor));
  td_node_free(front);
  CHECK(!td_has_snapshots());
  td_node_free(back);
  td_node_free(zero);
  td_node_free(tensor);
}

static void a_loan_copies_the_snapshots_of_what_it_lends(void) {
  td_node *tensor = make_int64(INTS(2), INTS(1, 2)), *loan;
  td_node *snapshot = snapshot_of_part(tensor, 0, 2);
  CHECK_OK(td_loan_begin(tensor, 0, &loan));
  CHECK(td_is_lent(tensor) && !td_is_lent(snapshot));
  *(int64_t *)td_tensor_data(loan) = 9;
  td_loan_end(loan);
  CHECK(holds(snapshot, INTS(1, 2)));
  td_node_free(snapshot);
  td_node_free(tensor);
}

int main(void) {
  RUN(a_write_copies_only_the_snapshots_that_it_reaches);
  RUN(a_loan_copies_the_snapshots_of_what_it_lends);
}
