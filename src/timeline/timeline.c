/* The public functions. */
#include "timeline/spans.h"

#include "common/options.h"
#include "versions/versions.h"

#include <inttypes.h>

struct gotrace_timeline {
    gotrace_event events[64]; /* pulled from the reader */
    gt_memory memory;
    gt_failure failure;
    uint64_t offset; /* of the events at hand */
    gt_spans spans;
    size_t taken; /* bytes of the closed spans */
    gotrace_reader *reader;
    bool is_finished;
};

void gotrace_timeline_reset(gotrace_timeline *timeline)
{
    gt_spans_free(&timeline->spans);
    gt_failure_clear(&timeline->failure);
    timeline->offset = timeline->taken = 0;
    timeline->reader = NULL;
    timeline->is_finished = false;
}

gotrace_status gotrace_timeline_create(gotrace_timeline **timeline, const gotrace_timeline_options *options)
{
    gotrace_timeline_options settled;
    *timeline = NULL;
    gotrace_status status = gt_options_copy(&settled, sizeof settled, options);
    if (status != GOTRACE_OK)
        return status;
    if (settled.kinds > GT_ALL_SPANS)
        return GOTRACE_E_UNSUPPORTED;
    gt_memory memory;
    gotrace_timeline *made =
        gt_memory_begin(&memory, settled.allocator, settled.max_memory, sizeof *made, &status);
    if (!made)
        return status;
    made->memory = memory;
    made->memory.failure = &made->failure;
    made->memory.offset = &made->offset;
    gt_spans_init(&made->spans, &made->memory, settled.kinds ? settled.kinds : GT_ALL_SPANS);
    gotrace_timeline_reset(made);
    *timeline = made;
    return GOTRACE_OK;
}

void gotrace_timeline_destroy(gotrace_timeline *timeline)
{
    if (timeline)
        gt_memory_end(timeline->memory);
}

void gotrace_timeline_from_reader(gotrace_timeline *timeline, gotrace_reader *reader)
{
    gotrace_timeline_reset(timeline);
    timeline->reader = reader;
}

static bool are_as_the_readers(gotrace_timeline *timeline, const gotrace_event *events, size_t count)
{
    const unsigned known = GOTRACE_KNOWS_TIME | GOTRACE_KNOWS_PROC | GOTRACE_KNOWS_GOROUTINE;
    uint64_t time = timeline->spans.now;
    for (const gotrace_event *event = events; event < events + count; time = event->time, event++) {
        if (GT_UNLIKELY(event->type >= GT_V2_TYPE_LIMIT || (event->flags & known) != known))
            return !gt_fail(&timeline->failure, GOTRACE_E_MISUSE, event->offset,
                            "an event does not know its time, proc and goroutine; the reader's events do");
        if (GT_UNLIKELY(event->time < time))
            return !gt_fail(&timeline->failure, GOTRACE_E_MISUSE, event->offset,
                            "an event has time %" PRIu64 ", and the one before it %" PRIu64, event->time,
                            time);
    }
    return true;
}

static void follow(gotrace_timeline *timeline, const gotrace_event *events, size_t count)
{
    timeline->offset = events->offset;
    if (are_as_the_readers(timeline, events, count))
        gt_spans_follow(&timeline->spans, events, count);
}

gotrace_status gotrace_timeline_feed(gotrace_timeline *timeline, const gotrace_event *events, size_t count)
{
    if (timeline->reader || timeline->is_finished)
        return GOTRACE_E_MISUSE;
    if (count && !gt_spans_have_failed(&timeline->spans))
        follow(timeline, events, count);
    return timeline->failure.error.status;
}

bool gotrace_timeline_needs(const gotrace_timeline *timeline, unsigned type)
{
    return gt_spans_need(&timeline->spans, type);
}

void gotrace_timeline_finish(gotrace_timeline *timeline)
{
    timeline->is_finished = true;
}

/* Takes a step towards more spans. With GOTRACE_OK there may be some. */
static gotrace_status advance(gotrace_timeline *timeline)
{
    const gotrace_error *readers = timeline->reader ? gotrace_reader_error(timeline->reader) : NULL;
    if (timeline->is_finished)
        return gt_spans_close_some(&timeline->spans)      ? GOTRACE_OK
               : readers && readers->status != GOTRACE_OK ? gt_fail_as(&timeline->failure, readers)
                                                          : GOTRACE_END;
    size_t count = 0;
    gotrace_status status = timeline->reader ? gotrace_reader_read(timeline->reader, timeline->events,
                                                                   GT_COUNT(timeline->events), &count)
                                             : GOTRACE_NEED_INPUT;
    if (status == GOTRACE_NEED_INPUT)
        return status;
    if (count)
        follow(timeline, timeline->events, count);
    timeline->is_finished = status != GOTRACE_OK;
    return GOTRACE_OK;
}

gotrace_status gotrace_timeline_read(gotrace_timeline *timeline, gotrace_span *spans, size_t capacity,
                                     size_t *count)
{
    gt_vector *closed = &timeline->spans.closed;
    *count = 0;
    gotrace_status status = capacity ? GOTRACE_OK : GOTRACE_E_MISUSE;
    while (status == GOTRACE_OK && !closed->size && !gt_spans_have_failed(&timeline->spans))
        status = advance(timeline);
    if (status != GOTRACE_OK || gt_spans_have_failed(&timeline->spans))
        return status != GOTRACE_OK ? status : timeline->failure.error.status;
    *count = GT_MIN(capacity, (closed->size - timeline->taken) / sizeof *spans);
    memcpy(spans, (const char *)closed->data + timeline->taken, *count * sizeof *spans);
    timeline->taken += *count * sizeof *spans;
    /* Spans move up once as many are gone as are left, so a caller that never takes all holds no more. */
    if (timeline->taken >= closed->size - timeline->taken) {
        closed->size -= timeline->taken;
        memcpy(closed->data, (const char *)closed->data + timeline->taken, closed->size);
        timeline->taken = 0;
    }
    return GOTRACE_OK;
}

gotrace_status gotrace_timeline_next(gotrace_timeline *timeline, gotrace_span *span)
{
    size_t count;
    return gotrace_timeline_read(timeline, span, 1, &count);
}

bool gotrace_timeline_next_open(const gotrace_timeline *timeline, size_t *position, gotrace_span *span)
{
    return gt_spans_next_open(&timeline->spans, position, span);
}

bool gotrace_timeline_state(const gotrace_timeline *timeline, uint64_t goroutine, gotrace_span *span)
{
    const gt_goroutine_spans *found = gt_map_find(&timeline->spans.goroutines, goroutine);
    if (!found || !found->state.span.kind)
        return false;
    gt_span_fill(&timeline->spans, &found->state, GOTRACE_SPAN_FLAG_OPEN, span);
    return true;
}

void gotrace_timeline_trim(gotrace_timeline *timeline)
{
    if (!timeline->spans.closed.size)
        gt_spans_trim(&timeline->spans);
}

const gotrace_error *gotrace_timeline_error(const gotrace_timeline *timeline)
{
    return &timeline->failure.error;
}
