#include "commands/lists.h"
#include "core/values.h"
#include "redact/redactor.h"

#include <inttypes.h>
#include <strings.h>

static const char *const kinds[KIND_COUNT + 1] = {"logs", "names", "functions", "paths", "clock"};

static bool add_kind(void *keeps, const struct call *call, const char *item)
{
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        if (strcasecmp(item, kinds[kind]) == 0)
            return ((bool *)keeps)[kind] = true;
    (void)usage_error(call, "--keep takes any of logs, names, functions, paths and clock, not '%s'", item);
    return false;
}

/* Returns an exit_status. */
static int open_map(struct text *map, const struct call *call, const struct output *trace)
{
    if (!option_given(call, "map"))
        return EXIT_DONE;
    *map = (struct text){.output = output_open(option_text(call, "map"), OUTPUT_SECRET), .flush = text_flush};
    if (map->output && outputs_collide(map->output, trace))
        return usage_error(call, "--map and -o name the same file, but the map holds the secrets");
    return map->output ? EXIT_DONE : EXIT_FAILED;
}

static void print_map(struct text *map, const struct redactor *redactor)
{
    uint64_t sec = 0;
    uint64_t nsec = 0;
    text_format(map, "{\"start\":{\"time\":%" PRIu64, redactor->first.time);
    if (gotrace_event_number(&redactor->first, GOTRACE_FIELD_SEC, &sec) &&
        gotrace_event_number(&redactor->first, GOTRACE_FIELD_NSEC, &nsec))
        text_format(map, ",\"sec\":%" PRIu64 ",\"nsec\":%" PRIu64, sec, nsec);
    text_string(map, "},\n");
    text_json_member(map, "root", text_view(&redactor->library.root));
    text_string(map, ",\n");
    stand_ins_print(&redactor->stand_ins, map);
    text_string(map, "}\n");
    text_flush(map);
}

static void report(const char *name, const struct redactor *redactor)
{
    uint32_t texts = redactor->stand_ins.texts.count;
    uint32_t frames = redactor->stand_ins.frames.count;
    say("%s: replaced %s text%s and %s address%s", name, show_count(texts).text, plural(texts),
        show_count(frames).text, frames == 1 ? "" : "es");
    if (redactor->left_out > 0)
        say("%s: left out %s experimental event%s", name, show_count(redactor->left_out).text,
            plural(redactor->left_out));
}

static int run(const struct call *call)
{
    bool keeps[KIND_COUNT] = {0};
    if (!for_each_item(call, "keep", add_kind, keeps))
        return EXIT_USAGE;
    struct rewriting rewriting;
    int status = rewriting_open(&rewriting, call, GOTRACE_MODE_LENIENT, option_text(call, "output"));
    if (status != EXIT_DONE)
        return status;
    const char *name = input_name(rewriting.reading.input);
    struct redactor redactor;
    redactor_init(&redactor, call, keeps, rewriting.reading.format);
    struct text map = {0};
    int map_status = open_map(&map, call, rewriting.outputs[0]);
    rewriting.failed = rewriting.reading.is_abandoned = map_status != EXIT_DONE;
    if (!rewriting.failed)
        editing_run(&rewriting, &(struct stage *){&redactor.stage}, 1,
                    keeps[KIND_CLOCK] ? 0 : REDACTED_START);
    status = rewriting_close_input(&rewriting, rewriting.reading.total > 0);

    /* The map can be taken back until the trace is in place, so there are both or neither. */
    if (map.output && has_result(status)) {
        print_map(&map, &redactor);
        status = output_place(map.output) == 0 ? status : EXIT_FAILED;
    }
    status = text_close(&map, rewriting_close_outputs(&rewriting, status));
    if (has_result(status))
        report(name, &redactor);
    redactor_free(&redactor);
    return map_status == EXIT_DONE ? status : map_status;
}

static const struct option_spec options[] = {
    OPTION_OUTPUT(true),
    {.name = "keep",
     .kind = VALUE_TEXT,
     .placeholder = "KINDS",
     .choices = kinds,
     .repeats = true,
     .help = "spare these, with commas between: logs, names, functions, paths, clock"},
    {.name = "map",
     .kind = VALUE_FILE,
     .placeholder = "FILE",
     .help = "save what each stand-in hides, as JSON that only you may read"},
    OPTION_TO,
    OPTION_JOBS,
    OPTION_MAX_MEMORY,
    {0},
};

static const struct example examples[] = {
    {"gotrace redact trace.out -o safe.trace --map private.json", "Make a trace safe to send."},
    {"gotrace redact trace.out -o safe.trace --keep functions,paths", "Hide the data, and show the code."},
    {"gotrace redact trace.out -o - | gotrace strings -", "See which texts would be left."},
    {0},
};

const struct command redact_command = {
    .name = "redact",
    .topic = TOPIC_REWRITING,
    .summary = "write a trace without what the program's authors wrote",
    .description =
        "Replaces log keys and values, the names of tasks and regions, and functions and files outside the "
        "standard library by numbered stand-ins, such as task-3. Equal texts get equal stand-ins. Addresses "
        "are numbered too. The build's folder, the clocks' readings and experimental events are left out.\n"
        "The runtime's reasons, the standard library's frames and all durations stay.",
    .operand = "FILE",
    .options = options,
    .examples = examples,
    .run = run,
};
