#include "commands/rewriting.h"
#include "core/values.h"

static bool has_warning(const gotrace_reader *reader, gotrace_warning_kind kind)
{
    const gotrace_warning *warning = NULL;
    for (size_t i = 0; (warning = gotrace_reader_warning(reader, i)) && warning->kind != kind; i++)
        continue;
    return warning != NULL;
}

static int check_frequencies(const struct call *call)
{
    if (option_given(call, "frequency") && option_given(call, "override-frequency"))
        return usage_error(call, "give --frequency or --override-frequency, not both");
    if (MAX(option_number(call, "frequency", 0), option_number(call, "override-frequency", 0)) > INT64_MAX)
        return usage_error(call, "a frequency must be below 2^63");
    return EXIT_DONE;
}

static int run(const struct call *call)
{
    struct rewriting rewriting;
    struct reading *reading = &rewriting.reading;
    int status = check_frequencies(call);
    if (status == EXIT_DONE)
        status = rewriting_open(&rewriting, call, GOTRACE_MODE_SALVAGE, option_text(call, "output"));
    if (status != EXIT_DONE)
        return status;
    rewriting_copy(&rewriting);

    const char *name = input_name(reading->input);
    uint64_t events = reading->total;
    uint64_t duration = reading->latest - reading->origin;
    bool was_sound = !gotrace_reader_warning(reading->reader, 0) && !input_damage(reading->input) &&
                     gotrace_reader_error(reading->reader)->status == GOTRACE_OK;
    bool ignored_frequency =
        option_given(call, "frequency") && !has_warning(reading->reader, GOTRACE_WARNING_FREQUENCY);
    status = rewriting_close(&rewriting, events > 0);
    if (status == EXIT_DONE && ignored_frequency)
        say("%s: warning: --frequency was not used, since the trace has its own; --override-frequency "
            "replaces that",
            name);
    if (status == EXIT_DONE)
        say("%s: %s %s event%s over %s", name, was_sound ? "nothing needed repair; wrote" : "repaired; wrote",
            show_count(events).text, plural(events), show_duration(duration).text);
    return status;
}

static const struct option_spec options[] = {
    OPTION_OUTPUT(true),
    {.name = "frequency",
     .kind = VALUE_NUMBER,
     .placeholder = "HZ",
     .positive = true,
     .help = "the clock's ticks in a second, for a trace that has lost its own (default: assume one)"},
    {.name = "override-frequency",
     .kind = VALUE_NUMBER,
     .placeholder = "HZ",
     .positive = true,
     .help = "the clock's ticks in a second, in place of whatever the trace gives"},
    OPTION_TO,
    OPTION_JOBS,
    OPTION_MAX_MEMORY,
    {0},
};

static const struct example examples[] = {
    {"gotrace repair crashed.trace -o fixed.trace", "Open the trace of a program that died."},
    {"gotrace disasm sound.trace | grep Frequency", "Find the frequency of the machine that made a trace."},
    {"gotrace repair killed.trace --frequency 40625000 -o fixed.trace", "Give an old trace its true times."},
    {0},
};

const struct command repair_command = {
    .name = "repair",
    .topic = TOPIC_REWRITING,
    .summary = "write the most of a damaged trace that Go will open",
    .description = "Keeps all that can be kept: it skips stray bytes, reads unfinished generations and "
                   "files without tables, lifts skewed clocks, re-nests regions and supplies missing events. "
                   "It lists what it dropped and invented. The exit status is 0 whenever it has written a "
                   "valid trace.",
    .operand = "FILE",
    .options = options,
    .examples = examples,
    .run = run,
};
