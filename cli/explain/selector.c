#include "explain/selector.h"

#include "common/hash.h"

bool selector_from_options(struct selector *selector, const struct call *call)
{
    static const struct {
        const char *option;
        uint32_t kind;
        bool is_id;
    } ways[] = {{"task", GOTRACE_SPAN_TASK, false},
                {"task-id", GOTRACE_SPAN_TASK, true},
                {"region", GOTRACE_SPAN_REGION, false},
                {"goroutine", GOTRACE_SPAN_LIFE, true}};
    *selector = (struct selector){.kinds = GOTRACE_SPAN_TASK | GOTRACE_SPAN_REGION};
    const char *given = NULL;
    for (size_t i = 0; i < COUNT(ways); i++) {
        if (!option_given(call, ways[i].option))
            continue;
        if (given)
            return !usage_error(call, "give --%s or --%s, not both", given, ways[i].option);
        given = ways[i].option;
        if (!ways[i].is_id && option_text_at(call, given, 1))
            return !usage_error(call, "give --%s only once", given);
        selector->kinds = ways[i].kind;
        selector->name = ways[i].is_id ? NULL : option_text(call, given);
        if (ways[i].is_id && !ids_from_option(&selector->ids, call, given))
            return false;
    }
    selector->takes_partial = selector->ids.count > 0;
    selector->count = option_number(call, "slowest", MAX(selector->ids.count, 1));
    return range_from_options(&selector->range, call);
}

bool selects(const struct selector *selector, const gotrace_span *span)
{
    const uint64_t id = span->kind == GOTRACE_SPAN_TASK ? span->task : span->goroutine;
    return (span->kind & selector->kinds) && (selector->ids.count == 0 || id_list_has(&selector->ids, id)) &&
           (!selector->name || gt_text_is(span->name, selector->name));
}
