#include "writer/writing.h"

struct writing *writing_start(gotrace_writer_options options)
{
    struct writing *writing = calloc(1, sizeof *writing);
    assert_non_null(writing);
    options.size = sizeof options;
    assert_int_equal(gotrace_writer_create(&writing->writer, &options), GOTRACE_OK);
    writing_continue(writing);
    return writing;
}

void writing_continue(struct writing *writing)
{
    writing->trace.size = 0;
    gotrace_writer_to_callback(writing->writer, append_bytes, &writing->trace);
}

static void assert_done(const struct writing *writing, gotrace_status status)
{
    if (status != GOTRACE_OK)
        fail_msg("%s", gotrace_writer_error(writing->writer)->message);
}

const char *writing_finish(struct writing *writing)
{
    uint64_t bound = gotrace_writer_offset(writing->writer);
    assert_done(writing, gotrace_writer_finish(writing->writer));
    assert_int_equal(gotrace_writer_offset(writing->writer), writing->trace.size);
    assert_in_range(writing->trace.size, 1, bound);
    struct walk walk = walk_trace(writing->trace.data, writing->trace.size);
    if (walk.problem)
        fail_msg("at byte %zu, %s", walk.offset, walk.problem);
    reading_free(&writing->reading);
    writing->reading = read_trace(writing->trace, STRICT);
    assert_clean(&writing->reading);
    return story_of(&writing->reading);
}

void writing_free(struct writing *writing)
{
    gotrace_writer_destroy(writing->writer);
    reading_free(&writing->reading);
    free(writing->trace.data);
    free(writing);
}

void emit_script(struct writing *writing, const char *script)
{
    assert_done(writing, script_play(writing->writer, gotrace_writer_emit, script));
}

void skip_script(struct writing *writing, const char *script)
{
    assert_done(writing, script_play(writing->writer, gotrace_writer_skip, script));
}

void write_built(struct writing *writing, gotrace_status built)
{
    if (built != GOTRACE_OK)
        fail_msg("%s", writing->builder.message);
    assert_done(writing, gotrace_writer_emit(writing->writer, &writing->builder.event));
}

size_t count_records(const struct writing *writing, gotrace_type type)
{
    struct records records = decode_all(writing->trace);
    size_t count = 0;
    for (size_t i = 0; i < records.count; i++)
        count += records.items[i].type == type;
    free(records.items);
    return count;
}

const char *writer_warning(const struct writing *writing, gotrace_warning_kind kind)
{
    const gotrace_warning *warning;
    for (size_t i = 0; (warning = gotrace_writer_warning(writing->writer, i)); i++)
        if (warning->kind == kind)
            return warning->message;
    return "";
}

uint64_t allowance(const gotrace_event *event)
{
    uint64_t size = 512 + event->data_size;
    for (size_t slot = 0; event->resolved && slot < 2; slot++) {
        const gotrace_stack *stack = &event->resolved->stacks[slot];
        size += event->resolved->texts[slot].size;
        for (size_t i = 0; i < stack->count; i++)
            size += 40 + stack->frames[i].function.size + stack->frames[i].file.size;
    }
    return size;
}
