/* Tables of scripts, each with what the reader has to make of it. Every row runs, and names itself if it
 * fails. Whatever is delivered must also be fit to write. */
#ifndef TESTS_RULES_H
#define TESTS_RULES_H

#include "reader/reading.h"

struct rule {
    const char *script;
    const char *expected;
    unsigned version; /* 0 for that of the table. */
};

#define CHECK_RULES(check, version, ...)                                                                     \
    do {                                                                                                     \
        static const struct rule rules[] = {__VA_ARGS__};                                                    \
        check_rules(check, version, rules, COUNT_OF(rules));                                                 \
    } while (0)

/* clang-format off */
#define RULE(script, expected) {script, expected, 0}
#define RULE_IN(version, script, expected) {script, expected, version}
/* clang-format on */

enum check {
    VALID,   /* Every mode tells the same story with no warning, and `expected` is part of it. */
    BROKEN,  /* Strict and lenient fail with `expected` in the message. Salvage goes on, with a warning. */
    MENDED,  /* Strict fails. Lenient warns, and `expected` is part of its story. */
    SALVAGED /* Lenient fails. Salvage warns, and `expected` is part of its story. */
};

void check_rules(enum check check, unsigned version, const struct rule *rules, size_t count);

#endif
