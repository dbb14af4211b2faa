#include "profile/slow.h"

#include "core/values.h"
#include "timeline/following.h"

struct tally {
    struct name_filter *filter;
    uint64_t count;
    uint64_t longest;
};

struct search {
    uint64_t limit;
    struct tally tasks, regions;
};

static void take_spans(void *context, const gotrace_span *spans, size_t count)
{
    struct search *search = context;
    for (const gotrace_span *span = spans; span < spans + count; span++) {
        bool is_task = span->kind == GOTRACE_SPAN_TASK;
        struct tally *tally = is_task ? &search->tasks : &search->regions;
        /* A task without a beginning has no name, and may be just a second call to End. */
        if ((is_task && (span->flags & GOTRACE_SPAN_FLAG_BEGAN_BEFORE)) ||
            !filter_allows(tally->filter, span->name))
            continue;
        tally->count++;
        tally->longest = MAX(tally->longest, span->until - span->from);
        if (span->until - span->from > search->limit)
            instances_add(&tally->filter->slow,
                          (struct instance){is_task ? span->task : span->goroutine, span->from, span->until});
    }
}

static bool measure(struct search *search, struct reading *reading, uint32_t kinds)
{
    struct following following;
    if (!input_allow_seeking(reading->input) ||
        !following_open(&following, reading, kinds, take_spans, search))
        return false;
    while (reading_fill(reading) && following_feed(&following, reading->events, reading->count))
        gotrace_timeline_trim(following.timeline);
    bool is_done = !reading->is_abandoned && following_finish(&following);
    following_close(&following);
    return is_done && reading->total > 0;
}

bool keep_slow_instances(struct scope *scope, struct reading *reading, uint64_t limit, struct text *note)
{
    struct search search = {limit, {.filter = &scope->tasks}, {.filter = &scope->regions}};
    uint32_t kinds = scope->tasks.is_on     ? GOTRACE_SPAN_TASK
                     : scope->regions.is_on ? GOTRACE_SPAN_REGION
                                            : GOTRACE_SPAN_TASK | GOTRACE_SPAN_REGION;
    if (!measure(&search, reading, kinds))
        return false;
    const struct tally *tally =
        scope->tasks.is_on || search.tasks.count > 0 ? &search.tasks : &search.regions;
    struct name_filter *filter = tally->filter;
    if (!filter->is_on && tally->count == 0) {
        say("%s has no task or region, which is what --slower-than chooses among",
            input_name(reading->input));
        return false;
    }
    filter->is_on = filter->wants_slow = true;
    instances_sort(&filter->slow);
    text_format(note, "%s of %s %s%s took longer than %s; the slowest took %s",
                show_count(filter->slow.count).text, show_count(tally->count).text, filter->option,
                plural(tally->count), show_duration(limit).text, show_duration(tally->longest).text);
    reading_rewind(reading);
    return true;
}
