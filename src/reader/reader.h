/* The reader's state, and how its parts call each other.
 *
 * Loading (v2_load.c, v1_index.c) gathers tables and streams. Ordering (v2_order.c, v1_order.c) merges
 * the streams; v1 events then become v2 ones (v1_upgrade.c). Each goes through the scheduler model into
 * the queue (deliver.c), or to mend.c if the model refuses it.
 *
 * A function that returns bool returns false once the reader has failed. */
#ifndef GT_READER_H
#define GT_READER_H

#include <gotrace/reader.h>

#include "common/warnings.h"
#include "decoder/decoder.h"
#include "model/step.h"
#include "reader/clock.h"
#include "reader/merge.h"
#include "reader/tables.h"

/* Ordering pauses at this many events; the rest of the queue is for those that its last step invents. */
#define GT_QUEUE_FILL 64
#define GT_QUEUE_SIZE 256

typedef struct {
    gotrace_event events[GT_QUEUE_SIZE];
    gotrace_resolved resolved[GT_QUEUE_SIZE];
    size_t next, count;
    gt_arena scratch; /* what these events borrow that no table holds */
} gt_queue;

/* A Frequency record. */
typedef struct {
    uint64_t value;
    uint64_t offset;   /* 0 if there is none */
    bool out_of_place; /* it is not where a runtime puts it, or damage is near */
} gt_frequency;

/* A v2 generation, or all of a v1 trace. */
typedef struct {
    uint64_t number;
    uint64_t odd_number; /* that a batch amid it has claimed */
    uint64_t batches;
    uint64_t gc_events, highest_gc_seq; /* counted ahead, by salvage */
    uint64_t end;                       /* offset */
    gt_frequency frequency;
    uint64_t closing_ticks; /* of the stack table */
    gotrace_event snapshot;
    bool begun;
    bool has_snapshot, has_strings, has_end;
    bool ends_with_strings; /* as the runtime's do */
    bool lossy;             /* events are known to be missing */
    bool garbled;           /* bytes are wrong, and not just missing at the end */
    bool has_procs_change;
} gt_generation;

/* The v2 batch whose payload is coming in. */
typedef struct {
    gotrace_event header;
    enum { GT_NO_BATCH, GT_BATCH_AHEAD, GT_BATCH_COMING } state;
    uint64_t offset; /* of the payload */
    uint8_t *bytes;
    size_t size;
    bool is_out_of_step; /* no batch follows where it claims to end */
} gt_incoming;

/* Threads, procs and goroutines that the reader makes up. */
typedef struct {
    uint64_t ids_used;
    uint64_t next_proc_id;
    gt_proc *proc;
    uint64_t procs;       /* GOMAXPROCS as delivered; 0 while the trace's own is to come */
    bool covers_procs;    /* procs may be in use that the trace's own GOMAXPROCS leaves out */
    gt_thread *helper;    /* has a proc, and runs a goroutine only for the moment */
    gt_thread *bystander; /* has a proc and a goroutine of its own */
} gt_stand_ins;

typedef struct {
    gt_node node;
    uint64_t id;
} gt_renumbered_proc;

/* The runtime's fixed texts, from string 1 on. */
typedef struct {
    char texts[32][64];
    uint8_t sizes[32];
    size_t count;
} gt_reasons;

typedef struct gt_v1 gt_v1;

struct gotrace_reader {
    gt_queue queue;
    gt_merge merge;
    gt_model model;
    gt_tables tables;
    gt_heap asides; /* CPU samples and experimental batches, which belong to no stream */
    gt_arena generation_memory;
    gt_generation generation;
    gt_clock clock;
    uint64_t time;  /* of the latest event */
    uint16_t flags; /* for every event */

    /* The record that is being handled: the cause of whatever is invented. */
    uint64_t offset;
    uint64_t ticks;
    bool repairs; /* what is invented or dropped deserves a warning */
    uint64_t worst_skew;
    gt_stand_ins stand_ins;
    uint64_t effort; /* bytes parsed in search of sound records */
    gt_map census, proc_census;
    gt_map renumbered_procs;
    gt_map batches_seen[2]; /* in this generation, and in the one before */
    gt_reasons reasons;

    enum { GT_STARTING, GT_LOADING, GT_ORDERING, GT_ENDED } stage;
    const gt_format *format;
    uint64_t last_number; /* of the generation before */
    uint64_t delivered;   /* bytes in finished generations */
    gt_incoming incoming;
    gt_v1 *v1;
    gt_failure postponed; /* the fault that follows the generation at hand, or that salvage met last */
    bool skips;           /* salvage is looking for the next batch */

    gotrace_reader_options options;
    gotrace_decoder *decoder;
    size_t size; /* of this struct and the decoder behind it */
    gt_memory memory;
    gt_failure failure;
    gt_warnings warnings;
};

/* An event of no stream, with the size of its record. */
typedef struct {
    gotrace_event event;
    uint64_t size;
} gt_aside;

static inline bool gt_is_strict(const gotrace_reader *reader)
{
    return reader->options.mode == GOTRACE_MODE_STRICT;
}

static inline bool gt_is_salvaging(const gotrace_reader *reader)
{
    return reader->options.mode == GOTRACE_MODE_SALVAGE;
}

static inline bool gt_has_failed(const gotrace_reader *reader)
{
    return reader->failure.error.status != GOTRACE_OK;
}

/* Memory that lasts as long as the generation. */
static inline void *gt_generation_take(gotrace_reader *reader, uint64_t size)
{
    return gt_arena_take(&reader->memory, &reader->generation_memory, size);
}

/* damage.c: what the mode makes of a fault in the input. */

/* Fails; or, in salvage, warns that `size` bytes are skipped. */
bool gt_skip_damage(gotrace_reader *reader, const gotrace_error *cause, uint64_t size);
/* The same for a fault of the decoder, which goes on at the next batch; the skipping ends at `offset`. */
bool gt_begin_skipping(gotrace_reader *reader, const gotrace_error *cause);
void gt_end_skipping(gotrace_reader *reader, uint64_t offset);
/* Fails; or, in salvage, warns that the record at hand is dropped. */
GT_PRINTF(3, 4) bool gt_refuse_record(gotrace_reader *reader, unsigned type, const char *format, ...);
/* Salvage: warns, and returns true, if a batch with this hash has come before. */
bool gt_note_batch(gotrace_reader *reader, uint64_t hash, uint64_t offset);
/* Fails if strict; otherwise warns. */
bool gt_report_missing_id(gotrace_reader *reader, bool of_stack, uint64_t id, const char *user);
bool gt_report_missing_ids(gotrace_reader *reader, const gotrace_event *event);
/* The record at `offset` is stamped `ticks` before an event that has to precede it. */
void gt_report_skew(gotrace_reader *reader, const gt_stream *stream, uint64_t offset, uint64_t ticks);

/* frequency.c */

/* Keeps the likelier of this and any that came before. */
void gt_offer_frequency(gotrace_reader *reader, gt_frequency offered);
/* Sets the clock from the generation's frequency, or from what stands in for it. */
bool gt_settle_clock(gotrace_reader *reader);

/* census.c, reasons.c, resume.c and times.c, for salvage alone */

void gt_census_init(gt_map *census, gt_memory *memory);
void gt_census_count(gotrace_reader *reader, const gotrace_event *event);
/* Marks the generation as lossy if the count is short. */
void gt_census_close(gotrace_reader *reader);
/* Whether the event names a proc or a GOMAXPROCS that only stray bytes can account for. */
bool gt_census_finds_absurd(const gotrace_reader *reader, const gotrace_event *event);

/* Procs are numbered from 0, so one far above the others needs many events to be believed. */
static inline bool gt_is_absurd_proc(uint64_t id, uint64_t procs, uint64_t events)
{
    return id / 2 / GT_MAX(procs, 1) > events;
}
bool gt_carry_reasons(gotrace_reader *reader);
/* Tries each start from `first` up to `limit`. Returns `size` if none leads to sound records. */
size_t gt_find_sound_records(gotrace_reader *reader, const uint8_t *bytes, size_t size, size_t first,
                             size_t limit, gt_section section);
/* Where a batch's header starts in the first `limit` of some bytes, or `limit`. */
size_t gt_find_header(const gotrace_decoder *decoder, const uint8_t *bytes, size_t size, size_t limit);
bool gt_correct_wild_times(gotrace_reader *reader);
/* Sets the clock forward if a generation would otherwise be flattened. */
void gt_keep_pace(gotrace_reader *reader);

/* tables.c */

void gt_tables_init(gt_tables *tables, gt_memory *memory);
void gt_tables_free(gt_tables *tables, gt_memory *memory);
bool gt_tables_clear(gotrace_reader *reader);
/* Takes a String or Stack record, whose bytes must last as long as the tables. */
bool gt_tables_add(gotrace_reader *reader, const gotrace_event *record);
/* Resolves the frames, once all strings are in. */
bool gt_tables_close(gotrace_reader *reader);

/* stream.c */

/* Appends a segment to the stream of a thread or proc. */
gt_segment *gt_stream_extend(gotrace_reader *reader, uint64_t id, gt_segment segment);
/* Makes every stream ready. */
bool gt_streams_open(gotrace_reader *reader);
/* Decodes the next events, if there are any; if not, the stream is current no more. */
bool gt_stream_refill(gotrace_reader *reader, gt_stream *stream);
/* A segment's bytes, which are read into `buffer` unless they are in memory. NULL is a failure. */
const uint8_t *gt_segment_bytes(gotrace_reader *reader, const gt_segment *segment, uint8_t *buffer);
uint64_t gt_stream_remaining(const gt_stream *stream);

GT_HOT_INLINE void gt_stream_key_head(const gotrace_reader *reader, gt_stream *stream,
                                      const gotrace_event *head)
{
    stream->key = reader->format->global_sequence ? stream->key + head->args[0] : head->ticks;
}

/* Moves the current stream past its head. */
GT_HOT_INLINE bool gt_stream_advance(gotrace_reader *reader, gt_stream *stream)
{
    if (GT_UNLIKELY(++stream->head == stream->end))
        return gt_stream_refill(reader, stream);
    gt_stream_key_head(reader, stream, stream->head);
    return true;
}

/* The parked stream that has to go next although its head cannot happen, or NULL. `ready` is the stream
 * that would go otherwise. */
gt_stream *gt_stream_to_force(gotrace_reader *reader, const gt_stream *ready);

/* deliver.c */

bool gt_begin_generation(gotrace_reader *reader);
bool gt_begin_ordering(gotrace_reader *reader);
bool gt_add_aside(gotrace_reader *reader, const gotrace_event *event, uint64_t size);
bool gt_deliver_aside(gotrace_reader *reader);
bool gt_end_generation(gotrace_reader *reader);
/* Copies an event into the queue, and commits it. */
gt_fault gt_perform(gotrace_reader *reader, gt_thread *thread, const gotrace_event *event,
                    gt_numbering numbering);

static inline gotrace_event *gt_slot(gotrace_reader *reader)
{
    return &reader->queue.events[reader->queue.count];
}

static inline gotrace_resolved *gt_slot_resolved(gotrace_reader *reader)
{
    return &reader->queue.resolved[reader->queue.count];
}

/* Lets a thread perform an event of the given type. Unless that is a fault, it is then fit to deliver. */
GT_HOT_INLINE gt_fault gt_enact(gotrace_reader *reader, gt_thread *thread, gotrace_event *event,
                                unsigned type, gt_numbering numbering)
{
    event->thread = thread->node.id;
    event->proc = thread->proc ? thread->proc->node.id : GOTRACE_NONE;
    event->goroutine = thread->goroutine ? thread->goroutine->node.id : GOTRACE_NONE;
    gt_fault fault = gt_model_step(&reader->model, thread, event, type, numbering);
    if (GT_UNLIKELY(fault))
        return fault;
    uint64_t time = gt_clock_time(&reader->clock, event->ticks);
    event->time = reader->time = GT_MAX(time, reader->time);
    event->flags |= reader->flags;
    return GT_FINE;
}

/* Enacts the event in the queue's free slot, and delivers it unless that is a fault. */
GT_HOT_INLINE gt_fault gt_commit(gotrace_reader *reader, gt_thread *thread, unsigned type,
                                 gt_numbering numbering)
{
    gt_fault fault = gt_enact(reader, thread, gt_slot(reader), type, numbering);
    reader->queue.count += !fault;
    return fault;
}

/* mend.c */

/* Deals with an event that the model refused, as the mode allows: delivers it after what it needs,
 * drops it, or fails. */
bool gt_mend(gotrace_reader *reader, gt_thread *thread, const gotrace_event *event, gt_fault fault);
/* Supplies what the event needs in any mode, and delivers or drops it. */
bool gt_force(gotrace_reader *reader, gt_thread *thread, const gotrace_event *event, gt_fault fault);

/* supply.c: invented events that bring a state about. They do nothing once the reader has failed, and
 * may fall short in states that no runtime reaches. */

void gt_invent_event(gotrace_reader *reader, gt_thread *thread, gotrace_event event);
/* An event with no text or stack, and up to two arguments after `dt`. */
void gt_invent(gotrace_reader *reader, gt_thread *thread, gotrace_type type, uint64_t first, uint64_t second);
uint64_t gt_spare_id(gotrace_reader *reader);
uint64_t gt_spare_proc_id(gotrace_reader *reader);
/* Gives a small id to a proc that release 1.0 made up. */
bool gt_renumber_proc(gotrace_reader *reader, gotrace_event *event);
/* After a ProcsChange, or once the thread has got a proc: raises GOMAXPROCS above the procs in use. */
void gt_supply_gomaxprocs(gotrace_reader *reader, gt_thread *thread, const gotrace_event *event);
gt_thread *gt_spare_thread(gotrace_reader *reader);
gt_thread *gt_supply_helper(gotrace_reader *reader);
gt_thread *gt_supply_bystander(gotrace_reader *reader);
void gt_supply_idle_proc(gotrace_reader *reader, uint64_t id);
void gt_supply_held_proc(gotrace_reader *reader, gt_thread *thread, uint64_t id);
void gt_supply_any_proc(gotrace_reader *reader, gt_thread *thread);
/* Takes its goroutine off a thread. */
void gt_supply_free_thread(gotrace_reader *reader, gt_thread *thread);
/* `thread` matters for the statuses in which one holds the goroutine. GT_GOROUTINE_GONE ends it. */
void gt_supply_goroutine(gotrace_reader *reader, uint64_t id, unsigned status, gt_thread *thread);

/* v2_batch.c, v2_load.c and v2_order.c */

/* Starts on the batch whose header is in. */
bool gt_v2_accept_batch(gotrace_reader *reader);
/* Takes input until the payload is in, and adds the batch. */
gotrace_status gt_v2_take_payload(gotrace_reader *reader);
/* `cut` says that the batch ends early, which has been reported. */
bool gt_v2_add_batch(gotrace_reader *reader, bool cut);
/* GOTRACE_OK once a generation is ready to be ordered. */
gotrace_status gt_v2_load(gotrace_reader *reader);
bool gt_v2_order(gotrace_reader *reader);
/* Takes events, with no need for the queue, for as long as no stream is parked, nothing else is due and
 * the model agrees. Returns their number. Each has the use of its entry in `resolved`. */
size_t gt_v2_take_plainly(gotrace_reader *reader, gotrace_event *events, gotrace_resolved *resolved,
                          size_t capacity);
/* Wakes the streams that a delivered event lets go on. */
bool gt_v2_wake(gotrace_reader *reader, const gotrace_event *event);

/* v1_index.c and v1_order.c */

gotrace_status gt_v1_index(gotrace_reader *reader);
bool gt_v1_order(gotrace_reader *reader);
void gt_v1_free(gotrace_reader *reader);

#endif
