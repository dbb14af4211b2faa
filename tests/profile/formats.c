/* The five formats. The binary ones are read by the field numbers of their specifications, not by the
 * schemas that write them. */
#include "profile/story.h"

#include <stdio.h>
#include <zlib.h>

#define UNIX_SECONDS UINT64_C(1700000000)
#define UNIX_ORIGIN (UNIX_SECONDS * 1000000000)
#define AWKWARD "<b&\"];\n\x1b\xff\xc3\xa9"
#define AWKWARD_SHOWN "<b&\"];\\n\\x1b\\xff\xc3\xa9"

/* A field of a protocol buffer: a number, or bytes. A zeroed one is absent. */
struct field {
    uint64_t number;
    const uint8_t *data;
    size_t size;
    bool present;
};

static uint64_t take_varint(struct field *rest)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        assert_true(rest->size > 0 && shift < 64);
        rest->size--;
        value |= (uint64_t)(*rest->data & 0x7f) << shift;
        if (*rest->data++ < 0x80)
            return value;
    }
}

static uint64_t fixed_at(struct field field, size_t index)
{
    uint64_t value = 0;
    assert_true(field.size >= 8 * (index + 1));
    for (size_t i = 8; i-- > 0;)
        value = value << 8 | field.data[8 * index + i];
    return value;
}

static uint64_t packed_at(struct field field, size_t index)
{
    while (index-- > 0)
        take_varint(&field);
    return take_varint(&field);
}

static struct field nth(struct field message, unsigned number, uint64_t index)
{
    while (message.size > 0) {
        uint64_t key = take_varint(&message);
        struct field field = {.number = key % 8 == 1 ? 8 : take_varint(&message), .present = true};
        field.data = message.data;
        field.size = key % 8 == 0 ? 0 : (size_t)field.number;
        assert_true(field.size <= message.size);
        message.data += field.size;
        message.size -= field.size;
        if (key / 8 == number && index-- == 0)
            return field;
    }
    return (struct field){0};
}

static struct field get(struct field message, unsigned number)
{
    return nth(message, number, 0);
}

static void assert_text(struct field field, const char *wanted)
{
    assert_true(field.present);
    assert_int_equal(field.size, strlen(wanted));
    assert_memory_equal(field.data, wanted, field.size);
}

static struct field written(const struct bytes *trace, const char *options)
{
    static uint8_t plain[1 << 16];
    struct outcome outcome = profile_of(trace, options);
    assert_int_equal(outcome.status, 0);
    size_t size = outcome.out_size;
    if (strstr(options, "pprof")) {
        z_stream stream = {.next_in = (Bytef *)outcome.out,
                           .avail_in = (uInt)size,
                           .next_out = plain,
                           .avail_out = sizeof plain};
        assert_int_equal(inflateInit2(&stream, 16 + MAX_WBITS), Z_OK);
        assert_int_equal(inflate(&stream, Z_FINISH), Z_STREAM_END);
        size = stream.total_out;
        inflateEnd(&stream);
    } else {
        assert_true(size <= sizeof plain);
        memcpy(plain, outcome.out, size);
    }
    outcome_free(&outcome);
    return (struct field){.data = plain, .size = size, .present = true};
}

/* Two waits at `stack`, of 30 ns from 10 and of 45 ns from 50, and other stacks that sync does not use. */
static const struct bytes *two_waits(uint64_t unix_seconds, const char *stack)
{
    story_begin(unix_seconds);
    block(10, "sync", stack);
    unblock(40, 1, "");
    start(41, 1);
    block(50, "sync", stack);
    unblock(95, 1, "");
    start(96, 1);
    block(97, "sleep", "other>nap");
    return story_end(100);
}

static void top_counts_a_recursive_function_once(void **state)
{
    (void)state;
    story_begin(0);
    const char *const stacks[] = {"main>walk>walk>read", "main>walk", "main>write", "main>rare"};
    const uint64_t lengths[] = {6000, 2000, 1990, 10};
    for (size_t i = 0; i < COUNT_OF(stacks); i++) {
        AT(10000 * i + 1, GO_SYSCALL_BEGIN, IN(stacks[i]));
        AT(10000 * i + 1 + lengths[i], GO_SYSCALL_END, NOTHING);
    }
    const struct bytes *trace = story_end(40000);
    struct outcome outcome = profile_of(trace, "--type syscall");
    assert_string_equal(outcome.out, "System calls in standard input\n"
                                     "Total: 10.000us in 4 calls, over 40.000us of trace\n"
                                     "Not shown: 1 function with cum under 50ns (see --all)\n\n"
                                     "       flat   flat%    sum%         cum    cum%\n"
                                     "    6.000us  60.00%  60.00%     6.000us  60.00%  read\n"
                                     "    2.000us  20.00%  80.00%     8.000us  80.00%  walk\n"
                                     "    1.990us  19.90%  99.90%     1.990us  19.90%  write\n"
                                     "          0   0.00%  99.90%    10.000us 100.00%  main\n");
    outcome_free(&outcome);
    outcome = profile_of(trace, "--type syscall --all");
    assert_contains(outcome.out, "       10ns   0.10% 100.00%        10ns   0.10%  rare\n");
    outcome_free(&outcome);
}

static void the_flame_graph_nests_boxes_by_share(void **state)
{
    (void)state;
    story_begin(0);
    const char *const stacks[] = {"main.a>example.com/x/y.B", "main.a", "runtime.c"};
    const uint64_t lengths[] = {50, 25, 25};
    for (size_t i = 0; i < COUNT_OF(stacks); i++) {
        AT(100 * i + 1, GO_SYSCALL_BEGIN, IN(stacks[i]));
        AT(100 * i + 1 + lengths[i], GO_SYSCALL_END, NOTHING);
    }
    struct outcome outcome = profile_of(story_end(300), "--type syscall --format svg");
    assert_contains(outcome.out,
                    "x=\"0.000000%\" y=\"84\" width=\"100.000000%\" height=\"19\"><title>all\n100ns");
    assert_contains(outcome.out, "x=\"0.000000%\" y=\"103\" width=\"75.000000%\" height=\"19\">"
                                 "<title>main.a\n75ns, 75.00%, 2 calls</title>");
    assert_contains(outcome.out, "x=\"25.000000%\" y=\"122\" width=\"50.000000%\" height=\"19\">"
                                 "<title>example.com/x/y.B\n50ns, 50.00%, 1 call</title>");
    assert_contains(outcome.out,
                    "x=\"75.000000%\" y=\"103\" width=\"25.000000%\" height=\"19\"><title>runtime.c");
    assert_contains(outcome.out, ">y.B</text>");
    outcome_free(&outcome);
}

static void names_stay_text(void **state)
{
    (void)state;
    const struct bytes *trace = two_waits(0, AWKWARD);
    assert_folded(trace, "--type sync", "<b&\"]\\x3b\\n\\x1b\\xff\xc3\xa9 75\n");
    struct outcome outcome = profile_of(trace, "--type sync");
    assert_contains(outcome.out, "  " AWKWARD_SHOWN "\n");
    outcome_free(&outcome);
    outcome = profile_of(trace, "--type sync --format svg");
    assert_contains(outcome.out, "<title>&#60;b&#38;&#34;];\\n\\x1b\\xff\xc3\xa9\n75ns");
    assert_null(strstr(outcome.out, "<b&"));
    outcome_free(&outcome);
    assert_text(nth(written(trace, "--type sync --format pprof"), 6, 1), AWKWARD_SHOWN);
    assert_text(nth(get(written(trace, "--type sync --format otlp"), 2), 5, 1), AWKWARD_SHOWN);

    story_begin(0);
    AT(1, USER_REGION_BEGIN, GOTRACE_TEXT(NAME, AWKWARD), IN("main"));
    block(10, AWKWARD, "main");
    trace = story_end(20);
    assert_folded(trace, "--from 10ns", "main;[<b&\"]\\x3b\\n\\x1b\\xff\xc3\xa9] 10\n");
    outcome = profile_of(trace, "--format svg --region " AWKWARD);
    assert_int_equal(outcome.status, 0);
    assert_null(strstr(outcome.out, "<b&"));
    assert_null(strpbrk(outcome.out, "\x1b\xff"));
    outcome_free(&outcome);
}

static void pprof_has_the_fields_of_its_specification(void **state)
{
    (void)state;
    const struct bytes *trace = two_waits(UNIX_SECONDS, "main>lock");
    struct field profile = written(trace, "--type sync --format pprof --from 20ns --binary app");
    assert_text(get(profile, 6), "");
    assert_text(nth(profile, 6, get(nth(profile, 1, 0), 1).number), "contentions");
    assert_text(nth(profile, 6, get(nth(profile, 1, 1), 1).number), "delay");
    assert_text(nth(profile, 6, get(nth(profile, 1, 1), 2).number), "nanoseconds");
    assert_int_equal(get(profile, 9).number, UNIX_ORIGIN + 20);
    assert_int_equal(get(profile, 10).number, 80);
    assert_text(nth(profile, 6, get(get(profile, 3), 5).number), "app");
    assert_true(get(get(profile, 3), 7).number);

    struct field sample = get(profile, 2);
    assert_false(nth(profile, 2, 1).present);
    assert_int_equal(packed_at(get(sample, 2), 0), 2);
    assert_int_equal(packed_at(get(sample, 2), 1), 65);
    const char *const names[] = {"lock", "main"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        uint64_t id = packed_at(get(sample, 1), i);
        struct field location = nth(profile, 4, id - 1);
        struct field line = get(location, 4);
        struct field function = nth(profile, 5, get(line, 1).number - 1);
        assert_int_equal(get(location, 1).number, id);
        assert_int_equal(get(location, 2).number, get(get(profile, 3), 1).number);
        assert_int_equal(get(line, 2).number, strlen(names[i]));
        assert_int_equal(get(function, 1).number, get(line, 1).number);
        assert_text(nth(profile, 6, get(function, 2).number), names[i]);
        assert_text(nth(profile, 6, get(function, 4).number), "a.go");
    }
    assert_false(nth(profile, 4, 2).present);

    profile = written(trace, "--type wall --format pprof");
    struct field label = get(get(profile, 2), 3);
    assert_false(nth(profile, 1, 1).present || get(profile, 3).present);
    assert_text(nth(profile, 6, get(label, 1).number), "state");
    assert_text(nth(profile, 6, get(label, 2).number), "running");
}

static struct field otlp_profile(struct field data, size_t index)
{
    return nth(get(get(data, 1), 2), 2, index);
}

static void otlp_has_the_fields_of_its_specification(void **state)
{
    (void)state;
    const struct bytes *trace = two_waits(UNIX_SECONDS, "main>lock");
    struct field data = written(trace, "--type sync --format otlp --embed-trace --binary app");
    struct field tables = get(data, 2);
    for (unsigned table = 1; table <= 7; table++)
        assert_true(get(tables, table).present && (table == 4 || get(tables, table).size == 0));
    assert_int_equal(get(get(tables, 4), 1).size, 16);
    assert_int_equal(get(get(tables, 4), 2).size, 8);

    struct field profile = otlp_profile(data, 0);
    struct field sample = get(profile, 2);
    assert_text(nth(tables, 5, get(get(profile, 1), 1).number), "delay");
    assert_text(nth(tables, 5, get(get(otlp_profile(data, 1), 1), 1).number), "contentions");
    assert_int_equal(fixed_at(get(profile, 3), 0), UNIX_ORIGIN);
    assert_int_equal(get(profile, 4).number, 100);
    assert_true(get(profile, 9).present);
    assert_int_equal(get(profile, 10).size, trace->size);
    assert_memory_equal(get(profile, 10).data, trace->data, trace->size);
    assert_int_equal(packed_at(get(sample, 4), 0), 30);
    assert_int_equal(packed_at(get(sample, 4), 1), 45);
    assert_int_equal(fixed_at(get(sample, 5), 0), UNIX_ORIGIN + 10);
    assert_int_equal(fixed_at(get(sample, 5), 1), UNIX_ORIGIN + 50);

    struct field location = nth(tables, 2, packed_at(get(nth(tables, 7, get(sample, 1).number), 1), 0));
    struct field function = nth(tables, 3, get(get(location, 3), 1).number);
    assert_text(nth(tables, 5, get(function, 1).number), "lock");
    assert_text(nth(tables, 5, get(function, 3).number), "a.go");
    assert_text(nth(tables, 5, get(nth(tables, 1, get(location, 1).number), 4).number), "app");
    assert_false(nth(tables, 7, 2).present || nth(tables, 2, 3).present || nth(tables, 3, 3).present);

    data = written(trace, "--type wall --format otlp");
    struct field attribute = nth(get(data, 2), 6, packed_at(get(get(otlp_profile(data, 0), 2), 2), 0));
    assert_text(nth(get(data, 2), 5, get(attribute, 1).number), "state");
    assert_text(get(get(attribute, 2), 1), "running");
    assert_false(otlp_profile(data, 1).present || get(otlp_profile(data, 0), 9).present);
}

static void a_clock_that_the_writer_made_up_is_none(void **state)
{
    (void)state;
    const struct bytes *trace = two_waits(0, "main>lock");
    assert_false(get(written(trace, "--type sync --format pprof"), 9).present);
    struct field data = written(trace, "--type sync --format otlp");
    struct field sample = get(otlp_profile(data, 0), 2);
    assert_false(get(otlp_profile(data, 0), 3).present || get(sample, 5).present);
    assert_int_equal(packed_at(get(sample, 4), 0), 75);
    assert_int_equal(packed_at(get(get(otlp_profile(data, 1), 2), 4), 0), 2);
}

static void addresses_are_left_for_the_binary_to_name(void **state)
{
    (void)state;
    const struct bytes *trace = two_waits(0, "0x401000>0x402005");
    assert_folded(trace, "--type sync", "0x401000;0x402005 75\n");
    assert_true(get(get(written(trace, "--type sync --format pprof"), 4), 4).present);
    struct field profile = written(trace, "--type sync --format pprof --binary app");
    assert_int_equal(get(get(profile, 4), 3).number, 0x402004);
    assert_false(get(get(profile, 4), 4).present || get(profile, 5).present ||
                 get(get(profile, 3), 7).number);
}

static void the_extension_picks_the_format(void **state)
{
    (void)state;
    const char *const cases[][3] = {
        {"a.txt", "", "Sync"},  {"plain", "", "Sync"},       {"a.folded", "", "main;lock"},
        {"a.SVG", "", "<?xml"}, {"a.pprof", "", "\x1f\x8b"}, {"a.pb.gz", "", "\x1f\x8b"},
        {"a.otlp", "", "\n"},   {"a.otlp.pb", "", "\n"},     {"b.svg", "--format top", "Sync"},
    };
    const struct bytes *trace = two_waits(0, "main>lock");
    struct path folder = make_temp_folder();
    char options[1200];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct path path = path_join(folder.text, cases[i][0]);
        (void)snprintf(options, sizeof options, "--type sync -o %s %s", path.text, cases[i][1]);
        struct outcome outcome = profile_of(trace, options);
        assert_int_equal(outcome.status, 0);
        struct bytes file = load_file(path.text);
        assert_memory_equal(file.data, cases[i][2], strlen(cases[i][2]));
        free(file.data);
        outcome_free(&outcome);
    }
    struct path path = path_join(folder.text, "cpu.pprof");
    (void)snprintf(options, sizeof options, "--type cpu -o %s", path.text);
    assert_refused(trace, options, 1, "pprof.StartCPUProfile");
    assert_false(file_exists(path.text));
    remove_folder(folder.text);
}

static void options_that_do_not_apply_are_refused(void **state)
{
    (void)state;
    const struct bytes *trace = two_waits(0, "main");
    assert_refused(trace, "-o flame.png", 2, "cannot tell a format");
    assert_refused(trace, "--go-compatible", 2, "goes only with --type sched");
    assert_refused(trace, "--embed-trace --format pprof", 2, "goes only with --format otlp");
    assert_refused(trace, "--binary app", 2, "goes only with --format pprof or otlp");
    assert_refused(trace, "--type cpu --cpu-rate 2000000000", 2, "samples a second");
}

static void an_empty_profile_is_written_with_a_warning(void **state)
{
    (void)state;
    const char *const cases[] = {"--type net", "--type net --format svg", "--type net --format pprof",
                                 "--type net --format otlp"};
    const struct bytes *trace = two_waits(UNIX_SECONDS, "main");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome = profile_of(trace, cases[i]);
        assert_int_equal(outcome.status, 0);
        assert_true(outcome.out_size > 0);
        assert_contains(outcome.err, "the profile is empty");
        outcome_free(&outcome);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(top_counts_a_recursive_function_once),
        cmocka_unit_test(the_flame_graph_nests_boxes_by_share),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(pprof_has_the_fields_of_its_specification),
        cmocka_unit_test(otlp_has_the_fields_of_its_specification),
        cmocka_unit_test(a_clock_that_the_writer_made_up_is_none),
        cmocka_unit_test(addresses_are_left_for_the_binary_to_name),
        cmocka_unit_test(the_extension_picks_the_format),
        cmocka_unit_test(options_that_do_not_apply_are_refused),
        cmocka_unit_test(an_empty_profile_is_written_with_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
