/* The hash table behind every id. */
#include "support/support.h"

#include "common/map.h"

static void ids_chosen_to_collide_are_spread(void **state)
{
    (void)state;
    enum { IDS = 5000, LONG_CHAIN = 32 };
    gt_failure failure;
    gt_memory memory;
    gt_map map = {0};
    const uint64_t offset = 0;
    assert_true(gt_memory_init(&memory, NULL, 0, &failure, &offset));
    assert_non_null(gt_map_put(&memory, &map, 0, sizeof(gt_node)));

    /* Multiples of the multiplier's inverse, found by Newton's method, all hash to the first bucket. */
    uint64_t inverse = map.multiplier;
    for (int i = 0; i < 5; i++)
        inverse *= 2 - map.multiplier * inverse;
    assert_int_equal(inverse * map.multiplier, 1);
    for (uint64_t i = 1; i < IDS; i++)
        assert_non_null(gt_map_put(&memory, &map, i * inverse, sizeof(gt_node)));

    for (uint64_t i = 0; i < IDS; i++) {
        size_t length = 0;
        for (const gt_node *node = *gt_map_bucket(&map, i * inverse); node; node = node->chain)
            length++;
        assert_in_range(length, 1, LONG_CHAIN);
        assert_non_null(gt_map_find(&map, i * inverse));
    }
    gt_map_free(&memory, &map);
    assert_int_equal(memory.used, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(ids_chosen_to_collide_are_spread)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
