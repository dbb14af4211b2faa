/* The writer: ordered events with plain texts and frames, to a trace that Go's reader accepts.
 *
 * It interns strings and stacks, numbers sequences, restates goroutines and procs in each generation,
 * and splits batches and generations. It takes what the reader yields, or events built for the latest
 * format. Of an event it reads the type, the fields, `time`, `thread` and GOTRACE_OPENING; texts and
 * stacks come from `resolved` (NULL for none). It ignores their ids, `dt`, `seq`, `proc` and
 * `goroutine`, except that a CPUSample is placed by its context.
 *
 * A stream introduces each proc by ProcStatus, and each goroutine by its creation or, before the first
 * generation ends, by GoStatus. Times must not decrease. Where the thread changes and the time does
 * not, the later event is written 1 ns later, since times alone keep the order in a file.
 *
 * From release 1.1 it also writes the v1 formats, which have no generations and follow procs, not threads.
 * Such a trace can be read only once it is finished, since its tables come last. docs/formats.md lists what
 * they cannot hold. */
#ifndef GOTRACE_WRITER_H
#define GOTRACE_WRITER_H

#include <gotrace/event.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gotrace_writer gotrace_writer;

typedef struct gotrace_writer_options {
    uint32_t size;    /**< sizeof this struct. */
    uint32_t version; /**< A format, or a Go release that writes it; by default the latest. */
    const gotrace_allocator *allocator; /**< Copied; by default malloc and free. */
    size_t max_memory;                  /**< Bytes held at once; by default 4 GiB. */
    /** A generation ends once it holds this many bytes (by default 4 MiB), or at an EndOfGeneration. It
     *  runs on through a pause, through events marked GOTRACE_OPENING, and while it is so short that
     *  restating every goroutine would outweigh it. In v1 it bounds the bytes, at most 2 MiB, that wait for
     *  the list of goroutines with which the trace opens. */
    uint64_t generation_size;
} gotrace_writer_options;

/** Make a writer. Give it an output before the first event.
 *  @retval GOTRACE_OK             `*writer` is the caller's to destroy. Otherwise it is NULL.
 *  @retval GOTRACE_E_UNSUPPORTED  There is no such format, or an option is of a later release.
 *  @retval GOTRACE_E_NO_MEMORY, GOTRACE_E_LIMIT, GOTRACE_E_MISUSE */
GOTRACE_API gotrace_status gotrace_writer_create(gotrace_writer **writer,
                                                 const gotrace_writer_options *options);

/** Free a writer, without finishing its trace. NULL is allowed. */
GOTRACE_API void gotrace_writer_destroy(gotrace_writer *writer);

/** Set the output of the next trace; it must outlast that. Unlike the encoder's, these do not reset: after a
 *  finish the new trace carries on where the last one stopped, and opens alone. An unfinished trace is
 *  abandoned. The file descriptor stays the caller's to close. Filling the memory is GOTRACE_E_IO. */
GOTRACE_API void gotrace_writer_to_memory(gotrace_writer *writer, void *memory, size_t size);
GOTRACE_API void gotrace_writer_to_fd(gotrace_writer *writer, int fd);
GOTRACE_API void gotrace_writer_to_callback(gotrace_writer *writer, gotrace_write_fn write, void *context);

/** Write an event. Nothing of it is borrowed. What the format cannot hold becomes a warning.
 *  @retval GOTRACE_OK
 *  @retval GOTRACE_E_MISUSE  The event is impossible here, or there is no output; gotrace_writer_error
 *                            says why. The event is left out and the writer stays usable.
 *  @retval <0                Any other failure repeats until a reset. */
GOTRACE_API gotrace_status gotrace_writer_emit(gotrace_writer *writer, const gotrace_event *event);

/** Emit `count` events in turn, which is faster. It stops at the first whose result is not GOTRACE_OK, and
 *  returns that. `*taken` is the number before it. From release 1.1. */
GOTRACE_API gotrace_status gotrace_writer_write(gotrace_writer *writer, const gotrace_event *events,
                                                size_t count, size_t *taken);

/** Follow an event without writing it, to start in the middle of a stream: the trace will open with
 *  goroutines and their stacks, procs, GC and ranges as they stand at its first event. Allowed only while no
 *  trace is under way. Results are those of gotrace_writer_emit. */
GOTRACE_API gotrace_status gotrace_writer_skip(gotrace_writer *writer, const gotrace_event *event);

/** Write a part of a v2 trace, from the events of a reader that starts at generation `index`; see
 *  gotrace_reader_start_part. Call it before the first event. Only part 0 has a header. No generation is then
 *  split for its size. From release 1.1, as the next.
 *  @retval GOTRACE_E_MISUSE  The writer has taken an event, or its format is v1.
 *  @retval GOTRACE_E_NO_MEMORY, GOTRACE_E_LIMIT */
GOTRACE_API gotrace_status gotrace_writer_start_part(gotrace_writer *writer, size_t index);

/** Check that what `after` has written can follow what `before` has. Both write one format, to a callback or
 *  a file descriptor, and have just taken an EndOfGeneration; `before` does not change. With true, append the
 *  bytes of `after` to the output of `before`: `after` goes on behind them, with the warnings of both. With
 *  false, discard `after` and its bytes, and give their events to `before`. */
GOTRACE_API bool gotrace_writer_join(const gotrace_writer *before, gotrace_writer *after);

/** End the trace and write out all of it. With no event emitted, it holds only the stream's state.
 *  Results are those of gotrace_writer_emit. */
GOTRACE_API gotrace_status gotrace_writer_finish(gotrace_writer *writer);

/** The size of the trace in bytes: exact after a finish, and before it an upper bound for finishing now.
 *  Finishing after one more event adds at most 512 bytes, its texts and data, and 40 bytes a frame. */
GOTRACE_API uint64_t gotrace_writer_offset(const gotrace_writer *writer);

/** The latest failure; never NULL. For a refused event, the offset is the event's own. */
GOTRACE_API const gotrace_error *gotrace_writer_error(const gotrace_writer *writer);

/** The warnings so far, as gotrace_reader_warning gives them; NULL past the last. */
GOTRACE_API const gotrace_warning *gotrace_writer_warning(const gotrace_writer *writer, size_t index);

/** Forget the output, the stream, the error and the warnings. The options stay. */
GOTRACE_API void gotrace_writer_reset(gotrace_writer *writer);

#ifdef __cplusplus
}
#endif
#endif
