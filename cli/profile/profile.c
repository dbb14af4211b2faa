#include "core/compress.h"
#include "core/output.h"
#include "core/path.h"
#include "core/thread.h"
#include "core/values.h"
#include "profile/collect.h"
#include "profile/formats.h"
#include "profile/slow.h"

#include <stdlib.h>

enum {
    NANOSECONDS_A_SECOND = 1000000000,
    DEFAULT_CPU_RATE = 100,
    MOST_OCCURRENCES = 1000000 /* About 20 MB of OTLP, where receivers are advised to stop at 64 MiB. */
};

enum profile_format { FORMAT_TOP, FORMAT_FOLDED, FORMAT_SVG, FORMAT_PPROF, FORMAT_OTLP };

static const char *const type_names[] = {"cpu", "sched", "sync", "net", "syscall", "wall", "gc", NULL};
static const char *const format_names[] = {"top", "folded", "svg", "pprof", "otlp", NULL};
static write_profile_fn *const writers[] = {write_top, write_folded, write_svg, write_pprof, write_otlp};
static const enum output_kind output_kinds[] = {OUTPUT_TEXT, OUTPUT_TEXT, OUTPUT_TEXT, OUTPUT_GZIP,
                                                OUTPUT_BINARY};

struct job {
    const struct call *call;
    enum profile_format format;
    struct format_options options;
    struct profile profile;
    struct id_list goroutines;
    struct scope scope;
    struct profile_builder builder;
};

/* Returns false if the path has an extension before any .gz or .zst, and that names no format. */
static bool format_of_path(const char *path, enum profile_format *format)
{
    static const struct {
        const char *ending;
        enum profile_format format;
    } endings[] = {
        {".txt", FORMAT_TOP},     {".top", FORMAT_TOP},    {".folded", FORMAT_FOLDED},
        {".svg", FORMAT_SVG},     {".otlp", FORMAT_OTLP},  {".otlp.pb", FORMAT_OTLP},
        {".pprof", FORMAT_PPROF}, {".prof", FORMAT_PPROF}, {".pb", FORMAT_PPROF},
    };
    size_t length = length_before_compression(path);
    for (size_t i = 0; i < COUNT(endings); i++) {
        if (path_ends_in(path, endings[i].ending)) {
            *format = endings[i].format;
            return true;
        }
    }
    const char *name = path_name(path);
    return !memchr(name, '.', (size_t)(path + length - name));
}

/* Returns an exit_status. */
static int take_options(struct job *job)
{
    const struct call *call = job->call;
    const char *path = option_text(call, "output");
    enum profile_type type = (enum profile_type)option_number(call, "type", PROFILE_WALL);
    uint64_t rate = option_number(call, "cpu-rate", DEFAULT_CPU_RATE);
    job->format = (enum profile_format)option_number(call, "format", FORMAT_TOP);
    if (path && !option_given(call, "format") && !format_of_path(path, &job->format))
        return usage_error(call,
                           "cannot tell a format from the name %s; end it in .txt, .folded, .svg, .pprof "
                           "or .otlp, or give --format",
                           path);
    const struct {
        const char *option;
        bool applies;
        const char *scope;
    } limited[] = {
        {"go-compatible", type != PROFILE_CPU && !has_states(type), "--type sched, sync, net or syscall"},
        {"cpu-rate", type == PROFILE_CPU, "--type cpu"},
        {"all", job->format == FORMAT_TOP, "--format top"},
        {"binary", job->format >= FORMAT_PPROF, "--format pprof or otlp"},
        {"embed-trace", job->format == FORMAT_OTLP, "--format otlp"},
    };
    for (size_t i = 0; i < COUNT(limited); i++)
        if (option_given(call, limited[i].option) && !limited[i].applies)
            return usage_error(call, "--%s goes only with %s", limited[i].option, limited[i].scope);
    if (rate > NANOSECONDS_A_SECOND)
        return usage_error(call, "--cpu-rate is in samples a second, such as 100");

    job->options.shows_all = option_given(call, "all");
    job->options.binary = option_text(call, "binary");
    job->profile.type = type;
    job->profile.period = type == PROFILE_CPU ? NANOSECONDS_A_SECOND / rate : 0;
    job->builder.go_compatible = option_given(call, "go-compatible");
    job->builder.occurrences_left = job->format == FORMAT_OTLP ? MOST_OCCURRENCES : 0;
    return range_from_options(&job->builder.range, call) &&
                   ids_from_option(&job->goroutines, call, "goroutine")
               ? EXIT_DONE
               : EXIT_USAGE;
}

static void describe_subject(struct text *subject, const struct call *call, const char *trace)
{
    static const char *const filters[] = {"goroutine", "task", "region", "slower-than", "from", "until"};
    const char *text = path_name(trace);
    text_escaped(subject, text_of_string(text));
    for (size_t i = 0; i < COUNT(filters); i++) {
        for (size_t use = 0; (text = option_text_at(call, filters[i], use)); use++) {
            text_format(subject, ", %s ", filters[i]);
            text_escaped(subject, text_of_string(text));
        }
    }
    if (option_given(call, "go-compatible"))
        text_string(subject, ", by Go's rules");
}

static void advise_on_cpu_samples(const char *trace, const gotrace_format *format)
{
    if (format->last_release < 19)
        say("%s has no CPU samples: it is from %s, and traces have them from Go 1.19 on; --type wall shows "
            "running time without them",
            trace, show_releases(format).text);
    else
        say("%s has no CPU samples: Go records them only while its CPU profiler runs too. Call "
            "pprof.StartCPUProfile as well as trace.Start, give `go test` both -cpuprofile and -trace, or "
            "fetch "
            "/debug/pprof/profile during /debug/pprof/trace; --type wall shows running time without them",
            trace);
}

/* Returns false, after saying why, if there is no profile to write. */
static bool build_profile(struct job *job, struct reading *reading)
{
    struct profile *profile = &job->profile;
    const char *trace = input_name(reading->input);
    uint64_t limit = option_number(job->call, "slower-than", 0);
    bool wants_slow = option_given(job->call, "slower-than");
    if (wants_slow && !keep_slow_instances(&job->scope, reading, limit, &profile->caveat))
        return false;
    job->builder.profile = profile;
    job->builder.scope = &job->scope;
    builder_init(&job->builder);
    uint64_t cpu_samples = collect(reading, &job->builder, job_count(job->call));
    builder_finish(&job->builder);
    profile_finish(profile, job->options.binary != NULL);

    if (reading->is_abandoned || reading->total == 0 || !scope_was_found(&job->scope, trace))
        return false;
    if (profile->type == PROFILE_CPU && cpu_samples == 0) {
        advise_on_cpu_samples(trace, reading->format);
        return false;
    }
    if (profile->start < job->builder.range.from) {
        say("%s: its events end at %s, before --from", trace, show_duration(profile->start).text);
        return false;
    }
    if (profile->nanoseconds > INT64_MAX || profile->duration > INT64_MAX) {
        say("%s: the time adds up to over 292 years, more than a profile holds; narrow it with --until",
            trace);
        return false;
    }

    describe_subject(&profile->subject, job->call, trace);
    uint64_t unexplained = job->builder.unexplained;
    if (unexplained > 0 && !job->scope.tasks.is_on && !job->scope.regions.is_on)
        text_format(&profile->caveat,
                    "Left out: %s wait%s from before the trace, of unknown cause (see --type wall)",
                    show_count(unexplained).text, plural(unexplained));
    if (profile->count == 0)
        say("%s: warning: the profile is empty%s%s", trace,
            wants_slow ? ". " : ": nothing of that type was found",
            wants_slow ? text_terminated(&profile->caveat) : "");
    if (job->format == FORMAT_OTLP && profile->unix_origin != 0 && job->builder.lost_occurrences)
        say("%s: warning: samples have totals but no timestamps, which would be over %s; narrow the profile "
            "with --from and --until to get them",
            trace, show_count(MOST_OCCURRENCES).text);
    return true;
}

static bool load_trace(struct format_options *options, struct input *input)
{
    uint64_t size = 0;
    if (input_measure(input, &size) && size > INT32_MAX) {
        say("%s is too large for --embed-trace: a protocol buffer ends at 2 GiB", input_name(input));
        return false;
    }
    options->trace = input_seek(input, 0) == 0 ? input_load(input, &options->trace_size) : NULL;
    return options->trace != NULL;
}

/* Returns an exit_status. */
static int read_profile(struct job *job)
{
    struct reading reading;
    bool embeds = option_given(job->call, "embed-trace");
    if (!reading_open(&reading, job->call, GOTRACE_MODE_LENIENT))
        return EXIT_FAILED;
    bool has_profile = (!embeds || input_allow_seeking(reading.input)) && build_profile(job, &reading) &&
                       (!embeds || load_trace(&job->options, reading.input));
    int status = reading_close(&reading, has_profile);
    return has_profile ? status : EXIT_FAILED;
}

/* Returns an exit_status. */
static int write_profile(struct job *job)
{
    struct output *output = output_open(option_output(job->call), output_kinds[job->format]);
    if (!output)
        return EXIT_FAILED;
    job->profile.dictionary = dictionary_create();
    scope_init(&job->scope, job->call, &job->goroutines);

    struct text file = {0};
    int status = read_profile(job);
    if (has_result(status) && (!writers[job->format](&file, &job->profile, &job->options) ||
                               output_write(output, file.data, file.size) != 0))
        status = EXIT_FAILED;
    text_free(&file);
    free(job->options.trace);
    scope_free(&job->scope);
    profile_free(&job->profile);
    return output_close(output, status);
}

static int run(const struct call *call)
{
    struct job job = {.call = call};
    int status = take_options(&job);
    if (status == EXIT_DONE)
        status = write_profile(&job);
    free(job.goroutines.ids);
    return status;
}

static const struct option_spec options[] = {
    {.name = "type",
     .kind = VALUE_CHOICE,
     .placeholder = "TYPE",
     .choices = type_names,
     .help = "what to measure (default wall)"},
    {.name = "format",
     .kind = VALUE_CHOICE,
     .placeholder = "FORMAT",
     .choices = format_names,
     .help = "how to write it (default: by the extension of OUT, or top)"},
    OPTION_OUTPUT(false),
    OPTIONS_RANGE,
    {.name = "goroutine",
     .kind = VALUE_TEXT,
     .placeholder = "IDS",
     .repeats = true,
     .help = "only the time of these goroutines, such as 7,42"},
    {.name = "task",
     .kind = VALUE_TEXT,
     .placeholder = "NAME",
     .repeats = true,
     .help = "only work for the tasks of this name, and their subtasks"},
    {.name = "region",
     .kind = VALUE_TEXT,
     .placeholder = "NAME",
     .repeats = true,
     .help = "only time within the regions of this name"},
    {.name = "slower-than",
     .kind = VALUE_DURATION,
     .placeholder = "TIME",
     .help = "only the tasks, or else regions, that took longer; alone, those of any name"},
    {.name = "go-compatible",
     .help = "count as `go tool trace -pprof` does, without the waits that it drops"},
    {.name = "cpu-rate",
     .kind = VALUE_NUMBER,
     .placeholder = "HZ",
     .positive = true,
     .help = "the CPU profiler's rate, which a trace does not record (default 100)"},
    {.name = "all", .help = "top: list the functions under 0.5% too"},
    {.name = "binary",
     .kind = VALUE_FILE,
     .placeholder = "PATH",
     .help = "pprof, otlp: name the traced program, for viewers to find symbols in"},
    {.name = "embed-trace", .help = "otlp: carry the trace as the original payload"},
    OPTION_JOBS,
    OPTION_MAX_MEMORY,
    {0},
};

static const struct example examples[] = {
    {"gotrace profile trace.out --type sync", "See where goroutines wait for each other."},
    {"gotrace profile trace.out --task request -o request.svg", "Draw where the time of some tasks goes."},
    {"gotrace profile trace.out --task request --slower-than 50ms", "See where the slow ones spent theirs."},
    {"gotrace profile trace.out --type gc", "See which code the garbage collector holds up."},
    {"gotrace profile trace.out --type sched -o sched.pprof && go tool pprof sched.pprof",
     "Explore scheduler latency in pprof."},
    {0},
};

const struct command profile_command = {
    .name = "profile",
    .topic = TOPIC_LATENCY,
    .summary = "make a profile: top table, flame graph, pprof or OTLP",
    .description =
        "Adds up time by stack. The types are cpu (the CPU samples), sched (waiting for a proc), sync "
        "(blocked on channels, select and package sync), net (blocked on the network), syscall (in "
        "system calls and C), gc (the collector's assists, sweeps and pauses) and wall (all the time of "
        "every goroutine, by state).\n"
        "Waits that began before the trace, or outlast it, count for as long as the trace saw them.\n"
        "Without --format, the extension of OUT picks one: .txt, .folded, .svg, .pprof (or .prof, "
        ".pb.gz) or .otlp, and .gz or .zst may follow it. OTLP is that of opentelemetry-proto v1.11.0, where "
        "profiles are unstable.",
    .operand = "FILE",
    .options = options,
    .examples = examples,
    .run = run,
};
