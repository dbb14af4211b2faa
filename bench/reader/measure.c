#include "reader/measure.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROUNDS = 3, EVENTS_A_CALL = 64 };

struct job {
    const char *name;
    int fd;
    gotrace_mode mode;
    enum consumer consumer;
    size_t held;
    struct cost cost;
};

static void *allocate(void *context, size_t size)
{
    struct job *job = context;
    job->held += size;
    job->cost.peak_bytes = job->held > job->cost.peak_bytes ? job->held : job->cost.peak_bytes;
    return malloc(size);
}

static void release(void *context, void *memory, size_t size)
{
    ((struct job *)context)->held -= size;
    free(memory);
}

static int discard(void *context, const void *data, size_t size)
{
    (void)context, (void)data, (void)size;
    return 0;
}

static void take_spans(const struct job *job, gotrace_timeline *timeline, const gotrace_event *events,
                       size_t count)
{
    gotrace_span spans[EVENTS_A_CALL];
    gotrace_status status = gotrace_timeline_feed(timeline, events, count);
    while (status == GOTRACE_OK)
        status = gotrace_timeline_read(timeline, spans, EVENTS_A_CALL, &count);
    if (status != GOTRACE_NEED_INPUT)
        bench_fail(job->name, gotrace_timeline_error(timeline)->message);
}

static void run(void *context)
{
    struct job *job = context;
    const gotrace_allocator allocator = {allocate, release, job};
    gotrace_reader_options reading = {.size = sizeof reading, .mode = job->mode, .allocator = &allocator};
    gotrace_writer_options writing = {.size = sizeof writing, .allocator = &allocator};
    gotrace_timeline_options following = {.size = sizeof following, .allocator = &allocator};
    gotrace_reader *reader;
    gotrace_timeline *timeline = NULL;
    gotrace_writer *writer = NULL;
    if (lseek(job->fd, 0, SEEK_SET) != 0 || gotrace_reader_create(&reader, &reading) != GOTRACE_OK ||
        (job->consumer == WRITER && gotrace_writer_create(&writer, &writing) != GOTRACE_OK) ||
        (job->consumer == TIMELINE && gotrace_timeline_create(&timeline, &following) != GOTRACE_OK))
        bench_fail(job->name, "cannot start reading it");
    gotrace_reader_from_fd(reader, job->fd);
    if (writer)
        gotrace_writer_to_callback(writer, discard, NULL);

    gotrace_event events[EVENTS_A_CALL];
    job->cost.events = 0;
    for (size_t count; gotrace_reader_read(reader, events, EVENTS_A_CALL, &count) == GOTRACE_OK;) {
        job->cost.events += count;
        if (writer && gotrace_writer_write(writer, events, count, &count) != GOTRACE_OK)
            bench_fail(job->name, gotrace_writer_error(writer)->message);
        if (timeline)
            take_spans(job, timeline, events, count);
    }
    if (gotrace_reader_error(reader)->status != GOTRACE_OK)
        bench_fail(job->name, gotrace_reader_error(reader)->message);
    if (writer && gotrace_writer_finish(writer) != GOTRACE_OK)
        bench_fail(job->name, gotrace_writer_error(writer)->message);
    gotrace_timeline_destroy(timeline);
    gotrace_writer_destroy(writer);
    gotrace_reader_destroy(reader);
}

struct cost measure(const char *name, int fd, gotrace_mode mode, enum consumer consumer)
{
    struct job job = {.name = name, .fd = fd, .mode = mode, .consumer = consumer};
    double seconds = bench_best(ROUNDS, run, &job);
    job.cost.ns_per_event = seconds * 1e9 / (double)job.cost.events;
    return job.cost;
}

int measure_files(int argc, char **argv, enum consumer consumer)
{
    if (argc < 2)
        bench_fail(argv[0], "give it one or more traces");
    printf("%12s %9s %9s  %s\n", "events", "ns/event", "peak MiB", "trace");
    for (int i = 1; i < argc; i++) {
        int fd = open(argv[i], O_RDONLY);
        if (fd < 0)
            bench_fail(argv[i], strerror(errno));
        struct cost cost = measure(argv[i], fd, GOTRACE_MODE_LENIENT, consumer);
        printf("%12" PRIu64 " %9.1f %9.1f  %s\n", cost.events, cost.ns_per_event,
               (double)cost.peak_bytes / (1 << 20), argv[i]);
        close(fd);
    }
    return 0;
}
