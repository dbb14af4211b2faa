/* Real traces through the reader, the writer and the strict reader. */
#include "writer/writing.h"

#include <inttypes.h>
#include <xxhash.h>

/* The events that the writer neither adds nor leaves out. Samples are merged by time alone. */
static bool is_own(const gotrace_event *event)
{
    switch (event->type) {
    case GOTRACE_EV_PROC_STATUS:
    case GOTRACE_EV_GO_STATUS:
    case GOTRACE_EV_GO_STATUS_STACK:
    case GOTRACE_EV_GC_ACTIVE:
    case GOTRACE_EV_GC_SWEEP_ACTIVE:
    case GOTRACE_EV_GC_MARK_ASSIST_ACTIVE:
    case GOTRACE_EV_CLOCK_SNAPSHOT:
    case GOTRACE_EV_END_OF_GENERATION:
    case GOTRACE_EV_EXPERIMENTAL_BATCH:
    case GOTRACE_EV_CPU_SAMPLE:
        return false;
    default:
        return true;
    }
}

static bool same_text(gotrace_text original, gotrace_text written)
{
    return written.size == (original.size < 1024 ? original.size : 1024) &&
           (!written.size || memcmp(original.data, written.data, written.size) == 0);
}

static bool same_stack(gotrace_stack original, gotrace_stack written)
{
    bool same = written.count == (original.count < 128 ? original.count : 128);
    for (size_t i = 0; same && i < written.count; i++) {
        const gotrace_frame *a = &original.frames[i];
        const gotrace_frame *b = &written.frames[i];
        same = a->line == b->line && same_text(a->file, b->file) &&
               (a->function.size ? same_text(a->function, b->function) : a->pc == b->pc);
    }
    return same;
}

static bool same_meaning(const gotrace_event *a, const gotrace_event *b)
{
    const uint64_t most_parting_ns = 200;
    bool same = a->type == b->type && a->thread == b->thread && a->proc == b->proc &&
                a->goroutine == b->goroutine && b->time - a->time <= most_parting_ns;
    for (size_t i = 0; same && i < a->schema->arg_count; i++) {
        const gotrace_schema_field *field = &a->schema->fields[i];
        if (field->storage == GOTRACE_STORAGE_STRING_ID)
            same = same_text(a->resolved->texts[field->slot], b->resolved->texts[field->slot]);
        else if (field->storage == GOTRACE_STORAGE_STACK_ID)
            same = same_stack(a->resolved->stacks[field->slot], b->resolved->stacks[field->slot]);
        else if (field->field != GOTRACE_FIELD_DT && field->field != GOTRACE_FIELD_SEQ)
            same = a->args[i] == b->args[i];
    }
    return same;
}

/* No status says that a pause is open, or gives GOMAXPROCS, so those events come again. If nothing runs, the
 * latter needs a goroutine of its own, after all else. */
static bool is_restated(const struct reading *written, const gotrace_event *copy, bool is_after_all)
{
    bool may_be = copy->type == GOTRACE_EV_STW_BEGIN || copy->type == GOTRACE_EV_PROCS_CHANGE;
    return (may_be && copy == find_event(written, (gotrace_type)copy->type, 0)) ||
           (is_after_all && copy->thread >= 1000000000);
}

/* `written` holds just the events from `event` up to `end`, in order. */
static void assert_holds(const char *name, const struct reading *written, const gotrace_event *event,
                         const gotrace_event *end)
{
    for (const gotrace_event *copy = written->events; copy < written->events + written->count; copy++) {
        while (event < end && !is_own(event))
            event++;
        if (!is_own(copy))
            continue;
        if (event < end && same_meaning(event, copy))
            event++;
        else if (!is_restated(written, copy, event == end))
            fail_msg("%s: the %s at byte %" PRIu64 " is not the original's", name, copy->schema->wire_name,
                     copy->offset);
    }
    while (event < end)
        assert_false(is_own(event++));
}

static struct reading read_path(const char *path)
{
    struct bytes trace = load_file(path);
    struct reading reading = read_trace(trace, STRICT);
    free(trace.data);
    return reading;
}

TEST(every_valid_trace_keeps_its_meaning)
{
    struct paths paths = list_testdata(VALID_TRACES);
    for (size_t i = 0; i < paths.count; i++) {
        struct reading original = read_path(paths.items[i].text);
        const unsigned older[] = {22, 23, 25};
        const gotrace_writer_options ways[] = {{0}, {.version = older[i % 3], .generation_size = 5000}};
        for (size_t j = 0; j < COUNT_OF(ways); j++) {
            struct bytes trace = rewrite(&original, ways[j]);
            struct reading written = read_trace(trace, STRICT);
            assert_clean(&written);
            assert_int_equal(count_of(&written, GOTRACE_EV_CPU_SAMPLE),
                             count_of(&original, GOTRACE_EV_CPU_SAMPLE));
            if (ways[j].version != 22)
                assert_holds(paths.items[i].text, &written, original.events,
                             original.events + original.count);
            reading_free(&written);
            free(trace.data);
        }
        reading_free(&original);
    }
    free(paths.items);
}

/* From the first ProcsChange on, Go's viewer wants a proc for each Active event. Ties may go either way. */
static void assert_gomaxprocs_suits_the_viewer(const struct reading *piece)
{
    uint64_t time = find_event(piece, GOTRACE_EV_PROCS_CHANGE, 0)->time;
    for (const gotrace_event *event = piece->events; event < piece->events + piece->count; event++)
        assert_false(event->type == GOTRACE_EV_GC_MARK_ASSIST_ACTIVE && event->time == time);
}

TEST(pieces_open_alone_and_keep_to_their_bound)
{
    const char *const patterns[] = {"go1.5/*",      "go1.9/*",     "go1.21/busy*",
                                    "go1.23/busy*", "go1.25/gen*", "go1.26/[abcf]*"};
    struct random random = {3};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        struct paths paths = list_testdata(patterns[i]);
        for (size_t j = 0; j < paths.count; j++) {
            struct reading original = read_path(paths.items[j].text);
            struct writing *writing = writing_start((gotrace_writer_options){.generation_size = 2000});
            const gotrace_event *end = original.events + original.count;
            for (const gotrace_event *event = original.events; event < end; writing_continue(writing)) {
                for (uint64_t gap = random_below(&random, 100); gap && event < end; gap--)
                    assert_int_equal(gotrace_writer_skip(writing->writer, event++), GOTRACE_OK);
                const gotrace_event *start = event;
                uint64_t bound = UINT64_MAX;
                for (uint64_t length = 1 + random_below(&random, 400); length && event < end; length--) {
                    bound = gotrace_writer_offset(writing->writer) + allowance(event);
                    assert_int_equal(gotrace_writer_emit(writing->writer, event++), GOTRACE_OK);
                }
                writing_finish(writing);
                assert_in_range(writing->trace.size, 1, bound);
                assert_holds(paths.items[j].text, &writing->reading, start, event);
                assert_gomaxprocs_suits_the_viewer(&writing->reading);
            }
            writing_free(writing);
            reading_free(&original);
        }
        free(paths.items);
    }
}

/* The bytes are the same whatever the machine's byte order and word size. Change a digest only while
 * `oracle/conform convert` passes. */
TEST(output_is_the_same_on_every_machine)
{
    static const struct {
        const char *name;
        uint64_t digest;
    } files[] = {{"go1.5/tour.trace", 0x9d177c07c5fafa07},
                 {"go1.11/tour.trace", 0x814222798b9711b0},
                 {"go1.26/tour.trace", 0x784ea529c0954b2b}};
    size_t changed = 0;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct reading original = read_path(path_join(TESTDATA, files[i].name).text);
        struct bytes trace = rewrite(&original, (gotrace_writer_options){0});
        uint64_t digest = XXH3_64bits(trace.data, trace.size);
        changed += digest != files[i].digest;
        if (digest != files[i].digest)
            print_error("{\"%s\", 0x%016" PRIx64 "}\n", files[i].name, digest);
        reading_free(&original);
        free(trace.data);
    }
    assert_int_equal(changed, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_valid_trace_keeps_its_meaning),
        cmocka_unit_test(pieces_open_alone_and_keep_to_their_bound),
        cmocka_unit_test(output_is_the_same_on_every_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
