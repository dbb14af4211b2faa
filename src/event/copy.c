/* A deep copy of an event, in one block: the resolved struct, then frames, then all bytes. */
#include <gotrace/event.h>

#include "common/compiler.h"

#include <stdalign.h>
#include <string.h>

static size_t frames_size(const gotrace_resolved *resolved)
{
    return (resolved->stacks[0].count + resolved->stacks[1].count) * sizeof(gotrace_frame);
}

static size_t resolved_size(const gotrace_resolved *resolved)
{
    size_t size = alignof(gotrace_resolved) - 1 + sizeof *resolved + frames_size(resolved);
    for (size_t slot = 0; slot < GT_COUNT(resolved->texts); slot++) {
        const gotrace_stack *stack = &resolved->stacks[slot];
        size += resolved->texts[slot].size;
        for (size_t i = 0; i < stack->count; i++)
            size += stack->frames[i].function.size + stack->frames[i].file.size;
    }
    return size;
}

static gotrace_text keep(char **room, gotrace_text text)
{
    if (text.size == 0)
        return (gotrace_text){NULL, 0};
    text.data = memcpy(*room, text.data, text.size);
    *room += text.size;
    return text;
}

static const gotrace_resolved *keep_resolved(char **room, const gotrace_resolved *original)
{
    gotrace_resolved *resolved = (void *)(*room + -(uintptr_t)*room % alignof(gotrace_resolved));
    gotrace_frame *frames = (void *)(resolved + 1);
    *room = (char *)frames + frames_size(original);
    *resolved = *original;
    for (size_t slot = 0; slot < GT_COUNT(resolved->texts); slot++) {
        gotrace_stack *stack = &resolved->stacks[slot];
        resolved->texts[slot] = keep(room, resolved->texts[slot]);
        for (size_t i = 0; i < stack->count; i++) {
            frames[i] = stack->frames[i];
            frames[i].function = keep(room, frames[i].function);
            frames[i].file = keep(room, frames[i].file);
        }
        stack->frames = stack->count ? frames : NULL;
        frames += stack->count;
    }
    return resolved;
}

size_t gotrace_event_copy(gotrace_event *copy, const gotrace_event *event, void *memory, size_t size)
{
    size_t needed = event->data_size + (event->resolved ? resolved_size(event->resolved) : 0);
    if (needed > size)
        return needed;
    char *room = memory;
    *copy = *event;
    if (copy->resolved)
        copy->resolved = keep_resolved(&room, copy->resolved);
    copy->data = (const uint8_t *)keep(&room, (gotrace_text){(const char *)copy->data, copy->data_size}).data;
    return needed;
}
