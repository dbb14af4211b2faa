/* The rules of a profile: which stretches of a goroutine's life count, for how long, and at what stack. */
#ifndef CLI_PROFILE_LEDGER_H
#define CLI_PROFILE_LEDGER_H

#include "commands/range.h"
#include "profile/model.h"
#include "profile/scope.h"

enum activity_kind {
    GONE,
    RUNNING,
    RUNNABLE,
    IN_SYSCALL,
    ON_NETWORK,
    ON_SYNC,
    ON_NOTHING, /* Blocked for good: an empty select, or a nil channel. */
    ON_OTHER,
    UNEXPLAINED /* Waiting since before the trace. */
};

struct activity {
    enum activity_kind kind;
    uint32_t state; /* As in a sample. */
};

struct stretch {
    uint64_t from;
    uint64_t until;
    struct activity activity;
    uint32_t stack;
};

/* What cannot enter the profile until later events have shown more. */
struct pending {
    struct stretch unplaced[2]; /* From before the goroutine's first stack: a wait, and that for a proc. */
    size_t unplaced_count;
    struct tally outside;     /* Counts if the goroutine ends a chosen region that began before the trace. */
    struct tally provisional; /* By Go's rules, counts unless it runs for the first time, or is reborn. */
};

struct goroutine {
    struct stretch current; /* Its `until` is not set. */
    uint32_t stack;         /* Where it was last seen, or 0. */
    uint32_t entry;         /* Its first function, if a status gave that alone. */
    bool is_vague;          /* It stopped without a stack, which a status may yet give. */
    bool is_old;            /* It existed before the trace. */
    bool may_be_reborn;     /* It may be a C thread's, whose id serves again for each call into Go. */
    bool has_run;
    struct membership member;
    struct pending *pending; /* Mostly NULL. */
};

struct ledger {
    struct profile *profile;
    struct scope *scope;
    struct range range;
    bool go_compatible;
    unsigned counted;     /* A bit for each activity_kind that the profile is made of. */
    size_t moments_left;  /* How many more may be kept. */
    bool lost_moments;    /* Some were not. */
    uint64_t unexplained; /* The program's goroutines whose first wait might have belonged here. */
    struct table reasons;
    struct activity *activities; /* One for each of `reasons`. */
};

/* Call it once the members above `counted` are set. */
void ledger_open(struct ledger *ledger);
void ledger_close(struct ledger *ledger);

struct activity ledger_activity(struct ledger *ledger, enum activity_kind kind, const char *state);
struct activity ledger_waiting(struct ledger *ledger, gotrace_text reason);

/* A stack of the outermost call alone. */
uint32_t ledger_root(struct ledger *ledger, uint32_t stack);

static inline bool ledger_counts(const struct ledger *ledger, enum activity_kind kind)
{
    return ledger->counted >> kind & 1;
}

/* Enter the goroutine's current stretch, which must be of a kind that counts, as ending now. */
void ledger_end_stretch(struct ledger *ledger, struct goroutine *goroutine, uint64_t now);

void ledger_add_cpu_sample(struct ledger *ledger, struct goroutine *goroutine, uint32_t stack, uint64_t now);

/* What later events show. The first three are for goroutines with something pending. */
void ledger_saw_first_stack(struct ledger *ledger, struct goroutine *goroutine, uint32_t stack);
void ledger_saw_old_region(struct ledger *ledger, struct goroutine *goroutine);
void ledger_discard(struct goroutine *goroutine);
void ledger_saw_last_of(struct ledger *ledger, struct goroutine *goroutine);

#endif
