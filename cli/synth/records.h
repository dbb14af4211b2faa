/* A trace as an array of records, each of which can be changed or dropped without regard to the others. */
#ifndef CLI_SYNTH_RECORDS_H
#define CLI_SYNTH_RECORDS_H

#include "synth/edit.h"

struct record {
    gotrace_event event;        /* Its `ticks` count, not its `dt`. Its `dseq` is the sum of those so far. */
    gotrace_wire_frame *frames; /* Of a Stack, in place of the event's data. */
    bool is_dropped;
};

struct records {
    const gotrace_format *format;
    struct record *items;
    size_t count;
};

/* Takes all before any damage. They borrow from the trace. */
struct records records_load(const struct editor *editor, gotrace_text trace, const struct trace_info *info);

/* Gives those that are not dropped to the editor's encoder. */
void records_emit(const struct editor *editor, const struct records *records);

void records_free(struct records *records);

/* Where a record holds a number, or NULL. */
uint64_t *record_number(struct record *record, gotrace_field field);

/* Batches and samples have times too, but the tables that they may head must stay. */
static inline bool is_on_timeline(const gotrace_event *record)
{
    return record->flags & GOTRACE_KNOWS_TICKS && record->type != GOTRACE_EV_EVENT_BATCH &&
           record->type != GOTRACE_EV_CLOCK_SNAPSHOT;
}

/* Whether its data is a text. */
static inline bool holds_text(const gotrace_event *record)
{
    gotrace_text text;
    return gotrace_event_text(record, GOTRACE_FIELD_DATA, &text) ||
           gotrace_event_text(record, GOTRACE_FIELD_VALUE, &text);
}

#endif
