#include "common/quantity.h"

#include <string.h>
#include <strings.h>

typedef struct {
    const char *name;
    uint64_t scale;
} suffix;

/* clang-format off */
static const suffix *const suffixes[] = {
    [GT_UNIT_COUNT] = (const suffix[]){{"", 1}, {0}},
    [GT_UNIT_PERCENT] = (const suffix[]){{"%", 1}, {0}},
    [GT_UNIT_NS] = (const suffix[]){
        {"ns", 1}, {"us", 1000}, {"\xc2\xb5s", 1000}, {"\xce\xbcs", 1000}, {"ms", 1000000},
        {"s", 1000000000}, {"m", 60000000000}, {"h", 3600000000000}, {0}},
    [GT_UNIT_BYTES] = (const suffix[]){
        {"", 1}, {"B", 1},
        {"kB", 1000},          {"K", 1ULL << 10}, {"KiB", 1ULL << 10},
        {"MB", 1000000},       {"M", 1ULL << 20}, {"MiB", 1ULL << 20},
        {"GB", 1000000000},    {"G", 1ULL << 30}, {"GiB", 1ULL << 30},
        {"TB", 1000000000000}, {"T", 1ULL << 40}, {"TiB", 1ULL << 40}, {0}},
};
/* clang-format on */

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Adds `count` times `scale`, unless that overflows. */
static bool add_scaled(uint64_t *sum, uint64_t count, uint64_t scale)
{
    if (count > (UINT64_MAX - *sum) / scale)
        return false;
    *sum += count * scale;
    return true;
}

/* Returns the suffix's scale, or 0 if the unit has no such suffix. */
static uint64_t take_suffix(const char **at, const char *end, gt_unit unit)
{
    *at += *at < end && **at == ' ';
    const char *name = *at;
    while (*at < end && !is_digit(**at) && **at != '.')
        ++*at;
    size_t size = (size_t)(*at - name);
    const suffix *known = suffixes[unit];
    while (known->name && (strlen(known->name) != size || strncasecmp(known->name, name, size) != 0))
        known++;
    return known->scale;
}

/* Adds one decimal and its suffix to `*sum`. */
static bool take_term(const char **at, const char *end, gt_unit unit, gt_quantity *sum)
{
    uint64_t whole = 0;
    double digits = 0;
    double divisor = 1;
    const char *start = *at;
    for (; *at < end && is_digit(**at); ++*at) {
        uint64_t next = (uint64_t)(**at - '0');
        if (!add_scaled(&next, whole, 10))
            return false;
        whole = next;
        digits = digits * 10 + (**at - '0');
    }
    bool has_whole = *at > start;
    const char *fraction = *at += *at < end && **at == '.';
    for (; *at < end && is_digit(**at); ++*at) {
        digits = digits * 10 + (**at - '0');
        divisor *= 10;
    }
    size_t places = (size_t)(*at - fraction);
    uint64_t scale = take_suffix(at, end, unit);
    if (!scale || (!has_whole && places == 0))
        return false;
    uint64_t part = 0;
    while (places-- > 0)
        part = (part + (uint64_t)(fraction[places] - '0') * scale) / 10;
    sum->real += digits * (double)scale / divisor;
    return add_scaled(&sum->whole, whole, scale) && add_scaled(&sum->whole, part, 1);
}

bool gt_quantity_parse(gotrace_text text, gt_unit unit, gt_quantity *quantity)
{
    const char *at = text.data;
    const char *end = at + text.size;
    *quantity = (gt_quantity){0};
    if (unit == GT_UNIT_NS && text.size == 1 && *at == '0')
        return true;
    do {
        if (!take_term(&at, end, unit, quantity))
            return false;
    } while (unit == GT_UNIT_NS && at < end);
    return at == end;
}
