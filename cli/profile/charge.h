/* The timeline's spans, entered in a profile: what each counts as, and to which stack it is charged. */
#ifndef CLI_PROFILE_CHARGE_H
#define CLI_PROFILE_CHARGE_H

#include "profile/builder.h"

#include <gotrace/timeline.h>

struct charger {
    struct profile_builder *builder;
    struct dictionary *dictionary;
    struct goroutines goroutines; /* The owner adds each before its spans come. Its life's span ends it. */
    uint64_t origin;              /* Of the reading. */
    struct activity running, runnable, in_syscall, unstarted, unexplained, assist, sweep, pause;
};

/* The kinds of spans that a type of profile needs. */
uint32_t kinds_to_charge(enum profile_type type);

void charger_init(struct charger *charger, struct profile_builder *builder, uint64_t origin);

/* Takes the spans that are open, and frees all. */
void charger_finish(struct charger *charger, const gotrace_timeline *timeline);

/* A spans_fn. */
void charge_spans(void *context, const gotrace_span *spans, size_t count);

/* Enters the goroutine's time up to `until`. */
void charge(struct charger *charger, struct goroutine *goroutine, struct activity activity, uint32_t stack,
            uint64_t until);

/* The same for one that runs and shows where it is, as to charger_see. */
void charge_run(struct charger *charger, struct goroutine *goroutine, uint32_t stack,
                const gotrace_stack *frames, uint64_t until);

/* The goroutine is at `stack`, which stands for `frames`, and may be 0. */
void charger_see(struct charger *charger, struct goroutine *goroutine, uint32_t stack,
                 const gotrace_stack *frames);

#endif
