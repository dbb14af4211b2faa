#include "common/map.h"

#include "common/hash.h"

/* Small ids tend to count up. They go by their low bits, so that neighbours share a cache line. Addresses and
 * hashes are spread by 2^64 over the golden ratio. */
#define GOLDEN_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)
#define FIRST_BITS 4
#define SPARSE_BUCKETS 8192
/* A chain this long means ids that are hostile to the multiplier, or that do not count up. */
#define LONG_CHAIN 16
#define LONG_CHAIN_OF_LOW_BITS 4

static size_t bucket_count(const gt_map *map)
{
    return map->buckets ? (size_t)1 << (64 - map->shift) : 0;
}

void gt_map_free(gt_memory *memory, gt_map *map)
{
    gt_release(memory, map->buckets);
    gt_arena_free(memory, &map->records);
    *map = (gt_map){0};
}

void gt_map_clear(gt_map *map)
{
    for (const gt_node *node = map->first; node; node = node->next)
        *gt_map_bucket(map, node->id) = NULL;
    map->first = map->last = map->spare = NULL;
    map->count = 0;
    gt_arena_rewind(&map->records);
}

static void chain(gt_map *map, gt_node *node)
{
    gt_node **bucket = gt_map_bucket(map, node->id);
    node->chain = *bucket;
    *bucket = node;
}

static void rehash(gt_map *map)
{
    memset(map->buckets, 0, bucket_count(map) * sizeof(gt_node *));
    for (gt_node *node = map->first; node; node = node->next)
        chain(map, node);
}

static bool goes_by_low_bits(const gt_map *map)
{
    return map->multiplier == UINT64_C(1) << map->shift;
}

static bool grow(gt_memory *memory, gt_map *map, uint64_t id)
{
    unsigned shift = map->buckets ? map->shift - 1 : 64 - FIRST_BITS;
    gt_node **buckets = gt_allocate(memory, (uint64_t)sizeof(gt_node *) << (64 - shift));
    if (!buckets)
        return false;
    if (map->buckets ? goes_by_low_bits(map) : id <= UINT32_MAX)
        map->multiplier = UINT64_C(1) << shift;
    else if (!map->buckets)
        map->multiplier = GOLDEN_MULTIPLIER;
    gt_release(memory, map->buckets);
    map->buckets = buckets;
    map->shift = shift;
    rehash(map);
    return true;
}

static void shorten_chain(gt_map *map, const gt_node *node)
{
    size_t length = 0;
    for (; node; node = node->chain)
        length++;
    if (length < (goes_by_low_bits(map) ? LONG_CHAIN_OF_LOW_BITS : LONG_CHAIN))
        return;
    /* The author of a file cannot foresee an address. */
    uintptr_t address = (uintptr_t)map->buckets;
    map->multiplier = gt_hash(&address, sizeof address, map->multiplier) | 1;
    rehash(map);
}

void *gt_map_put(gt_memory *memory, gt_map *map, uint64_t id, size_t size)
{
    /* A collision costs a mispredicted branch, so a table is kept sparse while that is cheap. */
    size_t buckets = bucket_count(map);
    if (map->count >= buckets / (buckets < SPARSE_BUCKETS ? 16 : 2) && !grow(memory, map, id))
        return NULL;
    gt_node *node = map->spare;
    if (node)
        map->spare = node->chain;
    else if (!(node = gt_arena_take(memory, &map->records, size)))
        return NULL;
    memset(node, 0, size);
    node->id = id;
    node->previous = map->last;
    *(map->last ? &map->last->next : &map->first) = node;
    map->last = node;
    map->count++;
    chain(map, node);
    shorten_chain(map, node);
    return node;
}

void *gt_map_intern(gt_memory *memory, gt_map *map, gt_arena *arena, gotrace_text text, uint64_t salt,
                    size_t size)
{
    uint64_t key = gt_hash(text.data, text.size, salt);
    gt_node *node;
    for (; (node = gt_map_find(map, key)); key++)
        if (!salt && gt_same_text(*(gotrace_text *)(node + 1), text))
            return node;
    text.data = gt_arena_copy(memory, arena, text.data, text.size);
    if (text.data && (node = gt_map_put(memory, map, key, size)))
        *(gotrace_text *)(node + 1) = text;
    return node;
}

void gt_map_remove(gt_map *map, void *record)
{
    gt_node *node = record;
    gt_node **link = gt_map_bucket(map, node->id);
    while (*link != node)
        link = &(*link)->chain;
    *link = node->chain;
    *(node->previous ? &node->previous->next : &map->first) = node->next;
    *(node->next ? &node->next->previous : &map->last) = node->previous;
    node->chain = map->spare; /* `next` stays, for GT_EACH. */
    map->spare = node;
    map->count--;
}

/* Takes `count` records from *rest, and returns them in order, linked by `next`. */
static gt_node *merge_sort(gt_node **rest, size_t count) /* NOLINT(misc-no-recursion): 64 deep at most */
{
    gt_node *first = *rest;
    if (count == 1) {
        *rest = first->next;
        first->next = NULL;
        return first;
    }
    gt_node *halves[2];
    halves[0] = merge_sort(rest, count / 2);
    halves[1] = merge_sort(rest, count - count / 2);
    for (gt_node **link = &first; halves[0] || halves[1]; link = &(*link)->next) {
        gt_node **least = &halves[!halves[0] || (halves[1] && halves[1]->id < halves[0]->id)];
        *link = *least;
        *least = (*least)->next;
    }
    return first;
}

void gt_map_sort(gt_map *map)
{
    gt_node *rest = map->first;
    map->first = rest ? merge_sort(&rest, map->count) : NULL;
    map->last = NULL;
    for (gt_node *node = map->first; node; map->last = node, node = node->next)
        node->previous = map->last;
}
