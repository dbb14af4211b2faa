/* Each corner of the generator shows in some traces, and in none that avoid it. */
#include "synth.h"

enum { SEEDS = 60, MOST_THINGS = 4096 };

#define HUGE_ID (UINT64_C(1) << 48)
#define SECOND UINT64_C(1000000000)

/* A goroutine, a task or a proc. */
struct thing {
    uint64_t id;
    long regions;
    bool has_begun, has_ended, has_just_started, is_worker, is_busy, is_stuck;
};

struct things {
    struct thing items[MOST_THINGS];
    size_t count;
};

struct story {
    uint64_t corners;
    struct things goroutines, tasks, procs;
    gotrace_event previous;
    uint64_t gomaxprocs;
    bool is_paused, is_past_first_generation;
};

static struct thing *thing_of(struct things *things, uint64_t id)
{
    for (size_t i = 0; i < things->count; i++)
        if (things->items[i].id == id)
            return &things->items[i];
    assert_true(things->count < MOST_THINGS);
    things->items[things->count] = (struct thing){.id = id};
    return &things->items[things->count++];
}

static void note(struct story *story, const char *name, bool is_seen)
{
    if (is_seen)
        story->corners |= gotrace_corner_find(name)->bit;
}

static uint64_t number_or(const gotrace_event *event, gotrace_field field, uint64_t otherwise)
{
    gotrace_event_number(event, field, &otherwise);
    return otherwise;
}

static bool is_huge(uint64_t id)
{
    return id >= HUGE_ID && id != GOTRACE_NONE;
}

static void note_values(struct story *story, const gotrace_event *event)
{
    gotrace_stack stack;
    gotrace_text text;
    /* The writer repeats statuses, and supplies GOMAXPROCS in the end, with no stack of their own. */
    bool may_be_added = event->type == GOTRACE_EV_GO_STATUS_STACK || story->gomaxprocs == 0;
    if (!may_be_added && gotrace_event_stack(event, GOTRACE_FIELD_STACK, &stack)) {
        note(story, "empty-stacks", stack.count == 0);
        note(story, "deep-stacks", stack.count == 128);
    }
    if (gotrace_event_text(event, GOTRACE_FIELD_NAME, &text)) {
        note(story, "empty-texts", text.size == 0);
        note(story, "long-texts", text.size > 20);
        note(story, "binary-texts", text.size > 0 && memchr(text.data, 0xff, text.size));
        note(story, "markup-texts", text.size == 12 && memcmp(text.data, "<b>", 3) == 0);
    }
    note(story, "huge-thread-ids", is_huge(event->thread));
    note(story, "huge-proc-ids", is_huge(event->proc));
    note(story, "huge-goroutine-ids", is_huge(event->goroutine));
    note(story, "huge-task-ids", is_huge(number_or(event, GOTRACE_FIELD_TASK, 0)));
    note(story, "huge-numbers", number_or(event, GOTRACE_FIELD_BYTES, 0) > UINT32_MAX);
    note(story, "tied-times",
         event->type == GOTRACE_EV_HEAP_ALLOC && event->time == story->previous.time &&
             story->previous.type == GOTRACE_EV_USER_LOG);
    note(story, "long-gaps", story->previous.time && event->time > story->previous.time + SECOND);
    note(story, "late-clock", !story->previous.time && event->time > 2 * SECOND);
}

static bool is_for_ever(const gotrace_event *event)
{
    gotrace_text reason;
    return gotrace_event_text(event, GOTRACE_FIELD_REASON, &reason) && reason.size == 7 &&
           memcmp(reason.data, "forever", 7) == 0;
}

static void note_scheduling(struct story *story, const gotrace_event *event, struct thing *actor)
{
    struct thing *target = thing_of(&story->goroutines, number_or(event, GOTRACE_FIELD_TARGET, GOTRACE_NONE));
    uint64_t victim = number_or(event, GOTRACE_FIELD_THREAD, GOTRACE_NONE);
    switch (event->type) {
    case GOTRACE_EV_PROC_STEAL:
        note(story,
             victim == GOTRACE_NONE    ? "abandoned-procs"
             : victim == event->thread ? "self-steals"
                                       : "stolen-procs",
             true);
        break;
    case GOTRACE_EV_GO_CREATE_SYSCALL:
        note(story, "callbacks", true);
        note(story, "reused-goroutine-ids", target->has_ended);
        break;
    case GOTRACE_EV_GO_DESTROY_SYSCALL:
    case GOTRACE_EV_GO_SWITCH_DESTROY:
    case GOTRACE_EV_GO_DESTROY:
        note(story, "callbacks", event->type == GOTRACE_EV_GO_DESTROY_SYSCALL);
        note(story, "coroutines", event->type == GOTRACE_EV_GO_SWITCH_DESTROY);
        note(story, "unended-regions", actor->regions > 0);
        *actor = (struct thing){.id = actor->id, .has_ended = true};
        break;
    case GOTRACE_EV_GO_SWITCH:
    case GOTRACE_EV_GO_CREATE_BLOCKED:
        note(story, "coroutines", true);
        break;
    case GOTRACE_EV_GO_BLOCK:
        actor->is_stuck = is_for_ever(event);
        break;
    case GOTRACE_EV_GO_UNBLOCK:
        note(story, "threadless-wakeups", event->thread == GOTRACE_NONE);
        note(story, "odd-reasons", target->is_stuck);
        break;
    case GOTRACE_EV_GO_STATUS:
    case GOTRACE_EV_GO_STATUS_STACK:
        note(story, "syscalls-at-start",
             !story->is_past_first_generation &&
                 number_of(event, GOTRACE_FIELD_STATUS) == GOTRACE_GOROUTINE_SYSCALL);
        break;
    case GOTRACE_EV_PROCS_CHANGE:
        story->gomaxprocs = number_of(event, GOTRACE_FIELD_PROCS);
        break;
    case GOTRACE_EV_GO_START:
        target->has_just_started = true;
        note(story, "no-gomaxprocs", story->gomaxprocs == 0);
        note(story, "low-gomaxprocs",
             story->gomaxprocs && event->proc >= story->gomaxprocs && !is_huge(event->proc));
        note(story, "busy-pauses", story->is_paused);
        note(story, "busy-sweeps", thing_of(&story->procs, event->proc)->is_busy);
        break;
    default:
        break;
    }
}

static void note_collector(struct story *story, const gotrace_event *event, struct thing *actor)
{
    unsigned type = event->type;
    if (story->previous.type == GOTRACE_EV_END_OF_GENERATION)
        note(story, story->is_paused ? "pauses-across-generations" : "short-generations", true);
    note(story, "gc-at-start", type == GOTRACE_EV_GC_ACTIVE && !story->is_past_first_generation);
    note(story, "stray-labels", type == GOTRACE_EV_GO_LABEL && !actor->has_just_started);
    note(story, "workers-in-syscalls", type == GOTRACE_EV_GO_SYSCALL_BEGIN && actor->is_worker);
    note(story, "assists-in-syscalls", type == GOTRACE_EV_GO_SYSCALL_BEGIN && actor->is_busy);
    actor->is_worker |= type == GOTRACE_EV_GO_LABEL;
    actor->has_just_started &= type == GOTRACE_EV_GC_ACTIVE; /* The writer may owe the generation one. */
    if (type == GOTRACE_EV_GC_MARK_ASSIST_BEGIN || type == GOTRACE_EV_GC_MARK_ASSIST_END)
        actor->is_busy = type == GOTRACE_EV_GC_MARK_ASSIST_BEGIN;
    if (type == GOTRACE_EV_GC_SWEEP_BEGIN || type == GOTRACE_EV_GC_SWEEP_END)
        thing_of(&story->procs, event->proc)->is_busy = type == GOTRACE_EV_GC_SWEEP_BEGIN;
    if (type == GOTRACE_EV_STW_BEGIN || type == GOTRACE_EV_STW_END)
        story->is_paused = type == GOTRACE_EV_STW_BEGIN;
    story->is_past_first_generation |= type == GOTRACE_EV_END_OF_GENERATION;
}

static void note_annotation(struct story *story, const gotrace_event *event, struct thing *actor)
{
    struct thing *task = thing_of(&story->tasks, number_or(event, GOTRACE_FIELD_TASK, 0));
    task->has_begun |= event->type == GOTRACE_EV_USER_TASK_BEGIN;
    task->has_ended |= event->type == GOTRACE_EV_USER_TASK_END;
    note(story, "unknown-tasks", task->id != 0 && !task->has_begun);
    actor->regions += event->type == GOTRACE_EV_USER_REGION_BEGIN;
    if (event->type == GOTRACE_EV_USER_REGION_END) {
        note(story, "regions-at-start", actor->regions == 0);
        note(story, "tasks-end-early", task->has_ended);
        actor->regions -= actor->regions > 0;
    }
}

static void note_events(struct story *story, struct bytes trace)
{
    gotrace_reader *reader = strict_reader(trace);
    for (gotrace_event event; gotrace_reader_next(reader, &event) == GOTRACE_OK; story->previous = event) {
        struct thing *actor = thing_of(&story->goroutines, event.goroutine);
        note_values(story, &event);
        note_collector(story, &event, actor);
        note_annotation(story, &event, actor);
        note_scheduling(story, &event, actor);
    }
    assert_string_equal(gotrace_reader_error(reader)->message, "");
    gotrace_reader_destroy(reader);
}

static void note_v1_records(struct story *story, struct bytes trace)
{
    struct records records = decode_all(trace);
    size_t gomaxprocs = 0;
    for (const gotrace_event *record = records.items; record < records.items + records.count; record++) {
        note(story, "late-syscall-exits",
             record->type == GOTRACE_EV_GO_SYSCALL_END_BLOCKED &&
                 number_of(record, GOTRACE_FIELD_TICKS) != 0);
        note(story, "futile-wakeups", record->type == GOTRACE_EV_FUTILE_WAKEUP);
        note(story, "timer-goroutines", record->type == GOTRACE_EV_TIMER_GOROUTINE);
        note(story, "local-events", strstr(record->schema->wire_name, "Local"));
        note(story, "padded-stacks", record->flags & GOTRACE_PADDED);
        gomaxprocs += record->type == GOTRACE_EV_PROCS_CHANGE;
    }
    note(story, "gomaxprocs-once", gomaxprocs == 1);
    free(records.items);
    assert_true(is_valid(trace));
}

static uint64_t corners_seen(unsigned version, uint64_t avoid)
{
    static struct story story;
    uint64_t corners = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct bytes trace = generated_without(avoid, version, seed, 500);
        memset(&story, 0, sizeof story);
        (version < 22 ? note_v1_records : note_events)(&story, trace);
        corners |= story.corners;
        free(trace.data);
    }
    return corners;
}

static unsigned format_for(const gotrace_corner *corner)
{
    return corner->last_version == UINT32_MAX ? 26 : 19;
}

static void each_shows_unless_it_is_avoided(void **state)
{
    (void)state;
    const uint64_t shown = corners_seen(26, 0) | corners_seen(19, 0);
    const gotrace_corner *corner;
    for (size_t i = 0; (corner = gotrace_corner_at(i)); i++) {
        assert_ptr_equal(gotrace_corner_find(corner->name), corner);
        /* A trace does not say when a thread exits; the next test counts them. */
        if (!(shown & corner->bit) && strcmp(corner->name, "reused-thread-ids") != 0)
            fail_msg("no trace has %s", corner->name);
        if (corners_seen(format_for(corner), corner->bit) & corner->bit)
            fail_msg("%s cannot be avoided", corner->name);
    }
    assert_int_equal(corners_seen(26, GOTRACE_ALL_CORNERS) | corners_seen(19, GOTRACE_ALL_CORNERS), 0);
    assert_null(gotrace_corner_find("all"));
    assert_null(gotrace_corner_find(NULL));
}

static size_t count_threads(uint64_t avoid, uint64_t seed)
{
    static struct things threads;
    struct bytes trace = generated_without(avoid, 26, seed, 0);
    gotrace_reader *reader = strict_reader(trace);
    threads.count = 0;
    for (gotrace_event event; gotrace_reader_next(reader, &event) == GOTRACE_OK;)
        thing_of(&threads, event.thread);
    gotrace_reader_destroy(reader);
    free(trace.data);
    return threads.count;
}

static void reused_thread_ids_make_fewer_threads(void **state)
{
    (void)state;
    size_t with = 0;
    size_t without = 0;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        with += count_threads(0, seed);
        without += count_threads(gotrace_corner_find("reused-thread-ids")->bit, seed);
    }
    assert_true(with < without);
}

static uint64_t digest_of_types(uint64_t avoid, uint64_t seed)
{
    struct bytes trace = generated_without(avoid | gotrace_corner_find("tied-times")->bit |
                                               gotrace_corner_find("short-generations")->bit |
                                               gotrace_corner_find("pauses-across-generations")->bit,
                                           26, seed, 300);
    gotrace_reader *reader = strict_reader(trace);
    uint64_t digest = 0;
    for (gotrace_event event; gotrace_reader_next(reader, &event) == GOTRACE_OK;)
        digest = digest * 31 + event.type;
    gotrace_reader_destroy(reader);
    free(trace.data);
    return digest;
}

static void corners_of_values_leave_the_story_as_it_is(void **state)
{
    (void)state;
    uint64_t values = 0;
    const gotrace_corner *corner;
    for (size_t i = 0; (corner = gotrace_corner_at(i)); i++)
        if (strstr(corner->name, "huge-") || strstr(corner->name, "-texts") ||
            strstr(corner->name, "-stacks"))
            values |= corner->bit;
    for (uint64_t seed = 1; seed <= 20; seed++)
        assert_int_equal(digest_of_types(values, seed), digest_of_types(0, seed));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_shows_unless_it_is_avoided),
        cmocka_unit_test(reused_thread_ids_make_fewer_threads),
        cmocka_unit_test(corners_of_values_leave_the_story_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
