/* The hash table behind every id. */
#include "support/support.h"

#include "common/map.h"

enum { IDS = 5000, LONG_CHAIN = 32 };

/* Of a map whose ids go from `first` in equal steps. */
static size_t longest_chain(uint64_t first, uint64_t step)
{
    gt_failure failure;
    gt_memory memory;
    gt_map map = {0};
    const uint64_t offset = 0;
    assert_true(gt_memory_init(&memory, NULL, 0, &failure, &offset));
    for (uint64_t i = 0; i < IDS; i++)
        assert_non_null(gt_map_put(&memory, &map, first + i * step, sizeof(gt_node)));
    size_t longest = 0;
    for (uint64_t i = 0; i < IDS; i++) {
        size_t length = 0;
        for (const gt_node *node = *gt_map_bucket(&map, first + i * step); node; node = node->chain)
            length++;
        longest = length > longest ? length : longest;
        assert_non_null(gt_map_find(&map, first + i * step));
    }
    gt_map_free(&memory, &map);
    assert_int_equal(memory.used, 0);
    return longest;
}

static void ids_that_count_up_never_collide(void **state)
{
    (void)state;
    assert_int_equal(longest_chain(0, 1), 1);
    assert_int_equal(longest_chain(123456789, 1), 1);
}

static void ids_chosen_to_collide_are_spread(void **state)
{
    (void)state;
    assert_in_range(longest_chain(0, UINT64_C(1) << 32), 1, LONG_CHAIN);

    /* Steps of the multiplier's inverse, found by Newton's method, all hash to one bucket. */
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t inverse = golden;
    for (int i = 0; i < 5; i++)
        inverse *= 2 - golden * inverse;
    assert_int_equal(inverse * golden, 1);
    assert_in_range(longest_chain(inverse, inverse), 1, LONG_CHAIN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(ids_that_count_up_never_collide),
                                       cmocka_unit_test(ids_chosen_to_collide_are_spread)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
