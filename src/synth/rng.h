/* Where random choices come from: a seed, or a fuzzer's bytes.
 *
 * Output must not depend on the compiler, and C leaves the order of arguments, operands and initialisers
 * open. So no expression may draw twice, except across &&, || and ?:. */
#ifndef GT_RNG_H
#define GT_RNG_H

#include "common/compiler.h"

#include <gotrace/base.h>

typedef struct {
    uint64_t seed;
    uint64_t draws;
    const uint8_t *bytes; /* NULL for a seed */
    size_t left;          /* when the bytes run out, the seed takes over */
} gt_rng;

static inline gt_rng gt_rng_from_seed(uint64_t seed)
{
    return (gt_rng){.seed = seed};
}

static inline bool gt_rng_is_exhausted(const gt_rng *rng)
{
    return rng->bytes && rng->left == 0;
}

/* From 0 to `most`. It takes as many of a fuzzer's bytes as `most` has. */
uint64_t gt_random_up_to(gt_rng *rng, uint64_t most);

/* Below `bound`, which is not 0. */
static inline size_t gt_random_below(gt_rng *rng, size_t bound)
{
    return (size_t)gt_random_up_to(rng, bound - 1);
}

/* False for a byte of 0, so that a fuzzer's plainest input makes the plainest trace. */
static inline bool gt_one_in(gt_rng *rng, size_t times)
{
    return gt_random_below(rng, times) == times - 1;
}

/* From 1 to `most`, with each order of magnitude as likely as the next. */
uint64_t gt_random_length(gt_rng *rng, uint64_t most);

/* A number at the edge of a varint's or an integer type's range. */
uint64_t gt_random_boundary(gt_rng *rng);

/* Mostly small, so that ids meet; sometimes a boundary or any number at all. */
uint64_t gt_random_number(gt_rng *rng);

#define GT_PICK(rng, array) ((array)[gt_random_below(rng, GT_COUNT(array))])

#endif
