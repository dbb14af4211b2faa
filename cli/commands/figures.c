#include "commands/figures.h"

static void begin_pause(struct figures *figures, const gotrace_event *event)
{
    gotrace_text reason = {0};
    (void)gotrace_event_text(event, GOTRACE_FIELD_REASON, &reason);
    figures->in_pause = true;
    figures->pause_start = event->time;
    figures->pause_reason.size = 0;
    text_bytes(&figures->pause_reason, reason.data, reason.size);
}

static void end_pause(struct figures *figures, const gotrace_event *event)
{
    uint64_t length = event->time - figures->pause_start;
    if (figures->in_pause && (length > figures->longest_pause || !figures->has_pause)) {
        figures->has_pause = true;
        figures->longest_pause = length;
        figures->longest_start = figures->pause_start;
        figures->longest_reason.size = 0;
        text_bytes(&figures->longest_reason, figures->pause_reason.data, figures->pause_reason.size);
    }
    figures->in_pause = false;
}

static bool has_lost_its_stack(const gotrace_event *event)
{
    uint64_t id = 0;
    gotrace_stack stack = {0};
    (void)gotrace_event_number(event, GOTRACE_FIELD_STACK, &id);
    (void)gotrace_event_stack(event, GOTRACE_FIELD_STACK, &stack);
    return id != 0 && stack.count == 0;
}

static void note(struct figures *figures, const gotrace_event *event)
{
    switch (event->type) {
    case GOTRACE_EV_GO_STATUS:
    case GOTRACE_EV_GO_STATUS_STACK:
        figures->goroutines += figures->generations == 0; /* Later ones restate what is known. */
        break;
    case GOTRACE_EV_GC_ACTIVE:
        figures->gc_cycles += figures->gc_cycles == 0;
        break;
    case GOTRACE_EV_GC_BEGIN:
        figures->gc_cycles++;
        break;
    case GOTRACE_EV_STW_BEGIN:
        begin_pause(figures, event);
        break;
    case GOTRACE_EV_STW_END:
        end_pause(figures, event);
        break;
    case GOTRACE_EV_CPU_SAMPLE:
        figures->stackless_samples += has_lost_its_stack(event);
        break;
    default:
        figures->generations++;
    }
}

/* The common events take no branch that depends on their type, which the processor could not predict. */
void figures_collect(struct figures *figures, struct reading *reading)
{
    enum { CREATES = 1, NOTED = 2 };
    static const uint8_t roles[GOTRACE_TYPE_LIMIT] = {
        [GOTRACE_EV_GO_CREATE] = CREATES,
        [GOTRACE_EV_GO_CREATE_BLOCKED] = CREATES,
        [GOTRACE_EV_GO_CREATE_SYSCALL] = CREATES,
        [GOTRACE_EV_GO_STATUS] = NOTED,
        [GOTRACE_EV_GO_STATUS_STACK] = NOTED,
        [GOTRACE_EV_GC_ACTIVE] = NOTED,
        [GOTRACE_EV_GC_BEGIN] = NOTED,
        [GOTRACE_EV_STW_BEGIN] = NOTED,
        [GOTRACE_EV_STW_END] = NOTED,
        [GOTRACE_EV_CPU_SAMPLE] = NOTED,
        [GOTRACE_EV_END_OF_GENERATION] = NOTED,
    };
    uint64_t created = 0;
    *figures = (struct figures){0};
    while (reading_fill(reading)) {
        for (const gotrace_event *event = reading->events, *end = event + reading->count; event != end;
             event++) {
            unsigned role = roles[event->type];
            created += role & CREATES;
            if (role & NOTED)
                note(figures, event);
        }
    }
    figures->goroutines += created;
}

void figures_free(struct figures *figures)
{
    text_free(&figures->pause_reason);
    text_free(&figures->longest_reason);
}
