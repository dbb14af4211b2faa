/* The rules of a profile: which intervals of a goroutine's life count, for how long, and at what stack. */
#ifndef CLI_PROFILE_BUILDER_H
#define CLI_PROFILE_BUILDER_H

#include "commands/range.h"
#include "profile/goroutines.h"
#include "profile/model.h"

enum activity_kind {
    RUNNING,
    RUNNABLE,
    IN_SYSCALL,
    ON_NETWORK,
    ON_SYNC,
    ON_NOTHING, /* Blocked for good: an empty select, or a nil channel. */
    ON_OTHER,
    UNEXPLAINED, /* Waiting since before the trace. */
    IN_COLLECTOR /* An assist, sweep or pause, which is no state but overlaps them. */
};

struct activity {
    enum activity_kind kind;
    uint32_t state; /* As in a sample. */
};

struct interval {
    uint64_t from;
    uint64_t until;
    struct activity activity;
    uint32_t stack;
};

/* What cannot enter the profile until later events have shown more. */
struct pending {
    /* From before the goroutine's first stack: a wait, then the wait for a proc. */
    struct interval stackless[2];
    size_t stackless_count;
    /* Counts if the goroutine ends a chosen region that began before the trace. */
    struct sample_set outside;
    /* By Go's rules, counts unless it runs for the first time, or its id is used again. */
    struct sample_set provisional;
};

struct profile_builder {
    struct profile *profile;
    struct scope *scope;
    struct range range;
    bool go_compatible;
    unsigned counted;        /* A bit for each activity_kind that the profile is made of. */
    size_t occurrences_left; /* How many more may be kept. */
    bool lost_occurrences;   /* Some were not. */
    uint64_t unexplained;    /* The program's goroutines whose first wait might have belonged here. */
    struct table reasons;
    struct activity *activities; /* One for each of `reasons`. */
};

/* Call it once the members above `counted` are set. */
void builder_init(struct profile_builder *builder);
void builder_finish(struct profile_builder *builder);

struct activity builder_activity(struct profile_builder *builder, enum activity_kind kind, const char *state);
struct activity builder_wait_activity(struct profile_builder *builder, gotrace_text reason);

/* A stack of the outermost call alone. */
uint32_t builder_root_stack(struct profile_builder *builder, uint32_t stack);

static inline bool builder_counts(const struct profile_builder *builder, enum activity_kind kind)
{
    return builder->counted >> kind & 1;
}

/* The interval must be of a kind that counts. Without a stack it goes to the goroutine's outermost call. */
void builder_add_interval(struct profile_builder *builder, struct goroutine *goroutine,
                          struct interval interval);

void builder_add_cpu_sample(struct profile_builder *builder, struct goroutine *goroutine, uint32_t stack,
                            uint64_t now);

/* These two are for goroutines with something pending: once one shows its first stack, which may suggest a
 * `reason` for its wait, and once it ends a chosen region that began before the trace. */
void builder_add_stackless_intervals(struct profile_builder *builder, struct goroutine *goroutine,
                                     uint32_t stack, const char *reason);
void builder_add_outside_samples(struct profile_builder *builder, struct goroutine *goroutine);

/* What is pending, if anything, turns out not to count. */
void builder_discard_pending(struct goroutine *goroutine);

static inline void builder_note_run(const struct profile_builder *builder, struct goroutine *goroutine)
{
    if (!goroutine->has_run && builder->go_compatible)
        builder_discard_pending(goroutine);
    goroutine->has_run = true;
}

/* Adds all that is still pending, when the goroutine or the trace ends. */
void builder_finish_goroutine(struct profile_builder *builder, struct goroutine *goroutine);

#endif
