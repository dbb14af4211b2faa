/* What the recorder asks of a reader, beyond the public API. */
#ifndef GT_READER_H
#define GT_READER_H

#include <gotrace/reader.h>

#include "common/map.h"

/* The time that ticks of the latest generation stand for, before any is lifted to keep the order. */
uint64_t gt_reader_time_of(const gotrace_reader *reader, uint64_t ticks);
/* The ids that its events have used so far, and that it does not define. */
const gt_map *gt_reader_missing_ids(const gotrace_reader *reader, bool of_stacks);
/* The lowest from `least` on that it neither defines nor has used. */
uint64_t gt_reader_spare_string_id(const gotrace_reader *reader, uint64_t least);

#endif
