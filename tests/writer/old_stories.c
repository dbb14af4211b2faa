/* Real and generated traces to each v1 format and back. Each goroutine's story is as it was, but for what
 * docs/formats.md lists under "From v2 to v1"; expect() below is that table. */
#include "writer/writing.h"

#include <gotrace/synth.h>

#include <inttypes.h>
#include <stdio.h>

#define FIRST_NEW_ID UINT64_C(2000000000)
#define ANYONE 0
#define SLOTS 8192

static const unsigned old_formats[] = {5, 7, 8, 9, 10, 11, 19, 21};

struct goroutine {
    uint64_t id, id_in_file;
    size_t regions;
    bool is_known, has_ended, blocks_forever, runs, in_first_call, assists;
    bool is_callback;      /* When it leaves its call depends on the thread's next callback. */
    bool has_early_assist; /* It is begun later, with no stack. */
};

/* Something that happened to a goroutine. */
struct fact {
    const struct goroutine *goroutine;
    uint64_t id, by;
    size_t index;
    unsigned type;
    gotrace_text reason;
    const gotrace_event *event;
    bool is_spelled_out; /* It has only the event's time. */
};

struct stories {
    const gotrace_format *format;
    struct goroutine goroutines[SLOTS];
    size_t goroutine_count;
    uint64_t next_id;
    struct fact *facts;
    size_t count;
};

static gotrace_text text_of(const char *text)
{
    return (gotrace_text){text, strlen(text)};
}

static bool same_text(gotrace_text a, gotrace_text b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static struct goroutine *goroutine_of(struct stories *stories, uint64_t id)
{
    size_t slot = (size_t)(id % SLOTS);
    while (stories->goroutines[slot].id && stories->goroutines[slot].id != id)
        slot = (slot + 1) % SLOTS;
    struct goroutine *goroutine = &stories->goroutines[slot];
    if (!goroutine->id) {
        assert_true(++stories->goroutine_count < SLOTS);
        goroutine->id = goroutine->id_in_file = id;
    }
    return goroutine;
}

static struct fact *tell(struct stories *stories, struct goroutine *goroutine, unsigned type,
                         const gotrace_event *event)
{
    struct fact *fact = &stories->facts[stories->count];
    *fact = (struct fact){goroutine,
                          goroutine->id_in_file,
                          ANYONE,
                          stories->count++,
                          type,
                          .event = event,
                          .is_spelled_out = type != event->type};
    if (type == GOTRACE_EV_GO_STOP || type == GOTRACE_EV_GO_BLOCK)
        fact->reason = fact->is_spelled_out ? text_of("") : event->resolved->texts[0];
    if (type == GOTRACE_EV_GO_START)
        goroutine->runs = true;
    else if (type == GOTRACE_EV_GO_STOP || type == GOTRACE_EV_GO_BLOCK || type == GOTRACE_EV_GO_SYSCALL_BEGIN)
        goroutine->runs = false;
    return fact;
}

static uint64_t target_of(const gotrace_event *event)
{
    uint64_t id = GOTRACE_NONE;
    gotrace_event_number(event, GOTRACE_FIELD_TARGET, &id);
    return id;
}

/* Tells the events that a v1 format has a record for. */
static void tell_plainly(struct stories *stories, const gotrace_event *event)
{
    struct goroutine *actor = goroutine_of(stories, event->goroutine);
    switch (event->type) {
    case GOTRACE_EV_GO_CREATE:
    case GOTRACE_EV_GO_CREATE_BLOCKED:
    case GOTRACE_EV_GO_UNBLOCK:
        tell(stories, goroutine_of(stories, target_of(event)), event->type, event)->by =
            actor->runs && event->proc != GOTRACE_NONE ? actor->id_in_file : ANYONE;
        break;
    case GOTRACE_EV_GO_START:
        tell(stories, goroutine_of(stories, target_of(event)), event->type, event);
        break;
    case GOTRACE_EV_GO_SYSCALL_END:
        actor->runs = true;
        break;
    case GOTRACE_EV_GO_STOP:
    case GOTRACE_EV_GO_BLOCK:
    case GOTRACE_EV_GO_DESTROY:
    case GOTRACE_EV_GO_SYSCALL_BEGIN:
    case GOTRACE_EV_GO_SYSCALL_END_BLOCKED:
    case GOTRACE_EV_GC_MARK_ASSIST_BEGIN:
    case GOTRACE_EV_GC_MARK_ASSIST_END:
    case GOTRACE_EV_USER_TASK_BEGIN:
    case GOTRACE_EV_USER_TASK_END:
    case GOTRACE_EV_USER_REGION_BEGIN:
    case GOTRACE_EV_USER_REGION_END:
    case GOTRACE_EV_USER_LOG:
        if (gotrace_format_schema(stories->format, event->type))
            tell(stories, actor, event->type, event);
        break;
    default:
        break;
    }
}

static gotrace_text nearest_reason(const struct stories *stories, const struct fact *fact)
{
    static const char *const blocks[] = {"forever", "sleep", "chan send",         "chan receive",
                                         "select",  "sync",  "sync.(*Cond).Wait", "network"};
    if (fact->type == GOTRACE_EV_GO_STOP)
        return text_of(same_text(fact->reason, text_of("preempted")) ? "preempted" : "runtime.Gosched");
    bool is_kept =
        stories->format->version >= 8 && same_text(fact->reason, text_of("GC mark assist wait for work"));
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        is_kept |= same_text(fact->reason, text_of(blocks[i]));
    return is_kept ? fact->reason : text_of("unspecified");
}

/* An id is used once, and Go takes a goroutine that blocks forever to have ended. */
static void expect_id(struct stories *stories, const gotrace_event *event, struct goroutine *target)
{
    bool creates = event->type == GOTRACE_EV_GO_CREATE || event->type == GOTRACE_EV_GO_CREATE_BLOCKED ||
                   event->type == GOTRACE_EV_GO_CREATE_SYSCALL;
    bool wakes = event->type == GOTRACE_EV_GO_UNBLOCK || event->type == GOTRACE_EV_GO_SWITCH ||
                 event->type == GOTRACE_EV_GO_SWITCH_DESTROY;
    if ((creates && target->has_ended) || (wakes && target->blocks_forever)) {
        target->id_in_file = stories->next_id++;
        target->has_ended = target->blocks_forever = false;
        target->has_early_assist |= target->assists;
        if (wakes)
            tell(stories, target, GOTRACE_EV_GO_CREATE_BLOCKED, event);
    }
    if (creates) {
        target->is_known = true;
        target->regions = 0;
        target->runs = target->assists = target->in_first_call = false;
    }
}

static void expect_status(struct stories *stories, const gotrace_event *event, struct goroutine *target)
{
    uint64_t status = 0;
    gotrace_event_number(event, GOTRACE_FIELD_STATUS, &status);
    if (target->is_known)
        return;
    target->is_known = true;
    target->in_first_call = status == GOTRACE_GOROUTINE_SYSCALL;
    if (status == GOTRACE_GOROUTINE_RUNNING)
        tell(stories, target, GOTRACE_EV_GO_START, event);
}

static void expect_switch(struct stories *stories, const gotrace_event *event, struct goroutine *actor,
                          struct goroutine *target)
{
    actor->has_ended = event->type == GOTRACE_EV_GO_SWITCH_DESTROY;
    tell(stories, target, GOTRACE_EV_GO_UNBLOCK, event)->by = actor->id_in_file;
    tell(stories, actor, actor->has_ended ? GOTRACE_EV_GO_DESTROY : GOTRACE_EV_GO_BLOCK, event);
    tell(stories, target, GOTRACE_EV_GO_START, event);
}

static void expect(struct stories *stories, const gotrace_event *event)
{
    struct goroutine *actor = goroutine_of(stories, event->goroutine);
    struct goroutine *target = goroutine_of(stories, target_of(event));
    expect_id(stories, event, target);
    switch (event->type) {
    case GOTRACE_EV_GO_STATUS:
    case GOTRACE_EV_GO_STATUS_STACK:
        expect_status(stories, event, target);
        break;
    case GOTRACE_EV_GO_SWITCH:
    case GOTRACE_EV_GO_SWITCH_DESTROY:
        expect_switch(stories, event, actor, target);
        break;
    case GOTRACE_EV_PROC_STOP:
    case GOTRACE_EV_PROC_START:
        if (actor->runs)
            tell(stories, actor,
                 event->type == GOTRACE_EV_PROC_STOP ? GOTRACE_EV_GO_STOP : GOTRACE_EV_GO_START, event);
        actor->runs |= stories->count && stories->facts[stories->count - 1].event == event;
        break;
    case GOTRACE_EV_GO_SYSCALL_END:
        if (actor->in_first_call) {
            tell(stories, actor, GOTRACE_EV_GO_SYSCALL_END_BLOCKED, event);
            tell(stories, actor, GOTRACE_EV_GO_START, event);
        }
        actor->in_first_call = false;
        break;
    case GOTRACE_EV_GO_SYSCALL_END_BLOCKED:
        actor->in_first_call = false;
        break;
    case GOTRACE_EV_GO_DESTROY_SYSCALL:
        actor->is_callback = true;
        actor->has_ended = actor->regions > 0;
        break;
    case GOTRACE_EV_GO_DESTROY:
        actor->has_ended = true;
        break;
    case GOTRACE_EV_GO_BLOCK:
        actor->blocks_forever = same_text(event->resolved->texts[0], text_of("forever"));
        break;
    case GOTRACE_EV_USER_REGION_BEGIN:
        actor->regions++;
        break;
    case GOTRACE_EV_USER_REGION_END:
        actor->regions -= actor->regions > 0;
        break;
    case GOTRACE_EV_GC_MARK_ASSIST_BEGIN:
    case GOTRACE_EV_GC_MARK_ASSIST_END:
        actor->assists = event->type == GOTRACE_EV_GC_MARK_ASSIST_BEGIN;
        break;
    case GOTRACE_EV_GC_MARK_ASSIST_ACTIVE:
        target->has_early_assist |= !target->assists;
        target->assists = true;
        break;
    default:
        break;
    }
    tell_plainly(stories, event);
}

static int by_goroutine(const void *first, const void *second)
{
    const struct fact *a = first;
    const struct fact *b = second;
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static struct stories *stories_of(const struct reading *reading, unsigned version, bool is_original)
{
    struct stories *stories = calloc(1, sizeof *stories);
    assert_non_null(stories);
    stories->format = gotrace_format_find(version);
    stories->next_id = FIRST_NEW_ID;
    assert_non_null(stories->facts = calloc(4 * reading->count + 1, sizeof *stories->facts));
    for (const gotrace_event *event = reading->events; event < reading->events + reading->count; event++) {
        if (is_original)
            expect(stories, event);
        else if (!(event->flags & GOTRACE_INVENTED) || event->type == GOTRACE_EV_GO_SYSCALL_END)
            tell_plainly(stories, event);
    }
    qsort(stories->facts, stories->count, sizeof *stories->facts, by_goroutine);
    return stories;
}

static bool is_blank(gotrace_stack stack)
{
    return stack.count == 0 || (stack.count == 1 && stack.frames->pc <= 1);
}

static bool same_stack(unsigned version, gotrace_stack original, gotrace_stack written)
{
    if (is_blank(original))
        return is_blank(written);
    bool same = written.count == original.count;
    for (size_t i = 0; same && i < written.count; i++) {
        const gotrace_frame *a = &original.frames[i];
        const gotrace_frame *b = &written.frames[i];
        same = version == 5 || !a->function.size
                   ? a->pc == b->pc
                   : a->line == b->line && same_text(a->file, b->file) && same_text(a->function, b->function);
    }
    return same;
}

static bool same_details(unsigned version, const gotrace_event *a, const gotrace_event *b)
{
    bool same = true;
    for (size_t i = 0; i < a->schema->arg_count; i++) {
        const gotrace_schema_field *field = &a->schema->fields[i];
        if (field->storage == GOTRACE_STORAGE_STACK_ID) {
            gotrace_stack stack = a->resolved->stacks[field->slot];
            if (version == 5 && field->field == GOTRACE_FIELD_TARGET_STACK && stack.count)
                stack.count = 1;
            same &= same_stack(version, stack, b->resolved->stacks[field->slot]);
        } else if (field->storage == GOTRACE_STORAGE_STRING_ID && field->field != GOTRACE_FIELD_REASON) {
            same &= same_text(a->resolved->texts[field->slot], b->resolved->texts[field->slot]);
        } else if (field->field == GOTRACE_FIELD_TASK || field->field == GOTRACE_FIELD_PARENT) {
            same &= a->args[i] == b->args[i];
        }
    }
    return same;
}

static bool same_fact(const struct stories *stories, const struct fact *want, const struct fact *got)
{
    const uint64_t most_parting_ns = 200;
    bool has_reason = want->type == GOTRACE_EV_GO_STOP || want->type == GOTRACE_EV_GO_BLOCK;
    return want->id == got->id && want->type == got->type && (want->by == ANYONE || want->by == got->by) &&
           got->event->time - want->event->time <= most_parting_ns &&
           (!has_reason || same_text(nearest_reason(stories, want), got->reason)) &&
           (want->is_spelled_out || same_details(stories->format->version, want->event, got->event));
}

static bool may_differ(const struct goroutine *goroutine, unsigned type)
{
    return (goroutine->is_callback && type == GOTRACE_EV_GO_SYSCALL_END_BLOCKED) ||
           (goroutine->has_early_assist &&
            (type == GOTRACE_EV_GC_MARK_ASSIST_BEGIN || type == GOTRACE_EV_GC_MARK_ASSIST_END));
}

/* Compares one goroutine's facts, and returns the end of those in the file. */
static const struct fact *assert_same_story(const char *name, const struct stories *stories,
                                            const struct fact *want, const struct fact *want_end,
                                            const struct fact *got, const struct fact *got_end)
{
    const struct goroutine *goroutine = want->goroutine;
    const uint64_t id = want->id;
    for (;; want++, got++) {
        while (want < want_end && may_differ(goroutine, want->type))
            want++;
        while (got < got_end && got->id == id && may_differ(goroutine, got->type))
            got++;
        if (want == want_end)
            break;
        if (got == got_end || !same_fact(stories, want, got))
            fail_msg("%s in format 1.%u: goroutine %" PRIu64 " lacks the %s from byte %" PRIu64, name,
                     stories->format->version, id, gotrace_type_name(want->type), want->event->offset);
    }
    /* One that runs at the end is stopped there. */
    return got + (got < got_end && got->id == id && got->type == GOTRACE_EV_GO_STOP && goroutine->runs);
}

static void assert_same_stories(const char *name, const struct stories *original,
                                const struct stories *written)
{
    const struct fact *got = written->facts;
    const struct fact *end = original->facts + original->count;
    for (const struct fact *want = original->facts, *next = want; want < end; want = next) {
        while (next < end && next->id == want->id)
            next++;
        got = assert_same_story(name, original, want, next, got, written->facts + written->count);
    }
    if (got < written->facts + written->count)
        fail_msg("%s in format 1.%u: goroutine %" PRIu64 " has a %s too many", name, written->format->version,
                 got->id, gotrace_type_name(got->type));
}

static void assert_survives(const char *name, const struct reading *original, gotrace_writer_options options)
{
    static const gotrace_type counted[] = {GOTRACE_EV_HEAP_ALLOC, GOTRACE_EV_HEAP_GOAL,
                                           GOTRACE_EV_CPU_SAMPLE};
    struct bytes trace = rewrite(original, options);
    struct reading written = read_trace(trace, STRICT);
    assert_clean(&written);
    struct stories *both[] = {stories_of(original, options.version, true),
                              stories_of(&written, options.version, false)};
    assert_same_stories(name, both[0], both[1]);
    for (size_t i = 0; i < COUNT_OF(counted); i++)
        assert_int_equal(count_of(&written, counted[i]), gotrace_format_schema(both[0]->format, counted[i])
                                                             ? count_of(original, counted[i])
                                                             : 0);
    for (size_t i = 0; i < 2; i++) {
        free(both[i]->facts);
        free(both[i]);
    }
    reading_free(&written);
    free(trace.data);
}

/* With a small `generation_size`, the prologue cannot wait for the end. */
static void assert_survives_all(const char *name, struct bytes trace, size_t turn)
{
    struct reading original = read_trace(trace, STRICT);
    assert_int_equal(original.status, GOTRACE_END);
    for (size_t i = 0; i < COUNT_OF(old_formats); i++)
        assert_survives(
            name, &original,
            (gotrace_writer_options){.version = old_formats[i], .generation_size = (i + turn) % 2 ? 0 : 300});
    reading_free(&original);
    free(trace.data);
}

TEST(real_traces_keep_their_stories)
{
    struct paths paths = list_testdata(VALID_TRACES);
    for (size_t i = 0; i < paths.count; i++)
        assert_survives_all(paths.items[i].text, load_file(paths.items[i].text), i);
    free(paths.items);
}

TEST(generated_traces_keep_their_stories)
{
    for (size_t seed = 0; seed < 150; seed++) {
        const gotrace_generate_options options = {.size = sizeof options, .events = seed % 3 ? 1000 : 60};
        struct bytes trace = {0};
        char name[32];
        snprintf(name, sizeof name, "seed %zu", seed);
        assert_int_equal(gotrace_generate(seed, &options, append_bytes, &trace), GOTRACE_OK);
        assert_survives_all(name, trace, seed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_traces_keep_their_stories),
        cmocka_unit_test(generated_traces_keep_their_stories),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
