/* The policy's verdicts on a generation as a whole. */
#include "reader/repair/repair.h"

#include <inttypes.h>

/* Whether an event has an id that the tables lack. Events that cannot be decoded are for later. */
static bool lacks_ids(gt_policy *policy)
{
    gt_streams *streams = policy->streams;
    if (!gt_streams_open(streams, policy->generation))
        return false;
    for (gt_stream *stream = streams->all; stream < streams->all + streams->count; stream++)
        while (gt_stream_enter_segment(streams, stream))
            for (gt_record_cursor cursor = {streams->grammar, stream->at,
                                            .size = (size_t)(stream->end - stream->at)};
                 gt_next_record(&cursor);)
                if (!gt_tables_have(&policy->generation->tables,
                                    gt_row_signature(gt_row_of(cursor.record.schema)), cursor.record.args))
                    return true;
    return false;
}

static bool keeps_last_generation(gt_policy *policy)
{
    const gt_generation *generation = policy->generation;
    const gt_outline *outline = &generation->outline;
    bool has_tracks = generation->tracks.count;
    bool is_marked = generation->format->ends_generations;
    /* A program that exits while tracing leaves the opening of a generation. Go's reader ignores that. */
    if (!outline->number || (gt_is_salvaging(policy) && !gt_has_anything(generation)) ||
        (!has_tracks && is_marked && (policy->last_end || gt_is_strict(policy))))
        return false;
    if (!is_marked && gt_latest_frequency(generation) &&
        (outline->has_strings || gt_is_strict(policy) || !lacks_ids(policy)))
        return true;
    gt_failure fault;
    gt_fail(&fault, GOTRACE_E_TRUNCATED, gotrace_decoder_offset(policy->loader->decoder),
            "the input ends before generation %" PRIu64 " does; was trace.Stop called?", outline->number);
    return (policy->damage.is_end_reported || gt_skip_damage(policy, &fault.error, 0)) &&
           (has_tracks || !policy->last_end);
}

static gotrace_status meet_end_of_input(gt_policy *policy)
{
    gt_generation *generation = policy->generation;
    gt_failure *failure = &policy->context->failure;
    bool is_v1 = gt_generation_is_v1(generation);
    if (is_v1)
        generation->outline.end = gotrace_decoder_offset(policy->loader->decoder);
    if ((is_v1 ? gt_generation_has_events(generation) : keeps_last_generation(policy)) ||
        failure->error.status)
        return failure->error.status;
    /* Salvage has failed only if it found nothing at all. */
    if (!policy->last_end && policy->skipped.error.status)
        return gt_fail_as(failure, &policy->skipped.error);
    return is_v1 ? gt_fail(failure, GOTRACE_E_TRUNCATED, generation->outline.end, "the trace has no events")
                 : GOTRACE_END;
}

gotrace_status gt_policy_load(gt_policy *policy)
{
    bool is_v1 = gt_generation_is_v1(policy->generation);
    gotrace_status status;
    if (gt_is_salvaging(policy))
        status = is_v1 ? gt_salvage_v1(policy) : gt_salvage_v2(policy);
    else
        status = is_v1 ? gt_v1_index_read(policy->v1_index) : gt_load_generation(policy->loader);
    return status == GOTRACE_END ? meet_end_of_input(policy) : status;
}

static bool check_snapshot(gt_policy *policy)
{
    const gt_generation *generation = policy->generation;
    const gt_outline *outline = &generation->outline;
    if (!generation->format->has_sync || generation->snapshot.schema || policy->damage.lacks_events)
        return true;
    if (gt_is_strict(policy) && gt_latest_frequency(generation))
        gt_fail(&policy->context->failure, GOTRACE_E_CORRUPT, outline->end,
                "generation %" PRIu64 " has no ClockSnapshot", outline->number);
    else
        GT_POLICY_WARN(policy, SKIPPED, 1, outline->end,
                       "generation %" PRIu64 " has no ClockSnapshot, and so no wall clock", outline->number);
    return !gt_has_failed(policy->context);
}

uint64_t gt_policy_accept_generation(gt_policy *policy)
{
    bool salvages = gt_is_salvaging(policy);
    if (!check_snapshot(policy) || (salvages && !gt_carry_fixed_strings(policy)))
        return 0;
    if (salvages)
        gt_find_lost_events(policy);
    uint64_t frequency = gt_choose_frequency(policy);
    if (frequency && salvages && !gt_correct_wild_times(policy, frequency))
        return 0;
    policy->last_number = policy->generation->outline.number;
    policy->last_end = policy->generation->outline.end;
    return policy->last_frequency = frequency;
}

static bool is_long_before(uint64_t time, uint64_t latest)
{
    return time + GT_NS_PER_SECOND < latest;
}

/* A generation whose clock has gone back would be flattened onto the end of the one before. */
void gt_policy_place_generation(gt_policy *policy, uint64_t first, uint64_t last)
{
    gt_queue *queue = &policy->delivery->queue;
    if (!policy->first_number) {
        policy->first_number = policy->last_number;
        policy->first_time = gt_clock_time(&queue->clock, last);
    }
    if (!gt_is_salvaging(policy) || first > last ||
        !is_long_before(gt_clock_time(&queue->clock, last), queue->time))
        return;
    GT_POLICY_WARN(policy, CLOCK_SKEW, 2, policy->generation->outline.start,
                   "a generation starts long before the last one ended; it and those after it were moved on");
    gt_clock_advance(&queue->clock, queue->time - gt_clock_time(&queue->clock, first));
}

static bool has_met_damage(const gt_policy *policy)
{
    return policy->context->warnings.count || policy->inventor->raises_gomaxprocs;
}

bool gt_policy_join(const gt_policy *before, gt_policy *after)
{
    /* What salvage does about damage depends on all that came before. */
    if (gt_is_salvaging(after) &&
        (has_met_damage(before) || has_met_damage(after) || after->first_number != before->last_number + 1 ||
         is_long_before(after->first_time, before->delivery->queue.time)))
        return false;
    if (!after->inventor->gomaxprocs)
        after->inventor->gomaxprocs = before->inventor->gomaxprocs;
    gt_warnings_prepend(&after->context->warnings, &before->context->warnings,
                        after->worst_skew > before->worst_skew ? GOTRACE_WARNING_CLOCK_SKEW : 0);
    after->worst_skew = GT_MAX(after->worst_skew, before->worst_skew);
    return true;
}
