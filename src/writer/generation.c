/* The opening and closing of generations, in the order that the runtime writes them. */
#include "writer/state.h"

#include "generation/clock.h"

static void put_clock(gotrace_writer *writer)
{
    const gotrace_text none = {NULL, 0};
    const uint64_t frequency = GT_NS_PER_SECOND;
    gt_batch *batch = &writer->table;
    gt_put_record(writer, batch, GOTRACE_EV_FREQUENCY, &frequency, 1, none);
    if (writer->format->has_sync) {
        /* A stream with no clocks of its own has them at zero, so its wall clock counts from 1970. */
        gt_snapshot_move(writer->clocks, writer->clocks_time, writer->time);
        writer->clocks_time = writer->time;
        writer->clocks[0] = writer->time - batch->base;
        gt_put_record(writer, batch, GOTRACE_EV_CLOCK_SNAPSHOT, writer->clocks,
                      gt_v2_rows[GOTRACE_EV_CLOCK_SNAPSHOT].schema.arg_count, none);
    }
    gt_batch_close(writer, batch);
}

void gt_begin_trace(gotrace_writer *writer)
{
    uint8_t header[GOTRACE_HEADER_SIZE];
    gt_format_header(writer->format, header);
    gt_output(writer, header, writer->generations_before ? 0 : sizeof header);
    writer->under_way = true;
    writer->owes_procs = writer->procs != 0;
    writer->generation = writer->generations_before;
    gt_model_begin_trace(&writer->model);
    gt_drop_unused_wait_stacks(writer);
}

/* Between traces the model is in an opening, as the next trace will be. */
void gt_leave_trace(gotrace_writer *writer)
{
    gt_batches_drop(writer);
    gt_interned_clear(&writer->interned);
    writer->output.size = 0;
    writer->unstated = 0;
    writer->under_way = writer->in_generation = writer->is_calm = false;
    writer->calm_until = 0;
    gt_model_begin_opening(&writer->model);
}

void gt_open_generation(gotrace_writer *writer, uint64_t time)
{
    gt_model_next_generation(&writer->model);
    if (!writer->under_way) {
        gt_begin_trace(writer);
        writer->began_with_clocks = writer->has_clocks;
        writer->first_time = time;
    }
    writer->generation++;
    writer->generation_start = writer->sink.written + writer->output.size;
    writer->generation_events = 0;
    writer->in_generation = true;
    /* The statuses come just before the event, where there is room, and Go's tools dislike time 0. */
    uint64_t lead = GT_MIN(time, writer->owes_procs ? 2U : 1U);
    writer->time = GT_MAX(writer->time + 1, time - lead);
    writer->author = NULL;
    if (writer->format->has_sync)
        put_clock(writer);
    gt_restate_threads(writer);
    if (gt_model_is_opening(&writer->model))
        gt_restate_the_rest(writer);
    /* This comes later than all else, since from then on Go's viewer wants a proc for each Active event. */
    writer->time += writer->owes_procs;
    gt_restate_procs(writer);
}

void gt_close_generation(gotrace_writer *writer)
{
    if (writer->unstated)
        writer->time++;
    gt_restate_the_rest(writer);
    for (gt_batch *batch = writer->first_batch; batch; batch = batch->next)
        gt_batch_close(writer, batch);
    gt_batch_close(writer, &writer->samples);
    if (!writer->format->has_sync)
        put_clock(writer);
    gt_put_tables(writer);
    const uint8_t end = GOTRACE_EV_END_OF_GENERATION;
    gt_output(writer, &end, writer->format->ends_generations ? 1 : 0);
    gt_output_flush(writer);
    gt_batches_drop(writer);
    gt_interned_clear(&writer->interned);
    gt_drop_unused_wait_stacks(writer);
    writer->in_generation = false;
}

bool gt_generation_may_end(const gotrace_writer *writer)
{
    const uint64_t negligible = 256;
    const gt_model *model = &writer->model;
    uint64_t statuses = (uint64_t)gt_model_goroutines(model)->count + gt_model_procs(model)->count +
                        gt_model_threads(model)->count;
    return statuses <= negligible + 2 * writer->generation_events;
}
