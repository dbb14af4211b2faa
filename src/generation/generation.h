/* One generation of a v2 trace, or all of a v1 trace: its tables and clock, and where its events are. Once it
 * is closed it is only read, and needs nothing from any other. */
#ifndef GT_GENERATION_H
#define GT_GENERATION_H

#include "common/context.h"
#include "common/heap.h"
#include "generation/boundary.h"
#include "generation/tables.h"

/* A stretch of one thread's or proc's records: a batch, or part of one. */
typedef struct gt_segment {
    struct gt_segment *next;
    const uint8_t *bytes; /* with GT_RUN_MARGIN more to read; NULL if they are left in the source */
    uint64_t offset;
    size_t size;
    uint64_t ticks; /* the clock at its start */
    uint64_t seq;   /* format 1.5: the global sequence number there */

    /* From a loader that has looked at every record. */
    uint64_t last_ticks;
    bool continues_batch;
    bool is_damaged;
    bool has_wild_time;
} gt_segment;

/* The segments of one thread (v2) or proc (v1). */
typedef struct {
    gt_node node;
    gt_segment *first, *last;
} gt_track;

/* A CPU sample or an experimental batch, which is on no track. */
typedef struct {
    gotrace_event event;
    uint64_t size; /* of its record */
} gt_side_event;

/* A Frequency record. */
typedef struct {
    uint64_t value;
    uint64_t offset;
    bool out_of_place; /* it is not where a runtime puts it, or damage is near */
} gt_frequency;

typedef struct {
    gt_context *context;
    const gt_format *format;
    uint64_t max_tracks;
    gt_outline outline;
    gt_map tracks;
    gt_tables tables;
    gt_heap side_events; /* by ticks, experiments first; sorted once it is closed */
    gt_vector frequencies;
    gotrace_event snapshot; /* with no schema if there is none */
    uint64_t stack_table_ticks;
    gt_arena memory;
} gt_generation;

/* Empties it, for the next to be loaded. Before the first, the members from `outline` on are zero. */
bool gt_generation_begin(gt_generation *generation);
bool gt_generation_close(gt_generation *generation);

/* Memory that lasts as long as the generation. */
void *gt_generation_take(gt_generation *generation, uint64_t size);
gt_segment *gt_generation_add_segment(gt_generation *generation, uint64_t owner, gt_segment segment);
/* Takes a record of `size` bytes that is on no track. What it points at must last. One that the generation
 * cannot have is left out, with the cause in `refusal`. */
bool gt_generation_add_record(gt_generation *generation, const gotrace_event *record, uint64_t size,
                              gt_failure *refusal);

/* NULL if there is none. */
static inline gt_frequency *gt_latest_frequency(const gt_generation *generation)
{
    size_t count = generation->frequencies.size / sizeof(gt_frequency);
    return count ? (gt_frequency *)generation->frequencies.data + count - 1 : NULL;
}

static inline bool gt_generation_is_v1(const gt_generation *generation)
{
    return generation->format->format.family == 1;
}

static inline bool gt_generation_has_events(const gt_generation *generation)
{
    return generation->tracks.count || gt_heap_top(&generation->side_events);
}

#endif
