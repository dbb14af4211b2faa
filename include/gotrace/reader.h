/* The reader: any trace as one ordered, resolved, checked stream of Go 1.26 events.
 *
 * Events come in causal order, the same on every run, with times that never decrease. Each knows its
 * time, thread, proc and goroutine, and carries its texts and stacks. A generation opens with its
 * ClockSnapshot, where the format has a wall clock, and closes with EndOfGeneration. Batches and
 * tables are not delivered. A v1 trace comes out as one generation of the v2 trace it would have been.
 *
 * A v2 trace may be fed or pulled, and costs at most one generation of memory. A v1 trace keeps its tables at
 * its end, so it needs a source that can seek. The verbs are the decoder's. */
#ifndef GOTRACE_READER_H
#define GOTRACE_READER_H

#include <gotrace/event.h>
#include <gotrace/generation.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gotrace_reader gotrace_reader;

/** What the reader does at a fault. Each change that it makes is a warning, and in every mode the
 *  writer accepts all that it yields. */
typedef enum gotrace_mode {
    /** Mend what loses no scheduler event: misused regions, missing stacks and strings, clock skew.
     *  Stop at anything else. A generation whose end is missing is not delivered. */
    GOTRACE_MODE_LENIENT = 0,
    /** Stop wherever Go's own reader would. */
    GOTRACE_MODE_STRICT = 1,
    /** Keep all that can be kept: skip unreadable bytes, read partial generations and v1 files without
     *  tables, and supply missing events. */
    GOTRACE_MODE_SALVAGE = 2
} gotrace_mode;

typedef struct gotrace_reader_options {
    uint32_t size;                      /**< sizeof this struct. */
    uint32_t mode;                      /**< A gotrace_mode. */
    const gotrace_allocator *allocator; /**< Copied; by default malloc and free. */
    size_t max_memory;                  /**< Bytes held at once; by default 4 GiB. */
    uint64_t max_record_size;           /**< As the decoder's; by default 1 MiB. */
    uint64_t max_threads;               /**< Distinct threads; by default 4,194,304. */
    uint64_t max_procs;                 /**< Distinct procs; by default 65,536. */
    /** Ticks in a second, for a trace that has lost its frequency. Without it, only salvage goes on. */
    uint64_t frequency;
    /** Ticks in a second, in place of whatever the trace gives. From release 1.1. */
    uint64_t override_frequency;
} gotrace_reader_options;

/** Make a reader, to be fed or given a source.
 *  @retval GOTRACE_OK             `*reader` is the caller's to destroy. Otherwise it is NULL.
 *  @retval GOTRACE_E_MISUSE       An option is out of range.
 *  @retval GOTRACE_E_UNSUPPORTED  An option is of a later release.
 *  @retval GOTRACE_E_NO_MEMORY, GOTRACE_E_LIMIT */
GOTRACE_API gotrace_status gotrace_reader_create(gotrace_reader **reader,
                                                 const gotrace_reader_options *options);

/** Free a reader and all that its events borrow. NULL is allowed. */
GOTRACE_API void gotrace_reader_destroy(gotrace_reader *reader);

/** Start a new trace, pulled from a source that must outlast the reading. Each of these resets first.
 *  The file descriptor must be blocking, is read from where it stands, and stays the caller's to close.
 *  `seek` may be NULL. A v1 trace from a source that cannot seek is GOTRACE_E_UNSUPPORTED. */
GOTRACE_API void gotrace_reader_from_memory(gotrace_reader *reader, const void *data, size_t size);
GOTRACE_API void gotrace_reader_from_fd(gotrace_reader *reader, int fd);
GOTRACE_API void gotrace_reader_from_callback(gotrace_reader *reader, gotrace_read_fn read,
                                              gotrace_seek_fn seek, void *context);

/** Lend the next chunk of a v2 trace, until a call returns GOTRACE_NEED_INPUT.
 *  @retval GOTRACE_E_MISUSE  The last chunk is not used up, input is finished, or there is a source.
 *                            Nothing changes, not even the error. */
GOTRACE_API gotrace_status gotrace_reader_feed(gotrace_reader *reader, const void *data, size_t size);

/** Say that no more input comes after what was fed. */
GOTRACE_API void gotrace_reader_finish(gotrace_reader *reader);

/** Take one event. Its pointers last until the next call that takes events or input, or resets. The
 *  frames of a stack that has a digest last longer: until the next such call after an EndOfGeneration. So do
 *  the bytes of its texts, unless it is a UserLog or is invented.
 *  @retval GOTRACE_OK          `*event` is filled.
 *  @retval GOTRACE_NEED_INPUT  Feed or finish. Never with a source.
 *  @retval GOTRACE_END         There are no more events.
 *  @retval <0                  See gotrace_reader_error. It repeats until a reset. */
GOTRACE_API gotrace_status gotrace_reader_next(gotrace_reader *reader, gotrace_event *event);

/** Take up to `capacity` events (at least 1), which is faster. Results are those of gotrace_reader_next: with
 *  GOTRACE_OK `*count` is at least 1, otherwise it is 0. An EndOfGeneration is always the last. */
GOTRACE_API gotrace_status gotrace_reader_read(gotrace_reader *reader, gotrace_event *events, size_t capacity,
                                               size_t *count);

/** Choose the types of events to take, or with NULL all, as at first. The others are still checked, but not
 *  filled, which is faster. EndOfGeneration always comes. The choice outlasts a reset. Amid a trace, a type
 *  that is added may stay away until the next generation. From release 1.1. */
GOTRACE_API void gotrace_reader_want(gotrace_reader *reader, const gotrace_type *types, size_t count);

/** How many events of a type have been ordered, wanted or not, since the start or the generation that a seek
 *  led to. It runs ahead of the events taken, except after an EndOfGeneration or a failure. From release
 *  1.1. */
GOTRACE_API uint64_t gotrace_reader_count(const gotrace_reader *reader, gotrace_type type);

/** The time of the latest of them. From release 1.1. */
GOTRACE_API uint64_t gotrace_reader_time(const gotrace_reader *reader);

/** Find a generation of a v2 trace by its position, from 0. Only batch headers are read, once, and as far as
 *  needed. Reading goes on where it was, and from then on leaves each batch in the source until it is due,
 *  which saves memory. From release 1.1, as the next two.
 *  @retval GOTRACE_OK             `*generation` is filled.
 *  @retval GOTRACE_END            No more are whole before the input ends, or damage between batches.
 *  @retval GOTRACE_E_UNSUPPORTED  The trace is v1, or the source cannot seek. The reader has not failed.
 *  @retval <0                     See gotrace_reader_error. */
GOTRACE_API gotrace_status gotrace_reader_generation(gotrace_reader *reader, size_t index,
                                                     gotrace_generation *generation);

/** Go on at a generation, with the events that reading from the start gives. Those of this one have
 *  GOTRACE_OPENING, so the writer takes them. It costs ordering the generation before; damage in that or
 *  earlier ones goes unseen. Warnings and any failure are forgotten. Results are those of
 *  gotrace_reader_generation, and only with GOTRACE_OK does anything change. */
GOTRACE_API gotrace_status gotrace_reader_seek_generation(gotrace_reader *reader, size_t index);

/** The same for the first event at `time` or later, on the clock of gotrace_event.time. The statuses before
 *  it are passed over, so the writer cannot start there. Past the trace's end, the next call to take events
 *  says so. */
GOTRACE_API gotrace_status gotrace_reader_seek_time(gotrace_reader *reader, uint64_t time);

/** Start at a generation that any reader of this trace has listed, without looking at those before it. So
 *  several readers, each on a thread and with a source of its own, can read a trace at once. Until the part
 *  is joined, its events may be those of a damaged trace. They differ from a whole reading in three ways: the
 *  first generation's have GOTRACE_OPENING; a thread's `proc` and `goroutine` are not known before their
 *  statuses; and the first times may lie before the last of the part before, which would lift them. Results
 *  are those of gotrace_reader_seek_generation. From release 1.1. */
GOTRACE_API gotrace_status gotrace_reader_start_part(gotrace_reader *reader, const gotrace_generation *first);

/** Check that a part follows from what came before. Both readers have the same options, and have just yielded
 *  an EndOfGeneration or GOTRACE_END; `before` stands where `after` started, and does not change. With true,
 *  `after` is as if it had read all itself, warnings and counts too. With false, discard `after` and its
 *  events, and let `before` read on. A sound trace rarely gives false; salvage does from the first damage on.
 *  From release 1.1. */
GOTRACE_API bool gotrace_reader_join(const gotrace_reader *before, gotrace_reader *after);

/** Learn the format's version from the header alone, taking no event. Results are those of
 *  gotrace_reader_next, but once the header is read it is always GOTRACE_OK. */
GOTRACE_API gotrace_status gotrace_reader_version(gotrace_reader *reader, unsigned *version);

/** How many bytes of the trace the events so far stand for, with their batches and tables. After a
 *  failure, the rest of the input is what was not delivered. It takes time for each thread or proc. */
GOTRACE_API uint64_t gotrace_reader_delivered(const gotrace_reader *reader);

/** The failure that stopped the reader; never NULL. */
GOTRACE_API const gotrace_error *gotrace_reader_error(const gotrace_reader *reader);

/** The warnings so far, in order of first appearance; NULL past the last. Their number is small:
 *  after a few of a kind, further ones only raise a count. */
GOTRACE_API const gotrace_warning *gotrace_reader_warning(const gotrace_reader *reader, size_t index);

/** Forget the input, source, state, error and warnings, to be fed a new trace. The options stay. */
GOTRACE_API void gotrace_reader_reset(gotrace_reader *reader);

#ifdef __cplusplus
}
#endif
#endif
