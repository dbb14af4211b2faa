#include "filter/dropping.h"

#include "commands/lists.h"
#include "core/text.h"

/* The types that can go, from the first to the last. A range cannot lose just one end. */
static const struct {
    gotrace_type first, last;
    bool go_together;
} families[] = {
    {GOTRACE_EV_CPU_SAMPLE, GOTRACE_EV_CPU_SAMPLE, false},
    {GOTRACE_EV_STW_BEGIN, GOTRACE_EV_STW_END, true},
    {GOTRACE_EV_GC_ACTIVE, GOTRACE_EV_GC_END, true},
    {GOTRACE_EV_GC_SWEEP_ACTIVE, GOTRACE_EV_GC_SWEEP_END, true},
    {GOTRACE_EV_GC_MARK_ASSIST_ACTIVE, GOTRACE_EV_GC_MARK_ASSIST_END, true},
    {GOTRACE_EV_HEAP_ALLOC, GOTRACE_EV_GO_LABEL, false},
    {GOTRACE_EV_USER_TASK_BEGIN, GOTRACE_EV_USER_TASK_END, true},
    {GOTRACE_EV_USER_REGION_BEGIN, GOTRACE_EV_USER_REGION_END, true},
    {GOTRACE_EV_USER_LOG, GOTRACE_EV_USER_LOG, false},
    {GOTRACE_EV_EXPERIMENTAL_BATCH, GOTRACE_EV_EXPERIMENTAL_BATCH, false},
    {GOTRACE_EV_SPAN, GOTRACE_EV_GOROUTINE_STACK_FREE, false},
};

static bool take(struct stage *stage, gotrace_event *events, size_t count)
{
    struct dropping *dropping = (struct dropping *)stage;
    gotrace_event *kept = events;
    for (gotrace_event *event = events; event < events + count; event++) {
        if (dropping->types[event->type])
            dropping->removed[event->type]++;
        else if (kept++ != event)
            kept[-1] = *event;
    }
    return stage_pass_on(stage, events, (size_t)(kept - events));
}

/* Returns false if the type cannot go. */
static bool add_type(struct dropping *dropping, unsigned type)
{
    for (size_t i = 0; i < COUNT(families); i++) {
        if (type < families[i].first || type > families[i].last)
            continue;
        for (unsigned member = families[i].first; member <= families[i].last; member++)
            dropping->types[member] |= member == type || families[i].go_together;
        return true;
    }
    return false;
}

bool dropping_init(struct dropping *dropping, const struct call *call)
{
    *dropping = (struct dropping){.stage.take = take};
    bool named[GOTRACE_TYPE_LIMIT] = {0};
    if (!types_from_option(named, call, "drop"))
        return false;
    struct text needed = {0};
    for (unsigned type = 0; type < GOTRACE_TYPE_LIMIT; type++)
        if (named[type] && !add_type(dropping, type))
            text_format(&needed, "%s%s", needed.size > 0 ? ", " : "", gotrace_type_name(type));
    bool is_well = needed.size == 0;
    if (!is_well)
        (void)usage_error(call, "cannot drop %s, which a valid trace needs%s", text_terminated(&needed),
                          named[GOTRACE_EV_GO_SYSCALL_BEGIN] || named[GOTRACE_EV_GO_SYSCALL_END]
                              ? " (--min-syscall removes short system calls)"
                              : "");
    text_free(&needed);
    return is_well;
}
