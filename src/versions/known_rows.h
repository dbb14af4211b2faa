/* The latest format's rows where the compiler can see them. For a type that is a constant these functions
 * cost nothing, so code for one type needs no layout of its own. For any other they are slow. */
#ifndef GT_KNOWN_ROWS_H
#define GT_KNOWN_ROWS_H

#include "versions/fields.h"

static const gt_row gt_known_rows[] = {
#include "versions/v2_rows.h"
};

GT_HOT_INLINE gt_signature gt_known_signature(unsigned type)
{
    return gt_row_signature(&gt_known_rows[type]);
}

#endif
