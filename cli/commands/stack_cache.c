#include "commands/stack_cache.h"

enum { MOST_BYTES = 15 << 20, BYTES_PER_RECORD = 80 };

struct cached_stack {
    gt_node node; /* The id is the digest. */
    size_t start;
    size_t size;
};

void stack_cache_init(struct stack_cache *cache, render_stack_fn *render)
{
    *cache = (struct stack_cache){.render = render};
    own_memory_init(&cache->memory);
}

void stack_cache_print(struct stack_cache *cache, struct text *out, const gotrace_stack *stack)
{
    if (stack->digest == 0) {
        cache->render(out, stack);
        return;
    }
    if (cache->rendered.size + cache->stacks.count * BYTES_PER_RECORD > MOST_BYTES) {
        gt_map_clear(&cache->stacks);
        cache->rendered.size = 0;
    }
    struct cached_stack *cached = gt_map_find(&cache->stacks, stack->digest);
    if (!cached) {
        cached = must_have(gt_map_put(&cache->memory.memory, &cache->stacks, stack->digest, sizeof *cached));
        cached->start = cache->rendered.size;
        cache->render(&cache->rendered, stack);
        cached->size = cache->rendered.size - cached->start;
    }
    text_bytes(out, cache->rendered.data + cached->start, cached->size);
}

void stack_cache_free(struct stack_cache *cache)
{
    gt_memory_end(cache->memory.memory);
    text_free(&cache->rendered);
}
