/* The walk goes back from the end, so each goroutine's list is gone through once. */
#include "explain/path.h"

#include "common/hash.h"

#include <stdlib.h>

static const gotrace_stack no_stack;

struct walk {
    struct path *path;
    struct past *past;
    const struct instance *instance;
    uint64_t now;
    uint32_t visit;
};

const gotrace_stack *visit_stack(const struct path *path, const struct visit *visit)
{
    return visit->wait ? visit->wait->cause_stack : path->visits[visit->parent].life->cause_stack;
}

gotrace_text visit_function(const struct visit *visit, const gotrace_stack *stack)
{
    const gotrace_text function = visit->life ? visit->life->name : (gotrace_text){0};
    return function.size || stack->count == 0 ? function : stack->frames[stack->count - 1].function;
}

bool is_inside(const gotrace_stack *stack, const char *function)
{
    for (size_t i = 0; i < MIN(stack->count, 8); i++)
        if (gt_text_starts_with(stack->frames[i].function, function))
            return true;
    return false;
}

static bool waits_for_collector(const struct past_span *wait)
{
    return (wait->flags & GOTRACE_SPAN_FLAG_IN_ASSIST) || gt_text_is(wait->name, "wait until GC ends") ||
           (gt_text_is(wait->name, "sync") && is_inside(wait->stack, "runtime.gc"));
}

/* Up to Go 1.13 timers fired on a goroutine of their own, and since 1.23 any goroutine may fire one. */
static bool is_timer(const gotrace_stack *waker)
{
    return is_inside(waker, "time.sendTime") || is_inside(waker, "time.goFunc") ||
           is_inside(waker, "runtime.goroutineReady") || is_inside(waker, "runtime.timerproc");
}

/* The track to go on with, or NULL. Only in a trace that no runtime wrote is it one that is being visited. */
static struct track *find_cause(const struct walk *walk, uint64_t goroutine, const gotrace_stack *stack)
{
    struct track *track = goroutine == GOTRACE_NONE ? NULL : gt_map_find(&walk->past->tracks, goroutine);
    return track && !track->is_visited && !is_timer(stack) ? track : NULL;
}

/* The poller wakes goroutines wherever it happens to run. */
static struct track *find_waker(const struct walk *walk, const struct past_span *span)
{
    if (span->kind != GOTRACE_SPAN_WAITING || gt_text_is(span->name, "network") ||
        gt_text_is(span->name, "sleep"))
        return NULL;
    return find_cause(walk, span->cause, span->cause_stack);
}

/* The latest span of a list that began before a time, or NULL. */
static const struct past_span *latest_span(const struct walk *walk, uint32_t *cursor, uint64_t time)
{
    const struct past_span *spans = walk->past->spans;
    while (*cursor && spans[*cursor].from >= time)
        *cursor = spans[*cursor].previous;
    return *cursor ? &spans[*cursor] : NULL;
}

static void enter(struct walk *walk, struct track *track, uint64_t from, const struct past_span *wait)
{
    struct path *path = walk->path;
    const uint32_t index = (uint32_t)path->visit_count++;
    path->visits = room_for_one(path->visits, index, sizeof *path->visits);
    const struct visit parent = index ? path->visits[walk->visit] : (struct visit){0};
    path->visits[index] = (struct visit){
        .track = track,
        .from = from,
        .until = walk->now,
        .parent = walk->visit,
        .wait = wait,
        .first = parent.first ? parent.first : index,
        .first_for_collector = parent.first_for_collector || !wait || !waits_for_collector(wait)
                                   ? parent.first_for_collector
                                   : index,
        .last_waiting = wait ? index : parent.last_waiting,
    };
    walk->visit = index;
    track->is_visited = true;
    if (track->walk != walk->past->walks) {
        track->walk = walk->past->walks;
        track->state_cursor = track->states;
        track->assist_cursor = track->assists;
        track->life_cursor = track->lives;
    }
    const uint64_t acted = wait ? wait->until : index ? parent.life->from : walk->instance->alive_at;
    path->visits[index].life = latest_span(walk, &track->life_cursor, acted + 1);
}

/* The step ends now. */
static void add_step(struct walk *walk, struct step step)
{
    struct path *path = walk->path;
    step.until = walk->now;
    path->steps = room_for_one(path->steps, path->step_count, sizeof step);
    path->steps[path->step_count++] = step;
    walk->now = step.from;
}

static void add_state(struct walk *walk, const struct past_span *span, uint64_t from, uint32_t visit)
{
    add_step(walk, (struct step){.from = from,
                                 .span = span,
                                 .stack = span->stack,
                                 .visit = visit,
                                 .is_in_assist = span->flags & GOTRACE_SPAN_FLAG_IN_ASSIST});
}

/* A run has no stack of its own, so it takes the one at its end. Each assist in it is a step. */
static void add_run(struct walk *walk, const struct past_span *run, uint64_t from)
{
    const struct visit *visit = &walk->path->visits[walk->visit];
    const gotrace_stack *next =
        walk->visit && walk->now == visit->until ? visit_stack(walk->path, visit) : &no_stack;
    next = next->count ? next : run->cause_stack->count ? run->cause_stack : run->stack;
    while (walk->now > from) {
        const struct past_span *assist = latest_span(walk, &run->track->assist_cursor, walk->now);
        const bool is_in_assist = assist && assist->until >= walk->now;
        next = is_in_assist && assist->stack->count ? assist->stack : next;
        const uint64_t edge = is_in_assist ? assist->from : assist ? assist->until : 0;
        add_step(walk, (struct step){.from = MAX(edge, from),
                                     .span = run,
                                     .stack = next,
                                     .visit = walk->visit,
                                     .is_in_assist = is_in_assist});
    }
}

/* For a time in which the visit's goroutine has no state: it is then the wait's own that led here. */
static void add_gap(struct walk *walk, uint64_t from)
{
    const struct visit *waiting = &walk->path->visits[walk->path->visits[walk->visit].last_waiting];
    if (waiting->wait)
        add_state(walk, waiting->wait, from, waiting->parent);
    else
        add_step(walk, (struct step){.from = from, .stack = &no_stack, .visit = walk->visit});
}

/* Goes back by one state of the visit's goroutine, or into another visit. */
static void go_back(struct walk *walk, struct visit visit)
{
    const struct past_span *span = latest_span(walk, &visit.track->state_cursor, walk->now);
    struct track *cause = NULL;
    if (visit.life && walk->now <= visit.life->from) {
        if ((cause = find_cause(walk, visit.life->cause, visit.life->cause_stack)))
            enter(walk, cause, visit.from, NULL);
        else
            add_gap(walk, visit.from);
    } else if (!span || span->until < walk->now) {
        add_gap(walk, MAX(span ? span->until : 0, visit.from));
    } else if (span->kind == GOTRACE_SPAN_RUNNING) {
        add_run(walk, span, MAX(span->from, visit.from));
    } else if ((cause = find_waker(walk, span))) {
        enter(walk, cause, MAX(span->from, visit.from), span);
    } else {
        add_state(walk, span, MAX(span->from, visit.from), walk->visit);
    }
}

void path_find(struct path *path, struct past *past, const struct instance *instance)
{
    *path = (struct path){0};
    struct walk walk = {path, past, instance, .now = instance->until};
    past->walks++;
    enter(&walk,
          must_have(gt_map_find_or_put(&past->own.memory, &past->tracks, instance->goroutine,
                                       sizeof(struct track))),
          instance->from, NULL);
    for (bool is_done = false; !is_done;) {
        const struct visit *visit = &path->visits[walk.visit];
        if (walk.now > visit->from) {
            go_back(&walk, *visit);
            continue;
        }
        visit->track->is_visited = false;
        is_done = walk.visit == 0;
        walk.visit = visit->parent;
    }
    for (size_t i = 0; i < path->step_count / 2; i++) {
        struct step step = path->steps[i];
        path->steps[i] = path->steps[path->step_count - 1 - i];
        path->steps[path->step_count - 1 - i] = step;
    }
}

void path_free(struct path *path)
{
    free(path->steps);
    free(path->visits);
}
