/* The beginning and the end of a v1 trace. */
#include "writer/v1/state.h"

#include <stddef.h>

/* Of the batches that wait for the prologue. */
#define MOST_HELD (UINT64_C(2) << 20)
/* As the runtime's, a batch stays below 64 KiB unless a text takes it beyond. */
#define BATCH_SIZE (GT_V1_MAX_BATCH / 2 - GT_MOST_HEAD_SIZE)

static bool create(gotrace_writer *writer)
{
    gt_v1_writer *v1 = writer->v1 = gt_allocate(&writer->memory, sizeof *v1);
    if (!v1)
        return false;
    memset(v1, 0, sizeof *v1);
    gt_v1_forms_init(&v1->forms, writer->format);
    v1->most_held = (size_t)GT_MIN(writer->options.generation_size, MOST_HELD);
    v1->batch_size = GT_MIN(v1->most_held, BATCH_SIZE);
    gt_v1_leave_trace(writer);
    return true;
}

void gt_v1_leave_trace(gotrace_writer *writer)
{
    gt_v1_writer *v1 = writer->v1;
    if (!v1)
        return;
    GT_EACH (gt_v1_proc, proc, &v1->procs)
        gt_vector_free(&writer->memory, &proc->bytes);
    gt_vector_free(&writer->memory, &v1->no_proc.bytes);
    gt_vector_free(&writer->memory, &v1->samples.bytes);
    gt_vector_free(&writer->memory, &v1->held);
    gt_arena_rewind(&v1->listings);
    gt_v1_ids_clear(v1);
    memset(v1, 0, offsetof(gt_v1_writer, goroutines));
    v1->no_proc.id = GOTRACE_NONE;
    v1->author = &v1->samples;
    v1->seq = GT_V1_FIRST_SEQ;
}

void gt_v1_begin_trace(gotrace_writer *writer, uint64_t time)
{
    gt_model *model = &writer->model;
    if (!writer->v1 && !create(writer))
        return;
    gt_v1_writer *v1 = writer->v1;
    gt_begin_trace(writer);
    writer->author = NULL; /* It may have been freed. */
    /* The prologue and each proc's start take a nanosecond before the event. Go's tools dislike time 0. */
    const uint64_t lead = 1 + gt_model_threads(model)->count;
    writer->time = v1->start_time = time > lead ? time - lead : 1;
    v1->owes = writer->procs || gt_model_gc(model) == GT_GC_RUNNING;
    GT_EACH (const gt_goroutine, goroutine, gt_model_goroutines(model))
        if (goroutine->status != GT_GOROUTINE_GONE)
            gt_v1_list(writer, goroutine);
    /* Those with a goroutine come first, since only they can say what the others depend on. */
    GT_EACH (const gt_thread, thread, gt_model_threads(model))
        if (thread->goroutine && thread->goroutine->status == GOTRACE_GOROUTINE_RUNNING)
            gt_v1_follow_thread(writer, thread);
    GT_EACH (const gt_thread, thread, gt_model_threads(model))
        gt_v1_follow_thread(writer, thread);
}

/* The runtime ends a trace with the world stopped, and Go's viewer fails on a run or a range with no end. */
static void stop_the_world(gotrace_writer *writer)
{
    gt_v1_writer *v1 = writer->v1;
    if (v1->in_pause && !v1->in_pause->proc)
        gt_v1_run_on(writer, v1->first_started, v1->in_pause, GT_FIRST_SPARE_ID);
    gt_v1_proc *running = gt_v1_any_running(writer);
    gt_v1_state_gomaxprocs(writer, running);
    gt_v1_restate(writer, running);
    /* The viewer also needs some time to pass from GOMAXPROCS to the last event. */
    if (writer->time == v1->gomaxprocs_time) {
        writer->time++;
        if (!running->goroutine)
            gt_v1_put_gomaxprocs(writer, running, gt_v1_gomaxprocs(writer), 0);
    }
    if (v1->in_pause) {
        gt_v1_warn(writer, GT_V1_LOSS_OPEN_AT_END);
        gt_v1_end_pause(writer, v1->in_pause->proc);
    }
    if (v1->in_gc)
        gt_v1_warn(writer, GT_V1_LOSS_OPEN_AT_END);
    gt_v1_end_gc(writer, running);
    GT_EACH (gt_v1_proc, proc, &v1->procs) {
        for (int open = proc->sweeping + !!proc->goroutine; open; open--)
            gt_v1_warn(writer, GT_V1_LOSS_OPEN_AT_END);
        gt_v1_end_sweep(writer, proc, 0, 0);
        gt_v1_vacate(writer, proc);
    }
}

void gt_v1_finish(gotrace_writer *writer)
{
    if (!writer->under_way)
        gt_v1_begin_trace(writer, writer->stream_time);
    if (gt_writer_is_broken(writer))
        return;
    gt_v1_writer *v1 = writer->v1;
    stop_the_world(writer);
    if (!v1->has_prologue)
        gt_v1_put_prologue(writer);
    GT_EACH (gt_v1_proc, proc, &v1->procs)
        gt_v1_close_batch(writer, proc);
    gt_v1_close_batch(writer, &v1->no_proc);
    gt_v1_close_batch(writer, &v1->samples);
    gt_v1_put_tables(writer);
    gt_output_flush(writer);
    gt_v1_leave_trace(writer);
}

uint64_t gt_v1_most_to_finish(const gotrace_writer *writer)
{
    /* The header, the frequency, a spare proc, GOMAXPROCS, a GC cycle, a pause and their batches. */
    const uint64_t most_once = 640;
    /* Where batches are small, a record may need one of its own. */
    const uint64_t most_per_batch = writer->options.generation_size < BATCH_SIZE ? 32 : 1;
    const uint64_t most_per_listing = 40 + 2 * most_per_batch;
    const uint64_t most_per_proc_end = 64 + most_per_batch;
    const uint64_t most_per_proc_start = 128 + 4 * most_per_batch;
    const gt_model *model = &writer->model;
    if (writer->sink.kind == GT_SINK_NONE)
        return 0;
    if (writer->under_way)
        return most_once + most_per_listing * writer->v1->listing_count +
               most_per_proc_end * writer->v1->procs.count + 4 * (uint64_t)writer->interned.stacks.count;
    return most_once + most_per_listing * gt_model_goroutines(model)->count + writer->wait_stacks.size +
           (most_per_proc_start + most_per_proc_end) * gt_model_threads(model)->count;
}
