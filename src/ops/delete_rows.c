// deleteRows: closing the gaps that some rows of the first dimension leave, in place. It lists the
// rows that go and not those that stay, so its own memory does not grow with the buffer.
#include "engine/take.h"
#include "engine/walk.h"
#include "ops/arguments.h"
#include "ops/index.h"

// Lets `value` sink from place `at` in a heap whose greatest value is first.
static void sink(uint32_t *heap, size_t count, size_t at, uint32_t value) {
  for (size_t child; (child = 2 * at + 1) < count; at = child) {
    if (child + 1 < count && heap[child + 1] > heap[child]) child++;
    if (heap[child] <= value) break;
    heap[at] = heap[child];
  }
  heap[at] = value;
}

// A heapsort, since it needs no memory beside the values.
static void sort_indices(uint32_t *values, size_t count) {
  for (size_t at = count / 2; at-- > 0;) sink(values, count, at, values[at]);
  while (count-- > 1) {
    uint32_t last = values[count];
    values[count] = values[0];
    sink(values, count, 0, last);
  }
}

// A mask that was read out of a bool tensor is bytes. Taken for indices, it would delete rows 0
// and 1.
static bool may_be_mask(const td_node *rows, const td_node *table, uint32_t size) {
  if (rows->view.dtype != TD_UINT8 || td_shape_numel(&rows->shape) != size) return false;
  const uint32_t *indices = td_tensor_data(table);
  for (uint32_t i = 0; i < size; i++) {
    if (indices[i] > 1) return false;
  }
  return size > 0;
}

// The indices of the rows, in order and perhaps with repeats.
static td_status list_rows(td_node *rows, uint32_t size, td_node **table) {
  if (rows->view.dtype == TD_BOOL) {
    if (rows->shape.ndim == 1 && rows->shape.size[0] == size) return td_true_places(rows, table);
    return TD_FAIL(TD_SHAPE, "expected a mask of the shape [%l], got %S", (int64_t)size,
                   &rows->shape);
  }
  TD_TRY(td_index_table(rows, size, true, table));
  if (may_be_mask(rows, *table, size)) {
    td_error_set("these uint8 values may be a mask or indices; give them as bool or as int32");
    return td_unless_failed(TD_DTYPE, table);
  }
  sort_indices(td_tensor_data(*table), td_shape_numel(&rows->shape));
  return TD_OK;
}

// Turns sorted indices into the table of TD_AXIS_SKIP, and gives how many of them are distinct.
static uint32_t count_kept_before(uint32_t *table, size_t count) {
  uint32_t distinct = 0, previous = 0;
  for (size_t i = 0; i < count; i++) {
    if (i > 0 && table[i] == previous) continue;
    previous = table[i];
    table[distinct] = previous - distinct;
    distinct++;
  }
  return distinct;
}

td_status td_delete_rows(td_node *node, td_node *rows) {
  if (node->shape.ndim == 0) return TD_FAIL(TD_SHAPE, "there is no dimension to delete rows from");
  // One column is what nonzero gives for a mask of one dimension.
  if (rows->shape.ndim > 2 || (rows->shape.ndim == 2 && rows->shape.size[1] != 1)) {
    return TD_FAIL(TD_SHAPE, "expected a list of indices, got the shape %S", &rows->shape);
  }
  td_node *table;
  TD_TRY(list_rows(rows, node->shape.size[0], &table));
  td_op op;
  td_op_init(&op, &td_take_op, node);
  op.shape.size[0] -= count_kept_before(td_tensor_data(table), td_shape_numel(&table->shape));
  op.axes[0].rule = TD_AXIS_SKIP;
  op.axes[0].table = table->view.block;
  td_status status = td_op_run(&op, node, NULL);
  td_node_free(table);
  return status;
}
