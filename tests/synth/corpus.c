/* The gen and mutate commands. */
#include "synth.h"

static struct bytes output_of(struct outcome outcome)
{
    return (struct bytes){(uint8_t *)outcome.out, outcome.out_size};
}

static void assert_fails(struct outcome outcome, int status, const char *cause)
{
    assert_contains(outcome.err, cause);
    assert_int_equal(outcome.status, status);
    assert_int_equal(outcome.out_size, 0);
    outcome_free(&outcome);
}

static void gen_writes_what_the_library_makes(void **state)
{
    (void)state;
    struct bytes expected = generated(23, 9, 50);
    struct outcome outcome =
        RUN(GOTRACE_COMMAND, "gen", "--seed", "9", "--events", "50", "--to", "1.24", "-o", "-");
    assert_string_equal(outcome.err, "");
    assert_true(same_bytes(output_of(outcome), expected));
    outcome_free(&outcome);
    free(expected.data);
}

static void gen_takes_corners_by_name(void **state)
{
    (void)state;
    uint64_t two = gotrace_corner_find("tied-times")->bit | gotrace_corner_find("local-events")->bit;
    const struct {
        const char *list;
        uint64_t corners;
    } cases[] = {{"tied-times, local-events", two}, {"all", GOTRACE_ALL_CORNERS}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bytes expected = generated_without(cases[i].corners, 11, 1, 0);
        struct outcome outcome =
            RUN(GOTRACE_COMMAND, "gen", "--to", "1.11", "--avoid", cases[i].list, "-o", "-");
        assert_string_equal(outcome.err, "");
        assert_true(same_bytes(output_of(outcome), expected));
        outcome_free(&outcome);
        free(expected.data);
    }
    assert_fails(RUN(GOTRACE_COMMAND, "gen", "--avoid", "tied-times,nonsense", "-o", "-"), 2, "'nonsense'");
    assert_fails(RUN(GOTRACE_COMMAND, "gen", "--avoid", "all", "--records", "-o", "-"), 2, "--records");

    struct outcome list = RUN(GOTRACE_COMMAND, "gen", "--list-corners");
    assert_int_equal(list.status, 0);
    const gotrace_corner *corner;
    for (size_t i = 0; (corner = gotrace_corner_at(i)); i++) {
        assert_contains(list.out, corner->name);
        assert_contains(list.out, corner->description);
    }
    outcome_free(&list);
}

static void gen_writes_random_records_on_request(void **state)
{
    (void)state;
    struct outcome outcome = RUN(GOTRACE_COMMAND, "gen", "--records", "--to", "1.5", "-o", "-");
    assert_int_equal(outcome.status, 0);
    assert_int_equal(lexically_valid(output_of(outcome)).version, 5);
    assert_false(is_valid(output_of(outcome)));
    outcome_free(&outcome);
}

static void a_count_fills_a_folder_named_by_seed(void **state)
{
    (void)state;
    struct path parent = make_temp_folder();
    struct path folder = path_join(parent.text, "corpus");
    struct outcome outcome = RUN(GOTRACE_COMMAND, "gen", "--seed", "5", "--count", "3", "-o", folder.text);
    assert_int_equal(outcome.status, 0);
    outcome_free(&outcome);
    struct path last = path_join(folder.text, "1.26-7.trace");
    struct path beyond = path_join(folder.text, "1.26-8.trace");
    struct bytes found = load_file(last.text);
    struct bytes expected = generated(26, 7, 0);
    assert_true(same_bytes(found, expected));
    assert_false(file_exists(beyond.text));

    outcome = RUN(GOTRACE_COMMAND, "mutate", last.text, "--seed", "8", "--count", "1", "-o", folder.text);
    assert_true(outcome.status == 0 && file_exists(beyond.text));
    outcome_free(&outcome);
    assert_fails(RUN(GOTRACE_COMMAND, "gen", "--count", "3", "-o", "-"), 2, "folder");
    assert_fails(RUN(GOTRACE_COMMAND, "gen", "--count", "3", "-o", last.text), 1, "Not a directory");
    free(found.data);
    free(expected.data);
    remove_folder(parent.text);
}

static void mutate_follows_its_seed(void **state)
{
    (void)state;
    struct path path = path_join(TESTDATA, "go1.9/tour.trace");
    struct outcome first =
        RUN(GOTRACE_COMMAND, "mutate", path.text, "--seed", "3", "--edits", "4", "-o", "-");
    struct outcome again =
        RUN(GOTRACE_COMMAND, "mutate", path.text, "--seed", "3", "--edits", "4", "-o", "-");
    struct outcome other =
        RUN(GOTRACE_COMMAND, "mutate", path.text, "--seed", "4", "--edits", "4", "-o", "-");
    assert_int_equal(first.status, 0);
    assert_int_equal(lexically_valid(output_of(first)).version, 9);
    assert_true(same_bytes(output_of(first), output_of(again)));
    assert_false(same_bytes(output_of(first), output_of(other)));
    outcome_free(&first);
    outcome_free(&again);
    outcome_free(&other);
}

static void mutate_reports_bad_input(void **state)
{
    (void)state;
    struct path cut = path_join(TESTDATA, "damaged/cut-1.23.trace");
    struct outcome outcome = RUN(GOTRACE_COMMAND, "mutate", cut.text, "-o", "-");
    assert_int_equal(outcome.status, 3);
    assert_contains(outcome.err, "truncated");
    lexically_valid(output_of(outcome));
    outcome_free(&outcome);
    struct paths paths = list_testdata("not-traces/*");
    for (size_t i = 0; i < paths.count; i++)
        assert_fails(RUN(GOTRACE_COMMAND, "mutate", paths.items[i].text, "-o", "-"), 1, paths.items[i].text);
    free(paths.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gen_writes_what_the_library_makes),
        cmocka_unit_test(gen_takes_corners_by_name),
        cmocka_unit_test(gen_writes_random_records_on_request),
        cmocka_unit_test(a_count_fills_a_folder_named_by_seed),
        cmocka_unit_test(mutate_follows_its_seed),
        cmocka_unit_test(mutate_reports_bad_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
