/* A part of a trace, followed without the generations before it, and joined to them afterwards.
 *
 * Its first statuses say what existed, and the join checks that against the truth. It is cautious: where the
 * part may have taken an event that the whole would refuse or hold back, there is no join. */
#ifndef GT_PART_H
#define GT_PART_H

#include "model/model.h"

/* For a model that has taken no event. */
bool gt_part_begin(gt_model *model);

/* If `after` has done all that `before` would have, it becomes what that would be by now. Both stand between
 * generations, and `before` does not change. */
bool gt_part_join(const gt_model *before, gt_model *after);

#endif
