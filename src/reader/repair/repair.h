/* The policy of reader/policy.h. The strict mode fails at every fault, the lenient one mends those that lose
 * no scheduler event, and salvage goes on after all. Nothing here outlasts a call but in salvage. */
#ifndef GT_REPAIR_H
#define GT_REPAIR_H

#include <gotrace/reader.h>

#include "common/hash.h"
#include "generation/loader.h"
#include "reader/invent.h"
#include "reader/v1/index.h"

/* What is known of the damage to one generation. */
typedef struct {
    bool lacks_events;
    bool has_wrong_bytes; /* and does not just end early */
    bool is_end_reported; /* the input ends in bytes that were skipped */
    uint64_t batches;
    uint64_t odd_number; /* that a batch amid it has claimed */
    uint64_t gc_events, highest_gc_seq;
} gt_damage;

/* The runtime's fixed texts, from string 1 on. */
typedef struct {
    char texts[32][64];
    uint8_t sizes[32];
    size_t count;
} gt_fixed_strings;

struct gt_policy {
    const gotrace_reader_options *options;
    gt_context *context;
    gt_generation *generation;
    gt_loader *loader;
    gt_v1_index *v1_index;
    gt_streams *streams;
    gt_inventor *inventor;
    gt_delivery *delivery;
    gt_model *model;

    gt_damage damage;
    uint64_t last_number, last_end, last_frequency; /* of the generation before; 0 if there is none */
    uint64_t first_number, first_time;              /* of the first that was read */
    uint64_t worst_skew;
    gt_failure skipped; /* the fault that was met last while loading */
    bool is_skipping;   /* the decoder is looking for the next batch */
    uint64_t effort;    /* bytes parsed in search of sound records */
    gt_map goroutine_counts, proc_counts;
    gt_map batches_seen[2]; /* in this generation, and in the one before */
    gt_map missing_ids[2];  /* of strings and of stacks, in this generation; in the lenient mode */
    gt_map renumbered_procs;
    gt_fixed_strings fixed_strings;
};

typedef struct {
    gt_node node;
    uint64_t count;
    uint64_t highest_seq;
    uint64_t last_seq, last_proc; /* v1 */
} gt_event_count;

static inline bool gt_is_strict(const gt_policy *policy)
{
    return policy->options->mode == GOTRACE_MODE_STRICT;
}

static inline bool gt_is_salvaging(const gt_policy *policy)
{
    return policy->options->mode == GOTRACE_MODE_SALVAGE;
}

static inline bool gt_has_anything(const gt_generation *generation)
{
    return gt_generation_has_events(generation) || gt_latest_frequency(generation);
}

#define GT_POLICY_WARN(policy, kind, ...)                                                                    \
    GT_WARN(&(policy)->context->warnings, GOTRACE_WARNING_##kind, __VA_ARGS__)

/* policy.c */

/* Takes over from a reader of the generations before, with its warnings first; or returns false. */
bool gt_policy_join(const gt_policy *before, gt_policy *after);

/* faults.c */

/* Fails; or, in salvage, warns that `size` bytes are skipped. */
bool gt_skip_damage(gt_policy *policy, const gotrace_error *cause, uint64_t size);
/* The same for a fault of the decoder, which goes on at the next batch; the skipping ends at `offset`. */
bool gt_begin_skipping(gt_policy *policy, const gotrace_error *cause);
void gt_end_skipping(gt_policy *policy, uint64_t offset);
/* Warns, and returns true, if a batch with this hash has come before. */
bool gt_is_repeated_batch(gt_policy *policy, uint64_t hash, uint64_t offset);

/* v2_load.c and v1_load.c: as gt_load_generation and gt_v1_index_read. */

gotrace_status gt_salvage_v2(gt_policy *policy);
gotrace_status gt_salvage_v1(gt_policy *policy);

/* resync.c */

/* Tries each start from `first` up to `limit`. Returns `size` if none leads to sound records. */
size_t gt_find_sound_records(gt_policy *policy, const uint8_t *bytes, size_t size, size_t first, size_t limit,
                             gt_section section);

/* lost_events.c */

void gt_count_event(gt_policy *policy, const gotrace_event *event);
/* Marks the generation as lacking events if the counts are short. */
void gt_find_lost_events(gt_policy *policy);

/* Procs are numbered from 0, so one far above the others needs many events to be believed. */
static inline bool gt_is_absurd_proc(uint64_t id, uint64_t procs, uint64_t events)
{
    return id / 2 / GT_MAX(procs, 1) > events;
}

/* fixed_strings.c, frequency.c, wild_times.c and regions.c */

bool gt_carry_fixed_strings(gt_policy *policy);
/* The generation's own, or what stands in for it. 0 is a failure. */
uint64_t gt_choose_frequency(gt_policy *policy);
bool gt_correct_wild_times(gt_policy *policy, uint64_t frequency);
bool gt_renest_regions(gt_policy *policy, gt_thread *thread, const gotrace_event *end);

#endif
