#include "core/clock.h"
#include "core/path.h"
#include "core/thread.h"
#include "core/values.h"
#include "fuzz/case.h"
#include "fuzz/study.h"
#include "synth/corners.h"
#include "synth/descendants.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 60, LONGEST_SILENCE = 30 };

struct search {
    const struct call *call;
    struct sources sources;
    struct board *board;
    uint64_t start;
    uint64_t most_runs, most_seconds;
};

static uint64_t seconds_spent(const struct search *search)
{
    return (monotonic_time() - search->start) / SECOND;
}

/* One job */

static bool try_sample(struct search *search, struct runner *runner, const struct sample *sample)
{
    struct board *board = search->board;
    bool fails = runner_fails(runner, text_view(&sample->trace));
    board->runs += !trial_is_over(&runner->trial);
    if (!fails || !(sample->is_valid || runner->latest.signature.is_crash || runner->trial.match))
        return true;
    board->failures++;
    struct finding *finding = board_find(board, runner->latest.signature.key);
    if (!finding) {
        if (!atomic_exchange(&board->is_over, true))
            say("warning: stopping at %d findings; --match keeps those with one text", MOST_FINDINGS);
        return true;
    }
    finding->hits++;
    return study_failure(finding, runner, sample, search->call);
}

static int work(struct search *search)
{
    struct board *board = search->board;
    struct runner runner = {.board = board};
    struct sample sample = {0};
    bool is_well =
        trial_open(&runner.trial, search->call, option_number(search->call, "max-memory", UINT64_C(2) << 30));
    descendants_adopt();
    while (is_well && !board->is_over && !trial_is_over(&runner.trial) &&
           seconds_spent(search) < search->most_seconds) {
        uint64_t run = board->next_run++;
        if (run >= search->most_runs)
            break;
        is_well =
            sample_choose(&sample, &search->sources, board, run) && try_sample(search, &runner, &sample);
    }
    is_well &= !runner.trial.failed;
    if (!is_well)
        board->is_over = true;
    trial_close(&runner.trial);
    verdict_free(&runner.latest);
    text_free(&sample.trace);
    return is_well ? EXIT_DONE : EXIT_FAILED;
}

/* All jobs */

static void show_progress(const struct search *search)
{
    const struct board *board = search->board;
    uint64_t runs = board->runs;
    size_t count = board_count(board);
    struct text corners = {0};
    text_corners(&corners, board->corners);
    say("%s s: %s run%s, %s failing, %zu finding%s%s%s", show_count(seconds_spent(search)).text,
        show_count(runs).text, plural(runs), show_count(board->failures).text, count, plural(count),
        corners.size ? "; mostly avoiding " : "", text_terminated(&corners));
    text_free(&corners);
}

static pid_t start_job(struct search *search, const struct stops *stops)
{
    pid_t job = fork();
    if (job == 0) {
        (void)sigprocmask(SIG_SETMASK, &stops->old_mask, NULL);
        _exit(work(search));
    }
    if (job < 0)
        say("cannot start a job: %s", strerror(errno));
    return job;
}

/* Returns whether all went well. The first job runs alone until the program has been seen to start, so that
 * one that cannot is reported once. */
static bool run_jobs(struct search *search)
{
    struct stops stops;
    stops_hold(&stops);
    const size_t wanted = job_count(search->call);
    pid_t jobs[MOST_JOBS];
    size_t started = 0;
    size_t running = 0;
    bool is_well = true;
    for (uint64_t report_at = 1; running > 0 || (started == 0 && is_well);) {
        while (is_well && !stops.signal && started < (search->board->runs > 0 ? wanted : 1)) {
            jobs[running] = start_job(search, &stops);
            is_well = jobs[running] > 0;
            running += is_well;
            started++;
        }
        (void)stops_await(&stops, started < wanted ? MILLISECOND : SECOND / 4);
        for (size_t i = running; i-- > 0;) {
            int status = 0;
            if (waitpid(jobs[i], &status, WNOHANG) != 0)
                jobs[i] = jobs[--running];
            else if (stops.signal)
                (void)kill(jobs[i], stops.signal);
            if (WIFSIGNALED(status) && !stops.signal)
                say("a job ended by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
            is_well &= status == 0 || (WIFSIGNALED(status) && stops.signal);
        }
        if (running > 0 && seconds_spent(search) >= report_at) {
            show_progress(search);
            report_at += MIN(report_at, LONGEST_SILENCE);
        }
    }
    stops_release(&stops);
    if (stops.signal)
        say("warning: interrupted%s",
            board_count(search->board) ? "; a finding may not be fully shrunk" : "");
    return is_well;
}

static int list_findings(const struct search *search)
{
    struct text out;
    if (!text_open(&out, "-"))
        return EXIT_FAILED;
    const struct finding *findings = search->board->findings;
    for (const struct finding *one = findings; one < findings + board_count(search->board); one++) {
        if (!one->is_saved)
            continue;
        char *path = case_path(search->call, &one->signature, ".trace");
        text_escaped(&out, text_of_string(path));
        free(path);
        text_format(&out, "  %s record%s, %s hit%s", show_count(one->records).text, plural(one->records),
                    show_count(one->hits).text, plural(one->hits));
        text_string(&out, one->corners ? ", with " : "");
        text_corners(&out, one->corners);
        text_string(&out, *one->signature.message ? ": " : "");
        text_escaped(&out, text_of_string(one->signature.message));
        text_char(&out, '\n');
    }
    return text_close(&out, EXIT_DONE);
}

static int search_and_report(struct search *search)
{
    bool is_well = run_jobs(search);
    const struct board *board = search->board;
    if (is_well || board->runs > 0)
        show_progress(search);
    if (board->runs > 1 && board->failures >= board->runs && board_count(board) == 1)
        say("warning: every run failed; see that the arguments are right, and that --to names a format that "
            "%s reads",
            search->call->program[0]);
    return list_findings(search) == EXIT_DONE && is_well && board_count(board) == 0 ? EXIT_DONE : EXIT_FAILED;
}

static int run(const struct call *call)
{
    struct search search = {
        .call = call,
        .most_runs = option_number(call, "runs", UINT64_MAX),
        .most_seconds =
            option_number(call, "seconds", option_given(call, "runs") ? UINT64_MAX : DEFAULT_SECONDS),
    };
    if (strcmp(option_text(call, "output"), "-") == 0)
        return usage_error(call, "findings go into a folder, which -o must name");
    int status = sources_open(&search.sources, call);
    if (status == EXIT_DONE) {
        search.board = make_folder(option_text(call, "output")) ? board_open() : NULL;
        search.start = monotonic_time();
        status = search.board ? search_and_report(&search) : EXIT_FAILED;
    }
    board_close(search.board);
    sources_close(&search.sources);
    return status;
}

static const struct option_spec options[] = {
    {.name = "output",
     .letter = 'o',
     .kind = VALUE_FOLDER,
     .placeholder = "DIR",
     .required = true,
     .help = "the folder for the findings"},
    {.name = "runs",
     .kind = VALUE_NUMBER,
     .placeholder = "N",
     .positive = true,
     .help = "stop after N traces; the runs that explain and shrink come on top"},
    {.name = "seconds",
     .kind = VALUE_NUMBER,
     .placeholder = "N",
     .positive = true,
     .help = "try no new trace after N seconds (default 60, without --runs)"},
    {.name = "seed",
     .kind = VALUE_NUMBER,
     .placeholder = "N",
     .help = "another gives other traces (default 1)"},
    {.name = "to",
     .kind = VALUE_RELEASE,
     .placeholder = "1.N",
     .repeats = true,
     .help = "make traces in the format of this Go release; several are mixed (default: the latest)"},
    OPTION_AVOID,
    {.name = "mutate", .help = "also try mutants, on which only a crash or a hang counts"},
    {.name = "match",
     .kind = VALUE_TEXT,
     .placeholder = "TEXT",
     .help = "count just the runs in which CMD prints this text, on either stream, however they end"},
    {.name = "jobs",
     .kind = VALUE_NUMBER,
     .placeholder = "N",
     .positive = true,
     .help = "how many runs go on at once (default: one for each core)"},
    OPTION_TIMEOUT,
    {.name = "max-memory",
     .kind = VALUE_SIZE,
     .placeholder = "SIZE",
     .positive = true,
     .help = "the most that one run of CMD may hold and print (default 2GiB)"},
    {0},
};

static const struct example examples[] = {
    {"gotrace fuzz -o findings -- ./consumer", "Look for failures for a minute."},
    {"gotrace fuzz trace.out -o findings --mutate --seconds 600 --to 1.21 -- ./consumer --in={}",
     "Try an old format, and near misses of a real trace too."},
    {0},
};

const struct command fuzz_command = {
    .name = "fuzz",
    .topic = TOPIC_TESTING,
    .summary = "find, group and shrink the traces on which a program fails",
    .description =
        "Runs CMD, without a shell, on the seed traces and then on made-up valid ones. The path of each "
        "takes the place of {} in the arguments, or else comes last.\n"
        "Failures are grouped by how CMD ends, its message and its top frames. One of each group is shrunk "
        "to DIR/NAME.trace, and NAME.txt has the output and the command that repeats it. A corner that "
        "explains a failure is mostly avoided from then on. An interrupt keeps the findings. The exit "
        "status is 1 if there are any.",
    .operand = "SEED_TRACE",
    .operand_repeats = true,
    .operand_is_optional = true,
    .takes_program = true,
    .options = options,
    .examples = examples,
    .run = run,
};
