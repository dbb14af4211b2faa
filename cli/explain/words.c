/* A story for people: what it is about, and the few causes that matter. */
#include "common/hash.h"
#include "core/values.h"
#include "explain/causes.h"
#include "explain/phrases.h"
#include "explain/story.h"
#include "timeline/following.h"
#include "timeline/place.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_CAUSES = 4, MOST_LINKS = 4, MOST_HOLDERS = 3 };

/* A cause or a holder with less than this share is not worth a line. */
#define LEAST_SHARE 0.02

#define INDENT "\n                   "
#define NEXT_LINE "," INDENT

static double share(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

/* The heading */

static void print_goroutine_options(struct text *out, const struct story *story, uint64_t goroutine,
                                    const struct instance *instance)
{
    text_format(out, "--goroutine %" PRIu64 " --from %" PRIu64 "ns --until %" PRIu64 "ns", goroutine,
                instance->from - story->origin, instance->until - story->origin);
}

static void print_subject(struct text *out, const struct instance *instance, gotrace_text name)
{
    if (instance->kind == GOTRACE_SPAN_LIFE) {
        text_format(out, "Goroutine %" PRIu64 "%s", instance->goroutine, name.size ? " (" : "");
        text_escaped(out, name);
        text_string(out, name.size ? ")" : "");
    } else if (instance->kind == GOTRACE_SPAN_REGION) {
        text_string(out, "Region ");
        phrase_quoted(out, name);
        text_format(out, " on goroutine %" PRIu64, instance->goroutine);
    } else {
        text_format(out, "Task %" PRIu64 "%s", instance->task, name.size ? " " : "");
        if (name.size)
            phrase_quoted(out, name);
    }
}

/* NULL if it has both. */
static const char *missing_end(const struct instance *instance)
{
    return instance->flags & GOTRACE_SPAN_FLAG_ABANDONED      ? "was left open when its goroutine ended"
           : instance->flags & GOTRACE_SPAN_FLAG_OPEN         ? "has not ended when the trace does"
           : instance->flags & GOTRACE_SPAN_FLAG_BEGAN_BEFORE ? "began before the trace"
                                                              : NULL;
}

static void print_rank(struct text *out, const struct story *story, const struct instances *instances,
                       size_t rank)
{
    const struct ranking *ranking = &instances->chosen;
    if (ranking->seen < 2)
        return;
    if (rank == 0)
        text_string(out, "It is the slowest");
    else
        text_format(out, "It is number %zu", rank + 1);
    text_format(out, " of %s", show_count(ranking->seen).text);
    if (instances->are_alike)
        text_format(out, " with that name, which took %s on average.\n",
                    show_duration(ranking->total / ranking->seen).text);
    else
        text_format(out, " %ss.\n", kind_name(story->instance->kind));
}

static void print_longer(struct text *out, const struct story *story, const struct instance *longer)
{
    print_subject(out, longer, text_view(&longer->name));
    text_format(out, " %s, and lasts at least %s. To see it: ", missing_end(longer),
                show_duration(instance_length(longer)).text);
    if (longer->kind == GOTRACE_SPAN_TASK)
        text_format(out, "--task-id %" PRIu64, longer->task);
    else
        print_goroutine_options(out, story, longer->goroutine, longer);
    text_char(out, '\n');
}

static void print_heading(struct text *out, const struct story *story, const struct instances *instances,
                          size_t rank)
{
    const struct instance *instance = story->instance;
    const bool is_whole = !instance->is_clipped && !missing_end(instance);
    print_subject(out, instance, instance_name(story));
    text_format(out, " %s %s, from %s to %s.\n",
                !is_whole                             ? "is followed for"
                : instance->kind == GOTRACE_SPAN_LIFE ? "lived for"
                                                      : "took",
                show_duration(instance_length(instance)).text,
                show_duration(instance->from - story->origin).text,
                show_duration(instance->until - story->origin).text);
    if (!instance->is_clipped && missing_end(instance))
        text_format(out, "It %s.\n", missing_end(instance));
    print_rank(out, story, instances, rank);
    if (instances->has_longer && rank == 0)
        print_longer(out, story, &instances->longer);
    if (is_handed_over(story)) {
        text_format(out,
                    "Goroutine %" PRIu64 " began it and handed it on. This is the path of goroutine %" PRIu64
                    ", which ended it,\n"
                    "and may have done other work first. For the other's: ",
                    instance->beginner, instance->goroutine);
        print_goroutine_options(out, story, instance->beginner, instance);
        text_char(out, '\n');
    }
}

/* The causes */

static bool wait_alike(const struct visit *a, const struct visit *b)
{
    const gotrace_frame *one = a->wait ? place_of(a->wait->stack) : NULL;
    const gotrace_frame *other = b->wait ? place_of(b->wait->stack) : NULL;
    return one && other && one->line == other->line && one->function.data == other->function.data;
}

static void print_link(struct text *out, const struct path *path, const struct visit *visit)
{
    if (visit->wait) {
        phrase_wait(out, visit->wait);
        text_string(out, NEXT_LINE);
    } else if (visit->parent == 0) {
        text_string(out, "before ");
        phrase_goroutine(out, path->visits->track->node.id, path->visits->life->name);
        text_string(out, " was ");
    }
    phrase_waking(out, path, visit);
    text_string(out, NEXT_LINE "which was ");
}

/* From the instance's own wait to the goroutine of a visit. In a queue for one lock each goroutine waits for
 * the one before it, and that is told once. */
static void print_chain(struct text *out, const struct path *path, uint32_t last)
{
    uint32_t *links = NULL;
    size_t count = 0;
    for (uint32_t at = last; at != 0; at = path->visits[at].parent) {
        if (count > 0 && wait_alike(&path->visits[at], &path->visits[links[count - 1]]))
            continue;
        links = room_for_one(links, count, sizeof *links);
        links[count++] = at;
    }
    for (size_t told = 0; told < count; told++) {
        if (told + 1 < MOST_LINKS || told + 1 == count)
            print_link(out, path, &path->visits[links[count - 1 - told]]);
        else if (told + 1 == MOST_LINKS)
            text_format(out, "held up, through %zu more goroutine%s, by one that was" INDENT,
                        count - MOST_LINKS, plural(count - MOST_LINKS));
    }
    free(links);
}

/* The innermost that the step's goroutine is in, halfway through it. */
static void print_region(struct text *out, const struct story *story, const struct step *step)
{
    const uint64_t time = step->from + (step->until - step->from) / 2;
    const struct past_span *region = NULL;
    for (const struct past_span *span = story->overlaps;
         span && span < story->overlaps + story->overlap_count; span++)
        if (span->kind == GOTRACE_SPAN_REGION && span->track == story->path.visits[step->visit].track &&
            span->from <= time && time < span->until)
            region = span;
    if (region && (step->visit || !gt_same_text(region->name, text_view(&story->instance->name)))) {
        text_string(out, ", in region ");
        phrase_quoted(out, region->name);
    }
}

static void print_holder(struct text *out, const struct holder *holder)
{
    if (holder->is_pause)
        text_string(out, "a pause of the whole program");
    else if (gt_text_is(holder->function, "runtime.gcBgMarkWorker"))
        text_string(out, "the garbage collector");
    else if (holder->function.size == 0)
        text_string(out, "goroutines of no known function");
    else
        text_escaped(out, holder->function);
}

static void print_holders(struct text *out, const struct story *story, const struct step *const *steps,
                          const struct cause *cause)
{
    struct holders holders = find_holders(story, steps, cause->step_count);
    const uint64_t capacity = MAX(cause->time * story->procs, holders.total);
    size_t told = 0;
    for (; told < MIN(holders.count, MOST_HOLDERS) && share(holders.all[told].time, capacity) >= LEAST_SHARE;
         told++) {
        text_string(out, told == 0 ? NEXT_LINE "while " : ", ");
        print_holder(out, &holders.all[told]);
        text_format(out, "%s %.0f%%", told == 0 ? " had" : "", 100 * share(holders.all[told].time, capacity));
        if (told == 0 && story->procs)
            text_format(out, " of the CPUs (GOMAXPROCS=%" PRIu64 ")", story->procs);
        else if (told == 0)
            text_string(out, " of the CPUs in use");
    }
    if (2 * holders.total < capacity)
        text_format(out, NEXT_LINE "although %.0f%% of the CPUs were idle, or held by system calls",
                    100 * (1 - share(holders.total, capacity)));
    free(holders.all);
}

static void print_cause(struct text *out, const struct story *story, const struct causes *causes,
                        const struct cause *cause)
{
    const struct step *example = &cause->example;
    text_format(out, "%11s %4.0f%%  ", show_duration(cause->time).text,
                100 * share(cause->time, instance_length(story->instance)));
    print_chain(out, &story->path, example->visit);
    phrase_step(out, &story->path, example);
    print_region(out, story, example);
    if (cause->step_count > 1)
        text_format(out, " (%s times)", show_count(cause->step_count).text);
    if (example->span && example->span->kind == GOTRACE_SPAN_RUNNABLE) {
        const struct step **steps = cause_steps(causes, cause, &story->path);
        print_holders(out, story, steps, cause);
        free((void *)steps);
    }
    text_char(out, '\n');
}

static void print_causes(struct text *out, const struct story *story)
{
    struct causes causes;
    causes_find(&causes, &story->path);
    const uint64_t length = instance_length(story->instance);
    uint64_t rest = length;
    size_t told = 0;
    text_char(out, '\n');
    for (; told < MIN(causes.count, MOST_CAUSES) &&
           (told == 0 || share(causes.all[told].time, length) >= LEAST_SHARE);
         told++) {
        print_cause(out, story, &causes, &causes.all[told]);
        rest -= causes.all[told].time;
    }
    if (told < causes.count)
        text_format(out, "%11s %4.0f%%  %s smaller cause%s\n", show_duration(rest).text,
                    100 * share(rest, length), show_count(causes.count - told).text,
                    plural(causes.count - told));
    causes_free(&causes);
}

void print_story_words(struct text *out, const struct story *story, const struct instances *instances,
                       size_t rank)
{
    print_heading(out, story, instances, rank);
    if (story->path.step_count == 0)
        return;
    print_causes(out, story);
    print_listing(out, story);
}
