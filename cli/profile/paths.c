#include "profile/paths.h"

#include <stdlib.h>

size_t paths_shared(const struct path_of_calls *a, const struct path_of_calls *b)
{
    size_t shared = 0;
    while (shared < MIN(a->depth, b->depth) && a->names[shared] == b->names[shared])
        shared++;
    return shared;
}

static int alphabetically(const void *left, const void *right)
{
    const struct path_of_calls *a = left;
    const struct path_of_calls *b = right;
    size_t shared = paths_shared(a, b);
    if (shared < MIN(a->depth, b->depth))
        return strcmp(a->names[shared], b->names[shared]);
    return (a->depth > b->depth) - (a->depth < b->depth);
}

static struct path_of_calls path_of(struct dictionary *dictionary, const struct sample *sample)
{
    struct stack stack = stack_at(dictionary, sample->stack);
    struct path_of_calls path = {must_allocate(stack.depth + 2, sizeof *path.names), 0, sample->count,
                                 sample->nanoseconds};
    while (stack.depth > 0)
        path.names[path.depth++] = string_at(dictionary, name_of(dictionary, stack.locations[--stack.depth]));
    if (path.depth == 0)
        path.names[path.depth++] = string_at(dictionary, intern_string(dictionary, UNKNOWN_FRAME));
    if (sample->state != 0) {
        char *state = must_format("[%s]", string_at(dictionary, sample->state));
        path.names[path.depth++] = string_at(dictionary, intern_string(dictionary, state));
        free(state);
    }
    return path;
}

struct call_paths paths_create(struct profile *profile)
{
    struct path_of_calls *items = must_allocate(profile->samples.count, sizeof *items);
    size_t count = 0;
    for (uint32_t i = 0; i < profile->samples.count; i++)
        if (profile->samples.items[i].nanoseconds > 0)
            items[count++] = path_of(profile->dictionary, &profile->samples.items[i]);
    qsort(items, count, sizeof *items, alphabetically);

    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && alphabetically(&items[kept - 1], &items[i]) == 0) {
            items[kept - 1].count += items[i].count;
            items[kept - 1].nanoseconds += items[i].nanoseconds;
            free(items[i].names);
        } else {
            items[kept++] = items[i];
        }
    }
    return (struct call_paths){items, kept};
}

void paths_free(struct call_paths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i].names);
    free(paths->items);
}
