/* The decoder's speed on each path, one event at a time and in bulk, with every argument consumed.
 *
 *     bench-decoder TRACE...
 *
 * `oracle/race` records suitable traces. The peak memory is that of decoding them from their files. */
#include "support/support.h"

#include <gotrace/decoder.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ROUNDS 15
#define BULK 64

static const char *const path_names[] = {
    [GOTRACE_PATH_PORTABLE] = "portable", [GOTRACE_PATH_AVX2] = "avx2", [GOTRACE_PATH_AVX512] = "avx512"};
#define PATH_LIMIT (sizeof path_names / sizeof *path_names)

struct job {
    const char *name;
    struct bench_file file;
    gotrace_decoder *decoder;
    bool bulk;
    uint64_t events;
    uint64_t sum;
};

static inline uint64_t consume(const gotrace_event *event)
{
    uint64_t sum = event->type + event->ticks + event->data_size;
    for (size_t i = 0; i < GOTRACE_MAX_ARGS; i++)
        sum += event->args[i];
    return sum;
}

static void drain(struct job *job)
{
    _Alignas(64) gotrace_event events[BULK];
    uint64_t total = 0;
    uint64_t sum = 0;
    if (job->bulk) {
        for (size_t count; gotrace_decoder_read(job->decoder, events, BULK, &count) == GOTRACE_OK;
             total += count)
            for (size_t i = 0; i < count; i++)
                sum += consume(&events[i]);
    } else {
        for (; gotrace_decoder_next(job->decoder, events) == GOTRACE_OK; total++)
            sum += consume(events);
    }
    if (gotrace_decoder_error(job->decoder)->status != GOTRACE_OK)
        bench_fail(job->name, gotrace_decoder_error(job->decoder)->message);
    if (job->events && (total != job->events || sum != job->sum))
        bench_fail(job->name, "two runs disagree");
    job->events = total;
    job->sum = sum;
}

static void decode_from_memory(void *context)
{
    struct job *job = context;
    gotrace_decoder_from_memory(job->decoder, job->file.data, job->file.size);
    drain(job);
}

static gotrace_decoder *decoder_for(size_t path)
{
    static char memory[2 << 20];
    gotrace_decoder *decoder;
    gotrace_decoder_options options = {.size = sizeof options, .path = (uint32_t)path};
    return gotrace_decoder_init(&decoder, memory, sizeof memory, &options) == GOTRACE_OK ? decoder : NULL;
}

static void measure_memory(const char *name)
{
    struct job job = {.name = name, .decoder = decoder_for(GOTRACE_PATH_FASTEST), .bulk = true};
    int fd = open(name, O_RDONLY);
    if (fd < 0)
        bench_fail(name, strerror(errno));
    gotrace_decoder_from_fd(job.decoder, fd);
    drain(&job);
    close(fd);
    printf("%s: %.2f million events, peak memory so far %.1f MiB\n", name, (double)job.events / 1e6,
           bench_peak_mib());
}

/* The paths take turns, so that a busy spell of the machine slows them alike. */
static void compare_paths(struct job *job)
{
    double best[PATH_LIMIT] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t path = GOTRACE_PATH_PORTABLE; path < PATH_LIMIT; path++) {
            job->decoder = decoder_for(path);
            double seconds = job->decoder ? bench_best(1, decode_from_memory, job) : 0;
            best[path] = round == 0 || seconds < best[path] ? seconds : best[path];
        }
    }
    for (size_t path = GOTRACE_PATH_PORTABLE; path < PATH_LIMIT; path++)
        if (best[path] > 0)
            printf("%-10s %-5s %9.2f %7.0f %10.2f\n", path_names[path], job->bulk ? "read" : "next",
                   best[path] * 1e9 / (double)job->events, (double)job->file.size / 1e6 / best[path],
                   best[GOTRACE_PATH_PORTABLE] / best[path]);
}

static void measure_speed(const char *name)
{
    struct job job = {.name = name, .file = bench_load(name)};
    printf("\n%s\n%-10s %-5s %9s %7s %10s\n", name, "path", "call", "ns/event", "MB/s", "x portable");
    compare_paths(&job);
    job.bulk = true;
    compare_paths(&job);
    free(job.file.data);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        bench_fail("usage", "bench-decoder TRACE...");
    for (int i = 1; i < argc; i++)
        measure_memory(argv[i]);
    for (int i = 1; i < argc; i++)
        measure_speed(argv[i]);
    return 0;
}
