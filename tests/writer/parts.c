/* Generations that are written apart and joined, against writing them in one. */
#include "synth/synth.h"
#include "writer/writing.h"

/* A reader, and a writer of its events. */
struct pair {
    gotrace_reader *reader;
    struct writing *writing;
};

static struct pair start_pair(struct bytes trace, gotrace_mode mode, unsigned version, size_t first)
{
    struct pair pair = {reading_start((gotrace_reader_options){.mode = mode}).reader,
                        writing_start((gotrace_writer_options){.version = version})};
    gotrace_reader_from_memory(pair.reader, trace.data, trace.size);
    if (first > 0 && !start_part(pair.reader, first))
        gotrace_reader_from_memory(pair.reader, NULL, 0);
    assert_int_equal(gotrace_writer_start_part(pair.writing->writer, first), GOTRACE_OK);
    return pair;
}

/* Returns false at the end, or at a failure. */
static bool copy_generation(struct pair pair)
{
    gotrace_event event;
    while (gotrace_reader_next(pair.reader, &event) == GOTRACE_OK &&
           gotrace_writer_emit(pair.writing->writer, &event) == GOTRACE_OK)
        if (event.type == GOTRACE_EV_END_OF_GENERATION)
            return true;
    return false;
}

/* The next event that the writer neither adds nor leaves out as it sees fit, or NULL. */
static const gotrace_event *next_action(const struct reading *reading, size_t *index)
{
    for (; *index < reading->count; ++*index) {
        const gotrace_event *event = &reading->events[*index];
        const char *name = gotrace_type_name(event->type);
        if (!strstr(name, "Status") && !strstr(name, "Active") && event->thread != GOTRACE_NONE &&
            event->type != GOTRACE_EV_CPU_SAMPLE && event->type != GOTRACE_EV_EXPERIMENTAL_BATCH)
            return &reading->events[(*index)++];
    }
    return NULL;
}

static void assert_same_actions(const struct reading *a, const struct reading *b)
{
    for (size_t i = 0, j = 0;;) {
        const gotrace_event *x = next_action(a, &i);
        const gotrace_event *y = next_action(b, &j);
        assert_true(!x == !y);
        if (!x || !y)
            return;
        assert_string_equal(gotrace_type_name(x->type), gotrace_type_name(y->type));
        assert_true(x->thread == y->thread && x->goroutine == y->goroutine);
        assert_true(!x->resolved || x->resolved->stacks[0].count == y->resolved->stacks[0].count);
    }
}

struct joins {
    size_t made, refused;
};

/* Writes each generation as a part. The result must be valid, and say what one writer's does. Frees the
 * trace. */
static struct joins write_in_parts(struct bytes trace, gotrace_mode mode, unsigned version)
{
    struct joins joins = {0, 0};
    struct pair whole = start_pair(trace, mode, version, 0);
    struct writing *output = whole.writing;
    for (size_t first = 1, goes_on = copy_generation(whole); goes_on; first++) {
        struct pair part = start_pair(trace, mode, version, first);
        bool is_read = copy_generation(part) && gotrace_reader_join(whole.reader, part.reader);
        if (is_read && gotrace_writer_join(output->writer, part.writing->writer)) {
            assert_int_equal(append_bytes(&output->trace, part.writing->trace.data, part.writing->trace.size),
                             0);
            gotrace_reader *reader = whole.reader;
            gotrace_writer *writer = output->writer;
            whole.reader = part.reader;
            output->writer = part.writing->writer;
            part.reader = reader;
            part.writing->writer = writer;
            joins.made++;
        } else {
            goes_on = copy_generation(whole);
            joins.refused += is_read;
        }
        gotrace_reader_destroy(part.reader);
        writing_free(part.writing);
    }
    assert_int_equal(gotrace_writer_error(output->writer)->status, GOTRACE_OK);

    struct reading original = read_trace(trace, mode);
    if (original.count > 0) {
        struct bytes in_one = rewrite(&original, (gotrace_writer_options){.version = version});
        struct reading expected = read_trace(in_one, STRICT);
        writing_finish(output);
        assert_int_equal(gotrace_writer_offset(output->writer), output->trace.size);
        assert_same_actions(&output->reading, &expected);
        reading_free(&expected);
        free(in_one.data);
    }
    reading_free(&original);
    gotrace_reader_destroy(whole.reader);
    writing_free(output);
    free(trace.data);
    return joins;
}

TEST(the_generations_of_real_traces_join_in_every_format)
{
    struct paths paths = list_testdata("go1.*/generations.trace");
    for (size_t i = 0; i < paths.count; i++)
        for (unsigned version = 22; version <= 26; version += 2) {
            struct joins joins = write_in_parts(load_file(paths.items[i].text), STRICT, version);
            assert_true(joins.made > 0 && joins.refused == 0);
        }
    free(paths.items);
}

TEST(generated_and_mutated_traces_come_out_as_from_one_writer)
{
    struct joins all = {0, 0};
    for (unsigned seed = 0; seed < 900; seed++) {
        struct bytes trace = generated(22 + seed % 5, seed / 5, 300);
        if (seed % 2)
            trace.size = gotrace_mutate(trace.data, trace.size, trace.size, seed);
        struct joins joins = write_in_parts(trace, (gotrace_mode)(seed % 3), 22 + seed % 7 % 5);
        all = (struct joins){all.made + joins.made, all.refused + joins.refused};
    }
    assert_true(all.made > 200);
}

TEST(a_part_must_follow_what_was_written)
{
    static const struct {
        const char *before, *after;
        size_t first;
        bool joins;
    } cases[] = {
        {RUNNING "|", RUNNING "|", 1, true},
        {RUNNING "|", RUNNING "|", 2, false},
        {RUNNING "|", RUNNING, 1, false},
        {RUNNING, RUNNING "|", 1, false},
        {RUNNING "GoCreate 2; |", RUNNING "|", 1, false},
        {"ClockSnapshot 1 2 3; " RUNNING "|", "ClockSnapshot 2 3 4; " RUNNING "|", 1, true},
        {"ClockSnapshot 1 2 3; " RUNNING "|", RUNNING "|", 1, false},
        {RUNNING "GCBegin 7; |", RUNNING "GCActive 8; |", 1, true},
        {RUNNING "GCBegin 7; |", RUNNING "GCActive 9; |", 1, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct writing *before = writing_start((gotrace_writer_options){0});
        struct writing *after = writing_start((gotrace_writer_options){0});
        assert_int_equal(gotrace_writer_start_part(before->writer, 0), GOTRACE_OK);
        assert_int_equal(gotrace_writer_start_part(after->writer, cases[i].first), GOTRACE_OK);
        emit_script(before, cases[i].before);
        emit_script(after, cases[i].after);
        assert_int_equal(gotrace_writer_start_part(after->writer, 1), GOTRACE_E_MISUSE);
        if (gotrace_writer_join(before->writer, after->writer) != cases[i].joins)
            fail_msg("case %zu", i);
        writing_free(before);
        writing_free(after);
    }
}

TEST(no_part_joins_a_trace_in_memory_or_one_that_ends_much_later)
{
    static char memory[1000];
    for (int in_memory = 0; in_memory <= 1; in_memory++) {
        struct writing *before = writing_start((gotrace_writer_options){0});
        struct writing *after = writing_start((gotrace_writer_options){0});
        if (in_memory)
            gotrace_writer_to_memory(before->writer, memory, sizeof memory);
        assert_int_equal(gotrace_writer_start_part(after->writer, 1), GOTRACE_OK);
        emit_script(before, RUNNING);
        WRITE(before, in_memory ? 1000000 : 5000000000, GOTRACE_EV_END_OF_GENERATION);
        emit_script(after, RUNNING "|");
        assert_false(gotrace_writer_join(before->writer, after->writer));
        writing_free(before);
        writing_free(after);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_generations_of_real_traces_join_in_every_format),
        cmocka_unit_test(generated_and_mutated_traces_come_out_as_from_one_writer),
        cmocka_unit_test(a_part_must_follow_what_was_written),
        cmocka_unit_test(no_part_joins_a_trace_in_memory_or_one_that_ends_much_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
