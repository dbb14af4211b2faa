#include "commands/count_records.h"

#include "core/thread.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    RECENT_LIMIT = 1 << 16,
    LEAST_PART_SIZE = 256 << 10,
    CHUNK_SIZE = 64 << 10,
    /* A part's decoder starts a batch's length early, to get back in step if it begins at a false batch. */
    LEAD_SIZE = 64 << 10
};

/* Below it, there is room for the sizes of RECENT_LIMIT of the longest records. */
#define ONE_EVENT (UINT64_C(1) << 48)

/* Not batches, since those of the tables are stamped after the trace has ended; nor samples, which are not in
 * the order of their times. */
static bool counts_for_duration(const gotrace_event *event)
{
    return (event->flags & GOTRACE_KNOWS_TICKS) && event->type != GOTRACE_EV_EVENT_BATCH &&
           event->type != GOTRACE_EV_EXPERIMENTAL_BATCH && event->type != GOTRACE_EV_CPU_SAMPLE;
}

static bool is_first_runtime_string(const char *first, const gotrace_event *event)
{
    uint64_t id = 0;
    gotrace_text text = {0};
    return first && gotrace_event_number(event, GOTRACE_FIELD_ID, &id) && id == 1 &&
           gotrace_event_text(event, GOTRACE_FIELD_DATA, &text) && text.size == strlen(first) &&
           memcmp(text.data, first, text.size) == 0;
}

static void note_clock(struct stats *stats, const gotrace_event *event)
{
    if (event->type == GOTRACE_EV_FREQUENCY) {
        (void)gotrace_event_number(event, GOTRACE_FIELD_FREQUENCY, &stats->frequency);
    } else if (event->type == GOTRACE_EV_STRING) {
        stats->has_runtime_strings =
            stats->has_runtime_strings || is_first_runtime_string(stats->first_string, event);
    } else if (counts_for_duration(event)) {
        stats->first = MIN(stats->first, event->ticks);
        stats->last = MAX(stats->last, event->ticks);
    }
}

static void add_recent(struct stats *stats)
{
    for (size_t bank = 0; bank < RECENT_BANKS; bank++) {
        for (size_t type = 0; type < GOTRACE_TYPE_LIMIT; type++) {
            stats->counts[type] += stats->recent[bank][type] / ONE_EVENT;
            stats->sizes[type] += stats->recent[bank][type] % ONE_EVENT;
            stats->recent[bank][type] = 0;
        }
    }
    stats->recent_count = 0;
}

/* Returns whether the ticks fall after it. `*end` has ONE_EVENT added. */
static inline bool add_event(uint64_t *recent, const gotrace_event *event, uint64_t *end,
                             uint64_t *later_ticks)
{
    uint64_t start = event->offset;
    uint64_t ticks = event->ticks;
    bool falls = *later_ticks < ticks;
    recent[event->type] += *end - start;
    *end = start + ONE_EVENT;
    *later_ticks = ticks;
    return falls;
}

/* `end` is the offset after the last event. */
static void count_events(struct stats *stats, const gotrace_event *events, size_t count, uint64_t end)
{
    const gotrace_event *last = &events[count - 1];
    uint64_t later_ticks = UINT64_MAX;
    size_t falls = 0;
    if (stats->recent_count + count >= RECENT_LIMIT)
        add_recent(stats);
    stats->recent_count += count;
    stats->bytes = end;
    stats->last_type = last->type;
    const gotrace_event *event = events + count; /* Backwards, each event's end is already at hand. */
    end += ONE_EVENT;
    for (size_t i = count % RECENT_BANKS; i > 0; i--)
        falls += add_event(stats->recent[0], --event, &end, &later_ticks);
    while (event > events)
        for (size_t bank = 0; bank < RECENT_BANKS; bank++)
            falls += add_event(stats->recent[bank], --event, &end, &later_ticks);
    /* In most runs all events have ticks, which rise, so that the two ends span the rest. */
    if (falls == 0 && events->ticks > 0 && counts_for_duration(events) && counts_for_duration(last)) {
        stats->first = MIN(stats->first, events->ticks);
        stats->last = MAX(stats->last, last->ticks);
        return;
    }
    for (size_t i = 0; i < count; i++)
        note_clock(stats, &events[i]);
}

/* A part of a file: from the first batch at `from` or later, to the first at `until` or later. Parts count
 * only if none has a fault and each starts exactly where the last ended, so the result is always that of one
 * decoder. */
struct part {
    struct stats stats; /* Its `bytes` is where the part ends. */
    const struct input *input;
    const char *header;
    uint64_t from;
    uint64_t until;
    uint64_t start; /* 0 if no batch starts before `until`. */
    uint64_t records;
    bool failed;
};

/* Each job takes the next part when it has done one. */
struct parts {
    struct part *all;
    size_t count;
    atomic_size_t taken;
};

/* The decoder gives a batch's header as the first of its events. */
static bool starts_batch_from(const gotrace_event *events, uint64_t offset)
{
    return events->type == GOTRACE_EV_EVENT_BATCH && events->offset >= offset;
}

/* Returns false at the part's end. The decoder's offsets are `shift` below the file's. */
static bool count_in_part(struct part *part, const gotrace_event *events, size_t count, uint64_t end,
                          uint64_t shift)
{
    if (starts_batch_from(events, part->until - shift))
        return false;
    if (!part->start && starts_batch_from(events, part->from - shift))
        part->start = events->offset + shift;
    if (part->start) {
        count_events(&part->stats, events, count, end);
        part->stats.bytes += shift;
        part->records += count;
    }
    return true;
}

/* Searches from `position` for a batch, and decodes to the part's end. Returns where a fault is, or 0. */
static uint64_t search_and_count(struct part *part, gotrace_decoder *decoder, char *chunk, uint64_t position)
{
    _Alignas(64) gotrace_event events[EVENTS_AT_ONCE];
    const uint64_t shift = position - (GOTRACE_HEADER_SIZE + 1);
    memcpy(chunk, part->header, GOTRACE_HEADER_SIZE);
    chunk[GOTRACE_HEADER_SIZE] = 0; /* This is no record, and lets the decoder search. */
    gotrace_decoder_reset(decoder);
    (void)gotrace_decoder_feed(decoder, chunk, GOTRACE_HEADER_SIZE + 1);
    for (bool has_searched = false;;) {
        size_t count = 0;
        gotrace_status status = gotrace_decoder_read(decoder, events, EVENTS_AT_ONCE, &count);
        uint64_t end = gotrace_decoder_offset(decoder);
        if (status == GOTRACE_OK) {
            if (!count_in_part(part, events, count, end, shift))
                return 0;
        } else if (status == GOTRACE_END || (!part->start && end + shift >= part->until)) {
            return 0;
        } else if (status == GOTRACE_NEED_INPUT) {
            size_t size = 0;
            if (input_read_at(part->input, position, chunk, CHUNK_SIZE, &size) != 0)
                return UINT64_MAX;
            position += size;
            (void)gotrace_decoder_feed(decoder, chunk, size);
            if (size == 0)
                gotrace_decoder_finish(decoder);
        } else if (has_searched) {
            return end + shift;
        } else {
            has_searched = true;
            (void)gotrace_decoder_resync(decoder);
        }
    }
}

static void count_part(struct part *part, gotrace_decoder *decoder, char *chunk)
{
    /* Before the part, a fault may come of a false batch, which a new search forgets. */
    uint64_t fault = search_and_count(part, decoder, chunk, part->from - LEAD_SIZE);
    while (fault && fault < part->from)
        fault = search_and_count(part, decoder, chunk, fault + 1);
    part->failed = fault != 0;
    add_recent(&part->stats);
}

static void *count_parts(void *context)
{
    struct parts *parts = context;
    size_t size = gotrace_decoder_size(NULL);
    char *memory = must_resize(NULL, CHUNK_SIZE + size, 1);
    gotrace_decoder *decoder;
    (void)gotrace_decoder_init(&decoder, memory + CHUNK_SIZE, size, NULL);
    for (size_t i; (i = atomic_fetch_add(&parts->taken, 1)) < parts->count;)
        count_part(&parts->all[i], decoder, memory);
    free(memory);
    return NULL;
}

/* Parts get smaller, so that the jobs finish together; but each costs a search, so there are few. */
static void plan_parts(struct parts *parts, struct part part, uint64_t size, size_t jobs)
{
    uint64_t least = MAX(LEAST_PART_SIZE, size / (16 * jobs));
    for (; part.from < size; part.from = part.until) {
        uint64_t left = size - part.from;
        part.until = left < 2 * least ? size : part.from + MAX(least, left / (2 * jobs));
        parts->all = must_resize(parts->all, parts->count + 1, sizeof part);
        parts->all[parts->count++] = part;
    }
}

/* Returns false if the part does not go on where `stats` end. */
static bool add_part(struct stats *stats, const struct part *part)
{
    if (part->failed || !part->start)
        return !part->failed;
    if (part->start != stats->bytes)
        return false;
    const struct stats *more = &part->stats;
    for (size_t type = 0; type < GOTRACE_TYPE_LIMIT; type++) {
        stats->counts[type] += more->counts[type];
        stats->sizes[type] += more->sizes[type];
    }
    stats->first = MIN(stats->first, more->first);
    stats->last = MAX(stats->last, more->last);
    stats->frequency = more->counts[GOTRACE_EV_FREQUENCY] ? more->frequency : stats->frequency;
    stats->has_runtime_strings |= more->has_runtime_strings;
    stats->bytes = more->bytes;
    stats->last_type = more->last_type;
    return true;
}

/* Stops at the end, at a failure, or with the first batch from `until` in hand. */
static void count_until(struct stats *stats, struct decoding *decoding, uint64_t until)
{
    for (; decoding->count > 0 && !starts_batch_from(decoding->events, until); decoding_fill(decoding))
        count_events(stats, decoding->events, decoding->count, gotrace_decoder_offset(decoding->decoder));
    add_recent(stats);
}

/* Counts the first part with the caller's decoder, and the others too if they add up to the file. */
static bool count_in_parts(struct stats *stats, struct decoding *decoding, uint64_t size, size_t jobs)
{
    char header[GOTRACE_HEADER_SIZE];
    memcpy(header, input_head(decoding->input, sizeof header).data, sizeof header);
    struct parts parts = {.taken = 1};
    plan_parts(&parts, (struct part){.stats = *stats, .input = decoding->input, .header = header}, size,
               jobs);
    pthread_t threads[MOST_JOBS];
    for (size_t i = 1; i < jobs; i++)
        threads[i] = must_start_thread(count_parts, &parts);
    count_until(stats, decoding, parts.all->until);
    bool joins = decoding->count > 0;
    if (joins)
        count_parts(&parts);
    else
        atomic_store(&parts.taken, parts.count);
    for (size_t i = 1; i < jobs; i++)
        (void)pthread_join(threads[i], NULL);

    struct stats whole = *stats;
    uint64_t records = 0;
    for (size_t i = 1; joins && i < parts.count; i++) {
        joins = add_part(&whole, &parts.all[i]);
        records += parts.all[i].records;
    }
    free(parts.all);
    /* Only from the start can a decoder tell whether a last EndOfGeneration is owed. */
    bool ends = whole.last_type == GOTRACE_EV_END_OF_GENERATION ||
                !gotrace_format_schema(decoding->format, GOTRACE_EV_END_OF_GENERATION);
    if (!joins || whole.bytes != size || !ends)
        return false;
    *stats = whole;
    decoding->total += records - decoding->count;
    return true;
}

bool count_records(struct stats *stats, struct decoding *decoding, size_t jobs)
{
    *stats =
        (struct stats){.first_string = gotrace_format_first_string(decoding->format), .first = UINT64_MAX};
    uint64_t size = input_plain_size(decoding->input);
    jobs = (size_t)MIN(jobs, size / LEAST_PART_SIZE);
    if (decoding_fill(decoding) && jobs > 1 && count_in_parts(stats, decoding, size, jobs))
        return true;
    count_until(stats, decoding, UINT64_MAX);
    return false;
}
