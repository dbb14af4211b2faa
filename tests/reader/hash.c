/* The hash of the two-file build. Digests stand for stacks, so two inputs must not meet in one. */
#define GT_WITHOUT_XXHASH
#include "support/support.h"

#include "common/hash.h"

#include <stdlib.h>

enum { LONGEST = 40, TRIALS = 1000 };

static int compare(const void *one, const void *other)
{
    const uint64_t *a = one;
    const uint64_t *b = other;
    return (*a > *b) - (*a < *b);
}

/* Zeros of each length with at most two bits set, under seeds that differ as little. */
static void sparse_inputs_do_not_collide(void **state)
{
    (void)state;
    enum { SEEDS = 3, BITS = 8 * LONGEST };
    uint64_t *hashes = calloc((size_t)SEEDS * (LONGEST + 1) * BITS * BITS / 2, sizeof *hashes);
    assert_non_null(hashes);
    size_t count = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        for (size_t size = 0; size <= LONGEST; size++) {
            hashes[count++] = gt_hash((uint8_t[LONGEST]){0}, size, seed);
            for (size_t high = 0; high < 8 * size; high++)
                for (size_t low = 0; low <= high; low++) {
                    uint8_t bytes[LONGEST] = {0};
                    bytes[high / 8] |= (uint8_t)(1 << high % 8);
                    bytes[low / 8] |= (uint8_t)(1 << low % 8);
                    hashes[count++] = gt_hash(bytes, size, seed);
                }
        }
    qsort(hashes, count, sizeof *hashes, compare);
    size_t collisions = 0;
    for (size_t i = 1; i < count; i++)
        collisions += hashes[i] == hashes[i - 1];
    free(hashes);
    assert_int_equal(collisions, 0);
}

/* A fair coin lands outside these bounds, at six standard deviations, once in 500 million. */
static void each_bit_flips_each_half_of_the_time(void **state)
{
    (void)state;
    for (size_t bit = 0; bit < 8 * 11; bit++) {
        uint64_t flips[64] = {0};
        for (uint64_t seed = 0; seed < TRIALS; seed++) {
            uint8_t bytes[11] = {0};
            uint64_t before = gt_hash(bytes, sizeof bytes, seed);
            bytes[bit / 8] = (uint8_t)(1 << bit % 8);
            for (size_t i = 0; i < 64; i++)
                flips[i] += (before ^ gt_hash(bytes, sizeof bytes, seed)) >> i & 1;
        }
        for (size_t i = 0; i < 64; i++)
            assert_in_range(flips[i], TRIALS / 2 - 95, TRIALS / 2 + 95);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sparse_inputs_do_not_collide),
        cmocka_unit_test(each_bit_flips_each_half_of_the_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
