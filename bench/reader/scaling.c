/* Traces of awkward shapes, each at two sizes: bench-scaling
 *
 * Costs are in proportion if ten times the size leaves the time and memory of an event much the same. A last
 * table sets the command's `convert` against its `check`. */
#include "reader/measure.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct maker {
    gotrace_encoder *encoder;
    gotrace_builder builder;
    unsigned version;
    uint64_t lane; /* Both the thread and its proc. */
    uint64_t ticks;
};

static void put(struct maker *maker, gotrace_status built)
{
    gotrace_event *event = &maker->builder.event;
    event->flags |= GOTRACE_KNOWS_TICKS | (maker->version < 22 ? GOTRACE_KNOWS_PROC : GOTRACE_KNOWS_THREAD);
    event->ticks = maker->ticks++;
    event->thread = event->proc = maker->lane;
    if (built < 0 || gotrace_encoder_emit(maker->encoder, event) != GOTRACE_OK)
        bench_fail(maker->builder.message, gotrace_encoder_error(maker->encoder)->message);
}

#define PUT(maker, type, ...)                                                                                \
    put(maker, GOTRACE_BUILD(&(maker)->builder, (maker)->version, GOTRACE_EV_##type, __VA_ARGS__))

static void start_lane(struct maker *maker, uint64_t lane)
{
    maker->lane = lane;
    if (maker->version < 22)
        PUT(maker, PROC_START, GOTRACE_NUMBER(THREAD, lane));
    else
        PUT(maker, PROC_STATUS, GOTRACE_NUMBER(PROC, lane), GOTRACE_NUMBER(STATUS, GOTRACE_PROC_RUNNING));
}

static void run_goroutine(struct maker *maker, uint64_t id, uint64_t seq, gotrace_type leaving)
{
    PUT(maker, GO_START, GOTRACE_NUMBER(TARGET, id), GOTRACE_NUMBER(SEQ, seq));
    put(maker, GOTRACE_BUILD(&maker->builder, maker->version, leaving));
}

static void crowd(struct maker *maker, uint64_t count, uint64_t first, uint64_t step)
{
    start_lane(maker, first);
    for (uint64_t i = 0; i < count; i++) {
        PUT(maker, GO_CREATE, GOTRACE_NUMBER(TARGET, first + i * step));
        run_goroutine(maker, first + i * step, 1, GOTRACE_EV_GO_BLOCK);
    }
    for (uint64_t i = 0; i < count; i++)
        PUT(maker, GO_UNBLOCK, GOTRACE_NUMBER(TARGET, first + i * step), GOTRACE_NUMBER(SEQ, 2));
}

static void live_goroutines(struct maker *maker, uint64_t count)
{
    crowd(maker, count, 1, 1);
}

static void high_ids(struct maker *maker, uint64_t count)
{
    crowd(maker, count, UINT64_MAX - 1, -(UINT64_C(1) << 32));
}

enum { TURNS = 50 };

/* Each thread has a goroutine of its own, and they take turns. */
static void busy_threads(struct maker *maker, uint64_t count)
{
    for (uint64_t lane = 1; lane <= count; lane++) {
        maker->ticks = lane;
        start_lane(maker, lane);
        PUT(maker, GO_CREATE, GOTRACE_NUMBER(TARGET, lane));
        for (uint64_t turn = 1; turn <= TURNS; turn++) {
            maker->ticks = 2 * (turn * count + lane);
            run_goroutine(maker, lane, turn, GOTRACE_EV_GO_STOP);
        }
    }
}

/* One goroutine visits every thread, against the order of their clocks. A `stride` of 2 loses every other
 * visit. */
static void relay(struct maker *maker, uint64_t count, uint64_t stride)
{
    for (uint64_t lane = 1; lane <= count; lane++) {
        maker->ticks = lane;
        start_lane(maker, lane);
        if (lane == count)
            PUT(maker, GO_CREATE, GOTRACE_NUMBER(TARGET, 1));
        for (uint64_t turn = 1; turn <= TURNS; turn++) {
            maker->ticks = 2 * (turn * count + lane);
            run_goroutine(maker, 1, stride * (turn * count - lane + 1), GOTRACE_EV_GO_STOP);
        }
    }
}

static void waiting_threads(struct maker *maker, uint64_t count)
{
    relay(maker, count, 1);
}

static void stuck_threads(struct maker *maker, uint64_t count)
{
    relay(maker, count, 2);
}

/* A worker that forgets to end the region of each request. */
static void unclosed_regions(struct maker *maker, uint64_t count)
{
    start_lane(maker, 1);
    PUT(maker, GO_CREATE, GOTRACE_NUMBER(TARGET, 1));
    PUT(maker, GO_START, GOTRACE_NUMBER(TARGET, 1), GOTRACE_NUMBER(SEQ, 1));
    for (uint64_t task = 1; task <= count; task++)
        PUT(maker, USER_REGION_BEGIN, GOTRACE_NUMBER(TASK, task));
}

/* v1 has no generations, and gets the same events. */
static void tiny_generations(struct maker *maker, uint64_t count)
{
    start_lane(maker, 1);
    for (uint64_t generation = 1; generation <= count; generation++) {
        if (maker->version >= 22 && generation > 1) {
            PUT(maker, FREQUENCY, GOTRACE_NUMBER(FREQUENCY, 1000000000));
            PUT(maker, EVENT_BATCH, GOTRACE_NUMBER(GENERATION, generation), GOTRACE_NUMBER(THREAD, 1),
                GOTRACE_NUMBER(TICKS, maker->ticks));
            start_lane(maker, 1);
        }
        PUT(maker, GO_CREATE, GOTRACE_NUMBER(TARGET, generation));
        run_goroutine(maker, generation, 1, GOTRACE_EV_GO_DESTROY);
    }
}

static const struct shape {
    const char *name;
    void (*make)(struct maker *maker, uint64_t count);
    uint64_t count;
    gotrace_mode mode;
} shapes[] = {
    {"live goroutines", live_goroutines, 1000000, GOTRACE_MODE_LENIENT},
    {"tiny generations", tiny_generations, 250000, GOTRACE_MODE_LENIENT},
    {"unclosed regions", unclosed_regions, 5000000, GOTRACE_MODE_LENIENT},
    {"ids near 2^64", high_ids, 1000000, GOTRACE_MODE_LENIENT},
    {"busy threads", busy_threads, 10000, GOTRACE_MODE_LENIENT},
    {"waiting threads", waiting_threads, 10000, GOTRACE_MODE_LENIENT},
    {"stuck threads", stuck_threads, 10000, GOTRACE_MODE_SALVAGE},
};

static FILE *make_trace(const struct shape *shape, unsigned version, uint64_t count)
{
    static struct maker maker;
    gotrace_encoder_options options = {.size = sizeof options, .version = version};
    size_t size = gotrace_encoder_size(&options);
    void *memory = malloc(size);
    FILE *file = tmpfile();
    maker = (struct maker){.version = version};
    if (!memory || !file || gotrace_encoder_init(&maker.encoder, memory, size, &options) != GOTRACE_OK)
        bench_fail(shape->name, "cannot start its trace");
    gotrace_encoder_to_fd(maker.encoder, fileno(file));
    shape->make(&maker, count);
    PUT(&maker, FREQUENCY, GOTRACE_NUMBER(FREQUENCY, 1000000000));
    if (gotrace_encoder_finish(maker.encoder) != GOTRACE_OK)
        bench_fail(shape->name, gotrace_encoder_error(maker.encoder)->message);
    free(memory);
    return file;
}

static void report(const struct shape *shape, unsigned version, uint64_t count)
{
    FILE *file = make_trace(shape, version, count);
    printf("%-16s   1.%u %8" PRIu64, shape->name, version, count);
    for (int writes = 0; writes < 2; writes++) {
        struct cost cost = measure(shape->name, fileno(file), shape->mode, writes ? WRITER : NO_CONSUMER);
        if (!writes)
            printf(" %8" PRIu64, cost.events);
        printf(" | %8.1f %11.1f", cost.ns_per_event, (double)cost.peak_bytes / (double)cost.events);
    }
    putchar('\n');
    fflush(stdout);
    fclose(file);
}

/* The least wall time of the command on a trace, in ms. */
static double time_command(FILE *trace, const char *command, const char *option)
{
    double least = 1e9;
    for (int round = 0; round < 7; round++) {
        struct timespec start;
        struct timespec end;
        int status = 0;
        clock_gettime(CLOCK_MONOTONIC, &start);
        pid_t child = lseek(fileno(trace), 0, SEEK_SET) == 0 ? fork() : -1;
        if (child == 0 && dup2(fileno(trace), STDIN_FILENO) >= 0 &&
            dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO) >= 0)
            execl(GOTRACE_COMMAND, "gotrace", command, "-", option, (char *)NULL);
        if (child <= 0 || waitpid(child, &status, 0) != child || status != 0)
            bench_fail(GOTRACE_COMMAND, "cannot run it");
        clock_gettime(CLOCK_MONOTONIC, &end);
        double ms = (double)(end.tv_sec - start.tv_sec) * 1e3 + (double)(end.tv_nsec - start.tv_nsec) / 1e6;
        least = ms < least ? ms : least;
    }
    return least;
}

static void report_commands(void)
{
    enum { SHAPES = 3 };
    printf("\n%-16s %9s %11s  times as long\n", "shape", "check, ms", "convert, ms");
    for (const struct shape *shape = shapes; shape < shapes + SHAPES; shape++) {
        FILE *file = make_trace(shape, 23, shape->count);
        double check = time_command(file, "check", NULL);
        double convert = time_command(file, "convert", "-o-");
        printf("%-16s %9.0f %11.0f  %.1f\n", shape->name, check, convert, convert / check);
        fflush(stdout);
        fclose(file);
    }
}

int main(void)
{
    const unsigned versions[] = {21, 23};
    printf("%41s | %-20s | %s\n", "", "reader", "reader and writer");
    printf("%-16s %6s %8s %8s | ns/event bytes/event | ns/event bytes/event\n", "shape", "format", "how many",
           "events");
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        for (size_t j = 0; j < sizeof versions / sizeof *versions; j++) {
            report(&shapes[i], versions[j], shapes[i].count / 10);
            report(&shapes[i], versions[j], shapes[i].count);
        }
    report_commands();
    return 0;
}
