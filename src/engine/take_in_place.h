// Taking through an op's axes within a leaf's own block, so that no second copy of it is made.
#ifndef TD_ENGINE_TAKE_IN_PLACE_H
#define TD_ENGINE_TAKE_IN_PLACE_H

#include "engine/op.h"

// Whether each axis has a rule that can be followed in place. A table must be sorted, unless the
// op's params are the node of marks that td_plan_table_in_place gave for it.
bool td_can_take_in_place(const td_job *job);
// `to` starts where the job's source does.
void td_take_in_place(const td_job *job, const td_view *to);
// The same with all of the op's dimensions taken as one, which `axis` maps.
void td_take_flat_in_place(const td_job *job, const td_axis *axis, const td_view *to);

// Finds out how a table of `size` among `n` indices can be followed in place. It sets the axis's
// `is_sorted`, and gives the marks that an unsorted table needs, or NULL. Those are the caller's.
td_status td_plan_table_in_place(td_axis *axis, uint32_t n, uint32_t size, td_node **marks);

#endif
