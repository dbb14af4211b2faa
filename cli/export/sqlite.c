/* Spans and logs as the rows of schema.sql. */
#include "core/pipeline.h"
#include "core/thread.h"
#include "export/database.h"
#include "export/extract.h"
#include "export/formats.h"
#include "timeline/following.h"
#include "timeline/place.h"
#include "timeline/wait_reason.h"

#include <stdio.h>

struct row_id {
    gt_node node;
    uint64_t id;
};

/* One thread gathers rows while the other inserts its own. */
enum { JOBS = 2 };

struct job {
    struct batch batch;
    struct own_memory own;
    gt_arena texts; /* Of the batch. */
};

struct writing {
    struct database *database;
    struct own_memory own;
    gt_map stacks; /* By digest. */
    uint64_t files, lives;
    struct job jobs[JOBS];
    struct job *job; /* The one that gathers. */
    bool cannot_write;

    /* For the file at hand. */
    struct extract extract;
    struct following following;
    gt_map goroutines; /* Those that are alive, by Go's id. */
    uint64_t end;
    bool is_over, has_failed;
};

static struct row_id *find_row_id(struct writing *writing, gt_map *map, uint64_t key)
{
    return must_have(gt_map_find_or_put(&writing->own.memory, map, key, sizeof(struct row_id)));
}

/* For a text that the timeline does not hold. */
static gotrace_text keep_text(struct writing *writing, gotrace_text text)
{
    if (text.size > 0)
        text.data =
            must_have(gt_arena_copy(&writing->job->own.memory, &writing->job->texts, text.data, text.size));
    return text;
}

static void add_stack(struct writing *writing, uint64_t id, const gotrace_stack *stack)
{
    const gotrace_frame *place = place_of(stack);
    for (const gotrace_frame *frame = stack->frames; frame < stack->frames + stack->count; frame++) {
        const struct value function = text_unless_empty(keep_text(writing, frame->function));
        const struct value path = text_unless_empty(keep_text(writing, frame->file));
        BATCH_ADD(&writing->job->batch, FRAMES, integer(id), integer((uint64_t)(frame - stack->frames)),
                  function, path, integer(frame->line), integer(frame->pc));
        if (frame == place)
            BATCH_ADD(&writing->job->batch, STACKS, integer(id), function, path, integer(frame->line));
    }
}

static struct value stack_value(struct writing *writing, const gotrace_stack *stack)
{
    if (stack->count == 0)
        return (struct value){0};
    struct row_id *row = find_row_id(writing, &writing->stacks, stack->digest);
    if (row->id == 0)
        add_stack(writing, row->id = writing->stacks.count, stack);
    return integer(row->id);
}

/* The goroutine gets its row when its life closes. */
static struct value goroutine_value(struct writing *writing, uint64_t goroutine)
{
    struct row_id *row = find_row_id(writing, &writing->goroutines, goroutine);
    row->id = row->id ? row->id : ++writing->lives;
    return integer(row->id);
}

/* For what may outlast its goroutine, or come from one that has ended. */
static struct value live_goroutine_value(struct writing *writing, uint64_t goroutine)
{
    const bool is_alive = gt_map_find(&writing->goroutines, goroutine) ||
                          gotrace_timeline_state(writing->following.timeline, goroutine, &(gotrace_span){0});
    return is_alive ? goroutine_value(writing, goroutine) : (struct value){0};
}

static void add_life(struct writing *writing, const gotrace_span *span, struct range time)
{
    const struct period period = extract_period(&writing->extract);
    BATCH_ADD(&writing->job->batch, GOROUTINES, goroutine_value(writing, span->goroutine),
              integer(writing->files), integer(span->goroutine), text_unless_empty(span->function),
              integer(time.from), integer(time.until - time.from), integer(begins_within(period, span)),
              integer(ends_within(period, span)), integer_unless(span->cause, GOTRACE_NONE),
              stack_value(writing, span->cause_stack));
    gt_map_remove(&writing->goroutines, gt_map_find(&writing->goroutines, span->goroutine));
}

static void add_task(struct writing *writing, const gotrace_span *span, struct range time)
{
    const struct value name =
        span->flags & GOTRACE_SPAN_FLAG_BEGAN_BEFORE ? (struct value){0} : text_value(span->name);
    BATCH_ADD(&writing->job->batch, TASKS, integer(writing->files), integer(span->task),
              integer_unless(span->parent, 0), name, integer(time.from), integer(time.until - time.from),
              integer(lies_within(extract_period(&writing->extract), span)),
              integer_unless(span->goroutine, GOTRACE_NONE), integer_unless(span->cause, GOTRACE_NONE),
              stack_value(writing, span->stack));
}

static void add_region(struct writing *writing, const gotrace_span *span, struct range time)
{
    BATCH_ADD(&writing->job->batch, REGIONS, integer(writing->files),
              goroutine_value(writing, span->goroutine), integer_unless(span->task, 0),
              text_value(span->name), integer(time.from), integer(time.until - time.from),
              integer(lies_within(extract_period(&writing->extract), span)),
              stack_value(writing, span->stack));
}

static void add_span(struct writing *writing, const gotrace_span *span, struct range time)
{
    const bool has_waker = span->kind & (GOTRACE_SPAN_WAITING | GOTRACE_SPAN_RUNNABLE);
    const struct value none = {0};
    const struct value goroutine = span->kind == GOTRACE_SPAN_GC ? none
                                   : span->kind == GOTRACE_SPAN_SWEEP
                                       ? live_goroutine_value(writing, span->goroutine)
                                       : goroutine_value(writing, span->goroutine);
    BATCH_ADD(&writing->job->batch, SPANS, integer(writing->files), goroutine,
              text_value(text_of_string(kind_name(span->kind))), text_unless_empty(name_or_guess(span)),
              integer(time.from), integer(time.until - time.from), integer_unless(span->proc, GOTRACE_NONE),
              integer_unless(span->task, 0), stack_value(writing, span->stack),
              has_waker ? integer_unless(span->cause, GOTRACE_NONE) : none,
              has_waker ? stack_value(writing, span->cause_stack) : none);
}

static void add_spans(void *context, const gotrace_span *spans, size_t count)
{
    struct writing *writing = context;
    const struct period period = extract_period(&writing->extract);
    for (const gotrace_span *span = spans; span < spans + count; span++) {
        if (!overlaps(period, span))
            continue;
        const struct range time = extract_time(&writing->extract, span);
        if (span->kind == GOTRACE_SPAN_LIFE)
            add_life(writing, span, time);
        else if (span->kind == GOTRACE_SPAN_TASK)
            add_task(writing, span, time);
        else if (span->kind == GOTRACE_SPAN_REGION)
            add_region(writing, span, time);
        else
            add_span(writing, span, time);
    }
}

static void add_log(struct writing *writing, const gotrace_event *event, uint64_t time)
{
    uint64_t task = 0;
    (void)gotrace_event_number(event, GOTRACE_FIELD_TASK, &task);
    BATCH_ADD(&writing->job->batch, LOGS, integer(writing->files),
              live_goroutine_value(writing, event->goroutine), integer_unless(task, 0), integer(time),
              text_value(keep_text(writing, event->resolved->texts[0])),
              text_value(keep_text(writing, event->resolved->texts[1])),
              stack_value(writing, &event->resolved->stacks[0]));
}

static bool insert_rows(struct writing *writing, struct job *job)
{
    writing->cannot_write = !database_insert(writing->database, &job->batch);
    gt_arena_rewind(&job->texts);
    return !writing->cannot_write;
}

/* Those that are open at the end may be many. */
static void add_last_spans(void *context, const gotrace_span *spans, size_t count)
{
    struct writing *writing = context;
    add_spans(writing, spans, count);
    insert_rows(writing, writing->job);
}

/* The timeline is fed up to each log, so that it knows the log's goroutine. */
static void add_events(struct writing *writing, const gotrace_event *events, size_t count)
{
    const struct range range = writing->extract.range;
    size_t fed = 0;
    for (size_t i = 0; i < count && !writing->has_failed; i++) {
        const uint64_t time = events[i].time - writing->extract.reading->origin;
        const bool is_log = events[i].type == GOTRACE_EV_USER_LOG && time >= range.from && time < range.until;
        if (!is_log && i + 1 < count)
            continue;
        writing->has_failed = !following_feed(&writing->following, events + fed, i + 1 - fed);
        fed = i + 1;
        writing->end = time;
        if (is_log)
            add_log(writing, &events[i], time);
    }
}

static bool take_block(void *context, const struct block *block)
{
    struct writing *writing = context;
    if (!block_await_turn(block) || writing->is_over)
        return false;
    writing->job = &writing->jobs[block->job];
    add_events(writing, block->events, block->count);
    writing->is_over = writing->has_failed || !extract_follow(&writing->extract, block->events, block->count);
    block_end_turn(block);
    (void)block_await_turn(block);
    return insert_rows(writing, &writing->jobs[block->job]);
}

static void add_file(struct writing *writing, const struct reading *reading, const char *path)
{
    const struct range range = writing->extract.range;
    const uint64_t end = MIN(writing->end, range.until);
    const gotrace_error *error = gotrace_reader_error(reading->reader);
    const char *fault = error->status != GOTRACE_OK ? error->message : input_damage(reading->input);
    char format[16];
    (void)snprintf(format, sizeof format, "1.%u", reading->format->version);
    BATCH_ADD(&writing->job->batch, FILES, integer(writing->files), text_value(text_of_string(path)),
              text_value(text_of_string(format)), integer(MIN(range.from, end)),
              integer(end - MIN(range.from, end)), text_unless_empty(text_of_string(fault ? fault : "")));
    insert_rows(writing, writing->job);
}

/* Returns an exit_status. */
static int export_file(struct writing *writing, const struct call *call, const struct selector *selector)
{
    struct reading reading;
    if (!reading_open(&reading, call, GOTRACE_MODE_LENIENT))
        return EXIT_FAILED;
    if (!reading_find_origin(&reading))
        return reading_close(&reading, false);
    writing->files++;
    writing->is_over = false;
    writing->has_failed = !extract_find(&writing->extract, call, &reading, selector) ||
                          !following_open(&writing->following, &reading, 0, add_spans, writing);
    if (!writing->has_failed)
        pipeline_run(&reading, UINT64_MAX, MIN(job_count(call), JOBS), take_block, writing);
    writing->following.take = add_last_spans;
    writing->has_failed =
        writing->has_failed || writing->cannot_write || !following_finish(&writing->following);
    const bool has_rows = !writing->has_failed && reading_has_reached(&reading, writing->extract.range.from);
    if (has_rows)
        add_file(writing, &reading, call->operand);
    else
        writing->files--;
    reading.is_abandoned = writing->has_failed |= writing->cannot_write;
    gt_map_clear(&writing->goroutines);
    following_close(&writing->following);
    extract_free(&writing->extract);
    return worse_status(reading_close(&reading, has_rows), has_rows ? EXIT_DONE : EXIT_FAILED);
}

int export_sqlite(const struct call *call, const struct selector *selector, struct output *output)
{
    const char *path = output_temporary_path(output);
    if (!path)
        return output_close(
            output, usage_error(call, "a database must be a plain file: not compressed, a pipe or a device"));
    struct writing writing = {.database = database_open(path, option_output(call))};
    if (!writing.database)
        return output_close(output, EXIT_FAILED);
    own_memory_init(&writing.own);
    for (size_t i = 0; i < JOBS; i++)
        own_memory_init(&writing.jobs[i].own);
    int status = EXIT_DONE;
    struct call one = *call;
    for (size_t i = 0; i < call->operand_count && !writing.has_failed; i++) {
        one.operand = call->operands[i];
        status = worse_status(status, export_file(&writing, &one, selector));
    }
    const bool is_wanted = writing.files > 0 && !writing.has_failed;
    const bool is_whole = database_close(writing.database, is_wanted) && is_wanted;
    gt_memory_end(writing.own.memory);
    for (size_t i = 0; i < JOBS; i++) {
        batch_free(&writing.jobs[i].batch);
        gt_memory_end(writing.jobs[i].own.memory);
    }
    return worse_status(status, output_close(output, is_whole ? EXIT_DONE : EXIT_FAILED));
}
