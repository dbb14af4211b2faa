#include "commands/summary.h"

static void begin_pause(struct summary *summary, const gotrace_event *event)
{
    gotrace_text reason = {0};
    (void)gotrace_event_text(event, GOTRACE_FIELD_REASON, &reason);
    summary->in_pause = true;
    summary->pause_start = event->time;
    summary->pause_reason.size = 0;
    text_bytes(&summary->pause_reason, reason.data, reason.size);
}

static void end_pause(struct summary *summary, const gotrace_event *event)
{
    uint64_t length = event->time - summary->pause_start;
    if (summary->in_pause && (length > summary->longest_pause || !summary->has_pause)) {
        summary->has_pause = true;
        summary->longest_pause = length;
        summary->longest_start = summary->pause_start;
        summary->longest_reason.size = 0;
        text_bytes(&summary->longest_reason, summary->pause_reason.data, summary->pause_reason.size);
    }
    summary->in_pause = false;
}

static bool has_lost_its_stack(const gotrace_event *event)
{
    uint64_t id = 0;
    gotrace_stack stack = {0};
    (void)gotrace_event_number(event, GOTRACE_FIELD_STACK, &id);
    (void)gotrace_event_stack(event, GOTRACE_FIELD_STACK, &stack);
    return id != 0 && stack.count == 0;
}

static uint64_t count_statuses(const gotrace_reader *reader)
{
    return gotrace_reader_count(reader, GOTRACE_EV_GO_STATUS) +
           gotrace_reader_count(reader, GOTRACE_EV_GO_STATUS_STACK);
}

static void note_event(struct summary *summary, const gotrace_event *event)
{
    switch (event->type) {
    case GOTRACE_EV_GC_ACTIVE:
        summary->gc_cycles += summary->gc_cycles == 0;
        break;
    case GOTRACE_EV_GC_BEGIN:
        summary->gc_cycles++;
        break;
    case GOTRACE_EV_STW_BEGIN:
        begin_pause(summary, event);
        break;
    case GOTRACE_EV_STW_END:
        end_pause(summary, event);
        break;
    case GOTRACE_EV_CPU_SAMPLE:
        summary->stackless_samples += has_lost_its_stack(event);
        break;
    default:
        summary->generations += event->type == GOTRACE_EV_END_OF_GENERATION;
    }
}

void summary_collect(struct summary *summary, struct reading *reading)
{
    static const gotrace_type noted[] = {GOTRACE_EV_GC_ACTIVE, GOTRACE_EV_GC_BEGIN, GOTRACE_EV_STW_BEGIN,
                                         GOTRACE_EV_STW_END, GOTRACE_EV_CPU_SAMPLE};
    gotrace_reader *reader = reading->reader;
    *summary = (struct summary){0};
    if (!reading_find_origin(reading))
        return;
    gotrace_reader_want(reader, noted, COUNT(noted));
    for (bool goes_on = true; goes_on;) {
        const gotrace_event *event = reading_next(reading);
        if (summary->generations == 0) /* Later ones restate what is known. */
            summary->goroutines = count_statuses(reader);
        if ((goes_on = event != NULL))
            note_event(summary, event);
    }
    summary->goroutines += gotrace_reader_count(reader, GOTRACE_EV_GO_CREATE) +
                           gotrace_reader_count(reader, GOTRACE_EV_GO_CREATE_BLOCKED) +
                           gotrace_reader_count(reader, GOTRACE_EV_GO_CREATE_SYSCALL);
    reading->latest = gotrace_reader_time(reader);
    reading->total = 0;
    for (unsigned type = 0; type < GOTRACE_TYPE_LIMIT; type++)
        reading->total += gotrace_reader_count(reader, (gotrace_type)type);
}

void summary_free(struct summary *summary)
{
    text_free(&summary->pause_reason);
    text_free(&summary->longest_reason);
}
