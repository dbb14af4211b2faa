/* The mutator, and the example harness that uses it. */
#include "synth.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

static struct bytes mutated(struct bytes source, size_t capacity, uint64_t seed)
{
    struct bytes trace = {malloc((source.size > capacity ? source.size : capacity) + 1), 0};
    assert_non_null(trace.data);
    memcpy(trace.data, source.data, source.size);
    trace.size = gotrace_mutate(trace.data, source.size, capacity, seed);
    assert_in_range(trace.size, 17, capacity);
    assert_false(same_bytes(trace, source));
    lexically_valid(trace);
    return trace;
}

static void every_trace_stays_lexically_valid_and_changes(void **state)
{
    (void)state;
    struct paths paths = list_testdata("*/*.trace");
    for (size_t i = 0; i < paths.count; i++) {
        struct bytes source = load_file(paths.items[i].text);
        for (uint64_t seed = 0; seed < 8; seed++) {
            struct bytes trace = mutated(source, 2 * source.size, 8 * i + seed);
            assert_memory_equal(trace.data, source.data, 16);
            free(trace.data);
        }
        free(source.data);
    }
    free(paths.items);
}

static void edits_pile_up_within_the_capacity(void **state)
{
    (void)state;
    const gotrace_format *format;
    for (size_t i = 0; (format = gotrace_format_at(i)); i++) {
        struct bytes trace = generated(format->version, i, 100);
        for (uint64_t seed = 0; seed < 300; seed++) {
            struct bytes next = mutated(trace, 2000, seed);
            free(trace.data);
            trace = next;
        }
        assert_int_equal(lexically_valid(trace).version, format->version);
        free(trace.data);
    }
}

enum edit { DROPPED, REPEATED, SWAPPED, MOVED, BOUNDARY, NEW_TYPE, OTHER };

/* The source is HeapAllocs of 1001 to 1020 bytes, each 10 ticks after the last. */
static enum edit classify(struct records records)
{
    size_t count = 0;
    size_t displaced = 0;
    size_t known = 0;
    bool on_time = true;
    for (size_t i = 0; i < records.count; i++) {
        const gotrace_event *event = &records.items[i];
        if (event->type == GOTRACE_EV_EVENT_BATCH)
            continue;
        if (event->type != GOTRACE_EV_HEAP_ALLOC)
            return NEW_TYPE;
        uint64_t serial = number_of(event, GOTRACE_FIELD_BYTES) - 1000;
        if (serial + 1000 == UINT64_MAX)
            return BOUNDARY;
        displaced += serial != ++count;
        known += serial >= 1 && serial <= 20;
        on_time &= event->ticks == 10 * serial;
    }
    if (count < 20 && count + 1 == records.count && records.count != 20)
        assert_true(on_time); /* Dropping moves no other event. */
    if (known != count || displaced == 0)
        return OTHER;
    return count < 20                     ? DROPPED
           : count > 60                   ? REPEATED
           : count > 20 || displaced == 1 ? OTHER
           : displaced == 2               ? SWAPPED
                                          : MOVED;
}

static void each_kind_of_edit_occurs(void **state)
{
    (void)state;
    struct encoding *encoding = encoding_start(0, 0);
    for (uint64_t i = 1; i <= 20; i++)
        EMIT(encoding, GOTRACE_EV_HEAP_ALLOC, GOTRACE_NUMBER(DT, 10), GOTRACE_NUMBER(BYTES, 1000 + i));
    struct bytes source = encoding_finish(encoding);
    size_t seen[OTHER + 1] = {0};
    for (uint64_t seed = 0; seed < 2000; seed++) {
        struct bytes trace = mutated(source, 1 << 16, seed);
        struct records records = decode_all(trace);
        seen[classify(records)]++;
        free(records.items);
        free(trace.data);
    }
    for (size_t edit = 0; edit < OTHER; edit++)
        assert_true(seen[edit] > 0);
    free(source.data);
}

static void what_is_no_trace_becomes_one_if_it_fits(void **state)
{
    (void)state;
    uint8_t text[] = "not a trace at all";
    for (uint64_t seed = 0; seed < 50; seed++)
        free(mutated((struct bytes){text, (size_t)(seed % sizeof text)}, 100, seed).data);
    assert_int_equal(gotrace_mutate(text, sizeof text, 16, 1), 0);
    assert_int_equal(gotrace_mutate(text, sizeof text, SIZE_MAX, 1), 0);
    assert_string_equal(text, "not a trace at all");
}

static void the_example_harness_finds_its_bug(void **state)
{
    (void)state;
    struct bytes source = load_testdata("go1.26/tour.trace");
    LLVMFuzzerTestOneInput(source.data, source.size);
    pid_t child = fork();
    if (child == 0) {
        static uint8_t data[1 << 17];
        signal(SIGABRT, SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        close(STDERR_FILENO);
        for (unsigned seed = 0; seed < 20000; seed++) {
            memcpy(data, source.data, source.size);
            LLVMFuzzerTestOneInput(data, LLVMFuzzerCustomMutator(data, source.size, sizeof data, seed));
        }
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    free(source.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_trace_stays_lexically_valid_and_changes),
        cmocka_unit_test(edits_pile_up_within_the_capacity),
        cmocka_unit_test(each_kind_of_edit_occurs),
        cmocka_unit_test(what_is_no_trace_becomes_one_if_it_fits),
        cmocka_unit_test(the_example_harness_finds_its_bug),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
