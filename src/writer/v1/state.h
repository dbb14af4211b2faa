/* The state of a v1 trace that is being written, and how the files of this folder call each other.
 *
 * The model alone decides what may happen. What stands here is what the file has said so far, which can lag
 * behind: v1 has no record for a goroutine that runs without a proc, nor for a range that is already open. */
#ifndef GT_V1_WRITER_STATE_H
#define GT_V1_WRITER_STATE_H

#include "encoder/encoder.h"
#include "writer/v1/writer.h"
#include "writer/writer.h"

#define GT_V1_TYPE_LIMIT (GOTRACE_EV_FUTILE_WAKEUP + 1)

/* Format 1.5 numbers all events. The numbers below this are kept for the prologue. */
#define GT_V1_FIRST_SEQ (UINT64_C(1) << 34)

/* How to write a timed record from the arguments that the last v1 format gives it. */
typedef struct {
    const gt_row *row; /* NULL if the format lacks it */
    uint8_t first_byte;
    bool is_as_in_last;
    uint8_t sources[GOTRACE_MAX_ARGS]; /* of its own arguments */
} gt_v1_form;

typedef struct {
    gotrace_text text;
    gt_v1_form form;
} gt_v1_reason;

#define GT_V1_REASON_SLOTS 64U

typedef struct {
    gt_v1_form of_type[GT_V1_TYPE_LIMIT];        /* the plainest */
    gt_v1_form local[GOTRACE_EV_GO_UNBLOCK + 1]; /* with no sequence number */
    gt_v1_form labelled_start, waiting, in_syscall;
    gt_v1_reason stops[GT_V1_REASON_SLOTS], blocks[GT_V1_REASON_SLOTS];
    const gt_v1_form *final_block; /* Go's parser takes this one for the goroutine's end */
} gt_v1_forms;

/* A goroutine that is older than the trace. */
typedef struct gt_v1_listing {
    struct gt_v1_listing *next;
    uint64_t id;
    uint64_t entry; /* as GoCreate gives it; 0 while it is unknown */
    uint8_t status;
} gt_v1_listing;

/* What a goroutine can be in the file, beside a gotrace_goroutine_status. */
enum {
    GT_V1_BLOCKED_FOR_GOOD = GOTRACE_GOROUTINE_WAITING + 1,
    GT_V1_BETWEEN_CALLBACKS /* it has ended in the stream, and is in a system call in the file */
};

typedef struct {
    gt_node node; /* by its id in the stream */
    uint64_t id;  /* in the file */
    uint64_t seq; /* of its next start or wakeup */
    struct gt_v1_proc *proc;
    gt_v1_listing *listing;
    uint8_t status; /* it stays running in a system call that has kept its proc */
    bool assisting;
    bool owes_ranges; /* the model may have an assist or a pause that the file lacks */
} gt_v1_goroutine;

/* A proc and its batch; or a batch that is no proc's. */
typedef struct gt_v1_proc {
    gt_node node; /* by its id in the stream */
    const gt_proc *in_model;
    gt_v1_goroutine *goroutine;
    gt_vector bytes;
    size_t limit;       /* a record that starts before this has room, and a batch */
    size_t last_record; /* where it starts */
    uint64_t time, seq; /* of that */
    uint64_t id;        /* in the file */
    bool started, sweeping;
} gt_v1_proc;

typedef struct {
    gt_map blocks;
    uint64_t next_spare;
} gt_v1_id_set;

/* When a system call ended. The time is 0 if that is the record's own. */
typedef struct {
    uint64_t id; /* of the goroutine, in the file */
    uint64_t time, seq;
} gt_v1_exit;

/* What the habits need to know of a goroutine. One that has lost its slot is written without them. */
typedef struct {
    uint64_t id, next_seq;
    const gt_v1_proc *proc; /* of its latest start or wakeup */
    gt_v1_exit exit;        /* still to be written, unless its id is 0 */
} gt_v1_recent;

#define GT_V1_RECENT_SLOTS 64U

/* What a format cannot hold, beside whole types of events. */
typedef enum {
    GT_V1_LOSS_BLOCK_REASON = GT_V2_TYPE_LIMIT,
    GT_V1_LOSS_STOP_REASON,
    GT_V1_LOSS_SYSCALL_END,
    GT_V1_LOSS_STEAL,
    GT_V1_LOSS_SWITCH,
    GT_V1_LOSS_CALLBACK_END,
    GT_V1_LOSS_STATUS_STACK,
    GT_V1_LOSS_LABEL,
    GT_V1_LOSS_PAUSE,
    GT_V1_LOSS_PAUSE_REASON,
    GT_V1_LOSS_PAUSE_STACK,
    GT_V1_LOSS_PAUSE_END,
    GT_V1_LOSS_SWEEP_COUNTS,
    GT_V1_LOSS_SAMPLE_GOROUTINE,
    GT_V1_LOSS_GOROUTINE_ID,
    GT_V1_LOSS_PROC_ID,
    GT_V1_LOSS_NO_PROC,
    GT_V1_LOSS_OPEN_AT_START,
    GT_V1_LOSS_OPEN_AT_END,
    GT_V1_LOSS_LIMIT
} gt_v1_loss;

typedef struct gt_v1_writer {
    /* Of the trace at hand. */
    gt_v1_proc *author; /* of the latest record; never NULL */
    gt_v1_proc no_proc, samples;
    uint64_t seq;
    uint64_t gc_cycles;
    uint64_t gomaxprocs_time; /* of the first such record, or 0 */
    bool in_gc;
    bool has_run; /* any goroutine */
    bool owes;    /* GOMAXPROCS, or the start of a GC cycle */
    gt_v1_goroutine *in_pause;
    uint64_t pause_key; /* the model's */
    uint64_t blank_stack;
    uint64_t proc_id_limit;

    uint64_t start_time;
    gt_v1_listing *first_listing, *last_listing;
    uint64_t listing_count;
    bool has_prologue;
    gt_v1_proc *first_started;
    gt_v1_proc *host; /* of the prologue, which has to precede its batches in the file */
    gt_vector held;   /* those */

    uint64_t timer; /* the goroutine that runs timers, or 0 */
    gt_v1_recent recent[GT_V1_RECENT_SLOTS];

    /* These last until a reset. */
    gt_map goroutines, procs;
    gt_v1_id_set goroutine_ids, proc_ids;
    gt_arena listings;
    size_t batch_size, most_held;
    gt_v1_forms forms;
    gt_warning *warnings[GT_V1_LOSS_LIMIT]; /* by type or loss, once there is one */
} gt_v1_writer;

/* An event that the model has taken, and how things stood before it. */
typedef struct {
    const gotrace_event *event;
    const gt_thread *thread;
    const gt_proc *proc;
    uint64_t actor;   /* GOTRACE_NONE for none */
    bool had_regions; /* open on that, if this ends it in a system call */
} gt_v1_step;

static inline const gotrace_resolved *gt_v1_resolved(const gotrace_event *event)
{
    static const gotrace_resolved nothing;
    return event->resolved ? event->resolved : &nothing;
}

/* losses.c */

/* `sort` is a gt_v1_loss, or the type of an event that is left out. `example` may be empty. */
GT_COLD void gt_v1_warn_first(gotrace_writer *writer, unsigned sort, gotrace_text example);

static inline void gt_v1_warn_of(gotrace_writer *writer, unsigned sort, gotrace_text example)
{
    gt_warning *known = writer->v1->warnings[sort];
    if (GT_LIKELY(known))
        known->warning.count++;
    else
        gt_v1_warn_first(writer, sort, example);
}

static inline void gt_v1_warn(gotrace_writer *writer, unsigned sort)
{
    gt_v1_warn_of(writer, sort, (gotrace_text){NULL, 0});
}

/* ids.c. After a failure there is no goroutine, and the proc is `no_proc`. */

void gt_v1_ids_clear(gt_v1_writer *v1);
/* A goroutine that is runnable, and whose GoCreate is the caller's to write. */
gt_v1_goroutine *gt_v1_add_goroutine(gotrace_writer *writer, uint64_t id);
/* The same for one that Go would take to have ended. */
void gt_v1_renumber(gotrace_writer *writer, gt_v1_goroutine *goroutine);
bool gt_v1_has_had_goroutine(const gt_v1_writer *v1, uint64_t id);
gt_v1_proc *gt_v1_add_proc(gotrace_writer *writer, uint64_t id);
uint64_t gt_v1_spare_proc_id(gotrace_writer *writer);

static inline gt_v1_goroutine *gt_v1_find_goroutine(const gotrace_writer *writer, uint64_t id)
{
    return gt_map_find(&writer->v1->goroutines, id);
}

/* With NULL, the batch of threads that hold none. */
GT_HOT_INLINE gt_v1_proc *gt_v1_proc_of(gotrace_writer *writer, const gt_proc *in_model)
{
    gt_v1_writer *v1 = writer->v1;
    if (!in_model)
        return &v1->no_proc;
    gt_v1_proc *proc =
        GT_LIKELY(v1->author->in_model == in_model) ? v1->author : gt_map_find(&v1->procs, in_model->node.id);
    return GT_LIKELY(proc && proc->in_model) ? proc : gt_v1_add_proc(writer, in_model->node.id);
}

/* records.c. `args` are those of the last v1 format, with a place for `dt` first. */

void gt_v1_forms_init(gt_v1_forms *forms, const gt_format *format);
/* Appends a record at a time and a place in the global sequence. */
void gt_v1_put_at(gotrace_writer *writer, gt_v1_proc *proc, const gt_v1_form *form, const uint64_t *args,
                  uint64_t time, uint64_t seq);
/* The same for the record at hand, as a form with more arguments. */
void gt_v1_replace_last(gotrace_writer *writer, gt_v1_proc *proc, const gt_v1_form *form,
                        const uint64_t *args);
/* Appends the text that ends a log or a String. */
void gt_v1_put_text(gotrace_writer *writer, gt_v1_proc *proc, gotrace_text value);
/* Writes the batch out, and frees its memory. */
void gt_v1_close_batch(gotrace_writer *writer, gt_v1_proc *proc);
/* Writes the frequency, the strings and the stacks. */
void gt_v1_put_tables(gotrace_writer *writer);

static inline size_t gt_v1_reason_slot(gotrace_text text)
{
    return text.size ? (text.size * 5 + (uint8_t)text.data[text.size - 1]) % GT_V1_REASON_SLOTS : 0;
}

/* The slot with the text, or else an empty one. */
GT_HOT_INLINE gt_v1_reason *gt_v1_find_reason(gt_v1_reason *reasons, gotrace_text text)
{
    size_t slot = gt_v1_reason_slot(text);
    while (GT_UNLIKELY(reasons[slot].form.row && !gt_same_text(reasons[slot].text, text)))
        slot = (slot + 1) % GT_V1_REASON_SLOTS;
    return &reasons[slot];
}

/* Appends a record at the stream's time. Across procs, only a later time says "later". */
GT_HOT_INLINE void gt_v1_put(gotrace_writer *writer, gt_v1_proc *proc, const gt_v1_form *form,
                             const uint64_t *args, size_t count)
{
    gt_v1_writer *v1 = writer->v1;
    const uint64_t time = writer->time = GT_MAX(writer->time + (proc != v1->author), writer->stream_time);
    v1->author = proc;
    if (GT_UNLIKELY(proc->bytes.size >= proc->limit || !form->is_as_in_last)) {
        uint64_t all[GOTRACE_MAX_ARGS] = {0};
        memcpy(all, args, count * sizeof *args);
        gt_v1_put_at(writer, proc, form, all, time, ++v1->seq);
        return;
    }
    const bool has_length = count > GT_V1_LENGTH_FOLLOWS;
    const size_t offset = proc->last_record = proc->bytes.size;
    const uint64_t dt = time - proc->time;
    proc->time = time;
    uint8_t *start = (uint8_t *)proc->bytes.data + offset;
    *start = form->first_byte;
    uint8_t *at = gt_varint_put_short(start + 1 + has_length, dt);
#pragma GCC unroll 6
    for (size_t i = 1; i < count; i++)
        at = gt_varint_put_quickly(at, args[i]);
    if (has_length)
        start[1] = (uint8_t)(at - start - 2); /* six numbers are below 128 bytes */
    proc->bytes.size = offset + (size_t)(at - start);
    writer->pending += (size_t)(at - start);
}

#define GT_V1_FORM(writer, type) (&(writer)->v1->forms.of_type[GOTRACE_EV_##type])
/* The arguments begin with a 0 for `dt`. */
#define GT_V1_PUT_AS(writer, proc, form, ...)                                                                \
    gt_v1_put(writer, proc, form, (const uint64_t[]){__VA_ARGS__},                                           \
              GT_COUNT(((const uint64_t[]){__VA_ARGS__})))
#define GT_V1_PUT(writer, proc, type, ...) GT_V1_PUT_AS(writer, proc, GT_V1_FORM(writer, type), __VA_ARGS__)

/* habits.c */

const gt_v1_form *gt_v1_nearest_form(gotrace_writer *writer, const gt_v1_proc *proc,
                                     const gt_v1_goroutine *goroutine, unsigned type);
/* Notes that the goroutine's system call has ended. Returns false if that has to be written now. */
bool gt_v1_defer_exit(gotrace_writer *writer, const gt_v1_goroutine *goroutine);
/* The exit that was deferred, or else one for the next record. */
gt_v1_exit gt_v1_take_exit(gotrace_writer *writer, const gt_v1_goroutine *goroutine);

/* For the goroutine's next start or wakeup. */
GT_HOT_INLINE const gt_v1_form *gt_v1_counted_form(gotrace_writer *writer, const gt_v1_proc *proc,
                                                   const gt_v1_goroutine *goroutine, unsigned type)
{
    return GT_UNLIKELY(writer->habits & GT_HABIT_LOCAL_EVENTS)
               ? gt_v1_nearest_form(writer, proc, goroutine, type)
               : &writer->v1->forms.of_type[type];
}

/* entries.c */

/* Takes the outermost frame for the goroutine's entry, unless it has one. */
void gt_v1_keep_entry(gotrace_writer *writer, uint64_t goroutine, const gotrace_stack *stack);
/* Go's viewer needs a frame where a goroutine or a region begins. This is one of zeros, as Go 1.21 writes. */
uint64_t gt_v1_blank_stack(gotrace_writer *writer);
/* GoCreate's argument for the stack that a goroutine begins with, which may be NULL or empty. */
uint64_t gt_v1_entry(gotrace_writer *writer, const gotrace_stack *stack);

/* prologue.c */

/* Adds a goroutine of the model's, which has had its status since the trace began. */
void gt_v1_list(gotrace_writer *writer, const gt_goroutine *in_model);
/* Writes the prologue, and the batches that waited for it. */
void gt_v1_put_prologue(gotrace_writer *writer);
/* For when too many have waited. */
void gt_v1_release_host(gotrace_writer *writer, bool may_reveal);

/* ranges.c */

void gt_v1_put_gomaxprocs(gotrace_writer *writer, gt_v1_proc *proc, uint64_t procs, uint64_t stack);
/* What the stream has given, or else enough for the procs so far. */
uint64_t gt_v1_gomaxprocs(const gotrace_writer *writer);
/* Writes GOMAXPROCS, unless the trace has it. */
void gt_v1_state_gomaxprocs(gotrace_writer *writer, gt_v1_proc *proc);
void gt_v1_begin_gc(gotrace_writer *writer, gt_v1_proc *proc, uint64_t stack);
void gt_v1_end_gc(gotrace_writer *writer, gt_v1_proc *proc);
void gt_v1_begin_sweep(gotrace_writer *writer, gt_v1_proc *proc, uint64_t stack);
void gt_v1_end_sweep(gotrace_writer *writer, gt_v1_proc *proc, uint64_t swept, uint64_t reclaimed);
/* These are of the proc's goroutine. The pause is left out, with the result false, if it has no place. */
void gt_v1_begin_assist(gotrace_writer *writer, gt_v1_proc *proc, uint64_t stack);
bool gt_v1_begin_pause(gotrace_writer *writer, gt_v1_proc *proc, const gt_range *pause);
void gt_v1_end_pause(gotrace_writer *writer, gt_v1_proc *proc);
/* Writes what the trace owes of GOMAXPROCS, the GC cycle, and the ranges of the proc and its goroutine. */
void gt_v1_restate(gotrace_writer *writer, gt_v1_proc *proc);
/* A proc that runs a goroutine, or else `no_proc`. */
gt_v1_proc *gt_v1_any_running(gotrace_writer *writer);

/* transitions.c: the fewest records that bring a goroutine or proc of the file into a state. */

void gt_v1_start_proc(gotrace_writer *writer, gt_v1_proc *proc, uint64_t thread);
void gt_v1_stop_proc(gotrace_writer *writer, gt_v1_proc *proc);
/* Takes the proc's goroutine off it, if any: into its system call if the model has it in one. */
void gt_v1_vacate(gotrace_writer *writer, gt_v1_proc *proc);
void gt_v1_block_in_syscall(gotrace_writer *writer, gt_v1_proc *proc);
/* `proc` writes the wakeup, if one is needed. */
void gt_v1_make_runnable(gotrace_writer *writer, gt_v1_proc *proc, gt_v1_goroutine *goroutine,
                         uint64_t stack);
/* Follows the goroutine's GoCreate with the record for a wait or a system call. */
void gt_v1_create_as(gotrace_writer *writer, gt_v1_proc *proc, gt_v1_goroutine *goroutine, unsigned status);
void gt_v1_run_on(gotrace_writer *writer, gt_v1_proc *proc, gt_v1_goroutine *goroutine, uint64_t thread);
/* Starts the thread's proc, and on that its goroutine if it is running. */
void gt_v1_follow_thread(gotrace_writer *writer, const gt_thread *thread);
/* The proc on which the step's goroutine then runs, or `no_proc` if the thread lacked either. */
gt_v1_proc *gt_v1_run_actor(gotrace_writer *writer, gt_v1_step step);

/* Of a runnable goroutine, on a started proc that has none. */
GT_HOT_INLINE void gt_v1_start(gotrace_writer *writer, gt_v1_proc *proc, gt_v1_goroutine *goroutine)
{
    const gt_v1_form *form = gt_v1_counted_form(writer, proc, goroutine, GOTRACE_EV_GO_START);
    const uint64_t seq = goroutine->seq++;
    GT_V1_PUT_AS(writer, proc, form, 0, goroutine->id, seq);
    goroutine->status = GOTRACE_GOROUTINE_RUNNING;
    goroutine->proc = proc;
    proc->goroutine = goroutine;
    writer->v1->has_run = true;
    if (GT_UNLIKELY(writer->v1->owes | goroutine->owes_ranges))
        gt_v1_restate(writer, proc);
}

/* Of a waiting goroutine. */
GT_HOT_INLINE void gt_v1_unblock(gotrace_writer *writer, gt_v1_proc *proc, gt_v1_goroutine *goroutine,
                                 uint64_t stack)
{
    const gt_v1_form *form = gt_v1_counted_form(writer, proc, goroutine, GOTRACE_EV_GO_UNBLOCK);
    const uint64_t seq = goroutine->seq++;
    GT_V1_PUT_AS(writer, proc, form, 0, goroutine->id, seq, stack);
    goroutine->status = GOTRACE_GOROUTINE_RUNNABLE;
}

/* Comes before the record that takes the proc's goroutine off it. */
GT_HOT_INLINE void gt_v1_leave(gotrace_writer *writer, gt_v1_proc *proc, unsigned status)
{
    gt_v1_goroutine *goroutine = proc->goroutine;
    if (GT_UNLIKELY(goroutine == writer->v1->in_pause) &&
        (writer->format->pauses_per_proc || status == GT_GOROUTINE_GONE ||
         status == GT_V1_BLOCKED_FOR_GOOD)) {
        gt_v1_warn(writer, GT_V1_LOSS_PAUSE_END);
        gt_v1_end_pause(writer, proc);
    }
    goroutine->status = (uint8_t)status;
    goroutine->proc = NULL;
    proc->goroutine = NULL;
    if (status == GT_GOROUTINE_GONE)
        gt_map_remove(&writer->v1->goroutines, goroutine);
}

GT_HOT_INLINE gt_v1_proc *gt_v1_acting_proc(gotrace_writer *writer, gt_v1_step step)
{
    gt_v1_proc *proc = gt_v1_proc_of(writer, step.proc);
    return GT_LIKELY(proc->goroutine && proc->goroutine->node.id == step.actor)
               ? proc
               : gt_v1_run_actor(writer, step);
}

/* downgrade.c */

/* For a thread's event that emit.c does not write itself. */
void gt_v1_downgrade(gotrace_writer *writer, gt_v1_step step);
void gt_v1_put_sample(gotrace_writer *writer, const gotrace_event *event);

/* trace.c */

/* For an event at `time`. */
void gt_v1_begin_trace(gotrace_writer *writer, uint64_t time);

#endif
