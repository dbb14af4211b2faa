/* Records into batches, and batches into the output. */
#include "writer/state.h"

#include "encoder/batch.h"

#include <string.h>

#define OUTPUT_SIZE 65536

void gt_output_flush(gotrace_writer *writer)
{
    if (!gt_writer_is_broken(writer))
        gt_sink_write(&writer->sink, writer->output.data, writer->output.size, &writer->failure);
    writer->output.size = 0;
}

void gt_output(gotrace_writer *writer, const void *data, size_t size)
{
    writer->calm_until = 0;
    if (size && !gt_writer_is_broken(writer))
        gt_vector_add(&writer->memory, &writer->output, data, size);
    if (writer->output.size >= OUTPUT_SIZE)
        gt_output_flush(writer);
}

/* Leaves a time at most 53 significant bits. */
static uint64_t exact_in_go(uint64_t time)
{
    return time >= GT_EXACT_IN_GO ? time >> 11 << 11 : time;
}

static void put_header(gotrace_writer *writer, unsigned type, const uint64_t *args, size_t size)
{
    uint8_t header[GT_MOST_BATCH_HEADER];
    gt_output(writer, header, (size_t)(gt_put_batch_header(header, writer->rows[type], args, size) - header));
}

void gt_batch_close(gotrace_writer *writer, gt_batch *batch)
{
    if (batch->bytes.size == 0)
        return;
    const uint64_t args[GOTRACE_MAX_ARGS] = {
        writer->generation, batch->thread ? batch->thread->node.id : GOTRACE_NONE, batch->base};
    put_header(writer, GOTRACE_EV_EVENT_BATCH, args, batch->bytes.size);
    gt_output(writer, batch->bytes.data, batch->bytes.size);
    writer->pending -= GT_MOST_BATCH_HEADER + batch->bytes.size;
    batch->bytes.size = 0;
}

bool gt_batch_make_room(gotrace_writer *writer, gt_batch *batch, unsigned type, size_t size)
{
    const size_t least_capacity = 128;
    if (!gt_batch_has_room(batch->bytes.size, size) || writer->time - batch->time >= GT_EXACT_IN_GO)
        gt_batch_close(writer, batch);
    /* Capacities are powers of two, so a thread's batch is full when its vector is. */
    size_t capacity = least_capacity;
    while (capacity < GT_MAX(batch->bytes.size, 1) + size)
        capacity *= 2;
    if (gt_writer_is_broken(writer) ||
        !gt_vector_reserve(&writer->memory, &batch->bytes, capacity - batch->bytes.size))
        return false;
    if (batch->bytes.size == 0) {
        batch->base = batch->time = exact_in_go(writer->time);
        unsigned marker = gt_section_marker(writer->format, gt_v2_rows[type].section);
        *(uint8_t *)batch->bytes.data = (uint8_t)marker;
        batch->bytes.size = marker ? 1 : 0;
        writer->pending += GT_MOST_BATCH_HEADER + batch->bytes.size;
    }
    return true;
}

gt_batch *gt_batch_for_event(gotrace_writer *writer, gt_thread *thread)
{
    gt_batch *batch = thread->owner;
    if (!batch) {
        if (!(batch = gt_arena_take(&writer->memory, &writer->generation_memory, sizeof *batch)))
            return NULL;
        *batch = (gt_batch){.thread = thread};
        *(writer->last_batch ? &writer->last_batch->next : &writer->first_batch) = batch;
        thread->owner = writer->last_batch = batch;
    }
    return gt_batch_make_room(writer, batch, GOTRACE_EV_GO_START, GT_MOST_RECORD) ? batch : NULL;
}

void gt_batches_drop(gotrace_writer *writer)
{
    for (gt_batch *batch = writer->first_batch; batch; batch = batch->next) {
        batch->thread->owner = NULL;
        gt_vector_free(&writer->memory, &batch->bytes);
    }
    writer->first_batch = writer->last_batch = NULL;
    writer->samples.bytes.size = writer->table.bytes.size = 0;
    writer->pending = 0;
    gt_arena_rewind(&writer->generation_memory);
}

void gt_put_record(gotrace_writer *writer, gt_batch *batch, unsigned type, const uint64_t *args,
                   size_t arg_count, gotrace_text data)
{
    if (!gt_batch_make_room(writer, batch, type, GT_MOST_RECORD + data.size))
        return;
    uint8_t *start = (uint8_t *)batch->bytes.data + batch->bytes.size;
    uint8_t *at = start;
    *at++ = (uint8_t)type;
    for (size_t i = 0; i < arg_count; i++)
        at = gt_varint_put(at, args[i]);
    if (data.size)
        memcpy(at, data.data, data.size);
    size_t size = (size_t)(at - start) + data.size;
    batch->bytes.size += size;
    writer->pending += size;
}

void gt_put_latest(gotrace_writer *writer, gt_thread *thread, unsigned type, const uint64_t *args)
{
    uint64_t own[GOTRACE_MAX_ARGS] = {0};
    const gt_row *row = writer->rows[type];
    if (row != &gt_v2_rows[type]) {
        gt_row_convert_args(&gt_v2_rows[type], args, row, own);
        args = own;
    }
    gt_put_event(writer, thread, type, args, (gt_signature){.count = row->schema.arg_count});
}

void gt_put_experiment(gotrace_writer *writer, const gotrace_event *event)
{
    const uint64_t args[GOTRACE_MAX_ARGS] = {event->args[0], writer->generation, event->thread, writer->time};
    put_header(writer, event->type, args, event->data_size);
    gt_output(writer, event->data, event->data_size);
}
