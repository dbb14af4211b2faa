/* Traces for testing consumers: a generator of valid but unusual ones, and a mutator that works on
 * events, so that its results get past a consumer's first varint.
 *
 * With one release of the library, the same arguments give the same bytes on every machine. */
#ifndef GOTRACE_SYNTH_H
#define GOTRACE_SYNTH_H

#include <gotrace/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Something that valid traces may hold and real ones seldom do, which the generator can be told to avoid.
 *  From release 1.1, as all about corners, and the options `avoid` and `flags`. */
typedef struct gotrace_corner {
    const char *name;                     /**< Such as "huge-proc-ids". */
    const char *description;              /**< A phrase in lower case. */
    uint64_t bit;                         /**< For `avoid`. Later releases keep the name and the bit. */
    uint32_t first_version, last_version; /**< The formats that show it; UINT32_MAX if it has no end. */
} gotrace_corner;

/** Avoiding these gives a trace that a real runtime might have written. */
#define GOTRACE_ALL_CORNERS UINT64_MAX

/** The corners in turn, from 0; then NULL. Results are static. */
GOTRACE_API const gotrace_corner *gotrace_corner_at(size_t index);

/** NULL if there is none of that name. */
GOTRACE_API const gotrace_corner *gotrace_corner_find(const char *name);

/** Write random records, which are lexically valid and no more, in place of a scheduler's run. */
#define GOTRACE_GENERATE_RECORDS UINT64_C(1)

typedef struct gotrace_generate_options {
    uint32_t size;    /**< sizeof this struct. */
    uint32_t version; /**< A format, or a Go release that writes it; by default the latest. */
    const gotrace_allocator *allocator; /**< By default malloc and free. */
    size_t max_memory;                  /**< Bytes held at once; by default 4 GiB. It needs a few MiB. */
    /** How many events to make up; by default 1000. Framing, tables and restated statuses come on top. */
    uint64_t events;
    uint64_t avoid; /**< The bits of corners. Each of the others is in about half of all traces. */
    uint64_t flags; /**< GOTRACE_GENERATE_RECORDS, or 0. */
} gotrace_generate_options;

/** Make up a trace from a seed, and hand it to `write` in pieces. It is one that Go's reader accepts:
 *  the run of a model scheduler, with every stable event type of its format and the corners that real
 *  programs seldom reach. Nothing is kept after the call.
 *  @retval GOTRACE_OK
 *  @retval GOTRACE_E_IO           `write` failed.
 *  @retval GOTRACE_E_UNSUPPORTED  There is no such format, or an option is of a later release.
 *  @retval GOTRACE_E_NO_MEMORY, GOTRACE_E_LIMIT, GOTRACE_E_MISUSE */
GOTRACE_API gotrace_status gotrace_generate(uint64_t seed, const gotrace_generate_options *options,
                                            gotrace_write_fn write, void *context);

/** As gotrace_generate, but a fuzzer's bytes make the choices, about ten of them for an event. Any bytes
 *  will do. The trace ends when they run out, if that is before `events`. */
GOTRACE_API gotrace_status gotrace_generate_from_bytes(const void *data, size_t size,
                                                       const gotrace_generate_options *options,
                                                       gotrace_write_fn write, void *context);

/** Change the trace in `data` by one edit: drop, repeat, swap, splice, insert or retype records, or set a
 *  number, text or stack to a boundary value. The result is lexically valid, of the same format, and
 *  differs from the source; it need not make sense. A damaged source, or one beyond `capacity`, loses its
 *  tail. What is no trace at all is replaced by a short one.
 *
 *  `data` holds `size` bytes and has room for `capacity`. Returns the new size; or 0, with `data` unchanged,
 *  if no trace fits or malloc refuses (it takes `capacity` and at most 1.5 MiB). This fits libFuzzer's hook:
 *
 *      size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
 *      {
 *          return gotrace_mutate(data, size, max_size, seed);
 *      } */
GOTRACE_API size_t gotrace_mutate(uint8_t *data, size_t size, size_t capacity, uint64_t seed);

#ifdef __cplusplus
}
#endif
#endif
