#include "synth/corners.h"

#include "commands/lists.h"

#include <gotrace/synth.h>

#include <stdlib.h>

static bool add_corner(void *corners, const struct call *call, const char *name)
{
    const gotrace_corner *corner = gotrace_corner_find(name);
    if (!corner && strcmp(name, "all") != 0)
        return !usage_error(call, "there is no corner '%s'; gen --list-corners names them", name);
    *(uint64_t *)corners |= corner ? corner->bit : GOTRACE_ALL_CORNERS;
    return true;
}

bool corners_from_option(uint64_t *corners, const struct call *call)
{
    *corners = 0;
    return for_each_item(call, "avoid", add_corner, corners);
}

void text_corners(struct text *text, uint64_t corners)
{
    const char *comma = "";
    const gotrace_corner *corner;
    for (size_t i = 0; (corner = gotrace_corner_at(i)); i++) {
        if (corners & corner->bit) {
            text_format(text, "%s%s", comma, corner->name);
            comma = ",";
        }
    }
}

int corners_list(void)
{
    struct text out;
    if (!text_open(&out, "-"))
        return EXIT_FAILED;
    const gotrace_corner *corner;
    for (size_t i = 0; (corner = gotrace_corner_at(i)); i++) {
        char *formats = corner->last_version == UINT32_MAX
                            ? must_format("from 1.%u", corner->first_version)
                            : must_format("1.%u to 1.%u", corner->first_version, corner->last_version);
        text_format(&out, "%-26s %-12s %s\n", corner->name, formats, corner->description);
        free(formats);
    }
    return text_close(&out, EXIT_DONE);
}
