#include "core/command.h"
#include "core/output.h"
#include "core/report.h"
#include "core/values.h"
#include "synth/reduce.h"

#include <stdlib.h>

struct shrinking {
    struct trial trial;
    struct run_result failure; /* The one to keep. */
};

static bool fails_alike(void *context, gotrace_text trace)
{
    struct shrinking *shrinking = context;
    struct run_result result = trial_run(&shrinking->trial, trace);
    return result.kind == shrinking->failure.kind && result.number == shrinking->failure.number &&
           result.matches;
}

/* Learns how the program fails on the whole trace. Returns false after saying why there is nothing to keep.
 */
static bool learn_failure(struct shrinking *shrinking, gotrace_text trace)
{
    struct trial *trial = &shrinking->trial;
    const char *name = trial->words[0];
    struct run_result result = shrinking->failure = trial_run(trial, trace);
    if (result.kind == ENDED_UNKNOWN)
        return trial->interrupted && !fail("interrupted");
    if (!result.matches)
        return !fail("%s does not print \"%s\" on this trace, so there is nothing to shrink", name,
                     trial->match);
    if (result.kind == ENDED_BY_EXIT && result.number == 0 && !trial->match)
        return !fail("%s succeeds on this trace, so there is nothing to shrink", name);
    char *ending = trial_describe(trial, result);
    say("%s %s%s", name, ending,
        result.kind == ENDED_BY_TIMEOUT
            ? ", which is the failure to keep; if it is only slow, raise --timeout"
            : "");
    free(ending);
    return true;
}

static void report(const struct reduction *reduction, const struct trace_info *before)
{
    const struct trace_info *after = &reduction->info;
    if (reduction->trial->interrupted)
        say("warning: interrupted; this is the smallest trace so far");
    say("from %s records (%s) to %s (%s) in %s run%s; the trace is %s", show_count(before->records).text,
        show_size(before->size).text, show_count(after->records).text, show_size(after->size).text,
        show_count(reduction->trial->runs).text, plural(reduction->trial->runs),
        after->soundness == VALID ? "valid" : "not valid, nor was the input");
}

static int shrink(const struct call *call, struct reduction *reduction, struct output *output)
{
    struct trace_info before = reduction->info =
        editor_inspect(&reduction->editor, text_view(&reduction->best));
    bool fails = trial_open(reduction->trial, call, 0) &&
                 learn_failure(reduction->context, text_view(&reduction->best));
    if (fails)
        reduce(reduction);
    trial_close(reduction->trial);
    if (!fails || reduction->trial->failed ||
        output_write(output, reduction->best.data, reduction->best.size) != 0)
        return EXIT_FAILED;
    report(reduction, &before);
    return EXIT_DONE;
}

static int run(const struct call *call)
{
    struct shrinking shrinking;
    struct reduction reduction = {
        .trial = &shrinking.trial, .fails_alike = fails_alike, .context = &shrinking};
    struct input *input = input_open(call->operand);
    const gotrace_format *format = input ? input_format(input) : NULL;
    reduction.best.data = format ? input_load(input, &reduction.best.size) : NULL;
    reduction.best.capacity = reduction.best.size;
    if (reduction.best.data && input_damage(input))
        say("%s: warning: %s", input_name(input), input_damage(input));
    input_close(input);
    struct output *output =
        reduction.best.data ? output_open(option_text(call, "output"), OUTPUT_TRACE) : NULL;
    int status = EXIT_FAILED;
    if (output) {
        editor_open(&reduction.editor, format);
        status = shrink(call, &reduction, output);
        editor_close(&reduction.editor);
    }
    text_free(&reduction.best);
    return output_close(output, status);
}

static const struct option_spec options[] = {
    OPTION_OUTPUT(true),
    {.name = "match",
     .kind = VALUE_TEXT,
     .placeholder = "TEXT",
     .help = "keep only traces on which CMD prints this text, on either stream"},
    OPTION_TIMEOUT,
    {0},
};

static const struct example examples[] = {
    {"gotrace shrink crash.trace -o small.trace -- ./viewer", "Get from a crash to a short case."},
    {"gotrace shrink crash.trace -o small.trace --match 'index out of range' -- ./viewer --in={} --check",
     "Keep one panic of several, and say where the path goes."},
    {0},
};

const struct command shrink_command = {
    .name = "shrink",
    .topic = TOPIC_TESTING,
    .summary = "find a small trace on which a program still fails",
    .description =
        "Runs CMD, without a shell, on ever smaller versions of the trace, and keeps those on which it "
        "ends as it does on the whole: with the same exit status, by the same signal, or at the time "
        "limit. The path of each takes the place of {} in the arguments, or else comes last.\n"
        "It then makes ids small, texts and stacks short, and times close, wherever CMD still fails. The "
        "result is of the same format, and is valid if the input is. Interrupt it to get the smallest "
        "trace so far.",
    .operand = "FILE",
    .takes_program = true,
    .options = options,
    .examples = examples,
    .run = run,
};
