#include "core/pipeline.h"

#include "core/map.h"
#include "core/thread.h"
#include "core/turns.h"

#include <stdlib.h>
#include <string.h>

/* A block fits the second-level cache. */
enum { BLOCK_EVENTS = 4096, MOST_COPIED_BYTES = 1 << 20 };

struct pipeline {
    struct reading *reading;
    uint64_t until;
    block_fn *work;
    void *context;
    struct job *jobs[MOST_JOBS];
    size_t job_count, started;
    uint64_t blocks_read;
    bool is_exhausted;
    atomic_bool is_abandoned;
    _Atomic uint64_t tickets;
    struct turns to_read, to_finish[2]; /* By tickets, and by a block's number. */
};

struct job {
    struct block block; /* First, so that a block leads here. */
    struct pipeline *pipeline;
    pthread_t thread;
    uint64_t number; /* Of the block. */
    size_t turns_ended;
    struct own_memory memory;
    gt_arena copies;
    size_t copied_bytes;
    size_t resolved_count;
    _Alignas(64) gotrace_event events[BLOCK_EVENTS];
    gotrace_resolved resolved[BLOCK_EVENTS];
};

bool block_await_turn(const struct block *block)
{
    const struct job *job = (const struct job *)block;
    await_turn(&job->pipeline->to_finish[job->turns_ended], job->number);
    return !job->pipeline->is_abandoned;
}

void block_end_turn(const struct block *block)
{
    struct job *job = ((const struct job *)block)->pipeline->jobs[block->job];
    end_turn(&job->pipeline->to_finish[job->turns_ended++]);
}

static void *keep_bytes(struct job *job, const void *bytes, size_t size)
{
    job->copied_bytes += size;
    return must_have(gt_arena_copy(&job->memory.memory, &job->copies, bytes, size));
}

static void keep_all(struct job *job, gotrace_event *event, gotrace_resolved *resolved)
{
    event->data = event->data ? keep_bytes(job, event->data, event->data_size) : NULL;
    for (size_t slot = 0; event->resolved && slot < COUNT(resolved->texts); slot++) {
        gotrace_stack *stack = &resolved->stacks[slot];
        resolved->texts[slot].data = keep_bytes(job, resolved->texts[slot].data, resolved->texts[slot].size);
        if (!stack->digest)
            stack->frames = keep_bytes(job, stack->frames, stack->count * sizeof *stack->frames);
    }
}

/* Copies what some events borrow for less than their generation. Which of them borrow cannot be predicted,
 * so they are picked without a branch. */
static void keep(struct job *job, gotrace_event *events, size_t count)
{
    uint8_t borrowers[EVENTS_AT_ONCE] = {0};
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        borrowers[found] = (uint8_t)i;
        found += ((uintptr_t)events[i].resolved | (uintptr_t)events[i].data) != 0;
    }
    gotrace_resolved *copy = &job->resolved[job->resolved_count];
    job->resolved_count += found;
    for (size_t i = 0; i < found; i++, copy++) {
        gotrace_event *event = &events[borrowers[i]];
        const gotrace_resolved *lent = event->resolved;
        if (lent) {
            *copy = *lent;
            event->resolved = copy;
        }
        if (!lent || event->data || event->type == GOTRACE_EV_USER_LOG || (event->flags & GOTRACE_INVENTED) ||
            lent->stacks[1].count > lent->stacks[1].digest || lent->stacks[0].count > lent->stacks[0].digest)
            keep_all(job, event, copy);
    }
}

/* Returns whether the block ends a generation. */
static bool read_block(struct job *job)
{
    struct pipeline *pipeline = job->pipeline;
    bool ends_generation = false;
    job->block.count = job->resolved_count = job->copied_bytes = 0;
    job->number = pipeline->blocks_read++;
    gt_arena_rewind(&job->copies);
    pipeline->is_exhausted |= pipeline->is_abandoned;
    while (!pipeline->is_exhausted && !ends_generation && job->copied_bytes < MOST_COPIED_BYTES &&
           job->block.count + EVENTS_AT_ONCE <= BLOCK_EVENTS) {
        gotrace_event *events = &job->events[job->block.count];
        size_t count = reading_take(pipeline->reading, events, pipeline->until);
        keep(job, events, count);
        job->block.count += count;
        pipeline->is_exhausted = count == 0;
        ends_generation = count > 0 && events[count - 1].type == GOTRACE_EV_END_OF_GENERATION;
    }
    return ends_generation;
}

static void finish_block(struct job *job)
{
    struct pipeline *pipeline = job->pipeline;
    job->turns_ended = 0;
    if (job->block.count > 0 && !pipeline->work(pipeline->context, &job->block))
        pipeline->is_abandoned = true;
    while (job->turns_ended < COUNT(pipeline->to_finish)) {
        (void)block_await_turn(&job->block);
        block_end_turn(&job->block);
    }
}

static struct job *add_job(struct pipeline *pipeline)
{
    struct job *job = must_have(aligned_alloc(_Alignof(struct job), sizeof *job));
    memset(job, 0, offsetof(struct job, events));
    job->block = (struct block){job->events, 0, pipeline->started};
    job->pipeline = pipeline;
    own_memory_init(&job->memory);
    return pipeline->jobs[pipeline->started++] = job;
}

static void *run_job(void *context)
{
    struct job *job = context;
    struct pipeline *pipeline = job->pipeline;
    for (bool is_last = false; !is_last;) {
        await_turn(&pipeline->to_read, pipeline->tickets++);
        /* Frames last only until the next generation is read. So small generations stay on one thread. */
        while (read_block(job))
            finish_block(job);
        is_last = pipeline->is_exhausted;
        if (!is_last && pipeline->started < pipeline->job_count) {
            struct job *next = add_job(pipeline);
            next->thread = must_start_thread(run_job, next);
        }
        end_turn(&pipeline->to_read);
        finish_block(job);
    }
    return NULL;
}

void pipeline_run(struct reading *reading, uint64_t until, size_t jobs, block_fn *work, void *context)
{
    struct pipeline pipeline = {.reading = reading,
                                .until = until,
                                .work = work,
                                .context = context,
                                .job_count = jobs,
                                .to_read = NEW_TURNS,
                                .to_finish = {NEW_TURNS, NEW_TURNS}};
    run_job(add_job(&pipeline));
    for (size_t i = 0; i < pipeline.started; i++) {
        if (i > 0)
            (void)pthread_join(pipeline.jobs[i]->thread, NULL);
        gt_memory_end(pipeline.jobs[i]->memory.memory);
        free(pipeline.jobs[i]);
    }
    reading->is_abandoned = pipeline.is_abandoned;
}
