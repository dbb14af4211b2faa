#include "commands/summary.h"

#include "core/thread.h"

#include <stdlib.h>

/* Some generations, on a thread of their own. */
struct part {
    const struct input *input;
    uint64_t offset; /* Of its reader's next read. */
    size_t first, end;
    gotrace_reader *reader;
    gotrace_mode mode;
    pthread_t thread;
    struct summary summary;
    /* Those of its first generation, whose times the part before may lift. */
    struct pause *early_pauses;
    size_t early_count;
    uint64_t later_pauses_start;
};

static void begin_pause(struct summary *summary, const gotrace_event *event)
{
    gotrace_text reason = {0};
    (void)gotrace_event_text(event, GOTRACE_FIELD_REASON, &reason);
    summary->in_pause = true;
    summary->current.start = event->time;
    summary->current.reason.size = 0;
    text_bytes(&summary->current.reason, reason.data, reason.size);
}

/* Takes the pause, and leaves one that is of no more use. */
static void keep_if_longest(struct summary *summary, struct pause *pause)
{
    struct pause longest = summary->longest;
    if (summary->has_pause && pause->end - pause->start <= longest.end - longest.start)
        return;
    summary->has_pause = true;
    summary->longest = *pause;
    *pause = longest;
}

static void end_pause(struct summary *summary, struct part *part, uint64_t time)
{
    summary->current.end = time;
    summary->in_pause = false;
    if (part && summary->generations == 0) {
        if ((part->early_count & (part->early_count + 1)) == 0)
            part->early_pauses =
                must_resize(part->early_pauses, 2 * part->early_count + 1, sizeof(struct pause));
        part->early_pauses[part->early_count++] = summary->current;
        summary->current = (struct pause){0};
        return;
    }
    if (part)
        part->later_pauses_start = MIN(part->later_pauses_start, summary->current.start);
    keep_if_longest(summary, &summary->current);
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

static void note_event(struct summary *summary, struct part *part, const gotrace_event *event)
{
    switch (event->type) {
    case GOTRACE_EV_GC_ACTIVE:
    case GOTRACE_EV_GC_BEGIN:
        summary->first_gc_event = summary->first_gc_event ? summary->first_gc_event : event->type;
        break;
    case GOTRACE_EV_STW_BEGIN:
        begin_pause(summary, event);
        break;
    case GOTRACE_EV_STW_END:
        if (summary->in_pause)
            end_pause(summary, part, event->time);
        break;
    case GOTRACE_EV_CPU_SAMPLE:
        summary->stackless_samples += has_lost_its_stack(event);
        break;
    default:
        summary->generations += event->type == GOTRACE_EV_END_OF_GENERATION;
    }
}

/* Reads until the summary has this many generations, or no event is left. */
static void read_generations(struct summary *summary, struct part *part, gotrace_reader *reader,
                             uint64_t generations)
{
    gotrace_event event;
    while (summary->generations < generations && gotrace_reader_next(reader, &event) == GOTRACE_OK)
        note_event(summary, part, &event);
}

static int read_part(void *context, void *buffer, size_t capacity, size_t *size)
{
    struct part *part = context;
    int error = input_read_at(part->input, part->offset, buffer, capacity, size);
    part->offset += *size;
    return error;
}

static int seek_part(void *context, uint64_t offset)
{
    ((struct part *)context)->offset = offset;
    return 0;
}

static void *summarize_part(void *context)
{
    struct part *part = context;
    gotrace_reader_options options = {.size = sizeof options, .mode = part->mode};
    if (gotrace_reader_create(&part->reader, &options) != GOTRACE_OK)
        return NULL;
    gotrace_reader_from_callback(part->reader, read_part, seek_part, part);
    gotrace_reader_want(part->reader, noted_types, COUNT(noted_types));
    if (gotrace_reader_start_part(part->reader, part->first) == GOTRACE_OK)
        read_generations(&part->summary, part, part->reader, part->end - part->first);
    return NULL;
}

/* Splits the whole generations into stretches of about equal size, and starts on all but the first. Returns
 * the number of those. */
static size_t start_parts(struct part **parts, const struct reading *reading, size_t jobs)
{
    const uint64_t size = input_plain_size(reading->input);
    gotrace_generation generation;
    size_t count = 0;
    size_t index = 1;
    for (; jobs > 1 && gotrace_reader_generation(reading->reader, index, &generation) == GOTRACE_OK;
         index++) {
        if (count + 1 < jobs && generation.offset + generation.size / 2 >= size / jobs * (count + 1)) {
            parts[count] = must_allocate(1, sizeof **parts);
            *parts[count++] = (struct part){.input = reading->input,
                                            .first = index,
                                            .mode = reading->mode,
                                            .later_pauses_start = UINT64_MAX};
        }
    }
    for (size_t i = 0; i < count; i++) {
        parts[i]->end = i + 1 < count ? parts[i + 1]->first : index;
        parts[i]->thread = must_start_thread(summarize_part, parts[i]);
    }
    return count;
}

/* Returns whether the part has taken the reading's place. If not, its generations are still to be read. */
static bool join_part(struct summary *summary, struct reading *reading, struct part *part)
{
    struct summary *later = &part->summary;
    const uint64_t time = gotrace_reader_time(reading->reader);
    if (!part->reader || later->in_pause || part->later_pauses_start < time ||
        !gotrace_reader_join(reading->reader, part->reader))
        return false;
    gotrace_reader_destroy(reading->reader);
    free(reading->source);
    reading->reader = part->reader;
    reading->source = part;
    summary->generations += later->generations;
    summary->first_gc_event = summary->first_gc_event ? summary->first_gc_event : later->first_gc_event;
    summary->stackless_samples += later->stackless_samples;
    summary->in_pause = false;
    for (size_t i = 0; i < part->early_count; i++) {
        struct pause *pause = &part->early_pauses[i];
        *pause = (struct pause){MAX(pause->start, time), MAX(pause->end, time), pause->reason};
        keep_if_longest(summary, pause);
    }
    if (later->has_pause)
        keep_if_longest(summary, &later->longest);
    return true;
}

static void take_counts(struct summary *summary, struct reading *reading)
{
    const gotrace_reader *reader = reading->reader;
    summary->goroutines += gotrace_reader_count(reader, GOTRACE_EV_GO_CREATE) +
                           gotrace_reader_count(reader, GOTRACE_EV_GO_CREATE_BLOCKED) +
                           gotrace_reader_count(reader, GOTRACE_EV_GO_CREATE_SYSCALL);
    summary->gc_cycles =
        gotrace_reader_count(reader, GOTRACE_EV_GC_BEGIN) + (summary->first_gc_event == GOTRACE_EV_GC_ACTIVE);
    reading->latest = gotrace_reader_time(reader);
    reading->total = 0;
    for (unsigned type = 0; type < GOTRACE_TYPE_LIMIT; type++)
        reading->total += gotrace_reader_count(reader, (gotrace_type)type);
}

size_t summary_collect(struct summary *summary, struct reading *reading, size_t jobs)
{
    struct part *parts[MOST_JOBS];
    size_t part_count = start_parts(parts, reading, jobs);
    size_t served = 1;
    *summary = (struct summary){0};
    /* The first event gives the origin, whatever its type. */
    (void)reading_find_origin(reading);
    for (size_t i = 0; i < reading->count; i++)
        note_event(summary, NULL, &reading->events[i]);
    gotrace_reader_want(reading->reader, noted_types, COUNT(noted_types));
    read_generations(summary, NULL, reading->reader, 1);
    /* Later generations restate what is known. */
    summary->goroutines = gotrace_reader_count(reading->reader, GOTRACE_EV_GO_STATUS) +
                          gotrace_reader_count(reading->reader, GOTRACE_EV_GO_STATUS_STACK);
    for (size_t i = 0; i < part_count; i++) {
        struct part *part = parts[i];
        read_generations(summary, NULL, reading->reader, part->first);
        (void)pthread_join(part->thread, NULL);
        bool is_joined = join_part(summary, reading, part);
        served += is_joined;
        summary_free(&part->summary);
        while (part->early_count > 0)
            text_free(&part->early_pauses[--part->early_count].reason);
        free(part->early_pauses);
        if (!is_joined) {
            gotrace_reader_destroy(part->reader);
            free(part);
        }
    }
    read_generations(summary, NULL, reading->reader, UINT64_MAX);
    take_counts(summary, reading);
    return served;
}

void summary_free(struct summary *summary)
{
    text_free(&summary->current.reason);
    text_free(&summary->longest.reason);
}
