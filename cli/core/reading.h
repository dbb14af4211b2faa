/* A command's operand, read as ordered events:
 *
 *     struct reading reading;
 *     if (!reading_open(&reading, call, GOTRACE_MODE_LENIENT))
 *         return EXIT_FAILED;
 *     for (const gotrace_event *event; (event = reading_next(&reading));)
 *         use(event, event->time - reading.origin);
 *     return reading_close(&reading, has_output);
 */
#ifndef CLI_READING_H
#define CLI_READING_H

#include "core/command.h"
#include "core/input.h"

#include <gotrace/reader.h>

struct reading {
    _Alignas(64) gotrace_event events[EVENTS_AT_ONCE];
    size_t count; /* Of `events`. */
    size_t next;
    struct input *input;
    gotrace_reader *reader;
    struct source *source; /* The reader's, if it does not read through `input`. */
    gotrace_reader_options options;
    const gotrace_format *format;
    uint64_t origin; /* The time of the first event, from which the command counts all times. */
    uint64_t latest; /* The time of the last event in `events`. */
    uint64_t total;  /* Events so far, with all of `events`. */
    /* Its user has given up, as when the output fails. How far the reader got is then chance, and is not
     * reported. */
    bool is_abandoned;
};

/* It obeys --max-memory and --frequency, where the command has them. Returns false after saying why. */
bool reading_open(struct reading *reading, const struct call *call, gotrace_mode mode);

/* Take the next `events`. Returns false at the end, or at a failure. */
bool reading_fill(struct reading *reading);

/* Take up to EVENTS_AT_ONCE events from before `until`, counted from the origin. Returns their number. */
size_t reading_take(struct reading *reading, gotrace_event *events, uint64_t until);

/* The next event, until the next call; or NULL. */
static inline const gotrace_event *reading_next(struct reading *reading)
{
    if (reading->next == reading->count && !reading_fill(reading))
        return NULL;
    return &reading->events[reading->next++];
}

/* Take the first events if none have been, so that `origin` is known. Returns false if there are none. */
bool reading_find_origin(struct reading *reading);

/* Whether the events so far go as far as --from. Says so if not. */
bool reading_has_reached(const struct reading *reading, uint64_t from);

/* Pass over the events before a time, if the input can seek. Otherwise they still come. */
void reading_seek_time(struct reading *reading, uint64_t since_origin);

/* The position of the generation that a time lies in, or near its start of the one before, which may not have
 * ended. It is 0 if the input cannot seek. */
size_t reading_generation_at(struct reading *reading, uint64_t since_origin);
/* Go on at that one, or an earlier. */
void reading_seek_generation(struct reading *reading, size_t index);

/* Start again from the first event, with events of all types, after input_allow_seeking. */
void reading_rewind(struct reading *reading);

/* Set `total` and `latest` from the reader, after events were taken from it directly. */
void reading_recount(struct reading *reading);

/* Another reader of a reading's file, for any thread. It starts zeroed. */
struct spare_reader {
    gotrace_reader *reader;
    struct source *source;
};

/* Make the reader, unless it is there. Returns false if that fails. */
bool spare_reader_prepare(struct spare_reader *spare, const struct reading *reading);
void spare_reader_free(struct spare_reader *spare);
/* Go on with the spare one. */
void reading_swap_reader(struct reading *reading, struct spare_reader *spare);

/* Report the warnings and any failure, and free all. Returns an exit_status: for a damaged trace,
 * EXIT_PARTIAL if `has_output`. It is no fault to stop before the end. */
int reading_close(struct reading *reading, bool has_output);

#endif
