#include "explain/rereading.h"

#include "core/pipeline.h"
#include "core/report.h"
#include "core/thread.h"

void rereading_note_procs(struct rereading *rereading, const gotrace_event *events, size_t count,
                          uint64_t until)
{
    for (const gotrace_event *event = events; event < events + count; event++)
        if (event->type == GOTRACE_EV_PROCS_CHANGE && (event->time <= until || rereading->procs == 0))
            (void)gotrace_event_number(event, GOTRACE_FIELD_PROCS, &rereading->procs);
}

static bool open_timeline(struct rereading *rereading, spans_fn *take, void *context)
{
    const uint32_t kinds = GOTRACE_SPAN_STATES | GOTRACE_SPAN_LIFE | GOTRACE_SPAN_REGION |
                           GOTRACE_SPAN_PAUSE | GOTRACE_SPAN_ASSIST;
    following_close(&rereading->following);
    rereading->procs = 0;
    return following_open(&rereading->following, &rereading->reading, kinds, take, context);
}

static void want_events(struct rereading *rereading)
{
    gotrace_type types[GOTRACE_TYPE_LIMIT] = {GOTRACE_EV_USER_LOG, GOTRACE_EV_PROCS_CHANGE};
    if (reading_find_origin(&rereading->reading))
        gotrace_reader_want(rereading->reading.reader, types,
                            following_types(&rereading->following, types, 2));
}

/* Setting out early */

static void drop_spans(void *context, const gotrace_span *spans, size_t count)
{
    (void)context, (void)spans, (void)count;
}

static bool pass_block(void *context, const struct block *block)
{
    struct rereading *rereading = context;
    rereading_note_procs(rereading, block->events, block->count, UINT64_MAX);
    rereading->has_failed = !following_feed(&rereading->following, block->events, block->count);
    gotrace_timeline_trim(rereading->following.timeline);
    return !rereading->has_failed && !rereading->is_recalled;
}

/* It stops between two blocks, so the later ones are the same wherever that is. */
static void *set_out(void *context)
{
    struct rereading *rereading = context;
    rereading->reading.is_abandoned = true; /* How far it gets is chance, so it reports nothing. */
    want_events(rereading);
    pipeline_run(&rereading->reading, UINT64_MAX, 1, pass_block, rereading);
    return NULL;
}

/* Returns whether it had set out, and can go on from where it is. */
static bool recall(struct rereading *rereading)
{
    if (!rereading->is_under_way)
        return false;
    rereading->is_recalled = true;
    (void)pthread_join(rereading->thread, NULL);
    rereading->is_under_way = false;
    return !rereading->has_failed && gotrace_reader_error(rereading->reading.reader)->status == GOTRACE_OK;
}

bool rereading_open(struct rereading *rereading, struct reading *first, size_t jobs)
{
    if (!input_plain_size(first->input) && !input_allow_seeking(first->input))
        return false;
    *rereading = (struct rereading){.reading = *first, .first = first};
    if (!spare_reader_prepare(&rereading->own, first)) {
        report_no_start(GOTRACE_E_NO_MEMORY);
        return false;
    }
    rereading->reading.reader = rereading->own.reader;
    /* --max-memory is for all of the command, so it allows no two readings at once. */
    if (jobs == 1 || first->format->family != 1 || first->options.max_memory)
        return true;
    if (!open_timeline(rereading, drop_spans, NULL)) {
        spare_reader_free(&rereading->own);
        return false;
    }
    rereading->is_under_way = true;
    rereading->thread = must_start_thread(set_out, rereading);
    return true;
}

/* A generation restates what each goroutine does, but not since when, why or where. So the reading starts one
 * generation early. */
static bool seek_before(struct reading *reading, uint64_t since_origin)
{
    size_t generation = reading_generation_at(reading, since_origin);
    if (generation > 1)
        reading_seek_generation(reading, generation - 1);
    return generation > 1;
}

bool rereading_go_before(struct rereading *rereading, uint64_t time, bool may_seek, spans_fn *take,
                         void *context)
{
    struct reading *reading = &rereading->reading;
    const bool is_on_the_way = recall(rereading) && reading->latest < time;
    reading->is_abandoned = false;
    if (is_on_the_way) {
        rereading->following.take = take;
        rereading->following.context = context;
        return true;
    }
    reading_rewind(reading);
    rereading->has_sought = may_seek && seek_before(reading, time - rereading->first->origin);
    if (!open_timeline(rereading, take, context))
        return false;
    want_events(rereading);
    return true;
}

void rereading_close(struct rereading *rereading)
{
    const struct reading *second = &rereading->reading;
    const bool was_read_through = !rereading->is_under_way && !second->is_abandoned;
    (void)recall(rereading);
    following_close(&rereading->following);
    const gotrace_status status = gotrace_reader_error(second->reader)->status;
    if (was_read_through && status != GOTRACE_OK &&
        status != gotrace_reader_error(rereading->first->reader)->status)
        reading_swap_reader(rereading->first, &rereading->own);
    spare_reader_free(&rereading->own);
}
