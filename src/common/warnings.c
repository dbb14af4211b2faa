#include "common/warnings.h"

#include <stdarg.h>
#include <stdio.h>

/* Room that is kept for the first warning of each kind. */
#define RESERVED 16

/* Faults with a place of their own, which users will want to look at one by one. */
static size_t most_in_full(gotrace_warning_kind kind, unsigned sort)
{
    return sort == 0 && (kind == GOTRACE_WARNING_REGION || kind == GOTRACE_WARNING_SKIPPED) ? 5 : 1;
}

gt_warning *gt_warning_count(gt_warnings *warnings, gotrace_warning_kind kind, unsigned sort)
{
    gt_warning *of_kind = NULL;
    gt_warning *of_sort = NULL;
    size_t alike = 0;
    for (gt_warning *old = warnings->list; old < warnings->list + warnings->count; old++) {
        if (old->warning.kind != kind)
            continue;
        of_kind = old;
        of_sort = old->sort == sort ? old : of_sort;
        alike += old->sort == sort;
    }
    bool crowded = warnings->count >= GT_MOST_WARNINGS - RESERVED;
    gt_warning *counted = of_sort ? of_sort : of_kind;
    if (!counted || (!crowded && alike < most_in_full(kind, sort))) {
        counted = &warnings->list[warnings->count++];
        counted->warning = (gotrace_warning){.kind = kind, .message = counted->text};
        counted->sort = sort;
    }
    counted->warning.count++;
    return counted;
}

void gt_warning_say(gt_warning *warning, uint64_t offset, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    (void)vsnprintf(warning->text, sizeof warning->text, format, args);
    va_end(args);
    warning->warning.offset = offset;
}

static void append(gt_warnings *warnings, const gt_warnings *later, unsigned worse_kind)
{
    for (const gt_warning *each = later->list; each < later->list + later->count; each++) {
        gt_warning *counted = gt_warning_count(warnings, each->warning.kind, each->sort);
        if (counted->warning.count == 1 || each->warning.kind == worse_kind)
            gt_warning_say(counted, each->warning.offset, "%s", each->text);
        counted->warning.count += each->warning.count - 1;
    }
}

void gt_warnings_prepend(gt_warnings *warnings, const gt_warnings *earlier, unsigned worse_kind)
{
    const gt_warnings later = *warnings;
    warnings->count = 0;
    append(warnings, earlier, 0);
    append(warnings, &later, worse_kind);
}
