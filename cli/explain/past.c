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

static uint32_t *list_of(struct track *track, uint32_t kind)
{
    return kind & GOTRACE_SPAN_STATES    ? &track->states
           : kind == GOTRACE_SPAN_ASSIST ? &track->assists
           : kind == GOTRACE_SPAN_LIFE   ? &track->lives
                                         : &track->others;
}

void past_add(struct past *past, const gotrace_span *span)
{
    struct track *track = gt_map_find(&past->tracks, span->goroutine);
    if (!track)
        track = must_have(gt_map_put(&past->own.memory, &past->tracks, span->goroutine, sizeof *track));
    if (span->function.size > 0)
        track->function = span->function;
    uint32_t *list = list_of(track, span->kind);
    past->spans = room_for_one(past->spans, past->span_count, sizeof *past->spans);
    past->spans[past->span_count] = (struct past_span){
        .from = span->from,
        .until = span->until,
        .cause = span->cause,
        .name = span->kind == GOTRACE_SPAN_LIFE ? span->function : name_or_guess(span),
        .stack = span->stack,
        .cause_stack = span->cause_stack,
        .track = track,
        .previous = *list,
        .kind = (uint16_t)span->kind,
        .flags = (uint16_t)span->flags,
    };
    *list = past->span_count++;
}

static void copy_texts(struct past *past, struct past_log *log)
{
    gotrace_text *texts[] = {&log->key, &log->value};
    for (size_t i = 0; i < COUNT(texts); i++)
        if (texts[i]->size > 0)
            texts[i]->data =
                must_have(gt_arena_copy(&past->own.memory, &past->log_texts, texts[i]->data, texts[i]->size));
}

void past_add_log(struct past *past, const gotrace_event *event)
{
    struct past_log log = {.time = event->time, .goroutine = event->goroutine};
    (void)gotrace_event_number(event, GOTRACE_FIELD_TASK, &log.task);
    (void)gotrace_event_text(event, GOTRACE_FIELD_KEY, &log.key);
    (void)gotrace_event_text(event, GOTRACE_FIELD_VALUE, &log.value);
    copy_texts(past, &log);
    past->logs = room_for_one(past->logs, past->log_count, sizeof log);
    past->logs[past->log_count++] = log;
}

static void forget_logs(struct past *past, uint64_t time)
{
    gt_arena texts = past->log_texts;
    const size_t count = past->log_count;
    past->log_texts = (gt_arena){0};
    past->log_count = 0;
    for (size_t i = 0; i < count; i++)
        if (past->logs[i].time >= time) {
            copy_texts(past, &past->logs[i]);
            past->logs[past->log_count++] = past->logs[i];
        }
    gt_arena_free(&past->own.memory, &texts);
}

void past_mark(struct past *past, uint64_t goroutine)
{
    for (struct track *track; (track = gt_map_find(&past->tracks, goroutine)) && !track->is_marked;) {
        track->is_marked = true;
        goroutine = track->lives ? past->spans[track->lives].cause : GOTRACE_NONE;
    }
}

void past_forget(struct past *past, uint64_t from, uint64_t until)
{
    const uint32_t count = past->span_count;
    GT_EACH (struct track, track, &past->tracks)
        track->states = track->assists = track->lives = track->others = 0;
    past->span_count = 1;
    for (uint32_t i = 1; i < count; i++) {
        struct past_span span = past->spans[i];
        if (span.until < from || (span.from > until && !span.track->is_marked))
            continue;
        uint32_t *list = list_of(span.track, span.kind);
        span.previous = *list;
        past->spans[ *list = past->span_count++] = span;
    }
    GT_EACH (struct track, track, &past->tracks) {
        track->is_marked = false;
        if (!(track->states | track->assists | track->lives | track->others))
            gt_map_remove(&past->tracks, track);
    }
    forget_logs(past, from);
}

void past_truncate(struct past *past, uint32_t span_count)
{
    while (past->span_count > span_count) {
        const struct past_span *span = &past->spans[--past->span_count];
        *list_of(span->track, span->kind) = span->previous;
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
