/* Folded stacks: a line for each, with semicolons between the names, then a space and the nanoseconds. */
#include "profile/formats.h"
#include "profile/paths.h"

static void print_name(struct text *out, const char *name)
{
    for (; *name; name++) {
        if (*name == ';')
            text_string(out, "\\x3b");
        else
            text_char(out, *name);
    }
}

bool write_folded(struct text *out, struct profile *profile, const struct format_options *options)
{
    (void)options;
    struct call_paths paths = paths_create(profile);
    for (const struct path_of_calls *path = paths.items; path < paths.items + paths.count; path++) {
        for (size_t i = 0; i < path->depth; i++) {
            print_name(out, path->names[i]);
            text_char(out, i + 1 < path->depth ? ';' : ' ');
        }
        text_number(out, path->nanoseconds);
        text_char(out, '\n');
    }
    paths_free(&paths);
    return true;
}
