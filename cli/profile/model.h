/* The profile that every format is written from. Stacks refer to locations, those to functions, and
 * those to strings, all by index. Each table holds an entry once, and its entry 0 is empty.
 *
 * Strings are escaped on their way in, so all of them are printable UTF-8. */
#ifndef CLI_PROFILE_MODEL_H
#define CLI_PROFILE_MODEL_H

#include "core/text.h"
#include "profile/samples.h"

#include <gotrace/event.h>

/* Stands for calls that the trace does not show. */
#define UNKNOWN_FRAME "[unknown]"

/* The states of a wall profile that are no reason for waiting. */
#define STATE_RUNNING "running"
#define STATE_RUNNABLE "runnable"
#define STATE_SYSCALL "syscall"

struct function {
    uint32_t name;
    uint32_t file;
};

struct location {
    uint64_t address;
    uint64_t line;
    uint32_t function;
    uint32_t is_nameless; /* The trace has no symbols, so the function is named after the address. */
};

struct stack {
    const uint32_t *locations; /* From the innermost call outwards. */
    size_t depth;
};

struct dictionary {
    struct table strings;
    struct table functions;
    struct table locations;
    struct table stacks;
    gt_map stacks_by_digest; /* To the index plus 1. */
};

struct dictionary *dictionary_create(void);
void dictionary_destroy(struct dictionary *dictionary);

uint32_t intern_text(struct dictionary *dictionary, gotrace_text text);
uint32_t intern_string(struct dictionary *dictionary, const char *string);
uint32_t intern_frame(struct dictionary *dictionary, const gotrace_frame *frame);
uint32_t intern_stack(struct dictionary *dictionary, struct stack stack);
uint32_t intern_new_frames(struct dictionary *dictionary, const gotrace_stack *stack);

static inline uint32_t intern_frames(struct dictionary *dictionary, const gotrace_stack *stack)
{
    if (stack->count == 0)
        return 0;
    uint32_t found = id_map_get(&dictionary->stacks_by_digest, stack->digest);
    return found ? found - 1 : intern_new_frames(dictionary, stack);
}

/* Not const, for protobuf-c's sake. */
static inline char *string_at(const struct dictionary *dictionary, uint32_t index)
{
    return dictionary->strings.entries[index].data;
}

static inline const struct function *function_at(const struct dictionary *dictionary, uint32_t index)
{
    return dictionary->functions.entries[index].data;
}

static inline const struct location *location_at(const struct dictionary *dictionary, uint32_t index)
{
    return dictionary->locations.entries[index].data;
}

static inline struct stack stack_at(const struct dictionary *dictionary, uint32_t index)
{
    const struct table_entry *entry = &dictionary->stacks.entries[index];
    return (struct stack){entry->data, entry->size / sizeof(uint32_t)};
}

/* The string that names a location's function. */
static inline uint32_t name_of(const struct dictionary *dictionary, uint32_t location)
{
    return function_at(dictionary, location_at(dictionary, location)->function)->name;
}

enum profile_type {
    PROFILE_CPU,
    PROFILE_SCHED,
    PROFILE_SYNC,
    PROFILE_NET,
    PROFILE_SYSCALL,
    PROFILE_WALL,
    PROFILE_GC
};

/* Whether its samples say what kind of time they are. */
static inline bool has_states(enum profile_type type)
{
    return type == PROFILE_WALL || type == PROFILE_GC;
}

/* What a type of profile and its values are called. */
struct profile_terms {
    const char *title;
    const char *item;       /* What it counts, for people; NULL if counts mean nothing. */
    const char *count_type; /* The same, as a sample type. */
    const char *time_type;
};

extern const struct profile_terms profile_terms[];

struct profile {
    enum profile_type type;
    struct dictionary *dictionary;
    struct sample_set samples; /* It has all of its occurrences, or none. */
    uint64_t count;            /* Of all samples. */
    uint64_t nanoseconds;
    uint64_t start; /* The interval that is covered, since the trace's first event. */
    uint64_t duration;
    uint64_t unix_origin; /* The wall clock at the first event, in nanoseconds; 0 if there is none. */
    uint64_t period;      /* Between CPU samples; 0 for other types. */
    struct text subject;  /* One printable line: the trace, and the filters. */
    struct text caveat;   /* Another, on what was left out; often empty. */
};

/* Add up the totals, and drop from the dictionary what no sample uses. With `for_binary`, nameless
 * locations lose their functions too, which leaves them for a reader to look up in the binary. */
void profile_finish(struct profile *profile, bool for_binary);

/* Such as "1.5s in 20 waits". */
void profile_describe_total(struct text *text, const struct profile *profile);

void profile_free(struct profile *profile);

#endif
