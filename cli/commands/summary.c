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

static void count_rare_event(struct summary *summary, const gotrace_event *event)
{
    switch (event->type) {
    case GOTRACE_EV_GO_STATUS:
    case GOTRACE_EV_GO_STATUS_STACK:
        summary->goroutines += summary->generations == 0; /* Later ones restate what is known. */
        break;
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
        summary->generations++;
    }
}

/* The common events take no branch that depends on their type, which the processor could not predict. */
void summary_collect(struct summary *summary, struct reading *reading)
{
    enum { CREATES = 1, RARE = 2 };
    static const uint8_t roles[GOTRACE_TYPE_LIMIT] = {
        [GOTRACE_EV_GO_CREATE] = CREATES,
        [GOTRACE_EV_GO_CREATE_BLOCKED] = CREATES,
        [GOTRACE_EV_GO_CREATE_SYSCALL] = CREATES,
        [GOTRACE_EV_GO_STATUS] = RARE,
        [GOTRACE_EV_GO_STATUS_STACK] = RARE,
        [GOTRACE_EV_GC_ACTIVE] = RARE,
        [GOTRACE_EV_GC_BEGIN] = RARE,
        [GOTRACE_EV_STW_BEGIN] = RARE,
        [GOTRACE_EV_STW_END] = RARE,
        [GOTRACE_EV_CPU_SAMPLE] = RARE,
        [GOTRACE_EV_END_OF_GENERATION] = RARE,
    };
    uint64_t created = 0;
    *summary = (struct summary){0};
    while (reading_fill(reading)) {
        for (const gotrace_event *event = reading->events, *end = event + reading->count; event != end;
             event++) {
            unsigned role = roles[event->type];
            created += role & CREATES;
            if (role & RARE)
                count_rare_event(summary, event);
        }
    }
    summary->goroutines += created;
}

void summary_free(struct summary *summary)
{
    text_free(&summary->pause_reason);
    text_free(&summary->longest_reason);
}
