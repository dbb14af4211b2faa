#include "explain/instances.h"

#include "explain/choices.h"
#include "timeline/following.h"

#include <inttypes.h>
#include <stdlib.h>

/* The first that has any is chosen. */
enum { WHOLE_TASKS, WHOLE_OTHERS, PARTIAL_TASKS, PARTIAL_OTHERS, RANKINGS };

struct search {
    const struct selector *selector;
    struct reading *reading;
    struct following following;
    struct ranking rankings[RANKINGS];
    struct choices choices;
    bool has_clipped;
    bool *has_id; /* For each that the selector lists. */
};

static int compare_instances(const void *one, const void *other)
{
    const struct instance *a = one;
    const struct instance *b = other;
    const uint64_t keys[][2] = {{instance_length(b), instance_length(a)},
                                {a->from, b->from},
                                {a->goroutine, b->goroutine},
                                {a->task, b->task}};
    for (size_t i = 0; i < COUNT(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static void keep_slowest(struct ranking *ranking, uint64_t count)
{
    if (ranking->count > 0)
        qsort(ranking->slowest, ranking->count, sizeof *ranking->slowest, compare_instances);
    while (ranking->count > count)
        text_free(&ranking->slowest[--ranking->count].name);
    if (count > 0 && ranking->count == count)
        ranking->bar = instance_length(&ranking->slowest[count - 1]);
}

static void rank(struct ranking *ranking, struct instance instance, gotrace_text name, uint64_t count)
{
    ranking->seen++;
    ranking->total += instance_length(&instance);
    if (ranking->count >= count && instance_length(&instance) <= ranking->bar)
        return;
    text_bytes(&instance.name, name.data, name.size);
    ranking->slowest = room_for_one(ranking->slowest, ranking->count, sizeof instance);
    ranking->slowest[ranking->count++] = instance;
    if (ranking->count / 2 >= count)
        keep_slowest(ranking, count);
}

static void take_span(struct search *search, const gotrace_span *span)
{
    const struct selector *selector = search->selector;
    const uint64_t origin = search->reading->origin;
    const struct range whole = {span->from - origin, span->until - origin};
    const struct range part = {MAX(whole.from, selector->range.from),
                               MIN(whole.until, selector->range.until)};
    const bool is_in_range = whole.from < whole.until
                                 ? part.from < part.until
                                 : part.from == part.until && part.from < selector->range.until;
    if (!selects(selector, span)) {
        if (is_in_range)
            choices_note(&search->choices, span);
        return;
    }
    if (!is_in_range) {
        search->choices.is_outside_range = true;
        return;
    }
    const bool is_task = span->kind == GOTRACE_SPAN_TASK;
    const bool has_ender = is_task && span->cause != GOTRACE_NONE;
    const bool is_partial = (span->flags & PARTIAL_SPAN) && !selector->takes_partial;
    struct instance instance = {
        .kind = span->kind,
        .flags = span->flags,
        .is_clipped = part.from > whole.from || part.until < whole.until,
        .from = origin + part.from,
        .until = origin + part.until,
        .goroutine = has_ender ? span->cause : span->goroutine,
        .beginner = is_task ? span->goroutine : GOTRACE_NONE,
        .alive_at = has_ender ? span->until : span->from,
        .task = span->task,
    };
    search->has_clipped |= instance.is_clipped;
    for (size_t i = 0; i < selector->ids.count; i++)
        search->has_id[i] |= selector->ids.ids[i] == (is_task ? span->task : span->goroutine);
    rank(&search->rankings[(is_partial ? PARTIAL_TASKS : WHOLE_TASKS) + !is_task], instance,
         span->kind == GOTRACE_SPAN_LIFE ? span->function : span->name, selector->count);
}

static void take_spans(void *context, const gotrace_span *spans, size_t count)
{
    struct search *search = context;
    for (size_t i = 0; i < count; i++)
        take_span(search, &spans[i]);
    if (search->rankings[WHOLE_TASKS].count > 0 || search->selector->kinds == GOTRACE_SPAN_TASK)
        search->following.takes_only_tasks = true;
}

static bool read_spans(struct search *search, uint32_t kinds, size_t jobs)
{
    struct following *following = &search->following;
    const bool is_read = following_open(following, search->reading, kinds, take_spans, search) &&
                         following_skim(following, jobs) && following_finish(following);
    following_close(following);
    return is_read;
}

static void ranking_free(struct ranking *ranking)
{
    keep_slowest(ranking, 0);
    free(ranking->slowest);
}

bool instances_find(struct instances *instances, struct reading *reading, const struct selector *selector,
                    size_t jobs)
{
    struct search search = {.selector = selector, .reading = reading};
    *instances = (struct instances){0};
    search.has_id = must_allocate(selector->ids.count, sizeof *search.has_id);
    bool is_read = read_spans(&search, selector->kinds, jobs);
    size_t chosen = 0;
    while (chosen + 1 < RANKINGS && search.rankings[chosen].count == 0)
        chosen++;
    instances->are_alike = selector->name && chosen < PARTIAL_TASKS && !search.has_clipped;
    for (size_t i = 0; i < RANKINGS; i++) {
        struct ranking *ranking = &search.rankings[i];
        keep_slowest(ranking, selector->count);
        if (i == chosen) {
            instances->chosen = *ranking;
            continue;
        }
        if (i == chosen + PARTIAL_TASKS && ranking->count > 0 &&
            instance_length(ranking->slowest) > instance_length(instances->chosen.slowest)) {
            instances->has_longer = true;
            instances->longer = ranking->slowest[0];
            ranking->slowest[0].name = (struct text){0};
        }
        ranking_free(ranking);
    }
    /* With no selector, goroutines are what is left to suggest. */
    if (is_read && instances->chosen.count == 0 && !has_selector(selector)) {
        reading_rewind(reading);
        is_read = read_spans(&search, GOTRACE_SPAN_LIFE, jobs);
    }
    if (is_read && instances->chosen.count == 0 && reading->total > 0)
        choices_say(&search.choices, selector, input_name(reading->input));
    for (size_t i = 0; is_read && instances->chosen.count > 0 && i < selector->ids.count; i++)
        if (!search.has_id[i])
            say("%s: warning: it has no %s %" PRIu64 "%s", input_name(reading->input),
                kind_name(selector->kinds), selector->ids.ids[i], has_range(selector) ? " in that time" : "");
    free(search.has_id);
    choices_free(&search.choices);
    return is_read && instances->chosen.count > 0;
}

void instances_free(struct instances *instances)
{
    ranking_free(&instances->chosen);
    text_free(&instances->longer.name);
}
