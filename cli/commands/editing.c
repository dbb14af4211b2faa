#include "commands/editing.h"

#include "core/pipeline.h"

struct last_stage {
    struct stage stage;
    struct rewriting *rewriting;
    uint64_t start;
    bool has_clock; /* The output's format has a ClockSnapshot. */
    bool has_lead;  /* The writer begins it 1 ns before the first event that it is given. */
    bool has_begun;
};

gotrace_event event_caused_by(const gotrace_event *cause, gotrace_type type)
{
    return (gotrace_event){.schema = gotrace_format_schema(gotrace_format_find(0), type),
                           .type = (uint16_t)type,
                           .flags = cause->flags | GOTRACE_INVENTED,
                           .offset = cause->offset,
                           .time = cause->time,
                           .thread = cause->thread,
                           .proc = cause->proc,
                           .goroutine = cause->goroutine};
}

/* The writer moves the snapshot back again, with its clocks. */
static bool begin_with_clock(struct last_stage *last, const gotrace_event *first)
{
    enum { MONO = 1, NSEC = 3 };
    bool is_clock = first->type == GOTRACE_EV_CLOCK_SNAPSHOT;
    gotrace_event clock = is_clock ? *first : event_caused_by(first, GOTRACE_EV_CLOCK_SNAPSHOT);
    clock.time = last->start + 1;
    clock.args[MONO]++;
    clock.args[NSEC]++;
    last->has_begun = true;
    return rewriting_write(last->rewriting, &clock, 1);
}

/* A status has been true since the trace began. */
static void begin_with_status(struct last_stage *last, gotrace_event *event)
{
    if (event->type == GOTRACE_EV_PROC_STATUS || event->type == GOTRACE_EV_GO_STATUS ||
        event->type == GOTRACE_EV_GO_STATUS_STACK)
        event->time = last->start;
    last->has_begun = event->type != GOTRACE_EV_CLOCK_SNAPSHOT;
}

static bool write_events(struct stage *stage, gotrace_event *events, size_t count)
{
    struct last_stage *last = (struct last_stage *)stage;
    if (!last->has_begun && last->start == 0)
        last->start = last->rewriting->reading.origin;
    if (!last->has_begun && last->has_clock) {
        if (!begin_with_clock(last, events))
            return false;
        size_t written = events->type == GOTRACE_EV_CLOCK_SNAPSHOT;
        events += written;
        count -= written;
    }
    for (size_t i = 0; i < count && !last->has_begun; i++)
        begin_with_status(last, &events[i]);
    for (size_t i = 0; i < count && last->has_lead && events[i].time == last->start; i++)
        events[i].time++;
    return rewriting_write(last->rewriting, events, count);
}

static bool edit_block(void *context, const struct block *block)
{
    struct stage *first = context;
    return block_await_turn(block) && first->take(first, block->events, block->count);
}

void editing_run(struct rewriting *rewriting, struct stage *const *stages, size_t count, uint64_t start)
{
    const gotrace_format *format = gotrace_format_find(rewriting->options.version);
    struct last_stage last = {.stage.take = write_events,
                              .rewriting = rewriting,
                              .start = start,
                              .has_clock = gotrace_format_schema(format, GOTRACE_EV_CLOCK_SNAPSHOT) != NULL};
    last.has_lead = last.has_clock || format->family == 1;
    for (size_t i = 0; i < count; i++)
        stages[i]->next = i + 1 < count ? stages[i + 1] : &last.stage;
    pipeline_run(&rewriting->reading, UINT64_MAX, MIN(rewriting->jobs, 2), edit_block, stages[0]);
    rewriting->failed |= rewriting->reading.is_abandoned;
    if (rewriting->reading.total == 0)
        return;
    for (size_t i = 0; i < count && !rewriting->failed; i++)
        rewriting->failed = stages[i]->finish && !stages[i]->finish(stages[i]);
    rewriting_finish(rewriting);
}
