/* The stage for --goroutine and --task. It shows a goroutine while that does the chosen work. One that takes
 * up the work later is created at that moment, and one that turns to other work blocks. */
#ifndef CLI_FILTER_SELECTION_H
#define CLI_FILTER_SELECTION_H

#include "commands/lists.h"
#include "filter/excerpt.h"
#include "profile/scope.h"

struct selection {
    struct stage stage;
    const struct call *call;
    const char *trace; /* Its name. */
    uint64_t taken;    /* Events so far. */
    struct excerpt excerpt;

    struct scope scope;
    struct own_memory memory;
    gt_map goroutines; /* Those that are listed and alive, or blocked in the output. */
    gt_map procs;
    gt_map open_tasks; /* Those of the output. */
    uint64_t gomaxprocs, shown_gomaxprocs;
};

/* It must not move afterwards. */
void selection_init(struct selection *selection, const struct call *call, const struct id_list *goroutines,
                    const char *trace);
void selection_free(struct selection *selection);

#endif
