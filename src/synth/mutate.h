/* One edit of a trace: mutate_plan.c chooses it, and mutate.c carries it out. */
#ifndef GT_MUTATE_H
#define GT_MUTATE_H

#include <gotrace/decoder.h>

#include "synth/records.h"

#define GT_MOST_INSERTED 32

/* Records to take out at one place, and records to put in there. */
typedef struct {
    size_t at; /* the index of the first record that goes, or of the one that the new ones come before */
    size_t removed;
    size_t repeats;
    size_t inserted_count;
    gotrace_event inserted[GT_MOST_INSERTED];
} gt_record_patch;

typedef struct {
    gt_rng rng;
    const gt_format *format;
    const uint8_t *source;
    size_t source_size;
    size_t count; /* of the source's records that are in use */
    size_t counts[GOTRACE_TYPE_LIMIT];
    gotrace_decoder *decoder;
    gt_record_patch patches[2]; /* which do not overlap */
    gotrace_builder builder;
    gotrace_encoder *encoder;
    uint64_t removed_ticks; /* the time of the records that went, which the next one makes up */
} gt_mutation;

/* Reads the source from its start. The decoder lends memory without copying it, so these events last. */
static inline void gt_mutation_rewind(gt_mutation *mutation)
{
    gotrace_decoder_from_memory(mutation->decoder, mutation->source, mutation->source_size);
}

/* NULL if the record has none. */
static inline uint64_t *gt_mutation_dt(const gt_mutation *mutation, gotrace_event *event)
{
    return gt_row_has_dt(gt_row_of(event->schema)) ? &event->args[mutation->format->dt_index] : NULL;
}

/* Fills `patches`, perhaps with an edit that changes nothing. */
void gt_mutation_plan(gt_mutation *mutation);

#endif
