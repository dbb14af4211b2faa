/* Loads a v2 generation from a decoder's batches. */
#ifndef GT_LOADER_H
#define GT_LOADER_H

#include "generation/generation.h"

/* The batch at hand. */
typedef struct {
    gotrace_event header;
    uint64_t offset; /* of the payload */
    size_t claimed_size;
    uint8_t *bytes; /* with room for GT_RUN_MARGIN more; NULL until some have come */
    size_t size;
} gt_payload;

typedef struct {
    gotrace_decoder *decoder;
    gt_generation *generation;
    enum { GT_NEEDS_HEADER, GT_HAS_HEADER, GT_IN_PAYLOAD } stage;
    gt_payload batch;
    bool leaves_events_in_source; /* which can seek; each batch is then read when it is due */
    gt_failure postponed;         /* the fault that follows the generation at hand */
} gt_loader;

/* Goes on with the generation, which has been begun. GOTRACE_OK says that it is whole, and GOTRACE_END that
 * the input has ended without saying so. */
gotrace_status gt_load_generation(gt_loader *loader);

/* Its steps, for a loader of damaged input. A status is the decoder's, unless the context has failed. */

/* Sees to it that `batch.header` holds the next record at the top level. */
gotrace_status gt_loader_read_header(gt_loader *loader);
/* Adds that record to the generation, but for an event batch's payload. */
bool gt_loader_accept_header(gt_loader *loader);
static inline void gt_loader_drop_header(gt_loader *loader)
{
    loader->stage = GT_NEEDS_HEADER;
}
/* Copies the payload into `batch`. GOTRACE_END says that all of it is there. */
gotrace_status gt_loader_copy_payload(gt_loader *loader);
/* Done with a payload of this section. */
void gt_loader_end_batch(gt_loader *loader, gt_section section);

/* Steps through records that are in memory: a payload, or part of one. */
typedef struct {
    const gt_grammar *grammar;
    const uint8_t *bytes;
    size_t size;
    uint64_t offset; /* of `bytes` */
    size_t at;
    gt_place place;
    gt_section section;
    gotrace_event record; /* the one before `at`, */
    size_t record_size;
    gt_failure fault; /* or why there is none at it */
} gt_record_cursor;

gt_record_cursor gt_loader_records(const gt_loader *loader);
/* Returns false at the end, and at a fault. */
bool gt_next_record(gt_record_cursor *cursor);

#endif
