/* The decoder: bytes to events, in file order, in the caller's memory.
 *
 * It checks all that can be known lexically, and nothing about the scheduler. Its events know their
 * ticks, and their thread (v2) or proc (v1); a CPU sample knows what it says itself.
 *
 * Pull:                                           Push:
 *     gotrace_decoder_from_fd(dec, fd);               gotrace_decoder_feed(dec, chunk, size);
 *     while (gotrace_decoder_next(dec, &ev) ==        while (gotrace_decoder_next(dec, &ev) == GOTRACE_OK)
 *            GOTRACE_OK)                                  use(&ev);
 *         use(&ev);                                   ...and after the last chunk, finish and loop again.
 *
 * However the input is split, the events and the error are the same. */
#ifndef GOTRACE_DECODER_H
#define GOTRACE_DECODER_H

#include <gotrace/event.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gotrace_decoder gotrace_decoder;

/** The code that decodes. All paths give the same results. */
typedef enum gotrace_path {
    GOTRACE_PATH_FASTEST = 0, /**< The best that this processor runs. */
    GOTRACE_PATH_PORTABLE = 1,
    GOTRACE_PATH_AVX2 = 2,
    GOTRACE_PATH_AVX512 = 3 /**< With VBMI2, as from Ice Lake and Zen 4. From release 1.1. */
} gotrace_path;

typedef struct gotrace_decoder_options {
    uint32_t size; /**< sizeof this struct. */
    uint32_t path; /**< A gotrace_path. */
    /** The longest record, in bytes: from 128 to 1 GiB, by default 1 MiB. Real records are below 66,000. */
    uint64_t max_record_size;
} gotrace_decoder_options;

/** The bytes that a decoder needs (about 120 KiB more than the record limit), or 0 for invalid options. */
GOTRACE_API size_t gotrace_decoder_size(const gotrace_decoder_options *options);

/** Make a decoder in `memory`, of any alignment. It lives there, cannot be moved and needs no cleanup.
 *  @retval GOTRACE_OK             `*decoder` is ready to be fed or given a source.
 *  @retval GOTRACE_E_UNSUPPORTED  This processor cannot run the path, or an option is of a later release.
 *  @retval GOTRACE_E_MISUSE       An option is out of range, or `size` is too small. */
GOTRACE_API gotrace_status gotrace_decoder_init(gotrace_decoder **decoder, void *memory, size_t size,
                                                const gotrace_decoder_options *options);

/** Start a new trace, pulled from a source that must outlast the decoding. Each of these resets first.
 *  The file descriptor must be blocking, and stays the caller's to close. */
GOTRACE_API void gotrace_decoder_from_memory(gotrace_decoder *decoder, const void *data, size_t size);
GOTRACE_API void gotrace_decoder_from_fd(gotrace_decoder *decoder, int fd);
GOTRACE_API void gotrace_decoder_from_callback(gotrace_decoder *decoder, gotrace_read_fn read, void *context);

/** Lend the next chunk of input, until a call returns GOTRACE_NEED_INPUT.
 *  @retval GOTRACE_E_MISUSE  The last chunk is not used up, input is finished, or there is a source.
 *                            Nothing changes, not even the error. */
GOTRACE_API gotrace_status gotrace_decoder_feed(gotrace_decoder *decoder, const void *data, size_t size);

/** Say that no more input comes after what was fed. */
GOTRACE_API void gotrace_decoder_finish(gotrace_decoder *decoder);

/** Decode one event. Its pointers last until the next call that takes events or input, or resets.
 *  @retval GOTRACE_OK          `*event` is filled.
 *  @retval GOTRACE_NEED_INPUT  Feed or finish. Never with a source.
 *  @retval GOTRACE_END         There are no more events.
 *  @retval <0                  See gotrace_decoder_error. It repeats until a reset or resync. */
GOTRACE_API gotrace_status gotrace_decoder_next(gotrace_decoder *decoder, gotrace_event *event);

/** Decode up to `capacity` events (at least 1), which is faster; some 64 at a time suit the cache. Results
 * are those of gotrace_decoder_next: with GOTRACE_OK `*count` is at least 1, otherwise it is 0. */
GOTRACE_API gotrace_status gotrace_decoder_read(gotrace_decoder *decoder, gotrace_event *events,
                                                size_t capacity, size_t *count);

/** Learn the format's version from the header alone, taking no event. Results are those of
 *  gotrace_decoder_next, but once the header is read it is always GOTRACE_OK. */
GOTRACE_API gotrace_status gotrace_decoder_version(gotrace_decoder *decoder, unsigned *version);

/** The offset of the first byte that is not decoded yet. */
GOTRACE_API uint64_t gotrace_decoder_offset(const gotrace_decoder *decoder);

/** The latest failure; never NULL. */
GOTRACE_API const gotrace_error *gotrace_decoder_error(const gotrace_decoder *decoder);

/** Go on after a bad record: clear the error, and skip input up to the next plausible batch, or the end.
 *  @retval GOTRACE_E_MISUSE  There is no such error: nothing failed, or the header or I/O did. */
GOTRACE_API gotrace_status gotrace_decoder_resync(gotrace_decoder *decoder);

/** Forget the input, source and error, to be fed a new trace. The options stay. */
GOTRACE_API void gotrace_decoder_reset(gotrace_decoder *decoder);

#ifdef __cplusplus
}
#endif
#endif
