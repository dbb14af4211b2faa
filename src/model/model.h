/* The Go scheduler as a state machine over events of the latest format. It stands once, for the reader
 * to order and check by, and for the writer to check and number by.
 *
 * It accepts what Go's reader accepts, even states that no runtime reaches, such as two threads that
 * hold one proc. */
#ifndef GT_MODEL_H
#define GT_MODEL_H

#include <gotrace/event.h>

#include "common/line.h"
#include "common/map.h"
#include "versions/versions.h"

/* Orders the events of one goroutine or proc. It counts from its status, in that generation only. */
typedef struct {
    uint64_t value;
    uint64_t generation;
} gt_counter;

/* An open region or pause. A program that forgets to end regions begins many of one name, and those share
 * one. */
typedef struct gt_range {
    struct gt_range *outer;
    uint64_t key; /* the innermost region's task; the id of a pause's reason */
    uint32_t name_size;
    uint16_t more; /* regions, whose tasks stand behind the name */
    uint8_t size_class;
    char name[];
} gt_range;

/* The status of a goroutine that has ended while a second thread still holds it. */
#define GT_GOROUTINE_GONE 0

typedef struct gt_thread gt_thread;

typedef struct {
    gt_node node;
    gt_counter counter;
    gt_thread *holder; /* the latest, if it still holds it */
    uint32_t holders;
    uint8_t status; /* a gotrace_goroutine_status */
    bool assisting;
    bool is_from_before; /* the part that the model follows */
    void *owner;         /* the reader's or writer's data for it */
    gt_range *regions;   /* innermost first */
    gt_range *pauses;    /* oldest first */
} gt_goroutine;

typedef struct {
    gt_node node;
    gt_counter counter;
    gt_thread *holder;
    uint32_t holders;
    uint8_t status; /* a gotrace_proc_status */
    bool sweeping;
    bool has_unknown_holder; /* from before the part that the model follows */
} gt_proc;

struct gt_thread {
    gt_node node;
    gt_proc *proc;
    gt_goroutine *goroutine;
    uint64_t proc_id, goroutine_id; /* theirs, or GOTRACE_NONE */
    /* Until it is seen in an event, a status may put a goroutine in a system call on it. */
    enum { GT_UNSEEN, GT_SEEN_IN_STATUSES, GT_SEEN_ACTING } seen;
    void *owner; /* the reader's or writer's data for it */
};

typedef enum { GT_GC_UNKNOWN, GT_GC_RUNNING, GT_GC_STOPPED } gt_gc_state;

#define GT_RANGE_CLASSES 62

/* Above any id that a system or the runtime hands out in practice. */
#define GT_FIRST_SPARE_ID UINT64_C(1000000000)

/* Other layers read goroutines, procs and threads, and come to them through the functions below. */
typedef struct {
    gt_map goroutines, procs, threads, tasks;
    gt_thread no_thread;       /* holds nothing, ever */
    uint64_t generation;       /* counted from 1, whatever the file calls it */
    uint64_t first_generation; /* of the trace; a writer may make several */
    bool starts_midway;        /* generations before the first were passed over */
    struct gt_part *part;      /* NULL unless those are being followed elsewhere: see part.c */
    uint64_t gc_seq;
    gt_gc_state gc;
    size_t open_pauses;
    uint64_t max_threads, max_procs;
    gt_range *spare_ranges[GT_RANGE_CLASSES]; /* by size */
    gt_arena ranges;
    gt_memory *memory;
} gt_model;

/* Why an event cannot happen now. */
typedef enum {
    GT_FINE,

    /* It may yet, after events of other threads. */
    GT_AWAITS_RUNNABLE,
    GT_AWAITS_WAITING,
    GT_AWAITS_IDLE_PROC,
    GT_AWAITS_SYSCALL_PROC,
    GT_AWAITS_STEAL, /* of the thread's own proc */
    GT_AWAITS_GC,
    GT_LAST_WAIT = GT_AWAITS_GC,

    GT_LACKS_THREAD,
    GT_LACKS_PROC,
    GT_LACKS_GOROUTINE,
    GT_HAS_GOROUTINE,
    GT_NOT_RUNNING,
    GT_NOT_IN_SYSCALL,
    GT_PROC_NOT_RUNNING,
    GT_PROC_NOT_IN_SYSCALL,
    GT_SYSCALL_OUT_OF_TURN,
    GT_WRONG_VICTIM,
    GT_NO_SUCH_STATUS,
    GT_PROC_STATUS_DIFFERS,
    GT_GOROUTINE_STATUS_DIFFERS,
    GT_NEVER_CREATED,
    GT_WRONG_SYSCALL_THREAD,
    GT_ALREADY_EXISTS,
    GT_GC_ALREADY_KNOWN,
    GT_GC_NOT_RUNNING,
    GT_UNKNOWN_SUBJECT,
    GT_ALREADY_OPEN,
    GT_NOT_OPEN,
    GT_REGION_MISMATCH,
    GT_NOT_AN_EVENT,
    GT_RIVAL_HOLDER, /* never from the model itself */

    GT_FAILED /* memory or a limit; the owner's failure says which */
} gt_fault;

typedef enum {
    GT_CHECK_SEQ,            /* the event's sequence number must be the next */
    GT_ASSIGN_SEQ,           /* it is given the next */
    GT_ASSIGN_SEQ_IF_STATED, /* the same, but it waits for a status in this generation */
    GT_SKIP_SEQ              /* it stands outside the count */
} gt_numbering;

/* model.c */

void gt_model_init(gt_model *model, gt_memory *memory, uint64_t max_threads, uint64_t max_procs);

/* The next generation needs statuses of its own. */
void gt_model_next_generation(gt_model *model);
/* Makes this generation the first of a trace, which may reveal what exists. */
void gt_model_begin_opening(gt_model *model);
/* The same, and forgets what no status can say. Threads that hold nothing are freed. */
void gt_model_begin_trace(gt_model *model);
void gt_model_start_midway(gt_model *model);

/* For gt_model_thread. */
gt_thread *gt_model_add_thread(gt_model *model, uint64_t id);
/* Adds one that is missing, as gt_model_thread does. NULL is a failure. */
gt_proc *gt_model_proc(gt_model *model, uint64_t id);

/* An id that no thread or goroutine has, for one that is made up. `*used` counts those tried. */
uint64_t gt_model_spare_id(const gt_model *model, uint64_t *used);
/* The lowest id from `least` on that no proc has. Go's viewer draws every proc up to the highest. */
uint64_t gt_model_spare_proc_id(const gt_model *model, uint64_t least);

void gt_goroutine_end(gt_model *model, gt_goroutine *goroutine);

/* ranges.c */

/* With room for as many `tasks` behind the name. */
gt_range *gt_range_open(gt_model *model, uint64_t key, gotrace_text name, size_t tasks);
/* Puts a region inside those of a list. */
bool gt_region_open(gt_model *model, gt_range **regions, uint64_t task, gotrace_text name);
/* Takes the first region or pause off a list. */
void gt_range_close(gt_model *model, gt_range **link);
/* Finds the region that has `depth` others inside it. Returns false if there are not as many. */
bool gt_region_at(const gt_range *regions, size_t depth, uint64_t *task, gotrace_text *name);
/* Copies a list into a model, and ends it with NULL at *link. */
bool gt_ranges_copy(gt_model *model, const gt_range *ranges, gt_range **link);

static inline gotrace_text gt_range_name(const gt_range *range)
{
    return (gotrace_text){range->name, range->name_size};
}

/* clang-format off */
static inline const gt_map *gt_model_goroutines(const gt_model *model) { return &model->goroutines; }
static inline const gt_map *gt_model_procs(const gt_model *model) { return &model->procs; }
static inline const gt_map *gt_model_threads(const gt_model *model) { return &model->threads; }
static inline gt_thread *gt_model_no_thread(gt_model *model) { return &model->no_thread; }
static inline gt_gc_state gt_model_gc(const gt_model *model) { return model->gc; }
static inline uint64_t gt_model_gc_seq(const gt_model *model) { return model->gc_seq; }
static inline bool gt_model_has_pauses(const gt_model *model) { return model->open_pauses; }
/* clang-format on */

static inline gt_thread *gt_model_thread(gt_model *model, uint64_t id)
{
    gt_thread *thread = gt_map_find(&model->threads, id);
    return GT_LIKELY(thread) ? thread : gt_model_add_thread(model, id);
}

static inline gt_proc *gt_model_find_proc(const gt_model *model, uint64_t id)
{
    return gt_map_find(&model->procs, id);
}

/* Whether the counter's goroutine or proc has had a status, or was created, in this generation. */
static inline bool gt_model_is_stated(const gt_model *model, const gt_counter *counter)
{
    return counter->generation == model->generation;
}

static inline void gt_model_note_stated(const gt_model *model, gt_counter *counter)
{
    *counter = (gt_counter){0, model->generation};
}

static inline gt_goroutine *gt_model_live(const gt_model *model, uint64_t id)
{
    gt_goroutine *goroutine = gt_map_find(&model->goroutines, id);
    return goroutine && goroutine->status != GT_GOROUTINE_GONE ? goroutine : NULL;
}

static inline bool gt_model_is_opening(const gt_model *model)
{
    return model->generation == model->first_generation;
}

static inline bool gt_is_status_or_active(unsigned type)
{
    return type == GOTRACE_EV_PROC_STATUS || type == GOTRACE_EV_GO_STATUS ||
           type == GOTRACE_EV_GO_STATUS_STACK || type == GOTRACE_EV_GC_ACTIVE ||
           type == GOTRACE_EV_GC_SWEEP_ACTIVE || type == GOTRACE_EV_GC_MARK_ASSIST_ACTIVE;
}

static inline gotrace_text gt_event_name(const gotrace_event *event)
{
    return event->resolved ? event->resolved->texts[0] : (gotrace_text){NULL, 0};
}

/* sequence.c: for an event that stands outside the count. */

/* Whether its goroutine or proc has gone past it. */
bool gt_model_is_overtaken(const gt_model *model, const gt_thread *thread, const gotrace_event *event);
/* Moves the count on to it, so that those after it can follow. */
void gt_model_catch_up(gt_model *model, const gt_thread *thread, const gotrace_event *event);
/* The sequence number of a GCActive that is written without the model. */
uint64_t gt_model_count_gc_active(gt_model *model);

/* part.c */

/* For a model that has taken no event. */
bool gt_part_begin(gt_model *model);
/* If `after` has done all that `before` would have, it becomes what that would be by now. Both stand between
 * generations, and `before` does not change. */
bool gt_part_join(const gt_model *before, gt_model *after);

/* explain.c */

const char *gt_goroutine_status_name(uint64_t status);

GT_COLD gt_message gt_model_explain(const gt_model *model, const gt_thread *thread,
                                    const gotrace_event *event, gt_fault fault);

#endif
