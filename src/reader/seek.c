/* Listing a trace's generations, starting at one, and joining parts that were read apart. */
#include "reader/state.h"

#include <string.h>

static gotrace_status check_seekable(gotrace_reader *reader)
{
    gt_source *source = gt_decoder_source(reader->decoder);
    unsigned version;
    if (gt_source_seek(source, source->position) != 0)
        return GOTRACE_E_UNSUPPORTED;
    gotrace_status status = gotrace_reader_version(reader, &version);
    if (status != GOTRACE_OK)
        return status;
    if (gotrace_format_find(version)->family == 1)
        return GOTRACE_E_UNSUPPORTED;
    reader->loader.leaves_events_in_source = true;
    return GOTRACE_OK;
}

static gotrace_status find(gotrace_reader *reader, size_t index, gotrace_generation *generation)
{
    const gotrace_reader_options *options = &reader->options;
    const gt_index_entry *entry = gt_index_find(&reader->index, &reader->context, index);
    if (!entry)
        return reader->index.is_complete ? GOTRACE_END : reader->context.failure.error.status;
    uint64_t frequency =
        entry->frequency && entry->frequency <= INT64_MAX ? entry->frequency : options->frequency;
    frequency = options->override_frequency ? options->override_frequency : frequency;
    gt_clock clock = {0};
    gt_clock_set_frequency(&clock, frequency ? frequency : GT_V2_USUAL_FREQUENCY);
    *generation = (gotrace_generation){entry->number, entry->start, entry->end - entry->start,
                                       gt_clock_time(&clock, entry->ticks)};
    return GOTRACE_OK;
}

gotrace_status gotrace_reader_generation(gotrace_reader *reader, size_t index, gotrace_generation *generation)
{
    gotrace_status status = check_seekable(reader);
    return status == GOTRACE_OK ? find(reader, index, generation) : status;
}

static void start_at(gotrace_reader *reader, uint64_t offset)
{
    gt_reader_restart(reader, offset > GOTRACE_HEADER_SIZE ? offset : 0);
    gt_decoder_seek(reader->decoder, offset);
    reader->loader.leaves_events_in_source = true;
}

/* Orders a generation for the state that it leaves, and delivers none of it. */
static bool pass_generation(gotrace_reader *reader)
{
    gt_queue *queue = &reader->delivery.queue;
    bool wanted[GT_COUNT(queue->wanted)];
    memcpy(wanted, queue->wanted, sizeof wanted);
    gotrace_reader_want(reader, &(gotrace_type){GOTRACE_EV_END_OF_GENERATION}, 1);
    bool passed = gt_reader_refill(reader) == GOTRACE_OK;
    memcpy(queue->wanted, wanted, sizeof wanted);
    gt_order_plan(&reader->order);
    gt_queue_reopen(queue);
    reader->context.warnings.count = 0;
    reader->policy.worst_skew = 0;
    return passed;
}

/* A generation alone says all that exists, but not what each thread held before its status, nor how far the
 * one before overlaps it in time. So that one is ordered first, unless it is damaged. */
static void seek_generation(gotrace_reader *reader, size_t index)
{
    for (size_t first = index - (index > 0); first <= index; first++) {
        gotrace_generation generation = {.offset = GOTRACE_HEADER_SIZE};
        find(reader, first, &generation);
        start_at(reader, generation.offset);
        if (first > 0)
            gt_model_start_midway(&reader->delivery.model);
        if (first == index || pass_generation(reader))
            return;
    }
}

gotrace_status gotrace_reader_seek_generation(gotrace_reader *reader, size_t index)
{
    gotrace_generation generation;
    gotrace_status status = gotrace_reader_generation(reader, index, &generation);
    if (status == GOTRACE_OK)
        seek_generation(reader, index);
    return status;
}

gotrace_status gotrace_reader_seek_time(gotrace_reader *reader, uint64_t time)
{
    gt_queue *queue = &reader->delivery.queue;
    gotrace_generation next = {0};
    size_t index = 0;
    gotrace_status status = check_seekable(reader);
    while (status == GOTRACE_OK && (status = find(reader, index + 1, &next)) == GOTRACE_OK &&
           next.time < time)
        index++;
    if (status < 0)
        return status;
    for (seek_generation(reader, index); index > 0 && queue->time >= time;)
        seek_generation(reader, --index);
    while (queue->next == queue->count && gt_reader_refill(reader) == GOTRACE_OK)
        while (queue->next < queue->count && queue->events[queue->next].time < time)
            queue->next++;
    return GOTRACE_OK;
}

gotrace_status gotrace_reader_start_part(gotrace_reader *reader, const gotrace_generation *first)
{
    gotrace_status status = first->offset < GOTRACE_HEADER_SIZE ? GOTRACE_E_MISUSE : check_seekable(reader);
    if (status != GOTRACE_OK)
        return status;
    start_at(reader, first->offset);
    return !reader->start || gt_part_begin(&reader->delivery.model) ? GOTRACE_OK
                                                                    : reader->context.failure.error.status;
}

static bool is_between_generations(const gotrace_reader *reader)
{
    const gt_queue *queue = &reader->delivery.queue;
    return (reader->stage == GT_BETWEEN_GENERATIONS || reader->stage == GT_ENDED) &&
           queue->next == queue->count && !gt_has_failed(&reader->context);
}

bool gotrace_reader_join(const gotrace_reader *before, gotrace_reader *after)
{
    if (!is_between_generations(before) || !is_between_generations(after) ||
        before->delivered != after->start || before->options.mode != after->options.mode ||
        !gt_policy_join(&before->policy, &after->policy) ||
        !gt_part_join(&before->delivery.model, &after->delivery.model))
        return false;
    gt_queue_join(&before->delivery.queue, &after->delivery.queue);
    return true;
}
