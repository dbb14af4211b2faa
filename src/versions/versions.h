/* All that differs between formats, as data: the private side of gotrace_format and gotrace_schema. */
#ifndef GT_VERSIONS_H
#define GT_VERSIONS_H

#include <gotrace/event.h>

#include "common/compiler.h"

/* A type, an experiment and four numbers. */
#define GT_MOST_BATCH_HEADER 42

/* What Go's readers allow. */
#define GT_V2_MAX_BATCH 65536
#define GT_V2_MAX_TEXT 1024
#define GT_V2_MAX_FRAMES 128
#define GT_V1_MAX_TEXT 1000000
#define GT_V1_MAX_FRAMES GOTRACE_MAX_FRAMES

/* The runtime opens every v2 string table with the same labels and reasons, from the one to the other. */
#define GT_V2_FIRST_FIXED_TEXT "Not worker"
#define GT_V2_LAST_FIXED_TEXT "runtime.Gosched"

/* In v1, the reason of a goroutine that never runs again, and that of a pause of any other kind. */
#define GT_V1_FINAL_REASON "forever"
#define GT_V1_UNKNOWN_REASON "unknown"

/* Go 1.11 to 1.21 cut a text that is too long for a buffer, but claim this many more bytes than they write.
 */
#define GT_V1_FALSE_EXCESS 3
/* The least that a buffer then holds, and the most. */
#define GT_V1_LEAST_FULL_BATCH 64400
#define GT_V1_MAX_BATCH 65536

/* No machine has more procs. Larger numbers are made up, or damage. */
#define GT_MOST_REAL_PROCS 4096

#define GT_NS_PER_SECOND UINT64_C(1000000000)
/* v2 counts in 64 ns, except on Windows. v1 counts in 64 cycles of a clock taken to be near 2.5 GHz. */
#define GT_V2_USUAL_FREQUENCY 15625000
#define GT_V1_USUAL_FREQUENCY 40000000

/* A v1 record's first byte is its wire type under a two-bit count; count 3 says that a length follows. */
#define GT_V1_TYPE_MASK 0x3f
#define GT_V1_COUNT_SHIFT 6
#define GT_V1_LENGTH_FOLLOWS 3

typedef struct {
    gotrace_format format;
    size_t most_text, most_frames;
    uint8_t uncounted_args;       /* v1: arguments that the first byte's count leaves out */
    uint8_t dt_index;             /* where `dt` is in a timed record */
    uint8_t frame_args;           /* values in a frame: pc alone, or pc, function, file and line */
    bool global_sequence;         /* v1: one sequence number orders all events */
    bool pauses_per_proc;         /* v1: each proc that takes part in a pause records it */
    bool pads_stack_lengths;      /* v1: every runtime that writes this format does */
    bool has_sync;                /* v2: Frequency and ClockSnapshot stand behind a Sync */
    bool may_overstate_frequency; /* v2: on Windows, by leaving out the division of the processor's counter */
    bool ends_generations;        /* v2: with EndOfGeneration */
} gt_format;

/* What follows a record's arguments, or is special about them. */
typedef enum {
    GT_LAYOUT_TIMED,      /* nothing; `dt` advances the clock */
    GT_LAYOUT_UNTIMED,    /* nothing */
    GT_LAYOUT_REGION,     /* v1: timed, and `mode` picks the type */
    GT_LAYOUT_LOG,        /* v1: timed, then a length and bytes */
    GT_LAYOUT_SAMPLE,     /* it states its own time and context; in v1 it is timed as well */
    GT_LAYOUT_BATCH,      /* sets clock and context; in v2 `size` bytes of records follow */
    GT_LAYOUT_EXPERIMENT, /* the first argument is a plain byte; then a length and bytes */
    GT_LAYOUT_STRING,     /* a length and bytes */
    GT_LAYOUT_STACK,      /* frames */
    GT_LAYOUT_MARKER      /* v2: no arguments; it opens its section */
} gt_layout;

/* Where a record may stand. All v1 records are at the top level. */
typedef enum {
    GT_SECTION_TOP,
    GT_SECTION_EVENTS,
    GT_SECTION_STACKS,
    GT_SECTION_STRINGS,
    GT_SECTION_SAMPLES,
    GT_SECTION_SYNC
} gt_section;

/* What the thread of a v2 event must hold. */
enum { GT_NEEDS_THREAD = 1, GT_NEEDS_PROC = 2, GT_NEEDS_GOROUTINE = 4 };

typedef struct {
    gotrace_schema schema; /* first, so that an event's schema leads here */
    uint8_t last_version;
    uint8_t layout;  /* a gt_layout */
    uint8_t section; /* a gt_section */
    uint8_t needs;
    uint8_t implied_number;
    uint8_t implied_text_count; /* several are indexed by the `kind` field */
    const char *const *implied_texts;
} gt_row;

/* A row's arguments: how many, and which hold the goroutine that it is about and the ids behind the slots of
 * gotrace_resolved (0 for none). */
typedef struct {
    _Alignas(8) bool is_of_thread;
    uint8_t count;
    uint8_t target;
    uint8_t texts[2];
    uint8_t stacks[2];
} gt_signature;

/* Where the latest format keeps the arguments that the scheduler acts on. */
enum {
    GT_ARG_SUBJECT = 1, /* the goroutine, proc or task that the event is about */
    GT_ARG_SEQ = 2,     /* after a subject */
    GT_ARG_LONE_SEQ = 1,
    GT_ARG_PROC_STATUS = 2,
    GT_ARG_VICTIM = 3,
    GT_ARG_STATUS_THREAD = 2,
    GT_ARG_GOROUTINE_STATUS = 3,
    GT_ARG_PAUSE_KIND = 1,
    GT_ARG_PROCS = 1,
    GT_ARG_BYTES = 1, /* of the heap, or swept */
    GT_ARG_RECLAIMED = 2,
    GT_ARG_PARENT = 2,
    GT_ARG_MONO = 1,
    GT_ARG_SEC = 2,
    GT_ARG_NSEC = 3
};

#define GT_V2_TYPE_LIMIT (GOTRACE_EV_GOROUTINE_STACK_FREE + 1)

/* Both have gaps: rows that no format has. */
extern const gt_row gt_v1_rows[];
extern const gt_row gt_v2_rows[]; /* the latest format's by type, and after them those that it has replaced */
extern const size_t gt_v1_row_count, gt_v2_row_count;

static inline const gt_format *gt_format_of(const gotrace_format *format)
{
    return (const gt_format *)format;
}

static inline const gt_row *gt_row_of(const gotrace_schema *schema)
{
    return (const gt_row *)schema;
}

static inline bool gt_format_has(const gt_format *format, const gt_row *row)
{
    return row->schema.first_version <= format->format.version && format->format.version <= row->last_version;
}

static inline bool gt_row_has_dt(const gt_row *row)
{
    return row->layout == GT_LAYOUT_TIMED || row->layout == GT_LAYOUT_REGION ||
           row->layout == GT_LAYOUT_LOG ||
           (row->layout == GT_LAYOUT_SAMPLE && row->section == GT_SECTION_TOP);
}

static inline bool gt_row_is_of(const gt_row *row, unsigned type)
{
    return row->schema.type == type ||
           (row->layout == GT_LAYOUT_REGION && type == GOTRACE_EV_USER_REGION_END);
}

/* NULL if the format lacks the type. */
static inline const gt_row *gt_format_row(const gt_format *format, unsigned type)
{
    bool is_latest = type < GT_V2_TYPE_LIMIT && gt_format_has(format, &gt_v2_rows[type]);
    return is_latest ? &gt_v2_rows[type] : gt_row_of(gotrace_format_schema(&format->format, type));
}

/* Steps through a format's rows. NULL stands before the first, and after the last. */
const gt_row *gt_format_next_row(const gt_format *format, const gt_row *row);

/* A format, as a parser needs it. */
typedef struct {
    const gt_format *format;
    const gt_row *rows[256]; /* by first byte, with NULL for the types that it lacks */
    size_t max_record_size;
} gt_grammar;

void gt_grammar_init(gt_grammar *grammar, const gt_format *format, size_t max_record_size);

void gt_format_header(const gt_format *format, uint8_t header[GOTRACE_HEADER_SIZE]);

/* The first byte of a record, as the runtime writes it. */
uint8_t gt_row_first_byte(const gt_format *format, const gt_row *row);

/* A field's index in the schema, or -1. */
int gt_row_find(const gt_row *row, gotrace_field field);

/* Gives each argument of `to` the value of the same field in `from`, or 0 if that has none. */
void gt_row_convert_args(const gt_row *from, const uint64_t *args, const gt_row *to, uint64_t *converted);

GT_HOT_INLINE bool gt_field_is(const gotrace_schema_field *field, unsigned storage, unsigned slot)
{
    return field && field->storage == storage && field->slot == slot;
}

GT_HOT_INLINE gt_signature gt_row_signature(const gt_row *row)
{
    gt_signature signature = {.is_of_thread = row->section == GT_SECTION_EVENTS,
                              .count = row->schema.arg_count};
#pragma GCC unroll 6
    for (uint8_t i = 0; i < GOTRACE_MAX_ARGS; i++) {
        const gotrace_schema_field *field = i < signature.count ? &row->schema.fields[i] : NULL;
        /* With an index that is no constant, the compiler would keep the struct in memory. */
        signature.target = field && field->field == GOTRACE_FIELD_TARGET ? i : signature.target;
        signature.texts[0] = gt_field_is(field, GOTRACE_STORAGE_STRING_ID, 0) ? i : signature.texts[0];
        signature.texts[1] = gt_field_is(field, GOTRACE_STORAGE_STRING_ID, 1) ? i : signature.texts[1];
        signature.stacks[0] = gt_field_is(field, GOTRACE_STORAGE_STACK_ID, 0) ? i : signature.stacks[0];
        signature.stacks[1] = gt_field_is(field, GOTRACE_STORAGE_STACK_ID, 1) ? i : signature.stacks[1];
    }
    return signature;
}

/* A blank event of the latest format. */
static inline gotrace_event gt_event_of_type(unsigned type)
{
    return (gotrace_event){.schema = &gt_v2_rows[type].schema, .type = (uint16_t)type};
}

/* 0 if the event has no such number. */
static inline uint64_t gt_event_number(const gotrace_event *event, gotrace_field field)
{
    uint64_t value;
    return gotrace_event_number(event, field, &value) ? value : 0;
}

/* The text that a v1 record stands for, given its arguments. */
gotrace_text gt_row_implied_text(const gt_row *row, const uint64_t *args);

#endif
