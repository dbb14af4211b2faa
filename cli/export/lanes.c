#include "export/lanes.h"

#include <stdlib.h>

uint32_t lanes_find(const struct lanes *lanes, uint64_t from)
{
    if (lanes->count == 0 || lanes->free_from[1] > from)
        return lanes->count;
    size_t node = 1;
    while (node < lanes->leaves)
        node = 2 * node + (lanes->free_from[2 * node] > from);
    return (uint32_t)(node - lanes->leaves);
}

void lanes_set_free(struct lanes *lanes, uint32_t lane, uint64_t from)
{
    uint64_t *tree = lanes->free_from;
    size_t node = lanes->leaves + lane;
    for (tree[node] = from; (node /= 2) > 0;)
        tree[node] = MIN(tree[2 * node], tree[2 * node + 1]);
}

static void grow(struct lanes *lanes)
{
    const size_t leaves = MAX(2 * lanes->leaves, 1);
    uint64_t *tree = must_allocate(2 * leaves, sizeof *tree);
    for (size_t lane = 0; lane < leaves; lane++)
        tree[leaves + lane] = lane < lanes->count ? lanes->free_from[lanes->leaves + lane] : LANE_IN_USE;
    for (size_t node = leaves - 1; node > 0; node--)
        tree[node] = MIN(tree[2 * node], tree[2 * node + 1]);
    free(lanes->free_from);
    lanes->free_from = tree;
    lanes->leaves = leaves;
}

uint32_t lanes_add(struct lanes *lanes, uint32_t id)
{
    if (lanes->count == lanes->leaves)
        grow(lanes);
    lanes->ids = room_for_one(lanes->ids, lanes->count, sizeof id);
    lanes->ids[lanes->count] = id;
    return lanes->count++;
}

void lanes_free(struct lanes *lanes)
{
    free(lanes->ids);
    free(lanes->free_from);
}
