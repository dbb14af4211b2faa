/* The stage for --min-syscall. Whether a call is short shows only at its end, so the events from its begin on
 * are held back until then, or until it has lasted too long or lost its proc. */
#ifndef CLI_FILTER_SHORT_SYSCALLS_H
#define CLI_FILTER_SHORT_SYSCALLS_H

#include "commands/editing.h"
#include "core/map.h"
#include "filter/held_events.h"

struct short_syscalls {
    struct stage stage;
    const struct call *call;
    uint64_t least; /* The duration of a call that stays. */
    uint64_t removed;
    gt_map open_calls; /* Those that may yet be short, by thread, the oldest first. */
    gt_map stated_procs;
    struct held_events held;
    uint64_t passed; /* How many events came before those held. */
};

void short_syscalls_init(struct short_syscalls *syscalls, const struct call *call);
void short_syscalls_free(struct short_syscalls *syscalls);

#endif
