#include "explain/past.h"

#include "core/text.h"
#include "timeline/wait_reason.h"

#include <stdlib.h>

void past_init(struct past *past)
{
    *past = (struct past){.spans = must_allocate(1, sizeof *past->spans), .span_count = 1};
    own_memory_init(&past->own);
}

void past_free(struct past *past)
{
    gt_memory_end(past->own.memory);
    free(past->spans);
    free(past->logs);
}

void past_clear(struct past *past)
{
    gt_map_clear(&past->tracks);
    gt_arena_rewind(&past->log_texts);
    past->span_count = 1;
    past->log_count = 0;
}

/* NULL if the kind has no list. */
static uint32_t *list_of(struct track *track, uint32_t kind)
{
    return kind & GOTRACE_SPAN_STATES    ? &track->states
           : kind == GOTRACE_SPAN_ASSIST ? &track->assists
           : kind == GOTRACE_SPAN_LIFE   ? &track->lives
                                         : NULL;
}

void past_add(struct past *past, const gotrace_span *span)
{
    struct track *track = gt_map_find(&past->tracks, span->goroutine);
    if (!track)
        track = must_have(gt_map_put(&past->own.memory, &past->tracks, span->goroutine, sizeof *track));
    if (span->function.size > 0)
        track->function = span->function;
    uint32_t *list = list_of(track, span->kind);
    bool lacks_reason = span->kind == GOTRACE_SPAN_WAITING && span->name.size == 0;
    past->spans = room_for_one(past->spans, past->span_count, sizeof *past->spans);
    past->spans[past->span_count] = (struct past_span){
        .from = span->from,
        .until = span->until,
        .cause = span->cause,
        .name = lacks_reason                      ? wait_of(span).reason
                : span->kind == GOTRACE_SPAN_LIFE ? span->function
                                                  : span->name,
        .stack = span->stack,
        .cause_stack = span->cause_stack,
        .track = track,
        .previous = list ? *list : 0,
        .kind = (uint16_t)span->kind,
        .flags = (uint16_t)span->flags,
    };
    if (list)
        *list = past->span_count;
    past->span_count++;
}

static gotrace_text copy_text(struct past *past, const gotrace_event *event, gotrace_field field)
{
    gotrace_text text = {0};
    if (gotrace_event_text(event, field, &text) && text.size > 0)
        text.data = must_have(gt_arena_copy(&past->own.memory, &past->log_texts, text.data, text.size));
    return text;
}

void past_add_log(struct past *past, const gotrace_event *event)
{
    struct past_log log = {.time = event->time,
                           .goroutine = event->goroutine,
                           .key = copy_text(past, event, GOTRACE_FIELD_KEY),
                           .value = copy_text(past, event, GOTRACE_FIELD_VALUE)};
    (void)gotrace_event_number(event, GOTRACE_FIELD_TASK, &log.task);
    past->logs = room_for_one(past->logs, past->log_count, sizeof log);
    past->logs[past->log_count++] = log;
}

void past_truncate(struct past *past, uint32_t span_count)
{
    while (past->span_count > span_count) {
        const struct past_span *span = &past->spans[--past->span_count];
        uint32_t *list = list_of(span->track, span->kind);
        if (list)
            *list = span->previous;
    }
}

uint32_t past_first_after(const struct past *past, uint64_t time)
{
    uint32_t low = 1;
    for (uint32_t high = past->span_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (past->spans[middle].until > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
