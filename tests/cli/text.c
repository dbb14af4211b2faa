/* Quantities and escapes. The expected quoting is that of Go's strconv.Quote. */
#include "support/support.h"

#include "core/text.h"
#include "core/values.h"

#include <inttypes.h>
#include <stdio.h>

struct quantity {
    const char *text;
    uint64_t value;
};

typedef bool parse_fn(const char *text, uint64_t *value);

static void assert_parses(parse_fn *parse, const struct quantity *good, const char *const *bad)
{
    uint64_t value = 0;
    for (; good->text; good++)
        if (!parse(good->text, &value) || value != good->value)
            fail_msg("\"%s\" gave %" PRIu64, good->text, value);
    for (; *bad; bad++)
        if (parse(*bad, &value))
            fail_msg("\"%s\" was accepted", *bad);
}

static void durations_are_exact(void **state)
{
    (void)state;
    static const struct quantity good[] = {
        {"0", 0},
        {"1.5s", 1500000000},
        {".5ms", 500000},
        {"1m30s", 90000000000},
        {"2h", 7200000000000},
        {"7\xc2\xb5s", 7000},
        {"0.000000001999s", 1},
        {"86400.000000001s", 86400000000001},
        {"18446744073709551615ns", UINT64_MAX},
        {0},
    };
    static const char *const bad[] = {"",         "1",  "1.5",  "s",    ".s",     "-1s",
                                      "1s2",      "1d", "1,5s", "1e3s", "1.2.3s", "18446744073709551616ns",
                                      "5124096h", NULL};
    assert_parses(parse_duration, good, bad);
}

static void sizes_tell_1000_from_1024(void **state)
{
    (void)state;
    static const struct quantity good[] = {
        {"12", 12},          {"12B", 12},         {"2kB", 2000},      {"2k", 2048},
        {"1.5MiB", 1572864}, {"10 mb", 10000000}, {"4G", 4294967296}, {0},
    };
    static const char *const bad[] = {"", "MB", "-1", "1X", "1M1K", "16777216T", NULL};
    assert_parses(parse_size, good, bad);
}

static void a_release_names_its_format(void **state)
{
    (void)state;
    static const struct quantity good[] = {{"1.6", 5}, {"1.18", 11}, {"go1.24.3", 23}, {"1.26", 26}, {0}};
    static const char *const bad[] = {"",     "1",     "1.",    "1.0",          "1.4",
                                      "2.22", "1.999", "1.22x", "1.4294967318", NULL};
    assert_parses(parse_release, good, bad);
}

static void quantities_are_shown_in_a_fitting_unit(void **state)
{
    (void)state;
    assert_string_equal(show_duration(999).text, "999ns");
    assert_string_equal(show_duration(1002003).text, "1.002ms");
    assert_string_equal(show_duration(7200000000000).text, "7200.000s");
    assert_string_equal(show_size(999).text, "999 B");
    assert_string_equal(show_size(999999).text, "1.0 MB");
    assert_string_equal(show_count(123).text, "123");
    assert_string_equal(show_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

static void numbers_match_printf(void **state)
{
    (void)state;
    struct random random = {1};
    uint64_t power = 1;
    for (int digits = 1; digits <= 20; digits++, power *= 10) {
        const uint64_t numbers[] = {power - 1, power, power + 1, UINT64_MAX / power,
                                    random_next(&random) % power};
        for (size_t i = 0; i < COUNT_OF(numbers); i++) {
            char wanted[24];
            struct text text = {0};
            snprintf(wanted, sizeof wanted, "%" PRIu64, numbers[i]);
            text_number(&text, numbers[i]);
            assert_string_equal(text_terminated(&text), wanted);
            text_free(&text);
        }
    }
}

static void assert_spelled(void (*spell)(struct text *, gotrace_text), const char *bytes, const char *wanted)
{
    struct text text = {0};
    spell(&text, (gotrace_text){bytes, strlen(bytes)});
    assert_string_equal(text_terminated(&text), wanted);
    text_free(&text);
}

static void nothing_unprintable_gets_out(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        /* bytes, Go, JSON */
        {"", "\"\"", "\"\""},
        {"a\"\\'", "\"a\\\"\\\\'\"", "\"a\\\"\\\\'\""},
        {"\a\n\v\033\177", "\"\\a\\n\\v\\x1b\\x7f\"", "\"\\u0007\\n\\u000b\\u001b\\u007f\""},
        {"größe 世界 😀", "\"größe 世界 😀\"", "\"größe 世界 😀\""},
        {"\xc2\x9b\xc2\xa0\xe2\x80\xa8", "\"\\u009b\\u00a0\\u2028\"", "\"\\u009b\\u00a0\\u2028\""},
        {"\xf3\xa0\x80\x81", "\"\\U000e0001\"", "\"\\udb40\\udc01\""},
        {"\xff\xc0\x80", "\"\\xff\\xc0\\x80\"", "\"\\ufffd\\ufffd\\ufffd\""},
        {"\xed\xa0\x80", "\"\\xed\\xa0\\x80\"", "\"\\ufffd\\ufffd\\ufffd\""},
        {"\xf4\x90\x80\x80", "\"\\xf4\\x90\\x80\\x80\"", "\"\\ufffd\\ufffd\\ufffd\\ufffd\""},
        {"\xe4\xb8", "\"\\xe4\\xb8\"", "\"\\ufffd\\ufffd\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_spelled(text_quoted, cases[i][0], cases[i][1]);
        assert_spelled(text_json, cases[i][0], cases[i][2]);
    }
    assert_spelled(text_escaped, "C:\\go\033[2J\"", "C:\\go\\x1b[2J\"");
}

static void spell_member(struct text *text, gotrace_text bytes)
{
    text_json_member(text, "k", bytes);
}

/* The expected digits are those of coreutils' base64. */
static void a_member_that_is_not_utf8_has_its_bytes_in_base64(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "\"k\":\"\""},
        {"\033é\xef\xbf\xbd", "\"k\":\"\\u001bé\xef\xbf\xbd\""},
        {"\xff", "\"k\":\"\\ufffd\",\"k_base64\":\"/w==\""},
        {"a\xfb", "\"k\":\"a\\ufffd\",\"k_base64\":\"Yfs=\""},
        {"\xfb\xef\xff", "\"k\":\"\\ufffd\\ufffd\\ufffd\",\"k_base64\":\"++//\""},
        {"\x80xyz", "\"k\":\"\\ufffdxyz\",\"k_base64\":\"gHh5eg==\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_spelled(spell_member, cases[i][0], cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_are_exact),
        cmocka_unit_test(sizes_tell_1000_from_1024),
        cmocka_unit_test(a_release_names_its_format),
        cmocka_unit_test(quantities_are_shown_in_a_fitting_unit),
        cmocka_unit_test(numbers_match_printf),
        cmocka_unit_test(nothing_unprintable_gets_out),
        cmocka_unit_test(a_member_that_is_not_utf8_has_its_bytes_in_base64),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
