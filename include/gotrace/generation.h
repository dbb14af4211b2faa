/* Generations: the stretches of a v2 trace, of about a second each, that have tables and statuses of their
 * own. A reader lists them and can start at one; see reader.h. */
#ifndef GOTRACE_GENERATION_H
#define GOTRACE_GENERATION_H

#include <gotrace/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Where a generation lies. It never grows. From release 1.1, as all here. */
typedef struct gotrace_generation {
    uint64_t number; /**< As its batches give it. */
    uint64_t offset; /**< Of its first batch in the trace. */
    uint64_t size;   /**< Bytes, up to the next one's offset. */
    uint64_t time;   /**< When its earliest batch starts, on the clock of gotrace_event.time. */
} gotrace_generation;

/** The number of the generation that a batch belongs to, from the bytes that it starts with; or 0 if they are
 *  no header of a v2 batch. The runtime writes one batch at a time, so this tells where generations change.
 */
GOTRACE_API uint64_t gotrace_generation_of_batch(const void *data, size_t size);

#ifdef __cplusplus
}
#endif
#endif
