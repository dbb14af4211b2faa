/* The recorder's state. streams.c finds the streams in the input, and framing.c the generations in a
 * stream; admit.c checks them against the rules; flaws.c has them patched; snapshots.c keeps and delivers
 * them. */
#ifndef GT_RECORDER_H
#define GT_RECORDER_H

#include "generation/boundary.h"
#include "recorder/monitor.h"
#include "recorder/patch.h"
#include "recorder/window.h"

/* The generation that is arriving. */
typedef struct {
    enum { GT_BETWEEN, GT_ARRIVING, GT_DISCARDING } state;
    gt_outline outline; /* between two, that of the last */
    uint64_t start_time;
    uint64_t batch_start;
    bool in_payload;
    gt_section section; /* of that batch; GT_SECTION_TOP before its first byte */
} gt_arrival;

/* The look ahead from the start of a batch that has the bytes of a header in it. */
typedef struct {
    uint64_t start; /* 0 if there is no probe */
    gt_window_cursor cursor;
    uint64_t batch_end, generation, ticks;
} gt_probe;

/* What lasts from stream to stream, until a reset. */
typedef struct {
    uint64_t stream_start;
    uint64_t followed; /* the decoder has been fed up to here */
    uint64_t searched; /* no new header starts before here */
    gt_probe probe;
    bool is_finished;
} gt_input_state;

/* What the lenient reader passes and Go's tools do not, from the least grave. */
typedef enum { GT_FLAW_REGION, GT_FLAW_MISSING_ID, GT_FLAW_OTHER, GT_FLAW_KINDS } gt_flaw_kind;

/* All that a new stream forgets. */
typedef struct {
    const gt_format *format; /* NULL before the header */
    uint8_t header[GOTRACE_HEADER_SIZE];
    gt_arrival arrival;
    bool is_unreadable; /* its format is, so it is passed over */
    gt_failure fatal;
    bool reader_is_current;              /* it has read the window's newest generation */
    uint64_t fed;                        /* the offset that the reader has reached */
    uint64_t reader_bias;                /* our offsets less the reader's, which may have started late */
    uint64_t flaw_counts[GT_FLAW_KINDS]; /* of its warnings, up to the last generation */
} gt_live;

/* The snapshot that is yet to be delivered. */
typedef struct {
    gt_finding findings[GT_MOST_RULES + 1];
    size_t count;
    uint64_t since; /* the earliest start of a cause */
} gt_pending_snapshot;

struct gotrace_recorder {
    gotrace_event events[GT_EVENTS_AT_ONCE];
    gotrace_recorder_options options;
    gotrace_recorder_stats stats;
    gotrace_decoder *decoder;       /* for the framing alone */
    gotrace_decoder *spare_decoder; /* for a probe, or a patch */
    gotrace_reader *reader;
    gt_input_state input;
    uint8_t chunk[4096]; /* what `decoder` is fed */
    gt_live live;
    gt_stream_window window;
    gt_vector parts; /* always with room for a snapshot of the window */
    gt_monitor monitor;
    gt_patch_notes notes;
    gt_pending_snapshot pending;
    gt_rule next_rules[GT_MOST_RULES];
    size_t next_rule_count;
    bool has_next_rules;
    bool is_busy;
    gt_memory base;     /* the caller's allocator, counting all */
    gt_memory working;  /* under `max_memory` */
    gt_failure refusal; /* of either, or why a generation is dropped */
    gt_failure failure;
};

/* streams.c */

/* Follows the bytes that are new in the window, as far as it is clear whose they are. */
void gt_recorder_advance(gotrace_recorder *recorder);

/* framing.c */

/* Follows the bytes that the decoder was fed, which are in the window too. */
void gt_recorder_follow(gotrace_recorder *recorder);
/* Where the batch that is arriving starts, or else the next one should. The window holds it. */
uint64_t gt_recorder_batch_start(const gotrace_recorder *recorder);

/* flaws.c */

/* Patches the generation that was just read, if it needs that. After an error, `refusal` says why it must be
 * dropped. */
gotrace_status gt_recorder_mend(gotrace_recorder *recorder, bool is_proved_whole);

/* admit.c */

/* Checks and keeps the generation that has arrived. The reader is shown the stream up to `proof`, where it
 * can tell that the generation is over; with 0, it is told so. Returns false if it must be dropped. */
bool gt_recorder_admit(gotrace_recorder *recorder, uint64_t proof);

/* snapshots.c */

void gt_recorder_deliver(gotrace_recorder *recorder);
void gt_recorder_add_finding(gotrace_recorder *recorder, const gt_finding *finding);
void gt_recorder_add_request(gotrace_recorder *recorder);
void gt_recorder_drop_old(gotrace_recorder *recorder);
/* Gives up old generations until the cap allows for the stream up to `end`, or none is left. */
void gt_recorder_make_room(gotrace_recorder *recorder, uint64_t end);
/* Delivers the pending snapshot and empties the window, since what comes next does not follow it. The
 * caller is told of the `cause`, unless that is NULL. */
void gt_recorder_interrupt(gotrace_recorder *recorder, const gotrace_error *cause);
/* The same, and gets ready for a header at `offset`. */
void gt_recorder_forget_stream(gotrace_recorder *recorder, uint64_t offset);

#endif
