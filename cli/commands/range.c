#include "commands/range.h"

bool range_from_options(struct range *range, const struct call *call)
{
    *range = (struct range){option_number(call, "from", 0), option_number(call, "until", UINT64_MAX)};
    if (range->from < range->until)
        return true;
    (void)usage_error(call, "--until must be later than --from; both count from the trace's first event");
    return false;
}
