/* A profile's stacks as a flame graph sees them: by name, from the outermost call inwards. */
#ifndef CLI_PROFILE_PATHS_H
#define CLI_PROFILE_PATHS_H

#include "profile/model.h"

/* It is never empty, and in a wall profile ends with the state, in brackets. */
struct path_of_calls {
    const char **names; /* From the dictionary, so equal names are equal pointers. */
    size_t depth;
    uint64_t count;
    uint64_t nanoseconds; /* Never 0. */
};

struct call_paths {
    struct path_of_calls *items; /* Each once, in alphabetical order. */
    size_t count;
};

struct call_paths paths_create(struct profile *profile);
void paths_free(struct call_paths *paths);

/* How many names the two have in common, from the start. */
size_t paths_shared(const struct path_of_calls *a, const struct path_of_calls *b);

#endif
