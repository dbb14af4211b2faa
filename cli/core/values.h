/* Quantities as people write and read them. A parser returns false unless it took the whole text. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "core/base.h"

#include <gotrace/format.h>

bool parse_number(const char *text, uint64_t *number);

/* See common/quantity.h for the units. */
bool parse_duration(const char *text, uint64_t *nanoseconds);
bool parse_size(const char *text, uint64_t *bytes);

/* 1.24, 1.24.3 or go1.24. Gives the version of the format that the release writes, here 23. */
bool parse_release(const char *text, uint64_t *version);

/* Returned by value, to be used within one expression: say("%s", show_size(n).text). */
struct shown {
    char text[48];
};

struct shown show_duration(uint64_t nanoseconds);         /* 1.234ms */
struct shown show_size(uint64_t bytes);                   /* 12.3 MB */
struct shown show_count(uint64_t number);                 /* 1,234,567 */
struct shown show_releases(const gotrace_format *format); /* Go 1.11 to 1.18 */

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
