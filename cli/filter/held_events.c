#include "filter/held_events.h"

#include <stdlib.h>
#include <string.h>

/* All that an event borrowed. */
struct held_copy {
    void *memory;
    size_t size; /* With the event itself. */
};

/* With `borrows_frames`, a stack that has a digest is left where it is. */
static void copy_event(struct held_events *held, size_t index, gotrace_event event, bool borrows_frames)
{
    const gotrace_resolved *whole = event.resolved;
    gotrace_resolved part = whole ? *whole : (gotrace_resolved){0};
    for (size_t slot = 0; slot < COUNT(part.stacks); slot++)
        part.stacks[slot].count = borrows_frames && part.stacks[slot].digest ? 0 : part.stacks[slot].count;
    event.resolved = whole ? &part : NULL;
    gotrace_event *copy = &held->events[index];
    size_t size = gotrace_event_copy(copy, &event, NULL, 0);
    gotrace_resolved *own = size > 0 ? must_resize(NULL, sizeof *own + size, 1) : NULL;
    if (own)
        (void)gotrace_event_copy(copy, &event, own + 1, size);
    if (own && whole) {
        *own = *copy->resolved;
        for (size_t slot = 0; slot < COUNT(own->stacks); slot++)
            own->stacks[slot] = own->stacks[slot].count > 0 ? own->stacks[slot] : whole->stacks[slot];
        copy->resolved = own;
    }
    held->copies[index] = (struct held_copy){own, sizeof event + (own ? sizeof *own + size : 0)};
    held->size += held->copies[index].size;
}

static void free_copy(struct held_events *held, struct held_copy copy)
{
    held->size -= copy.size;
    free(copy.memory);
}

static void make_room(struct held_events *held)
{
    size_t count = held->end - held->first;
    if (held->first > count) {
        memcpy(held->events, held->events + held->first, count * sizeof *held->events);
        memcpy(held->copies, held->copies + held->first, count * sizeof *held->copies);
        held->lasting -= held->first;
        held->first = 0;
        held->end = count;
        return;
    }
    held->capacity = MAX(2 * held->capacity, EVENTS_AT_ONCE);
    held->events = must_resize(held->events, held->capacity, sizeof *held->events);
    held->copies = must_resize(held->copies, held->capacity, sizeof *held->copies);
}

void held_events_add(struct held_events *held, const gotrace_event *event)
{
    if (held->end == held->capacity)
        make_room(held);
    copy_event(held, held->end++, *event, true);
}

void held_events_outlast_generation(struct held_events *held)
{
    for (; held->lasting < held->end; held->lasting++) {
        const struct held_copy old = held->copies[held->lasting];
        copy_event(held, held->lasting, held->events[held->lasting], false);
        free_copy(held, old);
    }
}

void held_events_release(struct held_events *held, size_t count)
{
    for (; count > 0; count--)
        free_copy(held, held->copies[held->first++]);
    held->lasting = MAX(held->lasting, held->first);
}

void held_events_free(struct held_events *held)
{
    held_events_release(held, held->end - held->first);
    free(held->events);
    free(held->copies);
}
