#include "commands/rewriting.h"

#include "core/parts.h"
#include "core/pipeline.h"
#include "core/report.h"
#include "core/text.h"
#include "core/thread.h"

#include <stdlib.h>

static int create_writer(struct rewriting *rewriting, const struct call *call)
{
    rewriting->options = (gotrace_writer_options){
        .size = sizeof rewriting->options,
        .version = (uint32_t)option_number(call, "to", 0),
        .max_memory = (size_t)MIN(option_number(call, "max-memory", 0), SIZE_MAX),
    };
    gotrace_status status = gotrace_writer_create(&rewriting->writer, &rewriting->options);
    if (status != GOTRACE_OK)
        return fail("cannot start writing: %s",
                    status == GOTRACE_E_LIMIT ? "--max-memory is too low" : gotrace_status_name(status));
    return EXIT_DONE;
}

int rewriting_close_outputs(struct rewriting *rewriting, int status)
{
    while (rewriting->output_count > 0)
        status = output_close(rewriting->outputs[--rewriting->output_count], status);
    free(rewriting->outputs);
    gotrace_writer_destroy(rewriting->writer);
    return status;
}

int rewriting_open(struct rewriting *rewriting, const struct call *call, gotrace_mode mode, const char *path)
{
    *rewriting = (struct rewriting){.jobs = job_count(call)};
    int status = create_writer(rewriting, call);
    if (status != EXIT_DONE)
        return status;
    rewriting_continue(rewriting, path);
    if (rewriting->failed || !reading_open(&rewriting->reading, call, mode))
        return rewriting_close_outputs(rewriting, EXIT_FAILED);
    return EXIT_DONE;
}

void rewriting_continue(struct rewriting *rewriting, const char *path)
{
    struct output *output = rewriting->failed ? NULL : output_open(path, OUTPUT_TRACE);
    rewriting->failed = !output;
    if (!output)
        return;
    rewriting->outputs =
        must_resize(rewriting->outputs, rewriting->output_count + 1, sizeof(struct output *));
    rewriting->outputs[rewriting->output_count++] = output;
    gotrace_writer_to_callback(rewriting->writer, output_write, output);
}

void rewriting_start_over(struct rewriting *rewriting)
{
    gotrace_writer_reset(rewriting->writer);
    gotrace_writer_to_callback(rewriting->writer, output_write,
                               rewriting->outputs[rewriting->output_count - 1]);
}

bool rewriting_check(struct rewriting *rewriting, gotrace_status status)
{
    if (status < 0 && !rewriting->failed) {
        rewriting->failed = true;
        if (status != GOTRACE_E_IO) /* The output reports that itself. */
            report_error(input_name(rewriting->reading.input), gotrace_writer_error(rewriting->writer));
    }
    return !rewriting->failed;
}

bool rewriting_write(struct rewriting *rewriting, const gotrace_event *events, size_t count)
{
    return rewriting_check(rewriting, gotrace_writer_write(rewriting->writer, events, count, &count));
}

static bool write_block(void *context, const struct block *block)
{
    return block_await_turn(block) && rewriting_write(context, block->events, block->count);
}

/* A slot's writer, and what that has written. */
struct part {
    gotrace_writer *writer;
    struct text bytes;
};

struct copying {
    struct rewriting *rewriting;
    struct part parts[MOST_SLOTS];
};

static int keep_bytes(void *context, const void *data, size_t size)
{
    text_bytes(context, data, size);
    return 0;
}

static void *begin_part(void *context, size_t first, size_t slot)
{
    struct copying *copying = context;
    struct part *part = &copying->parts[slot];
    if (!part->writer && gotrace_writer_create(&part->writer, &copying->rewriting->options) != GOTRACE_OK)
        return NULL;
    part->bytes.size = 0;
    gotrace_writer_reset(part->writer);
    gotrace_writer_to_callback(part->writer, keep_bytes, &part->bytes);
    return gotrace_writer_start_part(part->writer, first) == GOTRACE_OK ? part : NULL;
}

static bool write_part(void *context, void *own, const gotrace_event *events, size_t count)
{
    const struct part *part = own;
    return part ? gotrace_writer_write(part->writer, events, count, &count) == GOTRACE_OK
                : rewriting_write(((struct copying *)context)->rewriting, events, count);
}

static bool join_part(void *context, void *own)
{
    struct rewriting *rewriting = ((struct copying *)context)->rewriting;
    struct part *part = own;
    gotrace_writer *before = rewriting->writer;
    /* After a failure the output fails again, and so ends the reading. */
    if (!gotrace_writer_join(before, part->writer) ||
        output_write(rewriting->outputs[rewriting->output_count - 1], part->bytes.data, part->bytes.size) !=
            0)
        return false;
    rewriting->writer = part->writer;
    part->writer = before;
    return true;
}

/* Returns how many parts have joined. */
static size_t copy_parts(struct rewriting *rewriting)
{
    struct copying copying = {.rewriting = rewriting};
    if (!has_parts(&rewriting->reading) || gotrace_writer_start_part(rewriting->writer, 0) != GOTRACE_OK)
        return 0;
    size_t joined = run_parts(&rewriting->reading, rewriting->jobs,
                              &(struct part_work){&copying, .begin = begin_part, write_part, join_part});
    for (size_t slot = 0; slot < MOST_SLOTS; slot++) {
        gotrace_writer_destroy(copying.parts[slot].writer);
        text_free(&copying.parts[slot].bytes);
    }
    return joined;
}

size_t rewriting_copy(struct rewriting *rewriting)
{
    size_t joined = rewriting->reading.total == 0 ? copy_parts(rewriting) : 0;
    /* One thread reads while the other writes. */
    if (!rewriting->failed)
        pipeline_run(&rewriting->reading, UINT64_MAX, MIN(rewriting->jobs, 2), write_block, rewriting);
    if (rewriting->reading.total > 0)
        rewriting_finish(rewriting);
    return joined;
}

void rewriting_finish(struct rewriting *rewriting)
{
    if (!rewriting->failed && rewriting_check(rewriting, gotrace_writer_finish(rewriting->writer)))
        rewriting->failed = output_seal(rewriting->outputs[rewriting->output_count - 1]) != 0;
}

int rewriting_close_input(struct rewriting *rewriting, bool has_output)
{
    const char *name = input_name(rewriting->reading.input);
    bool is_repair = rewriting->reading.options.mode == GOTRACE_MODE_SALVAGE;
    int status = reading_close(&rewriting->reading, has_output);
    const gotrace_warning *warning = NULL;
    for (size_t i = 0; !rewriting->failed && (warning = gotrace_writer_warning(rewriting->writer, i)); i++)
        report_warning(name, warning);
    if (status == EXIT_DONE && !has_output && !rewriting->failed)
        status = fail("%s: there is no event to write", name);
    if (status == EXIT_PARTIAL && is_repair)
        status = EXIT_DONE;
    return rewriting->failed ? EXIT_FAILED : status;
}

int rewriting_close(struct rewriting *rewriting, bool has_output)
{
    return rewriting_close_outputs(rewriting, rewriting_close_input(rewriting, has_output));
}
