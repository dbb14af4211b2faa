/* Each part of the file keeps the few events that the timeline needs, and feeds them when its turn comes. */
#include "core/map.h"
#include "core/parts.h"
#include "timeline/following.h"

#include <stdlib.h>

struct kept_events {
    struct own_memory own;
    gt_arena copies;
    gotrace_event *events;
    size_t count, capacity;
};

struct skim {
    struct following *following;
    struct kept_events *slots;
};

static void *begin_part(void *context, size_t first, size_t slot)
{
    (void)first;
    struct kept_events *kept = &((struct skim *)context)->slots[slot];
    gt_arena_rewind(&kept->copies);
    kept->count = 0;
    return kept;
}

static void keep_event(struct kept_events *kept, gotrace_event event, bool keeps_stacks)
{
    const gotrace_resolved texts = {.texts[0] =
                                        event.resolved ? event.resolved->texts[0] : (gotrace_text){0}};
    if (!keeps_stacks)
        event.resolved = texts.texts[0].size > 0 ? &texts : NULL;
    if (kept->count == kept->capacity)
        kept->events = must_resize(kept->events, kept->capacity = 2 * kept->capacity + 1, sizeof event);
    gotrace_event *copy = &kept->events[kept->count++];
    size_t size = gotrace_event_copy(copy, &event, NULL, 0);
    if (size > 0)
        (void)gotrace_event_copy(copy, &event,
                                 must_have(gt_arena_take(&kept->own.memory, &kept->copies, size)), size);
}

static bool feed(struct following *following, const gotrace_event *events, size_t count)
{
    const bool is_fed = following_feed(following, events, count);
    gotrace_timeline_trim(following->timeline);
    return is_fed;
}

/* The end of a generation says how long the open ones have lasted. */
static bool bears_on_tasks(const gotrace_event *event)
{
    return event->type == GOTRACE_EV_USER_TASK_BEGIN || event->type == GOTRACE_EV_USER_TASK_END ||
           event->type == GOTRACE_EV_END_OF_GENERATION;
}

static bool take_events(void *context, void *part, const gotrace_event *events, size_t count)
{
    struct following *following = ((struct skim *)context)->following;
    const bool takes_only_tasks = following->takes_only_tasks;
    for (size_t i = 0; part && i < count; i++)
        if (!takes_only_tasks || bears_on_tasks(&events[i]))
            keep_event(part, events[i], following->kinds & GOTRACE_SPAN_LIFE);
    return part || feed(following, events, count);
}

static bool join_part(void *context, void *part)
{
    struct following *following = ((struct skim *)context)->following;
    struct kept_events *kept = part;
    const uint64_t time = gotrace_reader_time(following->reading->reader);
    for (size_t i = 0; i < kept->count && kept->events[i].time < time; i++)
        kept->events[i].time = time;
    return feed(following, kept->events, kept->count);
}

static void skim_parts(struct following *following, size_t jobs, const gotrace_type *types, size_t count)
{
    const size_t slots = SLOTS_PER_JOB * jobs;
    struct skim skim = {following, must_allocate(slots, sizeof *skim.slots)};
    for (size_t i = 0; i < slots; i++)
        own_memory_init(&skim.slots[i].own);
    (void)run_parts(following->reading, jobs,
                    &(struct part_work){&skim, types, count, begin_part, take_events, .join = join_part});
    for (size_t i = 0; i < slots; i++) {
        gt_memory_end(skim.slots[i].own.memory);
        free(skim.slots[i].events);
    }
    free(skim.slots);
}

bool following_skim(struct following *following, size_t jobs)
{
    struct reading *reading = following->reading;
    gotrace_type types[GOTRACE_TYPE_LIMIT];
    const size_t count = following_types(following, types, 0);
    if (jobs > 1 && has_parts(reading))
        skim_parts(following, jobs, types, count);
    /* The first event gives the origin, whatever its type. */
    if (!reading->is_abandoned && reading_find_origin(reading)) {
        gotrace_reader_want(reading->reader, types, count);
        while (feed(following, reading->events, reading->count) && reading_fill(reading))
            continue;
    }
    return !reading->is_abandoned;
}
