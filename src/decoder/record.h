/* The careful way to decode: one record of any kind, from bytes that may end anywhere. */
#ifndef GT_RECORD_H
#define GT_RECORD_H

#include <gotrace/event.h>

#include "common/failure.h"
#include "versions/versions.h"

/* What a batch's header and earlier records say about the next one. */
typedef struct {
    uint64_t offset;
    uint64_t ticks;
    uint64_t thread;
    uint64_t proc;
} gt_place;

/* Decodes the record at `bytes`, of which there is at least one, and moves `place` past it.
 * With GOTRACE_OK *size is the record's; with GOTRACE_NEED_INPUT it is the least that might hold it. */
gotrace_status gt_record_parse(const gt_grammar *grammar, gt_place *place, const uint8_t *bytes, size_t *size,
                               gotrace_event *event, gt_failure *failure);

/* The flags of a format's timed events. */
static inline uint16_t gt_timed_flags(const gt_format *format)
{
    return GOTRACE_KNOWS_TICKS | (format->format.family == 1 ? GOTRACE_KNOWS_PROC : GOTRACE_KNOWS_THREAD);
}

#endif
