#include "core/values.h"

#include "common/quantity.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool parse_quantity(gotrace_text text, gt_unit unit, uint64_t *value)
{
    gt_quantity quantity;
    bool is_valid = gt_quantity_parse(text, unit, &quantity);
    *value = quantity.whole;
    return is_valid;
}

static bool take_digits(const char **text, uint64_t *number)
{
    gotrace_text digits = {*text, strspn(*text, "0123456789")};
    *text += digits.size;
    return parse_quantity(digits, GT_UNIT_COUNT, number);
}

bool parse_number(const char *text, uint64_t *number)
{
    return take_digits(&text, number) && *text == '\0';
}

bool parse_duration(const char *text, uint64_t *nanoseconds)
{
    return parse_quantity(text_of_string(text), GT_UNIT_NS, nanoseconds);
}

bool parse_size(const char *text, uint64_t *bytes)
{
    return parse_quantity(text_of_string(text), GT_UNIT_BYTES, bytes);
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
