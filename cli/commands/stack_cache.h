/* Stacks as they were last printed. A trace repeats a few thousand of them millions of times. */
#ifndef CLI_STACK_CACHE_H
#define CLI_STACK_CACHE_H

#include "core/map.h"
#include "core/text.h"

#include <gotrace/event.h>

typedef void render_stack_fn(struct text *text, const gotrace_stack *stack);

/* It holds some 16 MiB at most, and starts afresh when that is full. */
struct stack_cache {
    render_stack_fn *render;
    struct own_memory memory;
    gt_map stacks;
    struct text rendered;
};

void stack_cache_init(struct stack_cache *cache, render_stack_fn *render);
void stack_cache_print(struct stack_cache *cache, struct text *out, const gotrace_stack *stack);
void stack_cache_free(struct stack_cache *cache);

#endif
