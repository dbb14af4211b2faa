#include "core/parts.h"

#include "core/thread.h"

#include <stdatomic.h>
#include <stdlib.h>

/* The tests build the command with smaller parts too. */
#ifndef LEAST_PART_SIZE
#define LEAST_PART_SIZE (1 << 20)
#endif

/* A part's result waits in memory, so a larger one is not read ahead. After some misses in a row, the trace
 * is damaged or not a runtime's. */
enum { MOST_PART_SIZE = 128 << 20, MOST_MISSES = 2 };

/* Some generations. */
struct span {
    size_t first, end;
    uint64_t size;
    gotrace_generation start;
    struct slot *slot; /* Once it is read, or given up. */
};

/* Holds a part from its start until it is joined. There are more than jobs, so that a job on a faster core
 * need not wait for the part before its own. */
struct slot {
    struct spare_reader spare;
    void *part;
    bool is_taken;
};

struct parts {
    struct reading *reading;
    const struct part_work *work;
    struct span *all;
    size_t count;
    atomic_bool is_over;
    size_t joined, misses; /* These belong to the job that `is_finishing`. */

    pthread_mutex_t lock;
    pthread_cond_t slot_freed;
    struct slot slots[MOST_SLOTS];
    size_t slot_count, taken, finished;
    bool is_finishing;
};

/* Of about `wanted` bytes, or with 0 the least. Returns false if no whole generation is left. */
static bool next_span(const struct reading *reading, struct span *span, uint64_t wanted)
{
    *span = (struct span){.first = span->end, .end = span->end};
    for (gotrace_generation next;
         gotrace_reader_generation(reading->reader, span->end, &next) == GOTRACE_OK &&
         (span->size < LEAST_PART_SIZE || span->size + next.size / 2 < wanted);
         span->end++) {
        span->start = span->size ? span->start : next;
        span->size += next.size;
    }
    return span->end > span->first;
}

bool has_parts(const struct reading *reading)
{
    struct span span = {0};
    /* A limit is for all of the command, and a part's need for memory is not that of the whole. */
    return !reading->options.max_memory && next_span(reading, &span, 0) && next_span(reading, &span, 0);
}

/* Returns false if the events end first, or are refused. */
static bool take_generations(const struct part_work *work, void *part, gotrace_reader *reader, size_t count)
{
    /* The most that a reader gives at once. Each call costs as much as some events. */
    _Alignas(64) gotrace_event events[256];
    for (size_t taken; count > 0; count -= events[taken - 1].type == GOTRACE_EV_END_OF_GENERATION)
        if (gotrace_reader_read(reader, events, COUNT(events), &taken) != GOTRACE_OK ||
            !work->take(work->context, part, events, taken))
            return false;
    return true;
}

static bool take_own(void *context, void *part, const gotrace_event *events, size_t count)
{
    const struct parts *parts = context;
    parts->reading->is_abandoned = !parts->work->take(parts->work->context, part, events, count);
    return !parts->reading->is_abandoned;
}

/* With the reading's own reader. Returns false if that is the end. */
static bool read_on(struct parts *parts, const struct span *span)
{
    struct reading *reading = parts->reading;
    size_t left = span->end - span->first;
    if (span->first == 0) {
        if (!reading_find_origin(reading) || !take_own(parts, NULL, reading->events, reading->count))
            return false;
        left -= reading->events[reading->count - 1].type == GOTRACE_EV_END_OF_GENERATION;
        reading->count = 0;
        gotrace_reader_want(reading->reader, parts->work->types, parts->work->type_count);
    }
    return take_generations(&(struct part_work){parts, .take = take_own}, NULL, reading->reader, left);
}

static void end_part(const struct part_work *work, void *part)
{
    if (part && work->end)
        work->end(work->context, part);
}

/* Returns NULL unless the whole part has been read. */
static void *read_part(const struct parts *parts, const struct span *span, struct slot *slot)
{
    const struct part_work *work = parts->work;
    struct spare_reader *spare = &slot->spare;
    if (parts->is_over || span->first == 0 || (span->size > MOST_PART_SIZE && !work->suits_large_parts) ||
        !spare_reader_prepare(spare, parts->reading))
        return NULL;
    gotrace_reader_want(spare->reader, work->types, work->type_count);
    void *part = gotrace_reader_start_part(spare->reader, &span->start) == GOTRACE_OK
                     ? work->begin(work->context, span->first, (size_t)(slot - parts->slots))
                     : NULL;
    if (!part || take_generations(work, part, spare->reader, span->end - span->first))
        return part;
    end_part(work, part);
    return NULL;
}

/* Returns false if no more parts are to be tried. */
static bool finish_part(struct parts *parts, const struct span *span, struct spare_reader *spare, void *part)
{
    const struct part_work *work = parts->work;
    if (!part || !gotrace_reader_join(parts->reading->reader, spare->reader) ||
        !work->join(work->context, part))
        return read_on(parts, span) && (span->first == 0 || ++parts->misses < MOST_MISSES);
    reading_swap_reader(parts->reading, spare);
    parts->joined++;
    parts->misses = 0;
    return true;
}

/* The caller holds the lock. The lowest free slot is the likeliest to have its memory already. */
static struct slot *take_slot(struct parts *parts)
{
    while (!parts->is_over && parts->taken < parts->count) {
        for (struct slot *slot = parts->slots; slot < parts->slots + parts->slot_count; slot++)
            if (!slot->is_taken) {
                slot->is_taken = true;
                return slot;
            }
        (void)pthread_cond_wait(&parts->slot_freed, &parts->lock);
    }
    return NULL;
}

/* Finishes the parts whose turn has come, unless another job is doing so. The caller holds the lock. */
static void finish_parts(struct parts *parts)
{
    if (parts->is_finishing)
        return;
    parts->is_finishing = true;
    for (struct slot *slot; parts->finished < parts->count && (slot = parts->all[parts->finished].slot);) {
        const struct span *span = &parts->all[parts->finished++];
        (void)pthread_mutex_unlock(&parts->lock);
        parts->is_over = parts->is_over || !finish_part(parts, span, &slot->spare, slot->part);
        end_part(parts->work, slot->part);
        (void)pthread_mutex_lock(&parts->lock);
        slot->is_taken = false;
        (void)pthread_cond_broadcast(&parts->slot_freed);
    }
    parts->is_finishing = false;
}

static void *run_job(void *context)
{
    struct parts *parts = context;
    (void)pthread_mutex_lock(&parts->lock);
    for (struct slot *slot; (slot = take_slot(parts)); finish_parts(parts)) {
        struct span *span = &parts->all[parts->taken++];
        (void)pthread_mutex_unlock(&parts->lock);
        slot->part = read_part(parts, span, slot);
        (void)pthread_mutex_lock(&parts->lock);
        span->slot = slot;
    }
    (void)pthread_mutex_unlock(&parts->lock);
    return NULL;
}

size_t run_parts(struct reading *reading, size_t jobs, const struct part_work *work)
{
    struct parts parts = {reading, work, .lock = PTHREAD_MUTEX_INITIALIZER,
                          .slot_freed = PTHREAD_COND_INITIALIZER, .slot_count = SLOTS_PER_JOB * jobs};
    /* Ever smaller parts let the jobs end together. */
    uint64_t left = work->suits_large_parts ? input_plain_size(reading->input) : 0;
    for (struct span span = {0}; next_span(reading, &span, left / parts.slot_count);
         left -= MIN(left, span.size)) {
        parts.all = must_resize(parts.all, parts.count + 1, sizeof span);
        parts.all[parts.count++] = span;
    }
    pthread_t threads[MOST_JOBS];
    jobs = MIN(jobs, parts.count);
    for (size_t i = 1; i < jobs; i++)
        threads[i] = must_start_thread(run_job, &parts);
    run_job(&parts);
    for (size_t i = 1; i < jobs; i++)
        (void)pthread_join(threads[i], NULL);
    for (size_t i = 0; i < parts.slot_count; i++)
        spare_reader_free(&parts.slots[i].spare);
    free(parts.all);
    reading_recount(reading);
    return parts.joined;
}
