/* What happened while an instance lasted: spans and logs, by goroutine. It borrows the timeline's texts and
 * stacks. */
#ifndef CLI_EXPLAIN_PAST_H
#define CLI_EXPLAIN_PAST_H

#include "core/map.h"

#include <gotrace/timeline.h>

/* A goroutine. Its spans are lists from the latest back, by their index in `spans`; 0 ends one. */
struct track {
    gt_node node;
    uint32_t states, assists;
    uint32_t lives; /* An id may serve again. */
    uint32_t others;
    gotrace_text function;
    bool is_marked;

    /* For the walk that is under way. */
    uint64_t walk;
    uint32_t state_cursor, assist_cursor, life_cursor;
    bool is_visited;
};

/* There may be millions, so this has only what a path needs of a gotrace_span. */
struct past_span {
    uint64_t from, until;
    uint64_t cause;
    gotrace_text name; /* Of a life, its function. */
    const gotrace_stack *stack, *cause_stack;
    struct track *track;
    uint32_t previous; /* In the track's list for its kind. */
    uint16_t kind, flags;
};

struct past_log {
    uint64_t time, goroutine, task;
    gotrace_text key, value;
};

/* It must not move. */
struct past {
    struct own_memory own;
    gt_map tracks;
    struct past_span *spans; /* In order of `until`, from 1. */
    uint32_t span_count;
    struct past_log *logs;
    size_t log_count;
    gt_arena log_texts;
    uint64_t walks;
};

void past_init(struct past *past);
void past_free(struct past *past);
/* Drops all that lies outside a time, but for the later lives of goroutines that were marked since the last
 * call. */
void past_forget(struct past *past, uint64_t from, uint64_t until);
/* Marks a goroutine, and the chain of its creators. */
void past_mark(struct past *past, uint64_t goroutine);

void past_add(struct past *past, const gotrace_span *span);
void past_add_log(struct past *past, const gotrace_event *event);
/* Takes back the latest spans, until there are `span_count`. */
void past_truncate(struct past *past, uint32_t span_count);

/* The index of the first span that ends after a time. */
uint32_t past_first_after(const struct past *past, uint64_t time);

static inline uint64_t past_size(const struct past *past)
{
    return past->own.memory.used + (uint64_t)past->span_count * sizeof *past->spans +
           (uint64_t)past->log_count * sizeof *past->logs;
}

#endif
