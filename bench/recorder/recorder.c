/* What the recorder costs for each event of a v2 trace, beside the reader that it runs.
 *
 *     bench-recorder FILE
 *
 * in-process/ measures it inside a running program. */
#include "support/support.h"

#include <gotrace/reader.h>
#include <gotrace/recorder.h>

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 5, CHUNK_SIZE = 65536 };

static const char *const rules[] = {
    "goroutines>+25%,min=1000",
    "heap>1GiB",
    "cpu>200%",
    "stw>1s",
    "region>1s",
    "task>1s",
    "log:error",
    "syscall>1s",
    "sched>1s",
    "block>1h",
    "assist>1s",
};

struct job {
    struct bench_file file;
    size_t rule_count;
    uint64_t events;
};

static void read_all(void *context)
{
    struct job *job = context;
    gotrace_reader *reader;
    gotrace_event events[64];
    size_t count;
    if (gotrace_reader_create(&reader, NULL) != GOTRACE_OK)
        bench_fail("reader", "cannot be made");
    gotrace_reader_from_memory(reader, job->file.data, job->file.size);
    for (job->events = 0; gotrace_reader_read(reader, events, 64, &count) == GOTRACE_OK;)
        job->events += count;
    gotrace_reader_destroy(reader);
}

static void on_drop(void *context, const gotrace_error *cause)
{
    (void)context;
    bench_fail("recorder", cause->message);
}

static void record_all(void *context)
{
    const struct job *job = context;
    gotrace_recorder *recorder;
    gotrace_recorder_options options = {.size = sizeof options, .on_drop = on_drop};
    if (gotrace_recorder_create(&recorder, &options) != GOTRACE_OK)
        bench_fail("recorder", "cannot be made");
    gotrace_status status = gotrace_recorder_set_rules(recorder, rules, job->rule_count);
    for (size_t at = 0; at < job->file.size && status == GOTRACE_OK; at += CHUNK_SIZE) {
        size_t rest = job->file.size - at;
        status = gotrace_recorder_feed(recorder, job->file.data + at, rest < CHUNK_SIZE ? rest : CHUNK_SIZE);
    }
    if (status != GOTRACE_OK || gotrace_recorder_finish(recorder) != GOTRACE_OK)
        bench_fail("recorder", gotrace_recorder_error(recorder)->message);
    gotrace_recorder_destroy(recorder);
}

static void measure(const char *name, void (*run)(void *), struct job *job, size_t rule_count)
{
    job->rule_count = rule_count;
    double seconds = bench_best(ROUNDS, run, job);
    printf("%-28s %6.1f ns an event\n", name, seconds * 1e9 / (double)job->events);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        bench_fail("usage", "bench-recorder FILE");
    struct job job = {.file = bench_load(argv[1])};
    measure("reader alone", read_all, &job, 0);
    measure("recorder, level rules", record_all, &job, 3);
    measure("and stw, region, task, log", record_all, &job, 7);
    measure("and syscall, sched", record_all, &job, 9);
    measure("and block, assist", record_all, &job, 11);
    free(job.file.data);
    return 0;
}
