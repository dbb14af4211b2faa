/* The writer's life, and that of each trace it writes. */
#include "writer/state.h"

#include "common/options.h"
#include "writer/v1/writer.h"

#include <stddef.h>
#include <string.h>

/* Go's reader needs some ten times this to hold one. */
#define DEFAULT_GENERATION_SIZE (UINT64_C(4) << 20)

void gotrace_writer_reset(gotrace_writer *writer)
{
    gt_release_all(&writer->memory, NULL);
    memset(writer, 0, offsetof(gotrace_writer, format));
    gt_model_init(&writer->model, &writer->memory, UINT64_MAX, UINT64_MAX);
    gt_failure_clear(&writer->failure);
    writer->warnings.count = 0;
}

gotrace_status gotrace_writer_create(gotrace_writer **writer, const gotrace_writer_options *options)
{
    gotrace_writer_options settled;
    *writer = NULL;
    gotrace_status status = gt_options_copy(&settled, sizeof settled, options);
    if (status != GOTRACE_OK)
        return status;
    const gotrace_format *format = gotrace_format_find(settled.version);
    if (!format)
        return GOTRACE_E_UNSUPPORTED;
    settled.generation_size = settled.generation_size ? settled.generation_size : DEFAULT_GENERATION_SIZE;

    gt_memory memory;
    gotrace_writer *made =
        gt_memory_begin(&memory, settled.allocator, settled.max_memory, sizeof *made, &status);
    if (!made)
        return status;
    made->format = gt_format_of(format);
    made->options = settled;
    made->memory = memory;
    made->memory.failure = &made->failure;
    made->memory.offset = &made->offset;
    for (unsigned type = 0; type < GT_V2_TYPE_LIMIT; type++) {
        made->signatures[type] = gt_row_signature(&gt_v2_rows[type]);
        made->rows[type] = gt_v2_rows[type].schema.wire_name ? gt_format_row(made->format, type) : NULL;
    }
    made->has_frequent_rows = true;
#define HAS_ROW(type) made->has_frequent_rows &= made->rows[type] == &gt_v2_rows[type];
    GT_COMMON_TYPES(HAS_ROW)
    GT_FREQUENT_TYPES(HAS_ROW)
#undef HAS_ROW
    gotrace_writer_reset(made);
    *writer = made;
    return GOTRACE_OK;
}

void gotrace_writer_destroy(gotrace_writer *writer)
{
    if (writer)
        gt_memory_end(writer->memory);
}

static void direct_to(gotrace_writer *writer, gt_sink sink)
{
    gt_v1_leave_trace(writer);
    gt_leave_trace(writer);
    writer->sink = sink;
}

void gotrace_writer_to_memory(gotrace_writer *writer, void *memory, size_t size)
{
    direct_to(writer, (gt_sink){GT_SINK_MEMORY, .memory = memory, .size = size});
}

void gotrace_writer_to_fd(gotrace_writer *writer, int fd)
{
    direct_to(writer, (gt_sink){GT_SINK_FD, .fd = fd});
}

void gotrace_writer_to_callback(gotrace_writer *writer, gotrace_write_fn write, void *context)
{
    direct_to(writer, (gt_sink){GT_SINK_CALLBACK, .write = write, .context = context});
}

static void finish_v2(gotrace_writer *writer)
{
    if (!writer->under_way)
        gt_open_generation(writer, writer->stream_time);
    /* A reader's stream that ends before the runtime's first ProcsChange. */
    if (!writer->procs && (writer->flags_seen & GOTRACE_OPENING)) {
        writer->procs = GT_MAX(gt_model_procs(&writer->model)->count, 1);
        writer->owes_procs = true;
    }
    if (writer->owes_procs && !writer->in_generation)
        gt_open_generation(writer, writer->stream_time);
    gt_force_procs_change(writer);
    if (writer->in_generation)
        gt_close_generation(writer);
}

gotrace_status gotrace_writer_finish(gotrace_writer *writer)
{
    if (gt_writer_is_broken(writer))
        return writer->failure.error.status;
    if (writer->sink.kind == GT_SINK_NONE)
        return gt_fail(&writer->failure, GOTRACE_E_MISUSE, 0, "there is no output to finish");
    (gt_writes_v1(writer) ? gt_v1_finish : finish_v2)(writer);
    gt_leave_trace(writer);
    writer->sink.kind = GT_SINK_NONE;
    writer->generations_before = 0;
    return gt_writer_is_broken(writer) ? writer->failure.error.status : GOTRACE_OK;
}

gotrace_status gotrace_writer_start_part(gotrace_writer *writer, size_t index)
{
    if (gt_writes_v1(writer))
        return gt_fail(&writer->failure, GOTRACE_E_MISUSE, 0, "a trace of format 1.%u has no parts",
                       writer->format->format.version);
    if (writer->generation || gt_model_threads(&writer->model)->count || writer->is_part)
        return gt_fail(&writer->failure, GOTRACE_E_MISUSE, 0, "a part has to start before the first event");
    writer->is_part = true;
    writer->generations_before = index;
    return index == 0 || gt_part_begin(&writer->model) ? GOTRACE_OK : writer->failure.error.status;
}

static bool is_between_generations(const gotrace_writer *writer)
{
    return writer->under_way && !writer->in_generation && !writer->owes_procs && !gt_writer_is_broken(writer);
}

/* One writer would have carried the wall clock on, and lifted times that go back. */
static bool continues_clocks(const gotrace_writer *before, const gotrace_writer *after)
{
    return (after->began_with_clocks || !before->has_clocks) &&
           after->first_time + GT_NS_PER_SECOND >= before->stream_time;
}

bool gotrace_writer_join(const gotrace_writer *before, gotrace_writer *after)
{
    if (!is_between_generations(before) || !is_between_generations(after) ||
        before->format != after->format || before->generation != after->generations_before ||
        before->sink.kind == GT_SINK_MEMORY || !continues_clocks(before, after) ||
        !gt_part_join(&before->model, &after->model))
        return false;
    uint64_t written = before->sink.written + after->sink.written;
    after->sink = before->sink;
    after->sink.written = written;
    after->procs = after->procs ? after->procs : before->procs;
    after->time = GT_MAX(after->time, before->time);
    gt_warnings_prepend(&after->warnings, &before->warnings, 0);
    return true;
}

uint64_t gotrace_writer_offset(const gotrace_writer *writer)
{
    uint64_t size = writer->sink.written + writer->output.size + writer->pending;
    if (gt_writes_v1(writer))
        return size + gt_v1_most_to_finish(writer);
    /* The headers of the batches that close a generation, and a status with an Active for each goroutine. */
    const uint64_t most_closing = 256 + (writer->owes_procs || !writer->procs ? 128 : 0);
    const uint64_t most_per_status = 40;
    uint64_t closing = writer->in_generation ? most_closing + most_per_status * writer->unstated : 0;
    /* The next event may open a generation, which restates everything. */
    if (writer->sink.kind != GT_SINK_NONE &&
        (!writer->in_generation || size - writer->generation_start >= writer->options.generation_size)) {
        const uint64_t most_per_thread = 48; /* A batch's header. */
        const gt_model *model = &writer->model;
        closing +=
            most_closing +
            most_per_status * ((uint64_t)gt_model_goroutines(model)->count + gt_model_procs(model)->count) +
            most_per_thread * gt_model_threads(model)->count + writer->wait_stacks.size;
    }
    return size + closing;
}

void gt_writer_keep_ties(gotrace_writer *writer)
{
    writer->keeps_ties = true;
}

void gt_writer_take_habits(gotrace_writer *writer, unsigned habits)
{
    writer->habits = (uint8_t)habits;
}

const gt_model *gt_writer_model(const gotrace_writer *writer)
{
    return &writer->model;
}

const gotrace_error *gotrace_writer_error(const gotrace_writer *writer)
{
    return &writer->failure.error;
}

const gotrace_warning *gotrace_writer_warning(const gotrace_writer *writer, size_t index)
{
    return gt_warning_at(&writer->warnings, index);
}
