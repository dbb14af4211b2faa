#include "profile/model.h"

#include "core/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The sample types are those of Go's own profiles, which viewers know. */
const struct profile_terms profile_terms[] = {
    [PROFILE_CPU] = {"CPU time", "sample", "samples", "cpu"},
    [PROFILE_SCHED] = {"Scheduler latency", "wait", "contentions", "delay"},
    [PROFILE_SYNC] = {"Synchronization waits", "wait", "contentions", "delay"},
    [PROFILE_NET] = {"Network waits", "wait", "contentions", "delay"},
    [PROFILE_SYSCALL] = {"System calls", "call", "contentions", "delay"},
    [PROFILE_WALL] = {"Wall-clock time", NULL, NULL, "wall"},
    [PROFILE_GC] = {"Assists, sweeps and pauses", "delay", "contentions", "delay"},
};

struct dictionary *dictionary_create(void)
{
    struct dictionary *dictionary = must_allocate(1, sizeof *dictionary);
    table_intern(&dictionary->strings, NULL, 0);
    table_intern(&dictionary->functions, &(struct function){0}, sizeof(struct function));
    table_intern(&dictionary->locations, &(struct location){0}, sizeof(struct location));
    table_intern(&dictionary->stacks, NULL, 0);
    return dictionary;
}

void dictionary_destroy(struct dictionary *dictionary)
{
    if (!dictionary)
        return;
    table_free(&dictionary->strings);
    table_free(&dictionary->functions);
    table_free(&dictionary->locations);
    table_free(&dictionary->stacks);
    map_free(&dictionary->stacks_by_digest);
    free(dictionary);
}

uint32_t intern_text(struct dictionary *dictionary, gotrace_text text)
{
    struct text escaped = {0};
    text_escaped(&escaped, text);
    uint32_t index = table_intern(&dictionary->strings, escaped.data, escaped.size);
    text_free(&escaped);
    return index;
}

uint32_t intern_string(struct dictionary *dictionary, const char *string)
{
    return intern_text(dictionary, (gotrace_text){string, strlen(string)});
}

uint32_t intern_frame(struct dictionary *dictionary, const gotrace_frame *frame)
{
    char address[sizeof "0x" + 16];
    (void)snprintf(address, sizeof address, "0x%" PRIx64, frame->pc);
    struct function function = {
        .name = frame->function.size > 0 ? intern_text(dictionary, frame->function)
                                         : intern_string(dictionary, address),
        .file = intern_text(dictionary, frame->file),
    };
    bool is_nameless =
        strcmp(string_at(dictionary, function.name), address) == 0; /* `convert` names it so too. */
    struct location location = {
        .address = frame->pc,
        .line = MIN(frame->line, INT64_MAX),
        .function = table_intern(&dictionary->functions, &function, sizeof function),
        .is_nameless = is_nameless && frame->pc != 0,
    };
    return table_intern(&dictionary->locations, &location, sizeof location);
}

uint32_t intern_new_frames(struct dictionary *dictionary, const gotrace_stack *stack)
{
    const gotrace_frame *frames = stack->frames;
    size_t count = stack->count;
    if (count == 1 && frames[0].pc == 0 && frames[0].function.size == 0)
        return 0; /* How some runtimes write that there is no stack. */
    uint32_t *locations = must_allocate(count, sizeof *locations);
    for (size_t i = 0; i < count; i++)
        locations[i] = intern_frame(dictionary, &frames[i]);
    uint32_t index = intern_stack(dictionary, (struct stack){locations, count});
    free(locations);
    if (stack->digest != 0)
        id_map_set(&dictionary->stacks_by_digest, stack->digest, index + 1);
    return index;
}

uint32_t intern_stack(struct dictionary *dictionary, struct stack stack)
{
    return table_intern(&dictionary->stacks, stack.locations, stack.depth * sizeof *stack.locations);
}

struct copying {
    const struct dictionary *from;
    struct dictionary *to;
    uint32_t *locations; /* The new index of each old one, or 0. */
    bool for_binary;
};

static uint32_t copy_string(const struct copying *copying, uint32_t index)
{
    const struct table_entry *string = &copying->from->strings.entries[index];
    return table_intern(&copying->to->strings, string->data, string->size);
}

static uint32_t copy_location(const struct copying *copying, uint32_t index)
{
    struct location location = *location_at(copying->from, index);
    struct function function = {0};
    if (copying->for_binary && location.is_nameless) {
        location.address--; /* From the return address into the call, which may be another line's. */
    } else {
        function.name = copy_string(copying, function_at(copying->from, location.function)->name);
        function.file = copy_string(copying, function_at(copying->from, location.function)->file);
    }
    location.function = table_intern(&copying->to->functions, &function, sizeof function);
    return table_intern(&copying->to->locations, &location, sizeof location);
}

static uint32_t copy_stack(const struct copying *copying, uint32_t index)
{
    struct stack old = stack_at(copying->from, index);
    uint32_t *locations = must_allocate(old.depth, sizeof *locations);
    for (size_t i = 0; i < old.depth; i++) {
        uint32_t *known = &copying->locations[old.locations[i]];
        locations[i] = *known = *known ? *known : copy_location(copying, old.locations[i]);
    }
    index = intern_stack(copying->to, (struct stack){locations, old.depth});
    free(locations);
    return index;
}

void profile_finish(struct profile *profile, bool for_binary)
{
    struct copying copying = {
        .from = profile->dictionary,
        .to = dictionary_create(),
        .locations = must_allocate(profile->dictionary->locations.count, sizeof *copying.locations),
        .for_binary = for_binary,
    };
    for (uint32_t i = 0; i < profile->samples.count; i++) {
        struct sample *sample = &profile->samples.items[i];
        sample->stack = copy_stack(&copying, sample->stack);
        sample->state = copy_string(&copying, sample->state);
        profile->count += sample->count;
        profile->nanoseconds = saturated_sum(profile->nanoseconds, sample->nanoseconds);
    }
    map_free(&profile->samples.by_key);
    free(copying.locations);
    dictionary_destroy(profile->dictionary);
    profile->dictionary = copying.to;
}

void profile_describe_total(struct text *text, const struct profile *profile)
{
    const char *item = profile_terms[profile->type].item;
    text_string(text, show_duration(profile->nanoseconds).text);
    if (item)
        text_format(text, " in %s %s%s", show_count(profile->count).text, item, plural(profile->count));
    else
        text_string(text, " of all goroutines");
    text_format(text, ", over %s of trace", show_duration(profile->duration).text);
}

void profile_free(struct profile *profile)
{
    dictionary_destroy(profile->dictionary);
    samples_free(&profile->samples);
    text_free(&profile->subject);
    text_free(&profile->caveat);
}
