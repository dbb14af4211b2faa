/* The first sixteen bytes. */
#include "decoder/state.h"

#include <string.h>

/* How many bytes follow the pattern "go N.N trace" and then NULs. */
static size_t match_header(const uint8_t *bytes, size_t size, unsigned numbers[2])
{
    size_t at = 0;
    for (const char *pattern = "go #.# trace"; *pattern; pattern++) {
        size_t start = at;
        if (*pattern != '#')
            at += at < size && bytes[at] == (uint8_t)*pattern;
        for (; *pattern == '#' && at < size && at < start + 3 && bytes[at] >= '0' && bytes[at] <= '9'; at++)
            *numbers = *numbers * 10 + (unsigned)(bytes[at] - '0');
        if (at == start)
            return at;
        numbers += *pattern == '#';
    }
    while (at < size && bytes[at] == 0)
        at++;
    return at;
}

bool gt_may_be_header(const uint8_t *bytes, size_t size)
{
    unsigned release[2] = {0};
    size = GT_MIN(size, GOTRACE_HEADER_SIZE);
    return match_header(bytes, size, release) == size;
}

gotrace_status gt_header_parse(const uint8_t *bytes, size_t size, const gt_format **format,
                               gt_failure *failure)
{
    unsigned release[2] = {0};
    size = GT_MIN(size, GOTRACE_HEADER_SIZE);
    if (size == 0)
        return gt_fail(failure, GOTRACE_E_NOT_A_TRACE, 0, "the input is empty");
    if (match_header(bytes, size, release) < size)
        return gt_fail(failure, GOTRACE_E_NOT_A_TRACE, 0, "the input does not start with \"go 1.N trace\"");
    if (size < GOTRACE_HEADER_SIZE)
        return gt_fail(failure, GOTRACE_E_TRUNCATED, 0, "the input ends inside the trace's header");

    uint8_t known[GOTRACE_HEADER_SIZE];
    *format = gt_format_of(gotrace_format_find(release[1]));
    if (*format) {
        gt_format_header(*format, known);
        if (memcmp(known, bytes, sizeof known) == 0)
            return GOTRACE_OK;
    }
    unsigned latest = gotrace_format_find(0)->last_release;
    if (release[0] > 1 || release[1] > latest)
        return gt_fail(
            failure, GOTRACE_E_UNSUPPORTED, 0,
            "the trace is from Go %u.%u, and this gotrace reads up to Go 1.%u; get a newer gotrace",
            release[0], release[1], latest);
    return gt_fail(failure, GOTRACE_E_UNSUPPORTED, 0, "no Go release writes the header of format %u.%u",
                   release[0], release[1]);
}
