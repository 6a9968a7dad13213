// nonzero: the indices of the elements that are not zero.
#include <string.h>

#include "kernels/kernels.h"
#include "ops/arguments.h"

// The rows begin with one row-major place for each. Spelling those out from the last to the first
// overwrites none that is still to be read.
static void spell_out(int64_t *rows, size_t count, const td_shape *shape) {
  while (count-- > 0) {
    uint32_t place;
    memcpy(&place, (const uint8_t *)rows + count * sizeof place, sizeof place);
    for (int d = shape->ndim - 1; d >= 0; d--) {
      rows[count * shape->ndim + d] = place % shape->size[d];
      place /= shape->size[d];
    }
  }
}

td_status td_nonzero(td_node *tensor, td_node **result) {
  TD_TRY(td_check_tensor(tensor));
  size_t count = td_kernel_true_places(NULL, &tensor->view);
  int64_t sizes[] = {(int64_t)count, tensor->shape.ndim};
  TD_TRY(td_tensor_new((td_ints){2, sizes}, TD_INT64, result));
  if (count == 0 || tensor->shape.ndim == 0) return TD_OK;
  td_kernel_true_places(td_tensor_data(*result), &tensor->view);
  spell_out(td_tensor_data(*result), count, &tensor->shape);
  return TD_OK;
}
