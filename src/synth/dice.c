#include "synth/dice.h"

#include <xxhash.h>

uint64_t gt_roll_up_to(gt_dice *dice, uint64_t most)
{
    uint64_t value = 0;
    if (dice->left == 0) {
        XXH64_canonical_t counter; /* in one byte order on every machine */
        XXH64_canonicalFromHash(&counter, dice->rolls++);
        value = XXH64(&counter, sizeof counter, dice->seed);
    }
    for (uint64_t range = most; range && dice->left; range >>= 8, dice->left--)
        value = value << 8 | *dice->bytes++;
    return most == UINT64_MAX ? value : value % (most + 1);
}

uint64_t gt_roll_length(gt_dice *dice, uint64_t most)
{
    size_t bits = 0;
    while (bits < 63 && most >> bits > 1)
        bits++;
    return 1 + gt_roll_up_to(dice, (most >> (bits - gt_roll(dice, bits + 1))) - 1);
}

uint64_t gt_roll_boundary(gt_dice *dice)
{
    static const uint8_t widths[] = {0, 7, 8, 14, 16, 21, 28, 31, 32, 35, 42, 49, 53, 56, 63, 64, 64};
    unsigned width = GT_PICK(dice, widths);
    return (width < 64 ? UINT64_C(1) << width : 0) - gt_roll(dice, 2);
}

uint64_t gt_roll_number(gt_dice *dice)
{
    if (!gt_one_in(dice, 6))
        return gt_roll(dice, 6);
    return gt_one_in(dice, 2) ? gt_roll_length(dice, UINT64_MAX) : gt_roll_boundary(dice);
}
