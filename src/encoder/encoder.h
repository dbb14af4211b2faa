/* The encoder's state, and the steps that take an event to bytes: upgrade, check, frame, write. */
#ifndef GT_ENCODER_H
#define GT_ENCODER_H

#include <gotrace/encoder.h>

#include "common/sink.h"
#include "common/varint.h"
#include "versions/versions.h"

/* The most that a record takes before its text or frames: first byte, v1 length, arguments, text length. */
#define GT_MOST_HEAD_SIZE (1 + (1 + GOTRACE_MAX_ARGS + 1) * GT_VARINT_MAX)

/* A whole v2 batch must fit, since its size comes first. Room for two lets small ones share a write. */
#define GT_OUTPUT_SIZE (2 * GT_V2_MAX_BATCH)

/* An event as a record of the encoder's format. */
typedef struct {
    const gt_row *row;
    uint64_t args[GOTRACE_MAX_ARGS];
    const uint8_t *data;
    size_t data_size;
    size_t frames_size;           /* of the frames once written, which gt_draft_check finds */
    const gotrace_schema *origin; /* says how the frames in `data` are written */
    uint64_t offset;              /* the event's, for errors */
    bool padded;
    bool upgraded;
    bool lossy;
} gt_draft;

/* How to write a timed record that is numbers alone, and of the encoder's format. */
typedef struct {
    const gotrace_schema *schema; /* NULL if the wire type is no such record */
    uint8_t first_byte;
    uint8_t has_length;
    uint8_t arg_count;
    uint8_t mode_index; /* of a v1 region; otherwise 0 */
} gt_plain_record;

/* How a timed record of an older format becomes a plain one, where that is the same for all its values. */
typedef struct {
    const gotrace_schema *old; /* NULL until one has been met */
    const gt_row *row;         /* NULL if there is no such way */
    /* Each argument is an old one under a mask, or a constant, which takes no branch to tell. */
    uint64_t masks[GOTRACE_MAX_ARGS];
    uint8_t sources[GOTRACE_MAX_ARGS];
    uint8_t constants[GOTRACE_MAX_ARGS];
    bool lossy;
} gt_plain_upgrade;

/* The ids of a v1 trace's Strings: all the small ones, which is what runtimes write, and recent large ones.
 */
typedef struct {
    uint8_t small[1 << 15];
    size_t small_used; /* the bytes from here on are not initialised */
    uint64_t large[256];
} gt_string_ids;

struct gotrace_encoder {
    uint8_t *at;        /* in `buffer` */
    uint8_t *plain_end; /* a plain record that starts before this needs neither framing nor room */
    uint64_t ticks;     /* of the latest timed record or batch */
    uint64_t owner;     /* the thread (v1: proc) of the latest batch that can hold events */
    bool finished;
    bool in_batch;
    bool generation_open; /* a Sync has been written, and the EndOfGeneration that it calls for has not */
    gt_section section;   /* of the open v2 batch; GT_SECTION_TOP while it is empty */
    uint8_t *batch;       /* where the open v2 batch starts */
    uint8_t *payload;     /* where its records do; NULL if there is no such batch */
    uint64_t generation;
    gt_sink sink;
    const gt_format *format; /* a reset clears all before this */
    uint16_t knows_owner;    /* the flag of events that know theirs */
    bool verbatim;
    gt_failure failure;
    gt_plain_record plain[256];                     /* by wire type */
    gt_plain_upgrade upgrades[GT_V1_TYPE_MASK + 1]; /* by the old wire type */
    gt_string_ids string_ids;
    uint8_t buffer[GT_OUTPUT_SIZE];
};

static inline bool gt_encoder_is_v1(const gotrace_encoder *encoder)
{
    return encoder->format->format.family == 1;
}

/* encoder.c */

gotrace_status gt_emit_carefully(gotrace_encoder *encoder, const gotrace_event *event);

/* upgrade.c */

/* What gt_draft_upgrade does to every record of a row. */
gt_plain_upgrade gt_upgrade_plan(const gt_row *old, const gt_format *format);

/* Makes `draft`, of an older format, one of `format`. Returns false if that has no such record. */
bool gt_draft_upgrade(gt_draft *draft, const gt_format *format);

/* Whether the row can stand for the text, in which case `args` is made to say so. */
bool gt_row_imply_text(const gt_row *row, gotrace_text text, uint64_t *args);

/* record.c */

/* Refuses what would not be lexically valid wherever it stood. */
gotrace_status gt_draft_check(gotrace_encoder *encoder, gt_draft *draft);
uint8_t *gt_frame_put(uint8_t *at, const gt_format *format, const gotrace_wire_frame *frame);
/* The size of a checked v2 record that stands inside a batch. */
size_t gt_draft_size(const gt_draft *draft);
/* Writes all of a record but its text and the length of that, and returns the end. It needs room for
 * GT_MOST_HEAD_SIZE and the frames. This is not for the header of a v2 batch. */
uint8_t *gt_draft_put(uint8_t *at, const gt_format *format, const gt_draft *draft);
void gt_draft_write(gotrace_encoder *encoder, const gt_draft *draft);

/* framing.c */

/* Writes a checked record, after the framing that it needs. `event` gives its time and thread. */
gotrace_status gt_frame_record(gotrace_encoder *encoder, gt_draft *draft, const gotrace_event *event);
void gt_frame_end_batch(gotrace_encoder *encoder);
gotrace_status gt_frame_end_trace(gotrace_encoder *encoder);

/* output.c: a failed write is recorded in the encoder, and what follows it is discarded. */

/* Writes out all but an open v2 batch. */
void gt_output_drain(gotrace_encoder *encoder);
/* Makes room for `size` bytes in one piece. Inside a v2 batch there is room already. */
void gt_output_reserve(gotrace_encoder *encoder, size_t size);
void gt_output_append(gotrace_encoder *encoder, const uint8_t *data, size_t size);

#endif
