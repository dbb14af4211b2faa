/* What the recorder asks of a reader, beyond the public API. */
#ifndef GT_READER_H
#define GT_READER_H

#include <gotrace/reader.h>

/* The time that ticks of the latest generation stand for, before any is lifted to keep the order. */
uint64_t gt_reader_time_of(const gotrace_reader *reader, uint64_t ticks);

#endif
