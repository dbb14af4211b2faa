/* The reader's public face. */
#include "reader/reader.h"

#include "common/options.h"
#include "reader/state.h"

#include <string.h>

#define DEFAULT_MAX_THREADS (UINT64_C(1) << 22) /* as many as Linux has ids for */
#define DEFAULT_MAX_PROCS (UINT64_C(1) << 16)

void gt_reader_restart(gotrace_reader *reader, uint64_t start)
{
    const gotrace_reader_options *options = &reader->options;
    gt_context *context = &reader->context;
    gt_generation *generation = &reader->generation;
    gt_delivery *delivery = &reader->delivery;
    gt_release_all(&context->memory, reader->index.entries.data);
    gt_failure_clear(&context->failure);
    context->warnings.count = 0;
    context->offset = 0;
    reader->stage = GT_STARTING;
    reader->start = reader->delivered = start;
    *generation = (gt_generation){.context = context};
    reader->loader = (gt_loader){.decoder = reader->decoder, .generation = generation};
    reader->v1_index = (gt_v1_index){.decoder = reader->decoder, .generation = generation};
    reader->streams = (gt_streams){
        .grammar = gt_decoder_grammar(reader->decoder), .decoder = reader->decoder, .context = context};
    gt_delivery_init(delivery, generation, &reader->policy, options->max_threads, options->max_procs);
    reader->inventor =
        (gt_inventor){delivery, &delivery->model, .procs_to_come = &reader->policy.proc_counts};
    reader->order = (gt_order){delivery, &reader->streams, .inventor = &reader->inventor};
    reader->policy = (gt_policy){.options = options,
                                 .context = context,
                                 .generation = generation,
                                 .loader = &reader->loader,
                                 .v1_index = &reader->v1_index,
                                 .streams = &reader->streams,
                                 .inventor = &reader->inventor,
                                 .delivery = delivery,
                                 .model = &delivery->model,
                                 .last_end = start};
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
    made->options = settled;
    made->context.memory = memory;
    made->context.memory.failure = &made->context.failure;
    made->context.memory.offset = &made->context.offset;
    gotrace_decoder_init(&made->decoder, made + 1, decoder_size, &decoding);
    gotrace_reader_reset(made);
    gotrace_reader_want(made, NULL, 0);
    *reader = made;
    return GOTRACE_OK;
}

void gotrace_reader_destroy(gotrace_reader *reader)
{
    if (reader)
        gt_memory_end(reader->context.memory);
}

void gotrace_reader_want(gotrace_reader *reader, const gotrace_type *types, size_t count)
{
    gt_queue *queue = &reader->delivery.queue;
    memset(queue->wanted, !types, sizeof queue->wanted);
    for (size_t i = 0; types && i < count; i++)
        if ((unsigned)types[i] < GT_COUNT(queue->wanted))
            queue->wanted[types[i]] = true;
    queue->wanted[GOTRACE_EV_END_OF_GENERATION] = true;
    size_t kept = queue->next;
    for (size_t i = queue->next; i < queue->count; i++)
        if (queue->wanted[queue->events[i].type])
            queue->events[kept++] = queue->events[i];
    queue->count = kept;
    if (reader->stage != GT_STARTING)
        gt_order_plan(&reader->order);
}

static void start_on(gotrace_reader *reader, gt_source source)
{
    reader->index = (gt_index){.decoder = reader->decoder};
    gt_reader_restart(reader, 0);
    gt_decoder_start(reader->decoder, source, 0);
    /* The caller's function may be slow to seek, or count what it reads. */
    reader->loader.leaves_events_in_source =
        source.kind != GT_SOURCE_CALLBACK && gt_source_seek(&source, 0) == 0;
}

void gotrace_reader_reset(gotrace_reader *reader)
{
    start_on(reader, (gt_source){.kind = GT_SOURCE_NONE});
}

void gotrace_reader_from_memory(gotrace_reader *reader, const void *data, size_t size)
{
    start_on(reader, (gt_source){GT_SOURCE_MEMORY, .data = data, .size = size});
}

void gotrace_reader_from_fd(gotrace_reader *reader, int fd)
{
    start_on(reader, (gt_source){GT_SOURCE_FD, .fd = fd});
}

void gotrace_reader_from_callback(gotrace_reader *reader, gotrace_read_fn read, gotrace_seek_fn seek,
                                  void *context)
{
    start_on(reader, (gt_source){GT_SOURCE_CALLBACK, .read = read, .seek = seek, .context = context});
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
    return status < 0 ? gt_fail_as(&reader->context.failure, gotrace_decoder_error(reader->decoder)) : status;
}

static bool begin_ordering(gotrace_reader *reader, bool is_v1)
{
    uint64_t frequency = gt_policy_accept_generation(&reader->policy);
    if (!frequency || !gt_generation_close(&reader->generation))
        return false;
    GT_EACH (const gt_missing_name, name, &reader->generation.tables.missing_names) {
        reader->context.offset = name->offset;
        for (uint64_t i = 0; i < name->uses; i++)
            if (!gt_policy_missing_id(&reader->policy, false, name->node.id, "a stack"))
                return false;
    }
    gt_delivery_begin(&reader->delivery, frequency);
    if (!gt_streams_open(&reader->streams, &reader->generation))
        return false;
    return is_v1 ? gt_v1_order_begin(&reader->v1_order, &reader->inventor, &reader->streams,
                                     &reader->v1_index.late_exits, gt_is_strict(&reader->policy))
                 : gt_order_begin(&reader->order);
}

/* Takes one step towards events in the queue. */
static gotrace_status step(gotrace_reader *reader)
{
    unsigned version;
    gotrace_status status = gotrace_reader_version(reader, &version);
    if (status != GOTRACE_OK)
        return status;
    const gt_format *format = gt_decoder_grammar(reader->decoder)->format;
    const bool is_v1 = format->format.family == 1;
    switch (reader->stage) {
    case GT_STARTING:
        reader->generation.format = format;
        reader->generation.max_tracks = is_v1 ? reader->options.max_procs : reader->options.max_threads;
        gt_order_plan(&reader->order);
        reader->stage = GT_BETWEEN_GENERATIONS;
        break;
    case GT_BETWEEN_GENERATIONS:
        if (gt_policy_begin_generation(&reader->policy) && (!is_v1 || gt_v1_index_begin(&reader->v1_index)))
            reader->stage = GT_LOADING;
        break;
    case GT_LOADING:
        status = gt_policy_load(&reader->policy);
        if (status == GOTRACE_OK && begin_ordering(reader, is_v1))
            reader->stage = GT_ORDERING;
        if (status == GOTRACE_END) {
            reader->delivered = gotrace_decoder_offset(reader->decoder);
            reader->stage = GT_ENDED;
        }
        break;
    case GT_ORDERING:
        if (is_v1)
            gt_v1_order_continue(&reader->v1_order);
        else
            gt_order_continue(&reader->order);
        if (!reader->delivery.is_under_way) {
            reader->delivered = reader->generation.outline.end;
            reader->stage = is_v1 ? GT_ENDED : GT_BETWEEN_GENERATIONS;
        }
        break;
    case GT_ENDED:
        return GOTRACE_END;
    }
    return status;
}

/* A failure waits until the events before it have been taken. */
gotrace_status gt_reader_refill(gotrace_reader *reader)
{
    gt_queue *queue = &reader->delivery.queue;
    const gt_context *context = &reader->context;
    gotrace_status status = GOTRACE_OK;
    queue->next = queue->count = 0;
    while (queue->count == 0 && status == GOTRACE_OK && !gt_has_failed(context)) {
        gt_arena_rewind(&queue->scratch);
        status = step(reader);
    }
    return queue->count ? GOTRACE_OK : gt_has_failed(context) ? context->failure.error.status : status;
}

gotrace_status gotrace_reader_next(gotrace_reader *reader, gotrace_event *event)
{
    gt_queue *queue = &reader->delivery.queue;
    gotrace_status status = queue->next == queue->count ? gt_reader_refill(reader) : GOTRACE_OK;
    if (status == GOTRACE_OK)
        *event = queue->events[queue->next++];
    return status;
}

gotrace_status gotrace_reader_read(gotrace_reader *reader, gotrace_event *events, size_t capacity,
                                   size_t *count)
{
    gt_queue *queue = &reader->delivery.queue;
    *count = 0;
    if (capacity == 0)
        return GOTRACE_E_MISUSE;
    if (queue->next == queue->count && reader->stage == GT_ORDERING &&
        !gt_generation_is_v1(&reader->generation) && !gt_has_failed(&reader->context) &&
        (*count = gt_order_run(&reader->order, events, queue->resolved, GT_MIN(capacity, GT_QUEUE_SIZE))))
        return GOTRACE_OK;
    gotrace_status status = queue->next == queue->count ? gt_reader_refill(reader) : GOTRACE_OK;
    if (status != GOTRACE_OK)
        return status;
    *count = GT_MIN(capacity, queue->count - queue->next);
    /* At some distances between the two, a memcpy of this size is ten times slower on AMD's Zen 3. */
    for (size_t i = 0, next = queue->next, taken = *count; i < taken; i++)
        events[i] = queue->events[next + i];
    queue->next += *count;
    return GOTRACE_OK;
}

uint64_t gotrace_reader_count(const gotrace_reader *reader, gotrace_type type)
{
    return (unsigned)type < GT_V2_TYPE_LIMIT ? reader->delivery.queue.counts[type] : 0;
}

uint64_t gotrace_reader_time(const gotrace_reader *reader)
{
    return reader->delivery.queue.time;
}

uint64_t gotrace_reader_delivered(const gotrace_reader *reader)
{
    if (reader->stage != GT_ORDERING)
        return reader->delivered;
    uint64_t remaining = 0;
    for (const gt_stream *stream = reader->streams.all; stream < reader->streams.all + reader->streams.count;
         stream++)
        remaining += gt_stream_remaining(stream) +
                     (gt_generation_is_v1(&reader->generation) ? gt_v1_order_decoded_ahead(stream) : 0);
    for (size_t i = 0; i < reader->delivery.side_event_count; i++)
        remaining += ((const gt_side_event *)reader->delivery.side_events[i].item)->size;
    return reader->generation.outline.end - remaining;
}

uint64_t gt_reader_time_of(const gotrace_reader *reader, uint64_t ticks)
{
    return gt_clock_time(&reader->delivery.queue.clock, ticks);
}

const gt_map *gt_reader_missing_ids(const gotrace_reader *reader, bool of_stacks)
{
    return &reader->policy.missing_ids[of_stacks];
}

uint64_t gt_reader_spare_string_id(const gotrace_reader *reader, uint64_t least)
{
    while (gt_find_string(&reader->generation.tables, least) ||
           gt_map_find(gt_reader_missing_ids(reader, false), least))
        least++;
    return least;
}

const gotrace_error *gotrace_reader_error(const gotrace_reader *reader)
{
    return &reader->context.failure.error;
}

const gotrace_warning *gotrace_reader_warning(const gotrace_reader *reader, size_t index)
{
    return gt_warning_at(&reader->context.warnings, index);
}
