#include "commands/count_records.h"

#include "core/thread.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_SPLIT_SIZE = 1 << 20 };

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
        stats->has_runtime_strings |= is_first_runtime_string(stats->first_string, event);
    } else if (counts_for_duration(event)) {
        stats->first = MIN(stats->first, event->ticks);
        stats->last = MAX(stats->last, event->ticks);
    }
}

static uint64_t count_clock_changes(const struct stats *stats)
{
    return stats->counts[GOTRACE_EV_EVENT_BATCH] + stats->counts[GOTRACE_EV_FREQUENCY];
}

/* `end` is the offset after the last event. */
static void count_events(struct stats *stats, const gotrace_event *events, size_t count, uint64_t end)
{
    uint64_t clock_changes = count_clock_changes(stats);
    stats->bytes = end;
    for (size_t i = count; i-- > 0;) { /* Backwards, each event's end is already at hand. */
        size_t type = events[i].type;
        uint64_t start = events[i].offset;
        stats->counts[type]++;
        stats->sizes[type] += end - start;
        end = start;
    }
    /* Time rises within a batch, so most runs of events are spanned by their ends. */
    if (clock_changes == count_clock_changes(stats) && counts_for_duration(events) &&
        counts_for_duration(&events[count - 1])) {
        note_clock(stats, events);
        note_clock(stats, &events[count - 1]);
        return;
    }
    for (size_t i = 0; i < count; i++)
        note_clock(stats, &events[i]);
}

/* The second half of a file, from what looks like the first batch past the middle. It counts only if the
 * first half ends exactly there and it has no fault, so the result is always that of one decoder. */
struct half {
    struct stats stats;
    const struct input *input;
    char header[GOTRACE_HEADER_SIZE + 1]; /* And a byte that is no record, to make the decoder search. */
    uint64_t middle;
    uint64_t start; /* Of its first batch; 0 if it has none. */
    uint64_t records;
    unsigned last_type;
    bool sound;
};

static void *count_second_half(void *context)
{
    struct half *half = context;
    _Alignas(64) gotrace_event events[EVENTS_AT_ONCE];
    enum { CHUNK_SIZE = 64 << 10 };
    size_t size = gotrace_decoder_size(NULL);
    char *memory = must_resize(NULL, CHUNK_SIZE + size, 1);
    gotrace_decoder *decoder;
    (void)gotrace_decoder_init(&decoder, memory + CHUNK_SIZE, size, NULL);
    (void)gotrace_decoder_feed(decoder, half->header, sizeof half->header);
    uint64_t position = half->middle;
    gotrace_status status = GOTRACE_OK;
    for (bool searched = false; status != GOTRACE_END;) {
        size_t count = 0;
        status = gotrace_decoder_read(decoder, events, EVENTS_AT_ONCE, &count);
        if (status == GOTRACE_OK) {
            half->start = half->records ? half->start : events->offset + half->middle - sizeof half->header;
            half->records += count;
            half->last_type = events[count - 1].type;
            count_events(&half->stats, events, count, gotrace_decoder_offset(decoder));
        } else if (status == GOTRACE_NEED_INPUT) {
            if (input_read_at(half->input, position, memory, CHUNK_SIZE, &size) != 0)
                break;
            position += size;
            (void)gotrace_decoder_feed(decoder, memory, size);
            if (size == 0)
                gotrace_decoder_finish(decoder);
        } else if (status < 0 && (searched || gotrace_decoder_resync(decoder) != GOTRACE_OK)) {
            break;
        }
        searched |= status < 0;
    }
    half->sound = status == GOTRACE_END;
    half->stats.bytes = position;
    free(memory);
    return NULL;
}

static void add_half(struct stats *stats, const struct stats *half)
{
    for (size_t type = 0; type < GOTRACE_TYPE_LIMIT; type++) {
        stats->counts[type] += half->counts[type];
        stats->sizes[type] += half->sizes[type];
    }
    stats->first = MIN(stats->first, half->first);
    stats->last = MAX(stats->last, half->last);
    stats->frequency = half->counts[GOTRACE_EV_FREQUENCY] ? half->frequency : stats->frequency;
    stats->has_runtime_strings |= half->has_runtime_strings;
    stats->bytes = half->bytes;
}

/* Returns true with events in hand that start at `stop` or later; false at the end, or at a failure. */
static bool count_until(struct stats *stats, struct decoding *decoding, uint64_t stop)
{
    for (; decoding->count > 0 && decoding->events->offset < stop; decoding_fill(decoding))
        count_events(stats, decoding->events, decoding->count, gotrace_decoder_offset(decoding->decoder));
    return decoding->count > 0;
}

bool count_records(struct stats *stats, struct decoding *decoding)
{
    *stats =
        (struct stats){.first_string = gotrace_format_first_string(decoding->format), .first = UINT64_MAX};
    uint64_t size = input_plain_size(decoding->input);
    if (decoding_fill(decoding) && size >= LEAST_SPLIT_SIZE) {
        struct half half = {.stats = *stats, .input = decoding->input, .middle = size / 2};
        memcpy(half.header, input_head(decoding->input, GOTRACE_HEADER_SIZE).data, GOTRACE_HEADER_SIZE);
        pthread_t thread = must_start_thread(count_second_half, &half);
        count_until(stats, decoding, half.middle);
        (void)pthread_join(thread, NULL);
        /* Only from the start can a decoder tell whether a last EndOfGeneration is owed. */
        bool ends = half.last_type == GOTRACE_EV_END_OF_GENERATION ||
                    !gotrace_format_schema(decoding->format, GOTRACE_EV_END_OF_GENERATION);
        if (half.sound && ends && count_until(stats, decoding, half.start) &&
            decoding->events->offset == half.start) {
            add_half(stats, &half.stats);
            decoding->total += half.records - decoding->count;
            return true;
        }
    }
    count_until(stats, decoding, UINT64_MAX);
    return false;
}
