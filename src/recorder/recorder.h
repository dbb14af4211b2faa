/* The recorder's state. framing.c finds the generations in the stream; recorder.c has them judged, keeps
 * them and delivers them. */
#ifndef GT_RECORDER_H
#define GT_RECORDER_H

#include "recorder/judge.h"
#include "recorder/window.h"

#include <gotrace/decoder.h>
#include <gotrace/reader.h>

/* The generation that is arriving. */
typedef struct {
    enum { GT_BETWEEN, GT_ARRIVING, GT_DISCARDING } state;
    uint64_t number; /* between two, that of the last; 0 at first */
    uint64_t start, end;
    uint64_t start_time;
    bool in_payload;
    bool at_payload_start;
    bool has_strings;
} gt_arrival;

/* All that a reset forgets. */
typedef struct {
    const gt_format *format; /* NULL before the header */
    uint8_t header[GT_HEADER_SIZE];
    gt_arrival arrival;
    bool is_finished;
    gt_failure fatal;
    bool reader_is_current; /* it has read the window's newest generation */
    uint64_t fed;           /* the offset that the reader has reached */
    uint64_t reader_bias;   /* our offsets less the reader's, which may have started late */
} gt_live;

/* The snapshot that is owed. */
typedef struct {
    gt_finding findings[GT_MOST_RULES + 1];
    size_t count;
    uint64_t since; /* the earliest start of a cause */
    uint64_t first_time;
} gt_owed;

struct gotrace_recorder {
    gotrace_event events[GT_EVENTS_AT_ONCE];
    gotrace_recorder_options options;
    gotrace_recorder_stats stats;
    gotrace_decoder *decoder; /* for the framing alone */
    gotrace_reader *reader;
    gt_live live;
    gt_stream_window window;
    gt_vector parts; /* always with room for a snapshot of the window */
    gt_judge judge;
    gt_owed owed;
    gt_rule next_rules[GT_MOST_RULES];
    size_t next_rule_count;
    bool has_next_rules;
    bool is_busy;
    gt_memory base;     /* the caller's allocator, counting all */
    gt_memory working;  /* under `max_memory` */
    gt_failure refusal; /* of either */
    gt_failure failure;
    size_t size;
};

/* framing.c */

/* Follows the bytes that the decoder was fed, which are in the window too. */
gotrace_status gt_recorder_follow(gotrace_recorder *recorder);

/* recorder.c */

/* Judges and keeps the generation that has arrived. The reader is shown the stream up to `proof`, where it
 * can tell that the generation is over; with 0, it is told so. Returns NULL, or why it must be dropped. */
const gotrace_error *gt_recorder_admit(gotrace_recorder *recorder, uint64_t proof);
/* Gives up old generations until the cap allows for the stream up to `end`, or none is left. */
void gt_recorder_make_room(gotrace_recorder *recorder, uint64_t end);
/* Delivers what is owed and empties the window, since what comes next does not follow it. */
void gt_recorder_interrupt(gotrace_recorder *recorder);

#endif
