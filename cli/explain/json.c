/* A story as one line of JSON. */
#include "commands/printer.h"
#include "commands/stack_cache.h"
#include "explain/story.h"
#include "timeline/following.h"

#include <stdlib.h>

static void print_number(struct text *out, const char *opening, uint64_t number)
{
    text_string(out, opening);
    text_number(out, number);
}

static void print_text(struct text *out, const char *key, gotrace_text text)
{
    text_char(out, ',');
    text_json_member(out, key, text);
}

/* Opens an object. */
static void print_interval(struct text *out, const struct story *story, uint64_t from, uint64_t until,
                           uint64_t goroutine)
{
    print_number(out, "{\"from\":", from - story->origin);
    print_number(out, ",\"until\":", until - story->origin);
    if (goroutine != GOTRACE_NONE)
        print_number(out, ",\"g\":", goroutine);
}

static void print_step(struct text *out, const struct story *story, const struct step *step,
                       struct stack_cache *stacks)
{
    const struct visit *visit = &story->path.visits[step->visit];
    print_interval(out, story, step->from, step->until, visit->track->node.id);
    print_text(out, "function", visit_function(visit, step->stack));
    print_text(out, "state", text_of_string(step->span ? kind_name(step->span->kind) : "absent"));
    if (step->span && step->span->kind == GOTRACE_SPAN_WAITING)
        print_text(out, "reason", step->span->name);
    if (step->is_in_assist)
        text_string(out, ",\"assist\":true");
    if (step->visit)
        print_number(out, ",\"for\":", story->path.visits[visit->parent].track->node.id);
    text_string(out, ",\"stack\":");
    if (step->stack->count > 0)
        stack_cache_print(stacks, out, step->stack);
    else
        text_string(out, "[]");
    text_char(out, '}');
}

static void print_path(struct text *out, const struct story *story)
{
    struct stack_cache stacks;
    stack_cache_init(&stacks, render_json_stack);
    text_string(out, ",\"path\":[");
    for (size_t i = 0; i < story->path.step_count && !out->failed; i++) {
        text_string(out, i ? "," : "");
        print_step(out, story, &story->path.steps[i], &stacks);
    }
    text_char(out, ']');
    stack_cache_free(&stacks);
}

static void print_holders(struct text *out, const struct story *story)
{
    const struct step **runnable = must_allocate(story->path.step_count + 1, sizeof(struct step *));
    size_t count = 0;
    for (size_t i = 0; i < story->path.step_count; i++)
        if (story->path.steps[i].span && story->path.steps[i].span->kind == GOTRACE_SPAN_RUNNABLE)
            runnable[count++] = &story->path.steps[i];
    struct holders holders = find_holders(story, runnable, count);
    text_string(out, ",\"cpu_holders\":[");
    for (size_t i = 0; i < holders.count; i++) {
        print_number(out, i ? ",{\"duration\":" : "{\"duration\":", holders.all[i].time);
        print_text(out, holders.all[i].is_pause ? "pause" : "function", holders.all[i].function);
        text_char(out, '}');
    }
    text_char(out, ']');
    free(holders.all);
    free((void *)runnable);
}

/* `name_key` is NULL for a kind with no name. */
static void print_overlaps(struct text *out, const struct story *story, uint32_t kind, const char *key,
                           const char *name_key)
{
    const char *comma = "";
    text_format(out, ",\"%s\":[", key);
    for (size_t i = 0; i < story->overlap_count; i++) {
        const struct past_span *span = &story->overlaps[i];
        if (span->kind != kind)
            continue;
        text_string(out, comma);
        print_interval(out, story, span->from, span->until, span->track->node.id);
        if (name_key)
            print_text(out, name_key, span->name);
        text_char(out, '}');
        comma = ",";
    }
    text_char(out, ']');
}

static void print_logs(struct text *out, const struct story *story)
{
    text_string(out, ",\"logs\":[");
    for (size_t i = 0; i < story->log_count; i++) {
        const struct past_log *log = story->logs[i];
        print_number(out, i ? ",{\"time\":" : "{\"time\":", log->time - story->origin);
        print_number(out, ",\"g\":", log->goroutine);
        print_number(out, ",\"task\":", log->task);
        print_text(out, "key", log->key);
        print_text(out, "value", log->value);
        text_char(out, '}');
    }
    text_char(out, ']');
}

void print_story_json(struct text *out, const struct story *story)
{
    const struct instance *instance = story->instance;
    print_interval(out, story, instance->from, instance->until, instance->goroutine);
    print_text(out, "kind", text_of_string(kind_name(instance->kind)));
    print_text(out, "name", instance_name(story));
    if (instance->task)
        print_number(out, ",\"task\":", instance->task);
    text_format(out, ",\"whole\":%s",
                instance->is_clipped || (instance->flags & PARTIAL_SPAN) ? "false" : "true");
    print_path(out, story);
    print_holders(out, story);
    print_overlaps(out, story, GOTRACE_SPAN_REGION, "regions", "name");
    print_overlaps(out, story, GOTRACE_SPAN_PAUSE, "pauses", "reason");
    print_overlaps(out, story, GOTRACE_SPAN_ASSIST, "assists", NULL);
    print_logs(out, story);
    text_string(out, "}\n");
}
