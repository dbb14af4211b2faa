/* Whatever the stream, each snapshot is under the cap and opens alone, and the split changes nothing. */
#include "fuzz.h"

#include "common/compiler.h"
#include "common/hash.h"

#include <gotrace/reader.h>
#include <gotrace/recorder.h>

#include <stdlib.h>

static const char *const rules[] = {
    "goroutines>+1%,warmup=1,cooldown=0",
    "heap>+0%,warmup=0",
    "gcheap>1",
    "cpu>1%,cooldown=10ms",
    "threads>2",
    "stw>0",
    "sched>1us,cpumax=50%",
    "syscall>1ms",
    "block:*s*>1us",
    "assist>0",
    "region:*e*>0",
    "task>30ms",
    "log~0*1,cooldown=0",
};

struct run {
    uint64_t cap;
    uint64_t digest;
};

static void on_snapshot(void *context, const gotrace_snapshot *snapshot)
{
    struct run *run = context;
    gotrace_reader *reader;
    gotrace_reader_options options = {.size = sizeof options, .mode = GOTRACE_MODE_STRICT};
    REQUIRE(snapshot->size <= run->cap && snapshot->report_count > 0);
    REQUIRE(gotrace_reader_create(&reader, &options) == GOTRACE_OK);
    gotrace_status status = GOTRACE_NEED_INPUT;
    uint64_t generations = 0;
    for (size_t i = 0; status == GOTRACE_NEED_INPUT; i++) {
        if (i < snapshot->part_count)
            gotrace_reader_feed(reader, snapshot->parts[i].data, snapshot->parts[i].size);
        else
            gotrace_reader_finish(reader);
        gotrace_event event;
        while ((status = gotrace_reader_next(reader, &event)) == GOTRACE_OK)
            generations += event.type == GOTRACE_EV_END_OF_GENERATION;
    }
    REQUIRE(status == GOTRACE_END && generations == snapshot->generations);
    gotrace_reader_destroy(reader);
    run->digest = gt_hash(&snapshot->size, sizeof snapshot->size, run->digest);
    for (size_t i = 0; i < snapshot->report_count; i++) {
        const gotrace_report *report = snapshot->reports[i];
        REQUIRE(report->reading >= report->threshold && report->start_time <= report->time);
        run->digest = gt_hash(report->subject.data, report->subject.size, run->digest + report->time);
    }
}

static uint64_t record(const uint8_t *data, size_t size, size_t chunk_size)
{
    struct run run = {.cap = size % 2 ? size / 2 + 1 : 1 << 20};
    gotrace_recorder_options options = {.size = sizeof options,
                                        .max_size = run.cap,
                                        .max_age = size % 3,
                                        .after = size % 5 * 10000000,
                                        .max_memory = 64 << 20,
                                        .context = &run,
                                        .on_snapshot = on_snapshot};
    gotrace_recorder *recorder;
    REQUIRE(gotrace_recorder_create(&recorder, &options) == GOTRACE_OK);
    REQUIRE(gotrace_recorder_set_rules(recorder, rules, GT_COUNT(rules)) == GOTRACE_OK);
    for (size_t at = 0; at < size; at += chunk_size)
        gotrace_recorder_feed(recorder, data + at, GT_MIN(chunk_size, size - at));
    gotrace_recorder_request(recorder, NULL, NULL);
    gotrace_status status = gotrace_recorder_finish(recorder);
    REQUIRE(status == GOTRACE_OK || gotrace_recorder_error(recorder)->message[0]);
    run.digest += (uint64_t)status + gotrace_recorder_statistics(recorder)->dropped;
    gotrace_recorder_destroy(recorder);
    return run.digest;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    REQUIRE(record(data, size, size) == record(data, size, 1 + size % 61));
    if (size % 4 != 3)
        return 0;
    /* As from a program that was killed, and started again on the same pipe. */
    size_t cut = (size_t)(gt_hash(data, size, 0) % size);
    uint8_t *both = malloc(cut + size);
    REQUIRE(both);
    memcpy(both, data, cut);
    memcpy(both + cut, data, size);
    REQUIRE(record(both, cut + size, cut + size) == record(both, cut + size, 1 + size % 61));
    free(both);
    return 0;
}
