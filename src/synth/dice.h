/* Where choices come from: a seed, or a fuzzer's bytes.
 *
 * Output must not depend on the compiler, and C leaves the order of arguments, operands and initialisers
 * open. So no expression may roll twice, except across &&, || and ?:. */
#ifndef GT_DICE_H
#define GT_DICE_H

#include "common/compiler.h"

#include <gotrace/base.h>

typedef struct {
    uint64_t seed;
    uint64_t rolls;
    const uint8_t *bytes; /* NULL for a seed */
    size_t left;          /* once no byte is, the seed takes over */
} gt_dice;

static inline gt_dice gt_dice_of_seed(uint64_t seed)
{
    return (gt_dice){.seed = seed};
}

static inline bool gt_dice_are_spent(const gt_dice *dice)
{
    return dice->bytes && dice->left == 0;
}

/* From 0 to `most`. It takes as many of a fuzzer's bytes as `most` has. */
uint64_t gt_roll_up_to(gt_dice *dice, uint64_t most);

/* Below `bound`, which is not 0. */
static inline size_t gt_roll(gt_dice *dice, size_t bound)
{
    return (size_t)gt_roll_up_to(dice, bound - 1);
}

/* False for a byte of 0, so that a fuzzer's plainest input makes the plainest trace. */
static inline bool gt_one_in(gt_dice *dice, size_t times)
{
    return gt_roll(dice, times) == times - 1;
}

/* From 1 to `most`, with each order of magnitude as likely as the next. */
uint64_t gt_roll_length(gt_dice *dice, uint64_t most);

/* A number at the edge of a varint's or an integer type's range. */
uint64_t gt_roll_boundary(gt_dice *dice);

/* Mostly small, so that ids meet; sometimes a boundary or any number at all. */
uint64_t gt_roll_number(gt_dice *dice);

#define GT_PICK(dice, array) ((array)[gt_roll(dice, GT_COUNT(array))])

#endif
