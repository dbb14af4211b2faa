/* The writer's state, and how its parts call each other.
 *
 * emit.c takes events through the scheduler model; generation.c opens and closes generations, which
 * restate.c fills with statuses; intern.c gives ids to texts and stacks; batch.c makes the bytes. For the
 * formats before 1.22, the folder v1 takes the place of all but intern.c and the output.
 *
 * After a failure every part does nothing, so only the entry points have to check. */
#ifndef GT_WRITER_STATE_H
#define GT_WRITER_STATE_H

#include "common/hash.h"
#include "common/sink.h"
#include "common/varint.h"
#include "common/warnings.h"
#include "model/step.h"
#include "writer/writer.h"

/* A type byte and the most arguments, each at its longest. */
#define GT_MOST_RECORD (1 + GOTRACE_MAX_ARGS * GT_VARINT_MAX)

/* The key of a pause whose STWBegin this trace does not have yet. Otherwise it is a string's id. */
#define GT_UNWRITTEN_PAUSE (UINT64_C(1) << 63)

/* Go's reader takes a batch's time, and each `dt`, through a double. That is exact below this. */
#define GT_EXACT_IN_GO (UINT64_C(1) << 53)

/* Records on their way into a batch. */
typedef struct gt_batch {
    gt_vector bytes;
    uint64_t base; /* the time in the batch's header */
    uint64_t time; /* of its latest record */
    gt_thread *thread;
    struct gt_batch *next;
} gt_batch;

typedef struct {
    gt_node node;
    gotrace_text bytes; /* a text, or a stack's encoded frames */
    uint64_t id;
    size_t frames;
} gt_entry;

typedef struct {
    gt_node node;
    const gotrace_frame *frames;
    size_t count;
    uint64_t id;
} gt_known_stack;

/* The generation's strings and stacks, by the hash of their bytes. */
typedef struct {
    gt_map strings, stacks;
    gt_map stacks_by_digest;
    gt_map addresses, frames;
    const gt_entry *recent[64];
    gt_arena bytes;
    gt_vector room_for_frames;
    uint64_t last_string_id;
    uint64_t spare_addresses;
} gt_interned;

typedef struct {
    gt_map copies;
    uint64_t size; /* more than their records would take */
} gt_wait_stacks;

struct gotrace_writer {
    gt_model model;
    gt_interned interned;
    gt_wait_stacks wait_stacks;
    gt_arena generation_memory;
    gt_batch *first_batch, *last_batch; /* one for each thread that has spoken in this generation */
    gt_batch samples, table;
    gt_vector output; /* whole batches, not yet written */
    gt_sink sink;
    struct gt_v1_writer *v1; /* NULL until a trace of that family begins */

    bool under_way; /* the trace's header is out */
    bool in_generation;
    bool owes_gc_active; /* a cycle runs on into this generation, and no goroutine could say so yet */
    bool owes_pauses;    /* some were open at its start, and may be unwritten */
    bool owes_procs;     /* the stream had a ProcsChange before this trace began, and none since */
    uint16_t flags_seen; /* in the stream's generation at hand */
    bool keeps_ties;
    uint8_t habits;
    bool is_calm;                       /* see emit.c */
    uint64_t calm_until;                /* while `pending` is below this, the generation has room too */
    bool is_part;                       /* it keeps the stream's generations, and its count of GC events */
    bool has_clocks, began_with_clocks; /* from a ClockSnapshot */
    uint64_t first_time;                /* of the trace or part */
    uint64_t generations_before;        /* the part */
    uint64_t generation;                /* its number in the file */
    uint64_t generation_start;          /* the trace's size then */
    uint64_t generation_events;
    uint64_t pending; /* at most this many bytes belong to the trace and are not in `output` yet */
    size_t unstated;  /* goroutines with no status in this generation */
    uint64_t pause_keys;
    uint64_t procs; /* GOMAXPROCS, or 0 before the stream has given it */

    uint64_t stream_time;              /* of the latest event taken */
    uint64_t time;                     /* of the latest record written */
    gt_thread *author;                 /* whose that was */
    uint64_t clocks[GOTRACE_MAX_ARGS]; /* as a ClockSnapshot's arguments, */
    uint64_t clocks_time;              /* at this time */
    uint64_t offset;                   /* of the event at hand, in its own trace */

    const gt_format *format;
    const gt_row *rows[GT_V2_TYPE_LIMIT];      /* its own, or NULL */
    gt_signature signatures[GT_V2_TYPE_LIMIT]; /* of the latest */
    bool has_frequent_rows;                    /* of the latest */
    gotrace_writer_options options;
    gt_memory memory;
    gt_failure failure;
    gt_warnings warnings;
};

/* A refused event is a failure too, but not one that lasts. */
static inline bool gt_writer_is_broken(const gotrace_writer *writer)
{
    return writer->failure.error.status != GOTRACE_OK && writer->failure.error.status != GOTRACE_E_MISUSE;
}

static inline bool gt_writes_type(const gotrace_writer *writer, unsigned type)
{
    return writer->rows[type];
}

static inline bool gt_writes_v1(const gotrace_writer *writer)
{
    return writer->format->format.family == 1;
}

/* batch.c */

void gt_output(gotrace_writer *writer, const void *data, size_t size);
void gt_output_flush(gotrace_writer *writer);
/* Makes a batch ready for a record of a type, of up to `size` bytes. */
bool gt_batch_make_room(gotrace_writer *writer, gt_batch *batch, unsigned type, size_t size);
void gt_batch_close(gotrace_writer *writer, gt_batch *batch);
/* A thread's, with room for an event. NULL is a failure. */
gt_batch *gt_batch_for_event(gotrace_writer *writer, gt_thread *thread);
/* Frees the batches, without writing them. */
void gt_batches_drop(gotrace_writer *writer);
/* Appends an untimed record, with `data` after its arguments. */
void gt_put_record(gotrace_writer *writer, gt_batch *batch, unsigned type, const uint64_t *args,
                   size_t arg_count, gotrace_text data);
void gt_put_experiment(gotrace_writer *writer, const gotrace_event *event);

/* Appends an event of a thread, at the writer's time, with the arguments that the format gives it.
 * args[0], for `dt`, is ignored. */
GT_HOT_INLINE void gt_put_event(gotrace_writer *writer, gt_thread *thread, unsigned type,
                                const uint64_t *args, gt_signature signature)
{
    gt_batch *batch = thread->owner;
    if (GT_UNLIKELY(!batch || batch->bytes.size + GT_MOST_RECORD > batch->bytes.capacity ||
                    writer->time - batch->time >= GT_EXACT_IN_GO) &&
        !(batch = gt_batch_for_event(writer, thread)))
        return;
    const uint64_t dt = writer->time - batch->time;
    uint8_t *start = (uint8_t *)batch->bytes.data + batch->bytes.size;
    batch->time = writer->time;
    *start = (uint8_t)type;
    uint8_t *at = gt_varint_put_short(start + 1, dt);
#pragma GCC unroll 6
    for (size_t i = 1; i < GOTRACE_MAX_ARGS; i++)
        if (i < signature.count)
            at = i == signature.texts[0] || i == signature.stacks[0] || i == signature.stacks[1]
                     ? gt_varint_put_short(at, args[i])
                     : gt_varint_put_quickly(at, args[i]);
    batch->bytes.size += (size_t)(at - start);
    writer->pending += (size_t)(at - start);
}

#define GT_PUT(writer, thread, type, ...)                                                                    \
    gt_put_latest(writer, thread, GOTRACE_EV_##type, (const uint64_t[GOTRACE_MAX_ARGS]){0, __VA_ARGS__})
/* The same, with the arguments of the latest format. */
void gt_put_latest(gotrace_writer *writer, gt_thread *thread, unsigned type, const uint64_t *args);

/* intern.c */

void gt_interned_clear(gt_interned *interned);
/* A stack is found faster by where the stream keeps it. This bounds the memory for that, in a long trace. */
void gt_forget_stale_stacks(gt_interned *interned);
/* Cuts a text that is over the format's limit, and warns. */
gotrace_text gt_shorten_text(gotrace_writer *writer, gotrace_text text, bool keeps_end);
/* These return an id, and 0 after a failure. */
uint64_t gt_intern_new_text(gotrace_writer *writer, gotrace_text text);
uint64_t gt_intern_new_stack(gotrace_writer *writer, const gotrace_stack *stack);
/* Defines a text under an id of its own: the one given, or with 0 a new one. */
uint64_t gt_define_text(gotrace_writer *writer, gotrace_text text, uint64_t id);
void gt_put_tables(gotrace_writer *writer);

/* With the address in the key, a caller that redacts frames into an array of its own is safe even if it
 * leaves the digest. */
static inline uint64_t gt_stack_key(const gotrace_stack *stack)
{
    return stack->digest + (uintptr_t)stack->frames;
}

/* A few short reasons make up nearly all texts, and differ in size or in their last letter. */
static inline const gt_entry **gt_recent_text(gt_interned *interned, gotrace_text text)
{
    return &interned
                ->recent[(text.size * 5 + (uint8_t)text.data[text.size - 1]) % GT_COUNT(interned->recent)];
}

GT_HOT_INLINE uint64_t gt_intern_text(gotrace_writer *writer, gotrace_text text)
{
    if (text.size == 0)
        return 0;
    const gt_entry *recent = *gt_recent_text(&writer->interned, text);
    return GT_LIKELY(recent && gt_same_text(recent->bytes, text)) ? recent->id
                                                                  : gt_intern_new_text(writer, text);
}

GT_HOT_INLINE uint64_t gt_intern_stack(gotrace_writer *writer, const gotrace_stack *stack)
{
    const gt_known_stack *known = gt_map_find(&writer->interned.stacks_by_digest, gt_stack_key(stack));
    return GT_LIKELY(known && known->frames == stack->frames && known->count == stack->count)
               ? known->id
               : gt_intern_new_stack(writer, stack);
}

/* wait_stacks.c */

void gt_set_new_wait_stack(gotrace_writer *writer, gt_goroutine *goroutine, const gotrace_stack *stack);

/* `stack` may be NULL. */
GT_HOT_INLINE void gt_set_wait_stack(gotrace_writer *writer, gt_goroutine *goroutine,
                                     const gotrace_stack *stack)
{
    if (GT_UNLIKELY(!stack || !stack->digest || !stack->count ||
                    !(goroutine->owner = gt_map_find(&writer->wait_stacks.copies, stack->digest))))
        gt_set_new_wait_stack(writer, goroutine, stack);
}

/* The one that was set last, or NULL. */
const gotrace_stack *gt_kept_stack(const gt_goroutine *goroutine);
/* NULL unless the goroutine is blocked or in a system call, at a known place. */
const gotrace_stack *gt_wait_stack(const gt_goroutine *goroutine);
void gt_drop_unused_wait_stacks(gotrace_writer *writer);

/* generation.c */

void gt_begin_trace(gotrace_writer *writer);
/* Drops what is left of the trace, and keeps the stream. */
void gt_leave_trace(gotrace_writer *writer);
/* For an event at `time`. */
void gt_open_generation(gotrace_writer *writer, uint64_t time);
void gt_close_generation(gotrace_writer *writer);
/* Whether the generation has enough events to pay for the statuses that the next one needs. */
bool gt_generation_may_end(const gotrace_writer *writer);

/* restate.c */

/* States every proc, and every goroutine that a thread holds. */
void gt_restate_threads(gotrace_writer *writer);
/* States a goroutine that no thread holds, through `author`. */
void gt_restate_goroutine(gotrace_writer *writer, gt_thread *author, gt_goroutine *goroutine);
/* What follows a goroutine's first status in a generation. */
void gt_note_stated(gotrace_writer *writer, gt_thread *author, gt_goroutine *goroutine);
void gt_restate_the_rest(gotrace_writer *writer);
/* Writes what only a thread with a proc and a goroutine can: GCActive, and pauses begun before the trace. */
void gt_restate_running(gotrace_writer *writer, gt_thread *thread);
/* Whether a status or Active event says only what the writer says itself. */
bool gt_is_redundant(const gotrace_writer *writer, const gt_thread *thread, const gotrace_event *event);

/* gomaxprocs.c */

/* Writes the ProcsChange that is owed, if the thread can. */
void gt_restate_procs_on(gotrace_writer *writer, gt_thread *thread);
/* The same, if any thread can. */
void gt_restate_procs(gotrace_writer *writer);
/* The same at the trace's end, on a made-up thread if none can. */
void gt_force_procs_change(gotrace_writer *writer);

/* downgrade.c: for an event that the format lacks, or gives fewer arguments. */

bool gt_can_downgrade(const gt_thread *thread, const gotrace_event *event);
/* Writes it as other events, or leaves it out; and warns. */
void gt_downgrade(gotrace_writer *writer, gt_thread *thread, const gotrace_event *event);

#endif
