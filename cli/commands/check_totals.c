#include "commands/check_totals.h"

#include "core/parts.h"

#include <stdlib.h>

/* What some generations add. */
struct part {
    struct totals totals;
    /* Those of its first generation, whose times the part before may lift. */
    struct pause *early_pauses;
    size_t early_count;
    uint64_t later_pauses_start;
};

struct collection {
    struct totals *totals;
    struct reading *reading;
};

static void begin_pause(struct totals *totals, const gotrace_event *event)
{
    gotrace_text reason = {0};
    (void)gotrace_event_text(event, GOTRACE_FIELD_REASON, &reason);
    totals->in_pause = true;
    totals->current.start = event->time;
    totals->current.reason.size = 0;
    text_bytes(&totals->current.reason, reason.data, reason.size);
}

/* Takes the pause, and leaves one that is of no more use. */
static void keep_if_longest(struct totals *totals, struct pause *pause)
{
    struct pause longest = totals->longest;
    if (totals->has_pause && pause->end - pause->start <= longest.end - longest.start)
        return;
    totals->has_pause = true;
    totals->longest = *pause;
    *pause = longest;
}

static void end_pause(struct totals *totals, struct part *part, uint64_t time)
{
    totals->current.end = time;
    totals->in_pause = false;
    if (part && totals->generations == 0) {
        if ((part->early_count & (part->early_count + 1)) == 0)
            part->early_pauses =
                must_resize(part->early_pauses, 2 * part->early_count + 1, sizeof(struct pause));
        part->early_pauses[part->early_count++] = totals->current;
        totals->current = (struct pause){0};
        return;
    }
    if (part)
        part->later_pauses_start = MIN(part->later_pauses_start, totals->current.start);
    keep_if_longest(totals, &totals->current);
}

static bool has_lost_its_stack(const gotrace_event *event)
{
    uint64_t id = 0;
    gotrace_stack stack = {0};
    (void)gotrace_event_number(event, GOTRACE_FIELD_STACK, &id);
    (void)gotrace_event_stack(event, GOTRACE_FIELD_STACK, &stack);
    return id != 0 && stack.count == 0;
}

static const gotrace_type noted_types[] = {GOTRACE_EV_GC_ACTIVE, GOTRACE_EV_GC_BEGIN, GOTRACE_EV_STW_BEGIN,
                                           GOTRACE_EV_STW_END, GOTRACE_EV_CPU_SAMPLE};

static void note_event(struct totals *totals, struct part *part, const gotrace_event *event)
{
    switch (event->type) {
    case GOTRACE_EV_GC_ACTIVE:
    case GOTRACE_EV_GC_BEGIN:
        totals->first_gc_event = totals->first_gc_event ? totals->first_gc_event : event->type;
        break;
    case GOTRACE_EV_STW_BEGIN:
        begin_pause(totals, event);
        break;
    case GOTRACE_EV_STW_END:
        if (totals->in_pause)
            end_pause(totals, part, event->time);
        break;
    case GOTRACE_EV_CPU_SAMPLE:
        totals->stackless_samples += has_lost_its_stack(event);
        break;
    default:
        totals->generations += event->type == GOTRACE_EV_END_OF_GENERATION;
    }
}

static uint64_t count_statuses(const gotrace_reader *reader)
{
    return gotrace_reader_count(reader, GOTRACE_EV_GO_STATUS) +
           gotrace_reader_count(reader, GOTRACE_EV_GO_STATUS_STACK);
}

static bool note_events(void *context, void *own, const gotrace_event *events, size_t count)
{
    const struct collection *collection = context;
    struct part *part = own;
    struct totals *totals = part ? &part->totals : collection->totals;
    /* Later generations restate what is known. */
    if (!part && totals->generations == 0)
        totals->goroutines = count_statuses(collection->reading->reader);
    for (size_t i = 0; i < count; i++)
        note_event(totals, part, &events[i]);
    return true;
}

static void *begin_part(void *context, size_t first, size_t slot)
{
    (void)context, (void)first, (void)slot;
    struct part *part = must_allocate(1, sizeof *part);
    part->later_pauses_start = UINT64_MAX;
    return part;
}

static bool join_part(void *context, void *own)
{
    const struct collection *collection = context;
    struct totals *totals = collection->totals;
    struct part *part = own;
    struct totals *later = &part->totals;
    const uint64_t time = gotrace_reader_time(collection->reading->reader);
    if (later->in_pause || part->later_pauses_start < time)
        return false;
    totals->generations += later->generations;
    totals->first_gc_event = totals->first_gc_event ? totals->first_gc_event : later->first_gc_event;
    totals->stackless_samples += later->stackless_samples;
    totals->in_pause = false;
    for (size_t i = 0; i < part->early_count; i++) {
        struct pause *pause = &part->early_pauses[i];
        *pause = (struct pause){MAX(pause->start, time), MAX(pause->end, time), pause->reason};
        keep_if_longest(totals, pause);
    }
    if (later->has_pause)
        keep_if_longest(totals, &later->longest);
    return true;
}

static void end_part(void *context, void *own)
{
    (void)context;
    struct part *part = own;
    totals_free(&part->totals);
    while (part->early_count > 0)
        text_free(&part->early_pauses[--part->early_count].reason);
    free(part->early_pauses);
    free(part);
}

size_t totals_collect(struct totals *totals, struct reading *reading, size_t jobs)
{
    struct collection collection = {totals, reading};
    const struct part_work work = {&collection, noted_types, COUNT(noted_types), begin_part,
                                   note_events, join_part,   end_part,           true};
    *totals = (struct totals){0};
    size_t joined = jobs > 1 && has_parts(reading) ? run_parts(reading, jobs, &work) : 0;
    /* The first event gives the origin, whatever its type. */
    if (reading_fill(reading))
        gotrace_reader_want(reading->reader, noted_types, COUNT(noted_types));
    for (; reading->count > 0; (void)reading_fill(reading))
        note_events(&collection, NULL, reading->events, reading->count);

    const gotrace_reader *reader = reading->reader;
    if (totals->generations == 0)
        totals->goroutines = count_statuses(reader);
    totals->goroutines += gotrace_reader_count(reader, GOTRACE_EV_GO_CREATE) +
                          gotrace_reader_count(reader, GOTRACE_EV_GO_CREATE_BLOCKED) +
                          gotrace_reader_count(reader, GOTRACE_EV_GO_CREATE_SYSCALL);
    totals->gc_cycles =
        gotrace_reader_count(reader, GOTRACE_EV_GC_BEGIN) + (totals->first_gc_event == GOTRACE_EV_GC_ACTIVE);
    reading_recount(reading);
    return joined;
}

void totals_free(struct totals *totals)
{
    text_free(&totals->current.reason);
    text_free(&totals->longest.reason);
}
