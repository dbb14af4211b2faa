#include "synth/rng.h"

#include "common/hash.h"

uint64_t gt_random_up_to(gt_rng *rng, uint64_t most)
{
    uint64_t value = rng->left ? 0 : gt_scramble(gt_scramble(~rng->seed) ^ gt_scramble(++rng->draws));
    for (uint64_t range = most; range && rng->left; range >>= 8, rng->left--)
        value = value << 8 | *rng->bytes++;
    return most == UINT64_MAX ? value : value % (most + 1);
}

uint64_t gt_random_length(gt_rng *rng, uint64_t most)
{
    size_t bits = 0;
    while (bits < 63 && most >> bits > 1)
        bits++;
    return 1 + gt_random_up_to(rng, (most >> (bits - gt_random_below(rng, bits + 1))) - 1);
}

uint64_t gt_random_boundary(gt_rng *rng)
{
    static const uint8_t widths[] = {0, 7, 8, 14, 16, 21, 28, 31, 32, 35, 42, 49, 53, 56, 63, 64, 64};
    unsigned width = GT_PICK(rng, widths);
    return (width < 64 ? UINT64_C(1) << width : 0) - gt_random_below(rng, 2);
}

uint64_t gt_random_number(gt_rng *rng)
{
    if (!gt_one_in(rng, 6))
        return gt_random_below(rng, 6);
    return gt_one_in(rng, 2) ? gt_random_length(rng, UINT64_MAX) : gt_random_boundary(rng);
}
