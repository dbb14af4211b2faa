#include "export/extract.h"

#include "core/values.h"
#include "explain/telling.h"

#include <stdlib.h>

struct visits {
    gt_node node;
    struct range *times; /* Once all are known: in order, and apart. */
    size_t count;
};

static void *find_or_add(struct extract *extract, gt_map *map, uint64_t id, size_t size)
{
    return must_have(gt_map_find_or_put(&extract->own.memory, map, id, size));
}

static void add_visit(struct extract *extract, uint64_t goroutine, uint64_t from, uint64_t until)
{
    const uint64_t origin = extract->reading->origin;
    struct visits *visits = find_or_add(extract, &extract->goroutines, goroutine, sizeof *visits);
    visits->times = room_for_one(visits->times, visits->count, sizeof *visits->times);
    visits->times[visits->count++] = (struct range){from - origin, until - origin};
}

static void add_story(void *context, struct story *story, size_t rank)
{
    (void)rank;
    struct extract *extract = context;
    const struct instance *instance = story->instance;
    if (instance->kind == GOTRACE_SPAN_TASK)
        find_or_add(extract, &extract->tasks, instance->task, sizeof(gt_node));
    for (size_t i = 0; i < story->path.visit_count; i++)
        add_visit(extract, story->path.visits[i].track->node.id, story->path.visits[i].from,
                  story->path.visits[i].until);
    if (is_handed_over(story))
        add_visit(extract, instance->beginner, instance->from, instance->until);
}

static int compare_starts(const void *one, const void *other)
{
    const struct range *a = one;
    const struct range *b = other;
    return (a->from > b->from) - (a->from < b->from);
}

static void merge_times(struct visits *visits)
{
    qsort(visits->times, visits->count, sizeof *visits->times, compare_starts);
    struct range *last = visits->times;
    for (const struct range *next = last + 1; next < visits->times + visits->count; next++)
        if (next->from <= last->until)
            last->until = MAX(last->until, next->until);
        else
            *++last = *next;
    visits->count = (size_t)(last + 1 - visits->times);
}

static bool find_work(struct extract *extract, const struct call *call, struct selector selector)
{
    struct instances instances;
    selector.count = UINT64_MAX;
    selector.takes_partial = true;
    const bool is_found = tell_stories(&instances, call, extract->reading, &selector, add_story, extract);
    instances_free(&instances);
    if (!is_found)
        return false;
    struct range hull = {UINT64_MAX, 0};
    GT_EACH (struct visits, visits, &extract->goroutines) {
        merge_times(visits);
        hull = (struct range){MIN(hull.from, visits->times->from),
                              MAX(hull.until, visits->times[visits->count - 1].until)};
    }
    extract->range = (struct range){hull.from, MIN(hull.until + 1, selector.range.until)};
    reading_rewind(extract->reading);
    return true;
}

bool extract_find(struct extract *extract, const struct call *call, struct reading *reading,
                  const struct selector *selector)
{
    *extract = (struct extract){reading, selector->range, .is_of_work = has_selector(selector)};
    own_memory_init(&extract->own);
    return !extract->is_of_work || find_work(extract, call, *selector);
}

void extract_free(struct extract *extract)
{
    GT_EACH (struct visits, visits, &extract->goroutines)
        free(visits->times);
    gt_memory_end(extract->own.memory);
}

bool extract_follow(struct extract *extract, const gotrace_event *events, size_t count)
{
    for (const gotrace_event *event = events; extract->tasks.count > 0 && event < events + count; event++) {
        uint64_t task = 0;
        uint64_t parent = 0;
        if (event->type == GOTRACE_EV_USER_TASK_BEGIN &&
            gotrace_event_number(event, GOTRACE_FIELD_PARENT, &parent) && parent != 0 &&
            gt_map_find(&extract->tasks, parent) && gotrace_event_number(event, GOTRACE_FIELD_TASK, &task))
            find_or_add(extract, &extract->tasks, task, sizeof(gt_node));
    }
    return !tells_all_before(&events[count - 1], extract_period(extract).until);
}

bool extract_has_work(const struct extract *extract, uint64_t goroutine, uint64_t task, struct range time)
{
    if (!extract->is_of_work || (task != 0 && gt_map_find(&extract->tasks, task)))
        return true;
    const struct visits *visits = gt_map_find(&extract->goroutines, goroutine);
    size_t low = 0;
    for (size_t high = visits ? visits->count : 0; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (visits->times[middle].until > time.from)
            high = middle;
        else
            low = middle + 1;
    }
    return visits && low < visits->count && visits->times[low].from < MAX(time.until, time.from + 1);
}
