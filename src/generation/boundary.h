/* Where a v2 generation begins and ends, by the headers and first bytes of its batches. */
#ifndef GT_BOUNDARY_H
#define GT_BOUNDARY_H

#include "decoder/decoder.h"

/* What those have shown so far. All zeros stands between two generations. */
typedef struct {
    uint64_t number;
    uint64_t start, end; /* offsets */
    bool has_clock, has_strings;
    bool ends_with_strings;
    bool has_end_marker;
} gt_outline;

/* What a record at the top level means for the generation at hand. */
typedef enum {
    GT_OWN_BATCH,   /* it goes on, or begins */
    GT_NEXT_BATCH,  /* it is over, in a format with no end marker, and the batch is the next one's */
    GT_END_MARKER,  /* it is over */
    GT_STRAY_RECORD /* the record cannot stand here */
} gt_boundary;

/* With GT_STRAY_RECORD, `fault` says why. */
gt_boundary gt_find_boundary(const gt_outline *outline, const gt_format *format, const gotrace_event *record,
                             gt_failure *fault);

/* Takes a batch or an end marker, which ends at `end`. */
void gt_outline_extend(gt_outline *outline, const gotrace_event *record, uint64_t end);
/* Takes note of what the latest batch held, once all of it has come. */
void gt_outline_add_section(gt_outline *outline, gt_section section);

/* Without an end marker, a generation is known to be whole by the tables that the runtime ends it with. */
static inline bool gt_outline_looks_whole(const gt_outline *outline)
{
    return outline->has_clock && outline->ends_with_strings;
}

/* Whether the generation may be taken as it is, if the input breaks off after its latest batch. */
static inline bool gt_outline_may_end(const gt_outline *outline, const gt_format *format)
{
    return !format->ends_generations && gt_outline_looks_whole(outline);
}

/* Parses the record at the top level that `*size` bytes start with, and sets `*size` to that of the record
 * with its payload, of which none need be there. Returns false if it is no such record. */
bool gt_parse_top_record(const gt_grammar *grammar, uint64_t offset, const uint8_t *bytes, size_t *size,
                         gotrace_event *record);

#endif
