#include "profile/ledger.h"

#include "profile/clues.h"

#include <stdlib.h>

void ledger_open(struct ledger *ledger)
{
    static const unsigned kinds[] = {
        [PROFILE_CPU] = 0,
        [PROFILE_SCHED] = 1U << RUNNABLE,
        [PROFILE_SYNC] = 1U << ON_SYNC | 1U << ON_NOTHING | 1U << UNEXPLAINED,
        [PROFILE_NET] = 1U << ON_NETWORK | 1U << UNEXPLAINED,
        [PROFILE_SYSCALL] = 1U << IN_SYSCALL,
        [PROFILE_WALL] = ~(1U << GONE),
    };
    ledger->counted = kinds[ledger->profile->type];
    if (ledger->go_compatible)
        ledger->counted &= ~(1U << ON_NOTHING | 1U << UNEXPLAINED);
}

void ledger_close(struct ledger *ledger)
{
    if (ledger->lost_moments)
        ledger->profile->tally.moment_count = 0;
    table_free(&ledger->reasons);
    free(ledger->activities);
}

struct activity ledger_activity(struct ledger *ledger, enum activity_kind kind, const char *state)
{
    bool has_states = ledger->profile->type == PROFILE_WALL;
    return (struct activity){kind, has_states ? intern_string(ledger->profile->dictionary, state) : 0};
}

static enum activity_kind kind_of_wait(const char *reason)
{
    if (strcmp(reason, "network") == 0)
        return ON_NETWORK;
    if (strstr(reason, "chan") || strstr(reason, "sync") || strstr(reason, "select"))
        return ON_SYNC;
    return strcmp(reason, "forever") == 0 ? ON_NOTHING : ON_OTHER;
}

struct activity ledger_waiting(struct ledger *ledger, gotrace_text reason)
{
    uint32_t known = ledger->reasons.count;
    uint32_t index = table_intern(&ledger->reasons, reason.data, reason.size);
    if (index == known) {
        struct text state = {0};
        text_escaped(&state, reason);
        const char *name = state.size > 0 ? text_terminated(&state) : "unspecified";
        ledger->activities = room_for_one(ledger->activities, known, sizeof *ledger->activities);
        ledger->activities[index] = ledger_activity(ledger, kind_of_wait(name), name);
        text_free(&state);
    }
    return ledger->activities[index];
}

uint32_t ledger_root(struct ledger *ledger, uint32_t stack)
{
    struct stack whole = stack_at(ledger->profile->dictionary, stack);
    if (whole.depth <= 1)
        return stack;
    return intern_stack(ledger->profile->dictionary, (struct stack){&whole.locations[whole.depth - 1], 1});
}

static struct pending *pending_of(struct goroutine *goroutine)
{
    if (!goroutine->pending)
        goroutine->pending = must_allocate(1, sizeof *goroutine->pending);
    return goroutine->pending;
}

/* Go counts only what follows the first run of the last goroutine to have an id, or all if that never ran. */
static struct tally *tally_within_scope(struct ledger *ledger, struct goroutine *goroutine)
{
    if (ledger->go_compatible && (goroutine->may_be_reborn || !goroutine->has_run))
        return &pending_of(goroutine)->provisional;
    return &ledger->profile->tally;
}

static inline void add(struct ledger *ledger, struct goroutine *goroutine, struct sample sample,
                       uint64_t time)
{
    bool is_inside = scope_has_region(ledger->scope, &goroutine->member);
    if (!is_inside && !goroutine->is_old)
        return;
    struct tally *tally = is_inside ? tally_within_scope(ledger, goroutine) : &pending_of(goroutine)->outside;
    uint32_t index = tally_add(tally, sample);
    if (ledger->moments_left == 0) {
        ledger->lost_moments = true;
        return;
    }
    ledger->moments_left--;
    tally_add_moment(tally, (struct moment){time, sample.nanoseconds, index});
}

static uint64_t end_of_interest(const struct ledger *ledger, const struct goroutine *goroutine)
{
    uint64_t task_end = scope_task_end(ledger->scope, &goroutine->member);
    return MIN(ledger->range.until, task_end);
}

static inline void add_stretch(struct ledger *ledger, struct goroutine *goroutine, struct stretch stretch)
{
    uint64_t limit = end_of_interest(ledger, goroutine);
    uint64_t from = MAX(stretch.from, ledger->range.from);
    uint64_t until = MIN(stretch.until, limit);
    /* A wait can be too short for the clock to tell, and still be one. */
    bool is_instant = stretch.until == stretch.from && from == stretch.from && from < limit &&
                      ledger->profile->type != PROFILE_WALL;
    if (from < until || is_instant)
        add(ledger, goroutine, (struct sample){stretch.stack, stretch.activity.state, 1, until - from}, from);
}

/* `root` is the goroutine's outermost call, if that is known. */
static void add_unplaced(struct ledger *ledger, struct goroutine *goroutine, struct stretch stretch,
                         uint32_t root)
{
    struct dictionary *dictionary = ledger->profile->dictionary;
    struct stack outer = stack_at(dictionary, root);
    if (stretch.activity.kind == UNEXPLAINED && ledger->profile->type != PROFILE_WALL) {
        ledger->unexplained += stretch.until > ledger->range.from && !is_system_goroutine(dictionary, outer);
    } else if (ledger_counts(ledger, stretch.activity.kind)) {
        gotrace_frame unknown = {.function = {UNKNOWN_FRAME, strlen(UNKNOWN_FRAME)}};
        uint32_t locations[] = {intern_frame(dictionary, &unknown), root ? outer.locations[0] : 0};
        stretch.stack = intern_stack(dictionary, (struct stack){locations, root ? 2 : 1});
        add_stretch(ledger, goroutine, stretch);
    }
}

static void await_stack(struct ledger *ledger, struct goroutine *goroutine, struct stretch stretch)
{
    struct pending *pending = pending_of(goroutine);
    if (pending->unplaced_count < COUNT(pending->unplaced))
        pending->unplaced[pending->unplaced_count++] = stretch;
    else
        add_unplaced(ledger, goroutine, stretch, goroutine->entry);
}

void ledger_end_stretch(struct ledger *ledger, struct goroutine *goroutine, uint64_t now)
{
    struct stretch stretch = goroutine->current;
    stretch.until = now;
    if (ledger->go_compatible) {
        stretch.until += stretch.from == now; /* Go's reader moves events apart that have one time. */
    } else if (stretch.stack == 0 && goroutine->stack == 0) {
        await_stack(ledger, goroutine, stretch);
        return;
    } else if (stretch.stack == 0) {
        stretch.stack = ledger_root(ledger, goroutine->stack);
    }
    add_stretch(ledger, goroutine, stretch);
}

void ledger_add_cpu_sample(struct ledger *ledger, struct goroutine *goroutine, uint32_t stack, uint64_t now)
{
    if (now >= ledger->range.from && now < end_of_interest(ledger, goroutine))
        add(ledger, goroutine, (struct sample){stack, 0, 1, ledger->profile->period}, now);
}

void ledger_saw_first_stack(struct ledger *ledger, struct goroutine *goroutine, uint32_t stack)
{
    const struct dictionary *dictionary = ledger->profile->dictionary;
    struct pending *pending = goroutine->pending;
    for (size_t i = 0; i < pending->unplaced_count; i++) {
        struct stretch stretch = pending->unplaced[i];
        const char *reason = reason_from_sequel(dictionary, stack_at(dictionary, stack));
        if (reason && stretch.activity.kind == UNEXPLAINED)
            stretch.activity = ledger_waiting(ledger, (gotrace_text){reason, strlen(reason)});
        add_unplaced(ledger, goroutine, stretch, stack ? ledger_root(ledger, stack) : goroutine->entry);
    }
    pending->unplaced_count = 0;
}

void ledger_saw_old_region(struct ledger *ledger, struct goroutine *goroutine)
{
    tally_move(tally_within_scope(ledger, goroutine), &goroutine->pending->outside);
}

void ledger_discard(struct goroutine *goroutine)
{
    tally_free(&goroutine->pending->outside);
    tally_free(&goroutine->pending->provisional);
    free(goroutine->pending);
    goroutine->pending = NULL;
}

void ledger_saw_last_of(struct ledger *ledger, struct goroutine *goroutine)
{
    if (!goroutine->pending)
        return;
    ledger_saw_first_stack(ledger, goroutine, 0);
    tally_move(&ledger->profile->tally, &goroutine->pending->provisional);
    ledger_discard(goroutine);
}
