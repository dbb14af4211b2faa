#include "commands/stack_cache.h"

#include <stdlib.h>

enum { SLOTS = 1 << 15, LONGEST_PROBE = 8, MOST_BYTES = 15 << 20 };

struct cached_stack {
    uint64_t digest; /* 0 in a free slot. */
    size_t start;
    size_t size;
};

/* Returns the digest's slot, or the one to put it in. */
static struct cached_stack *find_slot(struct stack_cache *cache, uint64_t digest)
{
    struct cached_stack *slot = &cache->slots[digest % SLOTS];
    for (size_t i = 1; i < LONGEST_PROBE && slot->digest != digest && slot->digest != 0; i++)
        slot = &cache->slots[(digest + i) % SLOTS];
    return slot;
}

void stack_cache_print(struct stack_cache *cache, struct text *out, const gotrace_stack *stack)
{
    if (stack->digest == 0) {
        cache->render(out, stack);
        return;
    }
    if (!cache->slots || cache->rendered.size > MOST_BYTES) {
        free(cache->slots);
        cache->slots = must_allocate(SLOTS, sizeof *cache->slots);
        cache->rendered.size = 0;
    }
    struct cached_stack *slot = find_slot(cache, stack->digest);
    if (slot->digest != stack->digest) {
        size_t start = cache->rendered.size;
        cache->render(&cache->rendered, stack);
        *slot = (struct cached_stack){stack->digest, start, cache->rendered.size - start};
    }
    text_bytes(out, cache->rendered.data + slot->start, slot->size);
}

void stack_cache_free(struct stack_cache *cache)
{
    free(cache->slots);
    text_free(&cache->rendered);
}
