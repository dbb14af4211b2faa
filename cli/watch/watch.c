#include "core/path.h"
#include "watch/session.h"

#include <stdlib.h>
#include <strings.h>

#define DEFAULT_MAX_SIZE (UINT64_C(32) << 20)
#define DEFAULT_KEEP 100
#define DEFAULT_KEEP_SIZE (UINT64_C(1) << 30)

static int set_rules(gotrace_recorder *recorder, const struct call *call)
{
    const char **rules = must_allocate(call->option_count + 1, sizeof *rules);
    size_t count = 0;
    while ((rules[count] = option_text_at(call, "when", count)))
        count++;
    gotrace_status status = gotrace_recorder_set_rules(recorder, rules, count);
    free(rules);
    return status == GOTRACE_OK ? EXIT_DONE
                                : usage_error(call, "%s", gotrace_recorder_error(recorder)->message);
}

static int watch(struct session *session, const struct call *call, bool is_url)
{
    session_catch_signals();
    if (!make_folder(session->folder.path) || !text_open(&session->lines, "-"))
        return EXIT_FAILED;
    int status = is_url ? watch_url(session, call) : watch_pipe(session);
    session_settle(session);
    return text_close(&session->lines, session->lost_snapshot ? EXIT_FAILED : status);
}

static int run(const struct call *call)
{
    bool is_url =
        strncasecmp(call->operand, "http://", 7) == 0 || strncasecmp(call->operand, "https://", 8) == 0;
    if (!is_url && strcmp(call->operand, "-") != 0)
        return usage_error(call,
                           "the source must start with http:// or https://, or be - for standard input; "
                           "for a file, use - < FILE");
    static const char *const of_urls[] = {"header", "unix-socket", "timeout"};
    for (size_t i = 0; i < COUNT(of_urls); i++)
        if (!is_url && option_given(call, of_urls[i]))
            return usage_error(call, "--%s is for a URL, not for standard input", of_urls[i]);
    struct session session = {
        .folder = {option_text(call, "dir"), option_number(call, "keep", DEFAULT_KEEP),
                   option_number(call, "keep-size", DEFAULT_KEEP_SIZE)},
        .hook = {.program = call->program},
    };
    gotrace_recorder_options options = {
        .size = sizeof options,
        .max_size = option_number(call, "max-size", MIN(DEFAULT_MAX_SIZE, session.folder.most_bytes)),
        .max_age = option_number(call, "max-age", 0),
        .after = option_number(call, "after", 0),
        .context = &session,
        .on_snapshot = session_on_snapshot,
        .on_drop = session_on_drop,
        .on_mend = session_on_mend,
    };
    if (options.max_size > session.folder.most_bytes)
        return usage_error(call,
                           "--max-size is more than --keep-size, so a snapshot might not fit the folder");
    gotrace_status made = gotrace_recorder_create(&session.recorder, &options);
    if (made != GOTRACE_OK)
        return fail("cannot make a recorder: %s", gotrace_status_name(made));
    int status = set_rules(session.recorder, call);
    if (status == EXIT_DONE)
        status = watch(&session, call, is_url);
    gotrace_recorder_destroy(session.recorder);
    return status;
}

static const struct option_spec options[] = {
    {.name = "dir",
     .kind = VALUE_FOLDER,
     .placeholder = "DIR",
     .required = true,
     .help = "the folder for snapshots, made if need be"},
    {.name = "when",
     .kind = VALUE_TEXT,
     .placeholder = "RULE",
     .required = true,
     .repeats = true,
     .help = "take a snapshot when this rule fires; give it once for each rule"},
    {.name = "max-age",
     .kind = VALUE_DURATION,
     .placeholder = "TIME",
     .positive = true,
     .help = "how far a snapshot looks back (default 10s)"},
    {.name = "after",
     .kind = VALUE_DURATION,
     .placeholder = "TIME",
     .help = "how long to go on recording after a cause (default 0)"},
    {.name = "max-size",
     .kind = VALUE_SIZE,
     .placeholder = "SIZE",
     .positive = true,
     .help = "the most of the trace to hold, and so the largest snapshot (default 32MiB)"},
    {.name = "keep",
     .kind = VALUE_NUMBER,
     .placeholder = "N",
     .positive = true,
     .help = "the most snapshots in the folder; the oldest are removed (default 100)"},
    {.name = "keep-size",
     .kind = VALUE_SIZE,
     .placeholder = "SIZE",
     .positive = true,
     .help = "the most bytes of snapshots in the folder (default 1GiB)"},
    {.name = "header",
     .kind = VALUE_TEXT,
     .placeholder = "HEADER",
     .repeats = true,
     .help = "send this header, given as 'NAME: VALUE', or with @FILE each line of that file"},
    {.name = "unix-socket",
     .kind = VALUE_FILE,
     .placeholder = "PATH",
     .help = "connect to this socket in place of the URL's host"},
    {.name = "timeout",
     .kind = VALUE_DURATION,
     .placeholder = "TIME",
     .positive = true,
     .help = "connect again when the server has sent no trace for this long (default 30s)"},
    {0},
};

static const struct example examples[] = {
    {"gotrace watch http://localhost:6060 --dir traces --when 'region:checkout>200ms'",
     "Keep the ten seconds before a slow checkout."},
    {"./server | gotrace watch - --dir traces --when 'stw>5ms' --when 'goroutines>+25%,min=1000'",
     "Watch a program that traces to its standard output."},
    {"gotrace watch http://localhost:6060 --dir traces --when 'log:error' --after 2s -- gotrace stats",
     "Run a command on each snapshot."},
    {0},
};

const struct command watch_command = {
    .name = "watch",
    .topic = TOPIC_RECORDING,
    .summary = "keep snapshots of a live trace when a rule fires",
    .description =
        "Follows the trace of a program built with Go 1.22 or later, from a net/http/pprof server or from "
        "standard input. When a rule fires, or on SIGUSR1, it writes the last seconds to a file and prints a "
        "JSON line, and to standard error a command that looks into the cause. It reconnects to a server "
        "until it is interrupted.\n"
        "Levels are goroutines, heap, gcheap, cpu and threads. Each takes a threshold, as in heap>1GiB, or a "
        "rise over the average of the last ten generations, as in goroutines>+25%. Options follow commas: "
        "min, max, abs, warmup, and limit (a size, or cgroup) for a heap given in percent.\n"
        "Durations are stw, sched, syscall, block, assist, region and task, as in region:checkout>200ms or "
        "block:sync>100ms. The rule "
        "log:CATEGORY~TEXT fires on a log whose message holds the text. In a name, * stands for anything. "
        "Every rule takes cooldown (default 1m), cpumax and cores.\n"
        "CMD is run on each snapshot, with no shell. The path takes the place of {} in the arguments, or "
        "else comes last. Its output goes to standard error.",
    .operand = "URL",
    .takes_program = true,
    .program_is_optional = true,
    .options = options,
    .examples = examples,
    .run = run,
};
