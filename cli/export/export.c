#include "core/compress.h"
#include "export/formats.h"

#include <stdlib.h>

enum export_format { PERFETTO, SQLITE, NO_FORMAT };

static const char *const format_names[] = {"perfetto", "sqlite", NULL};

static enum export_format format_of_path(const char *path)
{
    static const struct {
        const char *ending;
        enum export_format format;
    } endings[] = {{".pftrace", PERFETTO},
                   {".perfetto-trace", PERFETTO},
                   {".db", SQLITE},
                   {".sqlite", SQLITE},
                   {".sqlite3", SQLITE}};
    for (size_t i = 0; i < COUNT(endings); i++)
        if (path_ends_in(path, endings[i].ending))
            return endings[i].format;
    return NO_FORMAT;
}

static int export_traces(const struct call *call, const struct selector *selector)
{
    const char *path = option_output(call);
    const enum export_format format = (enum export_format)option_number(call, "format", format_of_path(path));
    if (format == NO_FORMAT)
        return usage_error(
            call, "cannot tell a format from the name %s; end it in .pftrace or .db, or give --format", path);
    if (format == PERFETTO && call->operand_count > 1)
        return usage_error(call, "Perfetto shows one trace at a time; a database takes many");
    if (format == SQLITE && has_selector(selector))
        return usage_error(
            call,
            "--task, --task-id and --goroutine go only with Perfetto; in a database, select them with SQL");
    struct output *output = output_open(path, OUTPUT_BINARY);
    if (!output)
        return EXIT_FAILED;
    return format == PERFETTO ? export_perfetto(call, selector, output)
                              : export_sqlite(call, selector, output);
}

static int run(const struct call *call)
{
    struct selector selector;
    const int status = selector_from_options(&selector, call) ? export_traces(call, &selector) : EXIT_USAGE;
    free(selector.ids.ids);
    return status;
}

static const struct option_spec options[] = {
    OPTION_OUTPUT(true),
    {.name = "format",
     .kind = VALUE_CHOICE,
     .placeholder = "FORMAT",
     .choices = format_names,
     .help = "perfetto or sqlite (default: as OUT ends, in .pftrace, .db or .sqlite)"},
    OPTIONS_RANGE,
    {.name = "task",
     .kind = VALUE_TEXT,
     .placeholder = "NAME",
     .help = "for Perfetto, only the tasks of this name, and what they waited for"},
    {.name = "task-id",
     .kind = VALUE_TEXT,
     .placeholder = "IDS",
     .repeats = true,
     .help = "the same for these tasks"},
    {.name = "goroutine",
     .kind = VALUE_TEXT,
     .placeholder = "IDS",
     .repeats = true,
     .help = "the same for these goroutines"},
    OPTION_JOBS,
    OPTION_MAX_MEMORY,
    {0},
};

static const struct example examples[] = {
    {"gotrace export trace.out -o trace.pftrace", "Then open it at ui.perfetto.dev."},
    {"gotrace export trace.out --task-id 24 -o slow.pftrace", "Only one task, and what it waited for."},
    {"gotrace export traces/*.trace -o traces.db", "Many traces in one SQLite database."},
    {0},
};

const struct command export_command = {
    .name = "export",
    .topic = TOPIC_LATENCY,
    .summary = "write a timeline for Perfetto, or tables for SQLite",
    .description = "For Perfetto it writes one trace as tracks for procs, the collector, counters, tasks and "
                   "goroutines, with an arrow "
                   "from each wakeup to the run that it caused.\n"
                   "For SQLite it writes any number of traces into one new database, with the tables files, "
                   "goroutines, spans, tasks, "
                   "regions, logs, stacks and frames. The schema has comments. A database must be a plain "
                   "file: not compressed, nor standard output.",
    .operand = "FILE",
    .operand_repeats = true,
    .options = options,
    .examples = examples,
    .run = run,
};
