/* The reader's public face. */
#include "reader/reader.h"

#include "common/options.h"

#include <stddef.h>
#include <string.h>

#define DEFAULT_MAX_THREADS (UINT64_C(1) << 22) /* as many as Linux has ids for */
#define DEFAULT_MAX_PROCS (UINT64_C(1) << 16)

static void start_afresh(gotrace_reader *reader)
{
    size_t state_size = offsetof(gotrace_reader, options) - offsetof(gotrace_reader, queue.next);
    memset((char *)reader + offsetof(gotrace_reader, queue.next), 0, state_size);
    reader->flags = GOTRACE_KNOWS_TICKS | GOTRACE_KNOWS_TIME | GOTRACE_KNOWS_THREAD | GOTRACE_KNOWS_PROC |
                    GOTRACE_KNOWS_GOROUTINE | GOTRACE_OPENING;
    gt_merge_init(&reader->merge, &reader->memory);
    gt_model_init(&reader->model, &reader->memory, reader->options.max_threads, reader->options.max_procs);
    gt_tables_init(&reader->tables, &reader->memory);
    gt_census_init(&reader->census, &reader->memory);
    gt_census_init(&reader->proc_census, &reader->memory);
    for (size_t i = 0; i < GT_COUNT(reader->batches_seen); i++)
        gt_map_init(&reader->batches_seen[i], &reader->memory, sizeof(gt_node));
    gt_map_init(&reader->renumbered_procs, &reader->memory, sizeof(gt_renumbered_proc));
    gt_failure_clear(&reader->failure);
    reader->warnings.count = 0;
}

static void free_state(gotrace_reader *reader)
{
    gt_v1_free(reader);
    for (size_t i = 0; i < GT_COUNT(reader->batches_seen); i++)
        gt_map_free(&reader->batches_seen[i]);
    gt_map_free(&reader->census);
    gt_map_free(&reader->proc_census);
    gt_map_free(&reader->renumbered_procs);
    gt_merge_free(&reader->merge);
    gt_model_free(&reader->model);
    gt_tables_free(&reader->tables, &reader->memory);
    gt_vector_free(&reader->memory, &reader->asides.entries);
    gt_arena_free(&reader->memory, &reader->generation_memory);
    gt_arena_free(&reader->memory, &reader->queue.scratch);
}

gotrace_status gotrace_reader_create(gotrace_reader **reader, const gotrace_reader_options *options)
{
    gotrace_reader_options settled;
    *reader = NULL;
    gotrace_status status = gt_options_copy(&settled, sizeof settled, options);
    if (status != GOTRACE_OK)
        return status;
    settled.max_threads = settled.max_threads ? settled.max_threads : DEFAULT_MAX_THREADS;
    settled.max_procs = settled.max_procs ? settled.max_procs : DEFAULT_MAX_PROCS;
    gotrace_decoder_options decoding = {.size = sizeof decoding, .max_record_size = settled.max_record_size};
    size_t decoder_size = gotrace_decoder_size(&decoding);
    if (settled.mode > GOTRACE_MODE_SALVAGE)
        return GOTRACE_E_UNSUPPORTED;
    if (!decoder_size || settled.frequency > INT64_MAX || settled.override_frequency > INT64_MAX)
        return GOTRACE_E_MISUSE;

    gt_memory memory;
    gotrace_reader *made = gt_memory_begin(&memory, settled.allocator, settled.max_memory,
                                           (uint64_t)sizeof *made + decoder_size, &status);
    if (!made)
        return status;
    made->size = sizeof *made + decoder_size;
    made->options = settled;
    made->memory = memory;
    made->memory.failure = &made->failure;
    made->memory.offset = &made->offset;
    gotrace_decoder_init(&made->decoder, made + 1, decoder_size, &decoding);
    start_afresh(made);
    *reader = made;
    return GOTRACE_OK;
}

void gotrace_reader_destroy(gotrace_reader *reader)
{
    if (!reader)
        return;
    free_state(reader);
    gt_memory memory = reader->memory;
    gt_release(&memory, reader, reader->size);
}

void gotrace_reader_reset(gotrace_reader *reader)
{
    free_state(reader);
    start_afresh(reader);
    gotrace_decoder_reset(reader->decoder);
}

static void start_pulling(gotrace_reader *reader, gt_source source)
{
    gotrace_reader_reset(reader);
    reader->decoder->input.source = source;
}

void gotrace_reader_from_memory(gotrace_reader *reader, const void *data, size_t size)
{
    start_pulling(reader, gt_source_of_memory(data, size));
}

void gotrace_reader_from_fd(gotrace_reader *reader, int fd)
{
    start_pulling(reader, gt_source_of_fd(fd));
}

void gotrace_reader_from_callback(gotrace_reader *reader, gotrace_read_fn read, gotrace_seek_fn seek,
                                  void *context)
{
    start_pulling(reader, gt_source_of_callback(read, seek, context));
}

gotrace_status gotrace_reader_feed(gotrace_reader *reader, const void *data, size_t size)
{
    return gotrace_decoder_feed(reader->decoder, data, size);
}

void gotrace_reader_finish(gotrace_reader *reader)
{
    gotrace_decoder_finish(reader->decoder);
}

gotrace_status gotrace_reader_version(gotrace_reader *reader, unsigned *version)
{
    gotrace_status status = gotrace_decoder_version(reader->decoder, version);
    return status < 0 ? gt_fail_as(&reader->failure, gotrace_decoder_error(reader->decoder)) : status;
}

/* Takes one step towards events in the queue. */
static gotrace_status step(gotrace_reader *reader)
{
    gotrace_status status = GOTRACE_END;
    unsigned version;
    switch (reader->stage) {
    case GT_STARTING:
        if ((status = gotrace_reader_version(reader, &version)) == GOTRACE_OK) {
            reader->format = gt_format_of(gotrace_format_find(version));
            reader->stage = GT_LOADING;
        }
        break;
    case GT_LOADING:
        status = reader->format->format.family == 1 ? gt_v1_index(reader) : gt_v2_load(reader);
        if (status == GOTRACE_OK)
            gt_begin_ordering(reader);
        if (status == GOTRACE_END)
            reader->stage = GT_ENDED;
        break;
    case GT_ORDERING:
        status = GOTRACE_OK;
        (reader->v1 ? gt_v1_order : gt_v2_order)(reader);
        break;
    case GT_ENDED:
        break;
    }
    return status;
}

/* A failure waits until the events before it have been taken. */
GT_NOINLINE static gotrace_status refill(gotrace_reader *reader)
{
    gt_queue *queue = &reader->queue;
    queue->next = queue->count = 0;
    gt_arena_rewind(&queue->scratch);
    gotrace_status status = GOTRACE_OK;
    while (queue->count == 0 && status == GOTRACE_OK && !gt_has_failed(reader))
        status = step(reader);
    return queue->count ? GOTRACE_OK : gt_has_failed(reader) ? reader->failure.error.status : status;
}

gotrace_status gotrace_reader_next(gotrace_reader *reader, gotrace_event *event)
{
    gt_queue *queue = &reader->queue;
    gotrace_status status = queue->next == queue->count ? refill(reader) : GOTRACE_OK;
    if (status == GOTRACE_OK)
        *event = queue->events[queue->next++];
    return status;
}

gotrace_status gotrace_reader_read(gotrace_reader *reader, gotrace_event *events, size_t capacity,
                                   size_t *count)
{
    gt_queue *queue = &reader->queue;
    *count = 0;
    if (capacity == 0)
        return GOTRACE_E_MISUSE;
    if (queue->next == queue->count && reader->stage == GT_ORDERING && !reader->v1 &&
        !gt_has_failed(reader) &&
        (*count = gt_v2_take_plainly(reader, events, queue->resolved, GT_MIN(capacity, GT_QUEUE_SIZE))))
        return GOTRACE_OK;
    gotrace_status status = queue->next == queue->count ? refill(reader) : GOTRACE_OK;
    if (status != GOTRACE_OK)
        return status;
    *count = GT_MIN(capacity, queue->count - queue->next);
    memcpy(events, &queue->events[queue->next], *count * sizeof *events);
    queue->next += *count;
    return GOTRACE_OK;
}

uint64_t gotrace_reader_delivered(const gotrace_reader *reader)
{
    if (reader->stage != GT_ORDERING)
        return reader->delivered;
    uint64_t remaining = 0;
    GT_EACH (const gt_stream, stream, &reader->merge.streams)
        remaining += gt_stream_remaining(stream);
    const gt_heap_entry *asides = reader->asides.entries.data;
    for (size_t i = 0; i < reader->asides.entries.size / sizeof *asides; i++)
        remaining += ((const gt_aside *)asides[i].item)->size;
    return reader->generation.end - remaining;
}

const gotrace_error *gotrace_reader_error(const gotrace_reader *reader)
{
    return &reader->failure.error;
}

const gotrace_warning *gotrace_reader_warning(const gotrace_reader *reader, size_t index)
{
    return gt_warning_at(&reader->warnings, index);
}
