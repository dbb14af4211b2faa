#include "commands/rewriting.h"

#include "core/pipeline.h"
#include "core/report.h"
#include "core/thread.h"

#include <stdlib.h>

static int create_writer(gotrace_writer **writer, const struct call *call)
{
    gotrace_writer_options options = {
        .size = sizeof options,
        .version = (uint32_t)option_number(call, "to", 0),
        .max_memory = (size_t)MIN(option_number(call, "max-memory", 0), SIZE_MAX),
    };
    gotrace_status status = gotrace_writer_create(writer, &options);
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
    /* One thread reads while the other writes. */
    *rewriting = (struct rewriting){.jobs = MIN(job_count(call), 2)};
    int status = create_writer(&rewriting->writer, call);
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

static bool write_block(void *context, const struct block *block)
{
    struct rewriting *rewriting = context;
    size_t taken = 0;
    return block_await_turn(block) &&
           rewriting_check(rewriting,
                           gotrace_writer_write(rewriting->writer, block->events, block->count, &taken));
}

void rewriting_copy(struct rewriting *rewriting)
{
    pipeline_run(&rewriting->reading, UINT64_MAX, rewriting->jobs, write_block, rewriting);
    if (rewriting->reading.total > 0)
        rewriting_finish(rewriting);
}

void rewriting_finish(struct rewriting *rewriting)
{
    if (!rewriting->failed && rewriting_check(rewriting, gotrace_writer_finish(rewriting->writer)))
        rewriting->failed = output_seal(rewriting->outputs[rewriting->output_count - 1]) != 0;
}

int rewriting_close_input(struct rewriting *rewriting, bool has_output)
{
    const char *name = input_name(rewriting->reading.input);
    bool is_repair = rewriting->reading.mode == GOTRACE_MODE_SALVAGE;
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
