#include "commands/lists.h"
#include "commands/printer.h"
#include "commands/range.h"
#include "commands/task_events.h"
#include "core/output.h"
#include "core/pipeline.h"
#include "core/thread.h"

#include <inttypes.h>
#include <stdlib.h>

struct filter {
    struct range range;
    bool any_type;
    bool types[GOTRACE_TYPE_LIMIT];
    struct id_list goroutines; /* With none, any will do. */
    struct task_events *task;  /* Or NULL. */
};

static bool involves_goroutine(const struct filter *filter, const gotrace_event *event)
{
    uint64_t target = GOTRACE_NONE;
    (void)gotrace_event_number(event, GOTRACE_FIELD_TARGET, &target);
    for (size_t i = 0; i < filter->goroutines.count; i++)
        if (filter->goroutines.ids[i] == event->goroutine || filter->goroutines.ids[i] == target)
            return true;
    return false;
}

static void want_types(gotrace_reader *reader, const bool *chosen)
{
    gotrace_type types[GOTRACE_TYPE_LIMIT];
    size_t count = 0;
    for (size_t type = 0; type < GOTRACE_TYPE_LIMIT; type++)
        if (chosen[type])
            types[count++] = (gotrace_type)type;
    gotrace_reader_want(reader, types, count);
}

/* Each thread prints into a text of its own. */
struct printing {
    const struct reading *reading;
    const struct filter *filter;
    struct print_style style;
    struct text *out;
    struct {
        _Alignas(64) struct text text;
        struct printer *printer;
    } jobs[MOST_JOBS];
};

static bool write_text(struct printing *printing, const struct block *block)
{
    struct text *text = &printing->jobs[block->job].text;
    bool is_written = block_await_turn(block) &&
                      (text->size == 0 || output_write(printing->out->output, text->data, text->size) == 0);
    text->size = 0;
    return is_written;
}

static bool print_block(void *context, const struct block *block)
{
    enum { MOST_TEXT = 4 << 20 };
    struct printing *printing = context;
    const struct filter *filter = printing->filter;
    struct text *text = &printing->jobs[block->job].text;
    struct printer **printer = &printing->jobs[block->job].printer;
    if (!*printer)
        *printer = printer_create(text, printing->style);
    for (const gotrace_event *event = block->events; event < block->events + block->count; event++) {
        uint64_t time = event->time - printing->reading->origin;
        if ((!filter->task || task_events_follow(filter->task, event)) && time >= filter->range.from &&
            (filter->any_type || filter->types[event->type]) &&
            (filter->goroutines.count == 0 || involves_goroutine(filter, event)))
            printer_print(*printer, event, time);
        if (text->size > MOST_TEXT && !write_text(printing, block))
            return false;
    }
    return write_text(printing, block);
}

static void print_events(struct reading *reading, struct printing *printing, size_t jobs)
{
    const struct filter *filter = printing->filter;
    /* Any event past the range ends the reading, and so keeps later damage out of it. */
    if (!filter->task && !filter->any_type && filter->range.until == UINT64_MAX &&
        reading_find_origin(reading))
        want_types(reading->reader, filter->types);
    if (!filter->task)
        reading_seek_time(reading, filter->range.from);
    pipeline_run(reading, filter->range.until, jobs, print_block, printing);
    for (size_t i = 0; i < jobs; i++) {
        if (printing->jobs[i].printer)
            printer_destroy(printing->jobs[i].printer);
        text_free(&printing->jobs[i].text);
    }
}

static int dump(const struct call *call, const struct filter *filter)
{
    struct text out;
    struct reading reading;
    if (!text_open(&out, option_output(call)))
        return EXIT_FAILED;
    if (!reading_open(&reading, call, GOTRACE_MODE_LENIENT))
        return text_close(&out, EXIT_FAILED);
    struct print_style style = {.json = option_given(call, "json")};
    style.stacks = style.json ? !option_given(call, "no-stacks") : option_given(call, "stacks");
    struct printing printing = {.reading = &reading, .filter = filter, .style = style, .out = &out};
    /* A task is followed through all events, in their order. */
    print_events(&reading, &printing, filter->task ? 1 : job_count(call));
    if (filter->task && !filter->task->has_any && reading.total > 0)
        say("%s: warning: it has no task %" PRIu64 "%s", input_name(reading.input),
            filter->task->scope.task_id, option_given(call, "until") ? " before --until" : "");
    return text_close(&out, reading_close(&reading, reading.total > 0));
}

static int run(const struct call *call)
{
    if (option_given(call, "stacks") && option_given(call, "no-stacks"))
        return usage_error(call, "give --stacks or --no-stacks, not both");
    if (option_text_at(call, "task-id", 1))
        return usage_error(call, "give --task-id only once");
    struct task_events task;
    struct filter filter = {.any_type = !option_given(call, "type"),
                            .task = option_given(call, "task-id") ? &task : NULL};
    if (filter.task)
        task_events_init(&task, option_number(call, "task-id", 0));
    int status = EXIT_USAGE;
    if (range_from_options(&filter.range, call) && types_from_option(filter.types, call, "type") &&
        ids_from_option(&filter.goroutines, call, "goroutine"))
        status = dump(call, &filter);
    if (filter.task)
        task_events_free(&task);
    free(filter.goroutines.ids);
    return status;
}

static const struct option_spec options[] = {
    {.name = "json", .help = "print one JSON object a line, with stacks"},
    {.name = "stacks", .help = "print each event's stack below it"},
    {.name = "no-stacks", .help = "leave the stacks out of --json, where they are most of the bytes"},
    OPTIONS_RANGE,
    {.name = "type",
     .kind = VALUE_TEXT,
     .placeholder = "TYPES",
     .repeats = true,
     .help = "only these types, such as GoBlock,GoUnblock; a final * matches any ending"},
    {.name = "goroutine",
     .kind = VALUE_TEXT,
     .placeholder = "IDS",
     .repeats = true,
     .help = "only what these goroutines do, and what is done to them"},
    {.name = "task-id",
     .kind = VALUE_NUMBER,
     .placeholder = "N",
     .positive = true,
     .help = "only this task and its subtasks, and the goroutines while they work for it"},
    OPTION_OUTPUT(false),
    OPTION_JOBS,
    OPTION_MAX_MEMORY,
    {0},
};

static const struct example examples[] = {
    {"gotrace dump trace.out --goroutine 42 --stacks", "Follow one goroutine."},
    {"gotrace dump trace.out --task-id 1", "Follow one task, from goroutine to goroutine."},
    {"gotrace dump trace.out --from 1.5s --until 1.6s --type 'GC*,STW*'", "See what the collector did then."},
    {"gotrace dump trace.out --json --type UserLog | jq -r .value", "Extract the log messages."},
    {0},
};

const struct command dump_command = {
    .name = "dump",
    .topic = TOPIC_READING,
    .summary = "print the events in order, as text or JSON lines",
    .description = "Prints the events of any format in causal order, under the names that the latest Go "
                   "gives them. A line has the seconds since the first event; the thread (m), proc (p) and "
                   "goroutine (g) as they were just before the event; its type; and its fields.",
    .operand = "FILE",
    .options = options,
    .examples = examples,
    .run = run,
};
