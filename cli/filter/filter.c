#include "core/text.h"
#include "core/values.h"
#include "filter/dropping.h"
#include "filter/selection.h"
#include "filter/short_syscalls.h"

#include <stdlib.h>

/* In the order in which events pass them. A task is followed before its events can be dropped. */
struct filter {
    struct selection selection;
    struct dropping dropping;
    struct short_syscalls syscalls;
};

static bool selects(const struct call *call)
{
    return option_given(call, "goroutine") || option_given(call, "task");
}

static void report(const struct filter *filter, const struct call *call, const char *name, uint64_t total)
{
    const struct excerpt *excerpt = &filter->selection.excerpt;
    uint64_t of_others = filter->selection.taken - excerpt->kept;
    uint64_t removed = of_others + 2 * filter->syscalls.removed;
    struct text kinds = {0};
    if (selects(call))
        text_format(&kinds, ", %s of other work", show_count(of_others).text);
    for (unsigned type = 0; type < GOTRACE_TYPE_LIMIT; type++) {
        uint64_t count = filter->dropping.removed[type];
        if (count > 0)
            text_format(&kinds, ", %s %s", show_count(count).text, gotrace_type_name(type));
        removed += count;
    }
    if (option_given(call, "min-syscall"))
        text_format(&kinds, ", both ends of %s system call%s", show_count(filter->syscalls.removed).text,
                    plural(filter->syscalls.removed));
    if (excerpt->made_up > 0)
        text_format(&kinds, "; added %s to keep the trace valid", show_count(excerpt->made_up).text);
    if (kinds.size > 0)
        kinds.data[0] = ':';
    say("%s: removed %s of %s events%s", name, show_count(removed).text, show_count(total).text,
        text_terminated(&kinds));
    text_free(&kinds);
}

static int write_filtered(struct filter *filter, const struct call *call, const struct id_list *goroutines)
{
    struct rewriting rewriting;
    int status = rewriting_open(&rewriting, call, GOTRACE_MODE_LENIENT, option_text(call, "output"));
    if (status != EXIT_DONE)
        return status;
    const char *name = input_name(rewriting.reading.input);
    selection_init(&filter->selection, call, goroutines, name);
    short_syscalls_init(&filter->syscalls, call);
    struct stage *stages[3];
    size_t count = 0;
    if (selects(call))
        stages[count++] = &filter->selection.stage;
    if (option_given(call, "drop"))
        stages[count++] = &filter->dropping.stage;
    if (option_given(call, "min-syscall"))
        stages[count++] = &filter->syscalls.stage;
    editing_run(&rewriting, stages, count, 0);

    uint64_t total = rewriting.reading.total;
    uint64_t old_size = gotrace_reader_delivered(rewriting.reading.reader);
    uint64_t new_size = gotrace_writer_offset(rewriting.writer);
    status = rewriting_close(&rewriting, total > 0);
    if (has_result(status)) {
        report(filter, call, name, total);
        say("%s: %s became %s", name, show_size(old_size).text, show_size(new_size).text);
    }
    selection_free(&filter->selection);
    short_syscalls_free(&filter->syscalls);
    return status;
}

static int run(const struct call *call)
{
    if (!selects(call) && !option_given(call, "drop") && !option_given(call, "min-syscall"))
        return usage_error(call, "give --drop, --min-syscall, --goroutine or --task");
    struct filter filter;
    struct id_list goroutines = {0};
    int status = dropping_init(&filter.dropping, call) && ids_from_option(&goroutines, call, "goroutine")
                     ? write_filtered(&filter, call, &goroutines)
                     : EXIT_USAGE;
    free(goroutines.ids);
    return status;
}

static const struct option_spec options[] = {
    OPTION_OUTPUT(true),
    {.name = "drop",
     .kind = VALUE_TEXT,
     .placeholder = "TYPES",
     .repeats = true,
     .help = "remove these types, such as HeapAlloc,UserLog; a final * matches any ending"},
    {.name = "min-syscall",
     .kind = VALUE_DURATION,
     .placeholder = "TIME",
     .help = "remove the shorter system calls, and calls into C, that kept their proc"},
    {.name = "goroutine",
     .kind = VALUE_TEXT,
     .placeholder = "IDS",
     .repeats = true,
     .help = "keep only these goroutines, such as 7,42"},
    {.name = "task",
     .kind = VALUE_TEXT,
     .placeholder = "NAME",
     .repeats = true,
     .help = "keep only the work for tasks of this name, and for their subtasks"},
    OPTION_TO,
    OPTION_JOBS,
    OPTION_MAX_MEMORY,
    {0},
};

static const struct example examples[] = {
    {"gotrace filter trace.out --drop 'HeapAlloc,User*' --min-syscall 20us -o lean.trace", "Drop the noise."},
    {"gotrace filter trace.out --task request -o requests.trace", "Keep the work for some tasks."},
    {0},
};

const struct command filter_command = {
    .name = "filter",
    .topic = TOPIC_REWRITING,
    .summary = "write a trace without some events, or with only some work",
    .description =
        "Writes a valid trace of the events that pass every option, each at its old time, and says "
        "how much it removed. Texts and stacks that only removed events used go too.\n"
        "--drop takes the types that no rule of the scheduler needs: CPUSample, Heap*, GC*, STW*, "
        "GoLabel, User* and those of experiments. The begin and the end of a range go together.",
    .operand = "FILE",
    .options = options,
    .examples = examples,
    .run = run,
};
