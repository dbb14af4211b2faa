#include "reader/rules.h"

static bool holds(enum check check, gotrace_mode mode, struct reading *reading, const char *expected)
{
    bool warns = gotrace_reader_warning(reading->reader, 0);
    bool fails = mode == STRICT ? check != VALID : mode == LENIENT && (check == BROKEN || check == SALVAGED);
    if (fails)
        return reading->status == GOTRACE_E_CORRUPT &&
               (check != BROKEN || strstr(error_of(reading), expected));
    return reading->status == GOTRACE_END && warns == (check != VALID) &&
           (check == BROKEN || strstr(story_of(reading), expected));
}

void check_rules(enum check check, unsigned version, const struct rule *rules, size_t count)
{
    static const char *const modes[] = {[STRICT] = "strict", [LENIENT] = "lenient", [SALVAGE] = "salvage"};
    size_t failures = 0;
    for (const struct rule *rule = rules; rule < rules + count; rule++) {
        struct bytes trace = script_trace(rule->version ? rule->version : version, rule->script);
        bool good = true;
        for (unsigned mode = 0; good && mode < COUNT_OF(modes); mode++) {
            struct reading reading = read_trace(trace, (gotrace_mode)mode);
            const gotrace_warning *warning = gotrace_reader_warning(reading.reader, 0);
            good = holds(check, (gotrace_mode)mode, &reading, rule->expected);
            if (good)
                assert_writable(&reading);
            else
                print_error("script:   %s\nexpected: %s\n%s:  %s\nand says: %s\n\n", rule->script,
                            rule->expected, modes[mode], story_of(&reading),
                            warning ? warning->message : error_of(&reading));
            reading_free(&reading);
        }
        failures += !good;
        free(trace.data);
    }
    assert_int_equal(failures, 0);
}
