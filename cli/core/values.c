#include "core/values.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

struct unit {
    const char *name;
    uint64_t scale;
};

/* clang-format off */
static const struct unit time_units[] = {
    {"ns", 1}, {"us", 1000}, {"\xc2\xb5s", 1000}, {"\xce\xbcs", 1000}, {"ms", 1000000},
    {"s", 1000000000}, {"m", 60000000000}, {"h", 3600000000000}, {NULL, 0},
};

static const struct unit size_units[] = {
    {"", 1}, {"B", 1},
    {"kB", 1000},          {"K", 1ULL << 10}, {"KiB", 1ULL << 10},
    {"MB", 1000000},       {"M", 1ULL << 20}, {"MiB", 1ULL << 20},
    {"GB", 1000000000},    {"G", 1ULL << 30}, {"GiB", 1ULL << 30},
    {"TB", 1000000000000}, {"T", 1ULL << 40}, {"TiB", 1ULL << 40}, {NULL, 0},
};
/* clang-format on */

/* Adds `count` times `scale`, unless that overflows. */
static bool add_scaled(uint64_t *sum, uint64_t count, uint64_t scale)
{
    if (count > (UINT64_MAX - *sum) / scale)
        return false;
    *sum += count * scale;
    return true;
}

static bool take_digits(const char **text, uint64_t *number)
{
    const char *start = *text;
    for (*number = 0; **text >= '0' && **text <= '9'; ++*text) {
        uint64_t next = (uint64_t)(**text - '0');
        if (!add_scaled(&next, *number, 10))
            return false;
        *number = next;
    }
    return *text > start;
}

/* Adds a decimal and its unit to `sum`, exactly but for rounding down. */
static bool take_quantity(const char **text, const struct unit *unit, uint64_t *sum)
{
    uint64_t whole = 0;
    bool has_whole = **text != '.';
    if (has_whole && !take_digits(text, &whole))
        return false;
    const char *fraction = *text + (**text == '.');
    size_t places = strspn(fraction, DIGITS);
    const char *name = fraction + places + (fraction[places] == ' ');
    size_t length = strcspn(name, DIGITS ".");
    while (unit->name && (strlen(unit->name) != length || strncasecmp(unit->name, name, length) != 0))
        unit++;
    if (!unit->name || (!has_whole && places == 0))
        return false;
    uint64_t part = 0;
    while (places-- > 0)
        part = (part + (uint64_t)(fraction[places] - '0') * unit->scale) / 10;
    *text = name + length;
    return add_scaled(sum, whole, unit->scale) && add_scaled(sum, part, 1);
}

bool parse_number(const char *text, uint64_t *number)
{
    return take_digits(&text, number) && *text == '\0';
}

bool parse_duration(const char *text, uint64_t *nanoseconds)
{
    *nanoseconds = 0;
    if (strcmp(text, "0") == 0)
        return true;
    while (take_quantity(&text, time_units, nanoseconds))
        if (*text == '\0')
            return true;
    return false;
}

bool parse_size(const char *text, uint64_t *bytes)
{
    *bytes = 0;
    return take_quantity(&text, size_units, bytes) && *text == '\0';
}

bool parse_release(const char *text, uint64_t *version)
{
    uint64_t release = 0;
    uint64_t patch = 0;
    text += strncasecmp(text, "go", 2) == 0 ? 2 : 0;
    if (strncmp(text, "1.", 2) != 0)
        return false;
    text += 2;
    if (!take_digits(&text, &release) || release == 0 || release > gotrace_format_find(0)->last_release)
        return false;
    const gotrace_format *format = gotrace_format_find((unsigned)release);
    *version = format ? format->version : 0;
    return format && (*text == '\0' || (*text == '.' && parse_number(text + 1, &patch)));
}

PRINTF_LIKE(1, 2) static struct shown show(const char *format, ...)
{
    struct shown shown;
    va_list args;
    va_start(args, format);
    (void)vsnprintf(shown.text, sizeof shown.text, format, args);
    va_end(args);
    return shown;
}

struct shown show_duration(uint64_t nanoseconds)
{
    if (nanoseconds < 1000)
        return show("%" PRIu64 "ns", nanoseconds);
    static const char *const names[] = {"us", "ms", "s"};
    size_t unit = 0;
    uint64_t thousandths = nanoseconds;
    for (; thousandths >= 1000000 && unit + 1 < COUNT(names); unit++)
        thousandths /= 1000;
    return show("%" PRIu64 ".%03u%s", thousandths / 1000, (unsigned)(thousandths % 1000), names[unit]);
}

struct shown show_size(uint64_t bytes)
{
    if (bytes < 1000)
        return show("%" PRIu64 " B", bytes);
    const char *prefix = "kMGTPE";
    double size = (double)bytes / 1000;
    for (; size >= 999.95; prefix++)
        size /= 1000;
    return show("%.1f %cB", size, *prefix);
}

struct shown show_count(uint64_t number)
{
    struct shown digits = show("%" PRIu64, number);
    struct shown shown = {{0}};
    size_t count = strlen(digits.text);
    for (size_t from = 0, to = 0; from < count; from++) {
        if (from > 0 && (count - from) % 3 == 0)
            shown.text[to++] = ',';
        shown.text[to++] = digits.text[from];
    }
    return shown;
}

struct shown show_releases(const gotrace_format *format)
{
    if (format->first_release == format->last_release)
        return show("Go 1.%u", format->first_release);
    return show("Go 1.%u %s 1.%u", format->first_release,
                format->first_release + 1 == format->last_release ? "and" : "to", format->last_release);
}
