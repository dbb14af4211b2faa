#include "profile/goroutines.h"

#include <stdlib.h>

void goroutines_init(struct goroutines *goroutines)
{
    *goroutines = (struct goroutines){.items = must_allocate(1, sizeof *goroutines->items), .count = 1};
    goroutines->items[0].id = GOTRACE_NONE;
}

void goroutines_free(struct goroutines *goroutines)
{
    map_free(&goroutines->by_id);
    free(goroutines->items);
}

struct goroutine *goroutines_add(struct goroutines *goroutines, uint64_t id)
{
    uint32_t index = id_map_get(&goroutines->by_id, id);
    if (index == 0 && goroutines->first_unused != 0) {
        index = goroutines->first_unused;
        goroutines->first_unused = goroutines->items[index].entry;
    } else if (index == 0) {
        index = goroutines->count++;
        goroutines->items = room_for_one(goroutines->items, index, sizeof *goroutines->items);
    }
    id_map_set(&goroutines->by_id, id, index);
    goroutines->items[index] = (struct goroutine){.id = id, .is_alive = true};
    return &goroutines->items[index];
}

void goroutines_remove(struct goroutines *goroutines, struct goroutine *goroutine)
{
    id_map_set(&goroutines->by_id, goroutine->id, 0);
    *goroutine = (struct goroutine){.entry = goroutines->first_unused};
    goroutines->first_unused = (uint32_t)(goroutine - goroutines->items);
}
