#include "profile/table.h"
#include "support/support.h"

static void the_map_agrees_with_an_array(void **state)
{
    (void)state;
    enum { KEYS = 3000 };
    uint64_t keys[KEYS] = {0, UINT64_MAX};
    uint32_t values[KEYS] = {0};
    struct random random = {1};
    gt_map map = {0};
    for (size_t i = 2; i < KEYS; i++)
        keys[i] = i % 2 ? i : (uint64_t)i << 48;
    for (uint32_t step = 1; step < 200000; step++) {
        size_t i = (size_t)random_below(&random, MIN(KEYS, step / 16 + 2));
        assert_int_equal(id_map_get(&map, keys[i]), values[i]);
        values[i] = random_below(&random, 3) ? step : 0;
        id_map_set(&map, keys[i], values[i]);
    }
    size_t present = 0;
    for (size_t i = 0; i < KEYS; i++)
        present += values[i] != 0;
    assert_int_equal(map.count, present);
    map_free(&map);
}

static void a_table_holds_each_entry_once(void **state)
{
    (void)state;
    static const uint8_t zeros[100];
    struct table table = {0};
    for (size_t i = 0; i < 2 * sizeof zeros; i++)
        assert_int_equal(table_intern(&table, zeros, i % sizeof zeros), i % sizeof zeros);
    assert_int_equal(table_intern(&table, NULL, 0), 0);
    assert_int_equal(table_intern(&table, "name", 3), sizeof zeros);
    assert_string_equal(table.entries[sizeof zeros].data, "nam");
    table_free(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_map_agrees_with_an_array),
        cmocka_unit_test(a_table_holds_each_entry_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
