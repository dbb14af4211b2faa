#include "timeline/following.h"

#include "core/report.h"

const char *kind_name(uint32_t kind)
{
    static const char *const names[] = {"running", "runnable", "syscall", "blocked", "goroutine", "region",
                                        "task",    "gc",       "pause",   "assist",  "sweep"};
    size_t bit = 0;
    while (kind >> bit > 1)
        bit++;
    return names[bit];
}

bool following_open(struct following *following, struct reading *reading, uint32_t kinds, spans_fn *take,
                    void *context)
{
    *following = (struct following){.reading = reading, .kinds = kinds, .take = take, .context = context};
    gotrace_timeline_options options = {
        .size = sizeof options, .kinds = kinds, .max_memory = reading->options.max_memory};
    gotrace_status status = gotrace_timeline_create(&following->timeline, &options);
    if (status == GOTRACE_OK)
        return true;
    report_no_start(status);
    reading->is_abandoned = true;
    return false;
}

static gotrace_status hand_over_some(struct following *following)
{
    gotrace_span own[EVENTS_AT_ONCE];
    gotrace_span *spans = following->store ? (void *)text_reserve(following->store, sizeof own) : own;
    size_t count = 0;
    gotrace_status status = gotrace_timeline_read(following->timeline, spans, COUNT(own), &count);
    if (following->store)
        text_commit(following->store, (const char *)(spans + count));
    else if (count > 0)
        following->take(following->context, spans, count);
    return status;
}

static bool hand_over(struct following *following)
{
    gotrace_status status = GOTRACE_OK;
    while (status == GOTRACE_OK)
        status = hand_over_some(following);
    if (status >= 0)
        return true;
    if (!following->reading->is_abandoned)
        report_error(input_name(following->reading->input), gotrace_timeline_error(following->timeline));
    following->reading->is_abandoned = true;
    return false;
}

bool following_feed(struct following *following, const gotrace_event *events, size_t count)
{
    /* A few at a time, so that their spans are still in the cache when they are taken. */
    for (size_t fed = 0; fed < count; fed += EVENTS_AT_ONCE) {
        (void)gotrace_timeline_feed(following->timeline, events + fed, MIN(count - fed, EVENTS_AT_ONCE));
        if (!hand_over(following))
            return false;
    }
    return true;
}

bool following_finish(struct following *following)
{
    gotrace_timeline_finish(following->timeline);
    return hand_over(following);
}

size_t following_types(const struct following *following, gotrace_type *types, size_t count)
{
    for (unsigned type = 0; type < GOTRACE_TYPE_LIMIT; type++)
        if (gotrace_timeline_needs(following->timeline, type))
            types[count++] = (gotrace_type)type;
    return count;
}

void following_close(struct following *following)
{
    gotrace_timeline_destroy(following->timeline);
    following->timeline = NULL;
}
