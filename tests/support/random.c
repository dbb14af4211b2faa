#include "support.h"

#include <xxhash.h>

uint64_t random_next(struct random *random)
{
    random->state = XXH3_64bits_withSeed("random", 6, random->state);
    return random->state;
}

uint64_t random_below(struct random *random, uint64_t bound)
{
    assert_true(bound > 0);
    return random_next(random) % bound;
}
