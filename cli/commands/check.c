#include "commands/check_totals.h"
#include "core/thread.h"
#include "core/values.h"

#include <inttypes.h>

static const gotrace_warning *warning_at(const struct reading *reading, size_t index)
{
    return gotrace_reader_warning(reading->reader, index);
}

enum { ANY_KIND = 0 };

static uint64_t count_warnings(const struct reading *reading, unsigned kind)
{
    uint64_t count = 0;
    const gotrace_warning *warning = NULL;
    for (size_t i = 0; (warning = warning_at(reading, i)); i++)
        count += kind == ANY_KIND || kind == warning->kind ? warning->count : 0;
    return count;
}

/* Whether a warning is of a flaw at which Go's reader stops, as strict mode does. */
static bool go_refuses(const struct reading *reading, const struct totals *totals)
{
    if (count_warnings(reading, GOTRACE_WARNING_REGION) || count_warnings(reading, GOTRACE_WARNING_SKIPPED))
        return true;
    if (reading->format->family == 1)
        return count_warnings(reading, GOTRACE_WARNING_CLOCK_SKEW) > 0;
    return count_warnings(reading, GOTRACE_WARNING_MISSING_ID) > totals->stackless_samples;
}

static const char *advice(const struct reading *reading, const struct totals *totals)
{
    if (go_refuses(reading, totals))
        return "; 'gotrace repair' mends it for Go's tools";
    return count_warnings(reading, GOTRACE_WARNING_WRONG_CLOCK) ? "; 'gotrace repair' corrects its clock"
                                                                : "";
}

static bool has_fault(const struct reading *reading)
{
    return gotrace_reader_error(reading->reader)->status != GOTRACE_OK || input_damage(reading->input);
}

static void print_verdict(struct text *out, const struct reading *reading, const struct totals *totals)
{
    gotrace_status status = gotrace_reader_error(reading->reader)->status;
    uint64_t warnings = count_warnings(reading, ANY_KIND);
    text_escaped(out, text_of_string(input_name(reading->input)));
    if (has_fault(reading))
        text_format(out, ": %s%s\n", status == GOTRACE_OK ? "damaged" : gotrace_status_name(status),
                    reading->total > 0 ? "; up to the fault:" : "");
    else if (warnings > 0)
        text_format(out, ": readable, with %s warning%s%s\n", show_count(warnings).text, plural(warnings),
                    advice(reading, totals));
    else
        text_string(out, ": ok\n");
}

static void print_totals(struct text *out, const struct reading *reading, const struct totals *totals)
{
    text_format(out, "  format         1.%u, written by %s\n", reading->format->version,
                show_releases(reading->format).text);
    if (reading->total == 0)
        return;
    text_format(out, "  duration       %s\n", show_duration(reading->latest - reading->origin).text);
    text_format(out, "  events         %s\n", show_count(reading->total).text);
    text_format(out, "  generations    %s\n", show_count(totals->generations).text);
    text_format(out, "  goroutines     %s\n", show_count(totals->goroutines).text);
    text_format(out, "  GC cycles      %s\n", show_count(totals->gc_cycles).text);
    if (!totals->has_pause) {
        text_string(out, "  longest pause  none\n");
        return;
    }
    text_format(out, "  longest pause  %s, at %s, for ",
                show_duration(totals->longest.end - totals->longest.start).text,
                show_duration(totals->longest.start - reading->origin).text);
    text_quoted(out, text_view(&totals->longest.reason));
    text_char(out, '\n');
}

static const char *json_verdict(const struct reading *reading)
{
    switch (gotrace_reader_error(reading->reader)->status) {
    case GOTRACE_OK:
        return input_damage(reading->input) ? "bad_compression" : warning_at(reading, 0) ? "readable" : "ok";
    case GOTRACE_E_TRUNCATED:
        return "truncated";
    case GOTRACE_E_CORRUPT:
        return "corrupt";
    default:
        return "failed";
    }
}

static const char *json_warning_kind(gotrace_warning_kind kind)
{
    /* Those that a lenient reader gives. */
    static const char *const names[] = {
        [GOTRACE_WARNING_REGION] = "region",         [GOTRACE_WARNING_MISSING_ID] = "missing_id",
        [GOTRACE_WARNING_CLOCK_SKEW] = "clock_skew", [GOTRACE_WARNING_WRONG_CLOCK] = "wrong_clock",
        [GOTRACE_WARNING_SKIPPED] = "skipped",
    };
    return (size_t)kind < COUNT(names) && names[kind] ? names[kind] : "other";
}

static void print_json_totals(struct text *out, const struct reading *reading, const struct totals *totals)
{
    text_format(out,
                ",\"duration\":%" PRIu64 ",\"events\":%" PRIu64 ",\"generations\":%" PRIu64
                ",\"goroutines\":%" PRIu64 ",\"gc_cycles\":%" PRIu64,
                reading->latest - reading->origin, reading->total, totals->generations, totals->goroutines,
                totals->gc_cycles);
    if (!totals->has_pause)
        return;
    text_format(out, ",\"longest_pause\":{\"duration\":%" PRIu64 ",\"time\":%" PRIu64 ",",
                totals->longest.end - totals->longest.start, totals->longest.start - reading->origin);
    text_json_member(out, "reason", text_view(&totals->longest.reason));
    text_char(out, '}');
}

static void begin_json(struct text *out, const char *path, const char *verdict)
{
    text_char(out, '{');
    text_json_member(out, "file", text_of_string(path));
    text_format(out, ",\"verdict\":\"%s\"", verdict);
}

static void end_with_message(struct text *out, gotrace_text message)
{
    text_json_member(out, "message", message);
    text_char(out, '}');
}

static void print_json(struct text *out, const char *path, const struct reading *reading,
                       const struct totals *totals)
{
    begin_json(out, path, json_verdict(reading));
    text_format(out, ",\"format\":\"1.%u\"", reading->format->version);
    if (reading->total > 0)
        print_json_totals(out, reading, totals);
    if (!has_fault(reading) && go_refuses(reading, totals))
        text_string(out, ",\"go_refuses\":true");
    text_string(out, ",\"warnings\":[");
    const gotrace_warning *warning = NULL;
    for (size_t i = 0; (warning = warning_at(reading, i)); i++) {
        text_format(out, "%s{\"kind\":\"%s\",\"count\":%" PRIu64 ",\"offset\":%" PRIu64 ",", i ? "," : "",
                    json_warning_kind(warning->kind), warning->count, warning->offset);
        end_with_message(out, text_of_string(warning->message));
    }
    text_char(out, ']');
    const gotrace_error *error = gotrace_reader_error(reading->reader);
    if (error->status != GOTRACE_OK) {
        text_format(out, ",\"error\":{\"offset\":%" PRIu64 ",", error->offset);
        end_with_message(out, text_of_string(error->message));
    } else if (input_damage(reading->input)) {
        text_string(out, ",\"error\":{");
        end_with_message(out, text_of_string(input_damage(reading->input)));
    }
    text_string(out, "}\n");
}

/* In JSON, a file that cannot be opened gets its line too. */
static bool open_file(struct reading *reading, const struct call *call, struct text *out)
{
    struct text cause = {0};
    copy_next_message(&cause);
    bool is_open = reading_open(reading, call,
                                option_given(call, "strict") ? GOTRACE_MODE_STRICT : GOTRACE_MODE_LENIENT);
    copy_next_message(NULL);
    if (!is_open && option_given(call, "json")) {
        begin_json(out, call->operand, "failed");
        text_string(out, ",\"warnings\":[],\"error\":{");
        end_with_message(out, text_view(&cause));
        text_string(out, "}\n");
    }
    text_free(&cause);
    return is_open;
}

static int check_file(const struct call *call, struct text *out, void *context)
{
    (void)context;
    struct reading reading;
    if (!open_file(&reading, call, out))
        return EXIT_FAILED;
    struct totals totals;
    (void)totals_collect(&totals, &reading, job_count(call));
    if (option_given(call, "json")) {
        print_json(out, call->operand, &reading, &totals);
    } else {
        print_verdict(out, &reading, &totals);
        print_totals(out, &reading, &totals);
    }
    text_flush(out);
    totals_free(&totals);
    return reading_close(&reading, false);
}

static int run(const struct call *call)
{
    return for_each_operand(call, check_file, NULL);
}

static const struct option_spec options[] = {
    {.name = "strict", .help = "mend nothing: fail wherever Go's own reader would"},
    {.name = "json", .help = "print a line of JSON for each file, with its verdict, figures and warnings"},
    OPTION_JOBS,
    OPTION_MAX_MEMORY,
    {0},
};

static const struct example examples[] = {
    {"gotrace check trace.out", "Learn whether a trace is sound, or what is wrong with it."},
    {"gotrace check --strict trace.out || gotrace repair trace.out -o fixed.trace",
     "Repair a trace if Go would refuse it."},
    {"gotrace check --json traces/* | jq -r 'select(.verdict != \"ok\").file'",
     "List the traces that have a flaw."},
    {0},
};

const struct command check_command = {
    .name = "check",
    .topic = TOPIC_READING,
    .summary = "check a trace, and explain each fault",
    .description = "Orders every event and checks it against a model of Go's scheduler, then prints a "
                   "verdict and a short summary. A flaw that costs no scheduler event (a misused region, a "
                   "missing stack, clock skew) is a warning. Any other is a fault, and the exit status is 1.",
    .operand = "FILE",
    .operand_repeats = true,
    .options = options,
    .examples = examples,
    .run = run,
};
