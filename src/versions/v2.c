#include "versions/fields.h"

const gt_row gt_v2_rows[] = {
#include "versions/v2_rows.h"
};

const size_t gt_v2_row_count = GT_COUNT(gt_v2_rows);
