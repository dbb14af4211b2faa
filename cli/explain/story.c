#include "explain/story.h"

#include <stdlib.h>

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_visits(const void *one, const void *other)
{
    const struct visit *a = *(const struct visit *const *)one;
    const struct visit *b = *(const struct visit *const *)other;
    return a->track != b->track ? compare(a->track->node.id, b->track->node.id) : compare(a->from, b->from);
}

/* The visits by goroutine and time. Those of one goroutine do not overlap. */
struct visit_index {
    const struct visit **sorted;
    size_t count;
};

static struct visit_index index_visits(const struct path *path)
{
    struct visit_index index = {must_allocate(path->visit_count, sizeof(struct visit *)), path->visit_count};
    for (size_t i = 0; i < index.count; i++)
        index.sorted[i] = &path->visits[i];
    qsort((void *)index.sorted, index.count, sizeof(struct visit *), compare_visits);
    return index;
}

/* Whether a visit to the goroutine ends after `from` and begins before `until`. */
static bool is_visited(const struct story *story, struct visit_index *index, uint64_t goroutine,
                       uint64_t from, uint64_t until)
{
    if (!index->sorted)
        *index = index_visits(&story->path);
    size_t low = 0;
    for (size_t high = index->count; low < high;) {
        const struct visit *middle = index->sorted[low + (high - low) / 2];
        if (middle->track->node.id != goroutine ? middle->track->node.id > goroutine : middle->until > from)
            high = low + (high - low) / 2;
        else
            low += (high - low) / 2 + 1;
    }
    return low < index->count && index->sorted[low]->track->node.id == goroutine &&
           index->sorted[low]->from < until;
}

/* Of two that begin together, the outer is first. */
static int compare_overlaps(const void *one, const void *other)
{
    const struct past_span *a = one;
    const struct past_span *b = other;
    return a->from != b->from     ? compare(a->from, b->from)
           : a->until != b->until ? compare(b->until, a->until)
                                  : compare(b->previous, a->previous);
}

static void find_overlaps(struct story *story, struct visit_index *index)
{
    const struct past *past = story->past;
    const struct instance *instance = story->instance;
    for (uint32_t i = past_first_after(past, instance->from); i < past->span_count; i++) {
        struct past_span span = past->spans[i];
        if ((span.kind & (GOTRACE_SPAN_STATES | GOTRACE_SPAN_LIFE)) || span.from >= instance->until ||
            (span.kind != GOTRACE_SPAN_PAUSE &&
             (span.track->walk != past->walks ||
              !is_visited(story, index, span.track->node.id, span.from, span.until))))
            continue;
        span.from = MAX(span.from, instance->from);
        span.until = MIN(span.until, instance->until);
        span.previous = i; /* To break ties by. */
        story->overlaps = room_for_one(story->overlaps, story->overlap_count, sizeof span);
        story->overlaps[story->overlap_count++] = span;
    }
    if (story->overlap_count > 0)
        qsort(story->overlaps, story->overlap_count, sizeof *story->overlaps, compare_overlaps);
}

static void find_logs(struct story *story, struct visit_index *index)
{
    const struct past *past = story->past;
    const struct instance *instance = story->instance;
    size_t first = past->log_count;
    while (first > 0 && past->logs[first - 1].time >= instance->from)
        first--;
    for (size_t i = first; i < past->log_count && past->logs[i].time <= instance->until; i++) {
        const struct past_log *log = &past->logs[i];
        bool is_of_task = instance->kind == GOTRACE_SPAN_TASK && log->task == instance->task;
        if (!is_of_task && !is_visited(story, index, log->goroutine, log->time, log->time + 1))
            continue;
        story->logs = room_for_one((void *)story->logs, story->log_count, sizeof(struct past_log *));
        story->logs[story->log_count++] = log;
    }
}

void story_find_context(struct story *story)
{
    struct visit_index index = {0};
    find_overlaps(story, &index);
    find_logs(story, &index);
    free((void *)index.sorted);
}

void story_free(struct story *story)
{
    path_free(&story->path);
    free(story->overlaps);
    free((void *)story->logs);
}

bool is_handed_over(const struct story *story)
{
    const struct path *path = &story->path;
    if (story->instance->beginner == GOTRACE_NONE || path->step_count == 0)
        return false;
    for (size_t i = 0; i < path->visit_count; i++)
        if (path->visits[i].track->node.id == story->instance->beginner &&
            path->visits[i].from == story->instance->from)
            return false;
    return true;
}

gotrace_text instance_name(const struct story *story)
{
    const struct instance *instance = story->instance;
    return instance->kind == GOTRACE_SPAN_LIFE && instance->name.size == 0
               ? story->path.visits->track->function
               : text_view(&instance->name);
}

/* Holders */

static int compare_holders(const void *one, const void *other)
{
    const struct holder *a = one;
    const struct holder *b = other;
    if (a->time != b->time || a->function.size != b->function.size)
        return a->time != b->time ? compare(b->time, a->time) : compare(a->function.size, b->function.size);
    return a->function.size ? memcmp(a->function.data, b->function.data, a->function.size) : 0;
}

/* How much of the steps lies within a span. `end` is the first that begins after it. */
static uint64_t overlap_of(const struct past_span *span, const struct step *const *steps, size_t end)
{
    uint64_t time = 0;
    for (; end > 0 && steps[end - 1]->until > span->from; end--)
        time += MIN(steps[end - 1]->until, span->until) - MAX(steps[end - 1]->from, span->from);
    return time;
}

struct holders find_holders(const struct story *story, const struct step *const *steps, size_t count)
{
    const struct past *past = story->past;
    struct holders holders = {.all = must_allocate(1, sizeof *holders.all)};
    struct own_memory own;
    gt_map by_name = {0};
    own_memory_init(&own);
    size_t end = 0;
    for (uint32_t i = count ? past_first_after(past, steps[0]->from) : past->span_count; i < past->span_count;
         i++) {
        const struct past_span *span = &past->spans[i];
        const bool is_pause = span->kind == GOTRACE_SPAN_PAUSE;
        if (span->kind != GOTRACE_SPAN_RUNNING && !is_pause)
            continue;
        while (end < count && steps[end]->from < span->until)
            end++;
        /* One proc is that of the goroutine that stops the world, and is counted with it. */
        uint64_t time = overlap_of(span, steps, end) * (is_pause ? MAX(story->procs, 1) - 1 : 1);
        if (time == 0)
            continue;
        gotrace_text name = is_pause ? span->name : span->track->function;
        struct id_record *record = must_have(gt_map_find_or_put(
            &own.memory, &by_name, 2 * (uint64_t)(uintptr_t)name.data + is_pause, sizeof *record));
        if (record->value == 0) {
            holders.all = room_for_one(holders.all, holders.count, sizeof *holders.all);
            holders.all[holders.count++] = (struct holder){name, is_pause, 0};
            record->value = (uint32_t)holders.count;
        }
        holders.all[record->value - 1].time += time;
        holders.total += time;
    }
    gt_memory_end(own.memory);
    qsort(holders.all, holders.count, sizeof *holders.all, compare_holders);
    return holders;
}
