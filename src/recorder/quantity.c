/* The numbers in rules. They are spelled as the command's options are, and no locale changes them. */
#include "recorder/rule.h"

#include <string.h>
#include <strings.h>

/* clang-format off */
static const struct {
    gt_unit unit;
    const char *name;
    double scale;
} suffixes[] = {
    {GT_UNIT_COUNT, "", 1}, {GT_UNIT_PERCENT, "%", 1},
    {GT_UNIT_NS, "ns", 1}, {GT_UNIT_NS, "us", 1e3}, {GT_UNIT_NS, "\xc2\xb5s", 1e3}, {GT_UNIT_NS, "\xce\xbcs", 1e3},
    {GT_UNIT_NS, "ms", 1e6}, {GT_UNIT_NS, "s", 1e9}, {GT_UNIT_NS, "m", 60e9}, {GT_UNIT_NS, "h", 3600e9},
    {GT_UNIT_BYTES, "", 1},      {GT_UNIT_BYTES, "B", 1},
    {GT_UNIT_BYTES, "kB", 1e3},  {GT_UNIT_BYTES, "K", 0x1p10}, {GT_UNIT_BYTES, "KiB", 0x1p10},
    {GT_UNIT_BYTES, "MB", 1e6},  {GT_UNIT_BYTES, "M", 0x1p20}, {GT_UNIT_BYTES, "MiB", 0x1p20},
    {GT_UNIT_BYTES, "GB", 1e9},  {GT_UNIT_BYTES, "G", 0x1p30}, {GT_UNIT_BYTES, "GiB", 0x1p30},
    {GT_UNIT_BYTES, "TB", 1e12}, {GT_UNIT_BYTES, "T", 0x1p40}, {GT_UNIT_BYTES, "TiB", 0x1p40},
};
/* clang-format on */

static const struct {
    const char *name, *example;
} units[] = {
    [GT_UNIT_COUNT] = {"count", "a number such as 100"},
    [GT_UNIT_BYTES] = {"bytes", "a size such as 512MiB"},
    [GT_UNIT_PERCENT] = {"percent", "a percentage such as 25%"},
    [GT_UNIT_NS] = {"ns", "a duration such as 5ms"},
};

const char *gt_unit_name(gt_unit unit)
{
    return units[unit].name;
}

const char *gt_unit_example(gt_unit unit)
{
    return units[unit].example;
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Adds one decimal and its suffix to `*sum`. */
static bool take_term(const char **at, const char *end, gt_unit unit, double *sum)
{
    double digits = 0;
    double divisor = 1;
    bool has_digit = false;
    bool has_point = false;
    for (; *at < end && (is_digit(**at) || (**at == '.' && !has_point)); ++*at) {
        if (**at == '.') {
            has_point = true;
            continue;
        }
        has_digit = true;
        digits = digits * 10 + (**at - '0');
        divisor *= has_point ? 10 : 1;
    }
    *at += *at < end && **at == ' ';
    const char *suffix = *at;
    while (*at < end && !is_digit(**at) && **at != '.')
        ++*at;
    size_t size = (size_t)(*at - suffix);
    for (size_t i = 0; has_digit && i < GT_COUNT(suffixes); i++)
        if (suffixes[i].unit == unit && strlen(suffixes[i].name) == size &&
            strncasecmp(suffixes[i].name, suffix, size) == 0) {
            *sum += digits * suffixes[i].scale / divisor;
            return true;
        }
    return false;
}

bool gt_quantity_parse(gotrace_text text, gt_unit unit, double *value)
{
    const double largest = 0x1p62; /* so that any value, and a sum of two, fits an integer */
    const char *at = text.data;
    const char *end = at + text.size;
    *value = 0;
    if (unit == GT_UNIT_NS && text.size == 1 && *at == '0')
        return true;
    do {
        if (!take_term(&at, end, unit, value))
            return false;
    } while (unit == GT_UNIT_NS && at < end);
    return at == end && *value <= largest;
}
