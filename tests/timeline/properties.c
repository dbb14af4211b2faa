#include "properties.h"

#include "common/hash.h"
#include "common/map.h"

#include <stdlib.h>

#define HOLDS(condition) note(check, condition, #condition)
#define ALL_KINDS (2 * GOTRACE_SPAN_SWEEP - 1)
#define WITHIN_A_LIFE (GOTRACE_SPAN_REGION | GOTRACE_SPAN_PAUSE | GOTRACE_SPAN_ASSIST)

/* What a goroutine's spans have covered so far. */
typedef struct {
    gt_node node;
    uint32_t state;
    uint64_t from, until;
    uint64_t earliest; /* of any of them */
} cover;

/* Spans that are alike, and were open at the last listing. */
typedef struct {
    gt_node node;
    size_t count;
} listed;

struct check {
    struct verdict verdict;
    gotrace_timeline *all, *some;
    uint32_t some_kinds;
    bool is_midway, is_finished;
    uint64_t dice;
    uint64_t now, last_until, listed_at;
    gt_memory memory;
    gt_map covers, open;
};

static void note(struct check *check, bool holds, const char *condition)
{
    if (!holds && !check->verdict.broken)
        check->verdict.broken = condition;
}

static uint64_t roll(struct check *check, uint64_t bound)
{
    check->dice = check->dice * 6364136223846793005U + 1442695040888963407U;
    return (check->dice >> 33) % bound;
}

static void *entry_in(struct check *check, gt_map *map, uint64_t id, size_t size)
{
    void *entry = gt_map_find_or_put(&check->memory, map, id, size);
    if (!entry)
        abort();
    return entry;
}

/* Of all that is settled when a span opens. */
static uint64_t identity_of(const gotrace_span *span)
{
    const uint64_t facts[] = {span->kind, span->from, span->first_seen, span->goroutine,
                              span->proc, span->task, span->parent};
    return gt_hash(facts, sizeof facts, 0);
}

static bool is_same_stack(const gotrace_stack *a, const gotrace_stack *b)
{
    return a->count == b->count && a->digest == b->digest &&
           (!a->count || gt_same_text(a->frames[a->count - 1].file, b->frames[a->count - 1].file));
}

static bool is_same_span(const gotrace_span *a, const gotrace_span *b)
{
    return identity_of(a) == identity_of(b) && a->flags == b->flags && a->until == b->until &&
           a->cause == b->cause && gt_same_text(a->name, b->name) && gt_same_text(a->function, b->function) &&
           is_same_stack(a->stack, b->stack) && is_same_stack(a->cause_stack, b->cause_stack);
}

static bool may_follow(uint32_t before, uint32_t state)
{
    return before == GOTRACE_SPAN_RUNNING || state == GOTRACE_SPAN_RUNNING ||
           (state == GOTRACE_SPAN_RUNNABLE && before != GOTRACE_SPAN_RUNNABLE);
}

static void check_cover(struct check *check, const gotrace_span *span)
{
    bool is_new = !gt_map_find(&check->covers, span->goroutine);
    cover *so_far = entry_in(check, &check->covers, span->goroutine, sizeof *so_far);
    so_far->earliest = is_new ? span->from : GT_MIN(so_far->earliest, span->from);
    if (span->kind == GOTRACE_SPAN_LIFE) {
        HOLDS(so_far->state ? so_far->from == span->from && so_far->until == span->until : check->is_midway);
        HOLDS(so_far->earliest == span->from);
        gt_map_remove(&check->covers, so_far);
    } else if (span->kind & GOTRACE_SPAN_STATES) {
        bool is_first = span->flags & (GOTRACE_SPAN_FLAG_CREATED | GOTRACE_SPAN_FLAG_BEGAN_BEFORE);
        HOLDS(is_first == !so_far->state);
        HOLDS(is_first || (span->from == so_far->until && may_follow(so_far->state, span->kind)));
        so_far->from = is_first ? span->from : so_far->from;
        so_far->until = span->until;
        so_far->state = span->kind;
    }
}

/* A span was in the last listing, or is younger. */
static void strike_off(struct check *check, const gotrace_span *span)
{
    listed *found = gt_map_find(&check->open, identity_of(span));
    HOLDS(found || span->first_seen >= check->listed_at);
    if (found && --found->count == 0)
        gt_map_remove(&check->open, found);
}

static void list_open(struct check *check)
{
    gt_map open = {0};
    gotrace_span span;
    for (size_t position = 0; gotrace_timeline_next_open(check->all, &position, &span);) {
        gotrace_span state;
        HOLDS((span.flags & GOTRACE_SPAN_FLAG_OPEN) && span.until == check->now);
        HOLDS(!(span.kind & GOTRACE_SPAN_STATES) ||
              (gotrace_timeline_state(check->all, span.goroutine, &state) && is_same_span(&span, &state)));
        strike_off(check, &span);
        ((listed *)entry_in(check, &open, identity_of(&span), sizeof(listed)))->count++;
    }
    HOLDS(check->open.count == 0);
    gt_map_free(&check->memory, &check->open);
    check->open = open;
    check->listed_at = check->now;
}

static void take_spans(struct check *check)
{
    gotrace_span span;
    gotrace_span twin;
    gotrace_status status;
    while ((status = gotrace_timeline_next(check->all, &span)) == GOTRACE_OK) {
        check->verdict.kinds |= span.kind;
        HOLDS(check->last_until <= span.until && span.until <= check->now);
        HOLDS(span.from <= span.first_seen && span.first_seen <= span.until);
        HOLDS(span.from == span.first_seen || (span.flags & GOTRACE_SPAN_FLAG_BEGAN_BEFORE));
        HOLDS(check->is_finished == ((span.flags & GOTRACE_SPAN_FLAG_OPEN) != 0));
        check->last_until = span.until;
        strike_off(check, &span);
        if (span.kind & (GOTRACE_SPAN_STATES | GOTRACE_SPAN_LIFE | WITHIN_A_LIFE))
            check_cover(check, &span);
        if (span.kind & check->some_kinds)
            HOLDS(gotrace_timeline_next(check->some, &twin) == GOTRACE_OK && is_same_span(&span, &twin));
    }
    HOLDS(status == (check->is_finished ? GOTRACE_END : GOTRACE_NEED_INPUT));
    HOLDS(gotrace_timeline_next(check->some, &twin) == status);
    gotrace_timeline_trim(check->some);
}

/* The runtime's own word on a goroutine's state. */
static void check_status(struct check *check, const gotrace_event *event)
{
    static const uint32_t kinds[] = {[GOTRACE_GOROUTINE_RUNNABLE] = GOTRACE_SPAN_RUNNABLE,
                                     [GOTRACE_GOROUTINE_RUNNING] = GOTRACE_SPAN_RUNNING,
                                     [GOTRACE_GOROUTINE_SYSCALL] = GOTRACE_SPAN_SYSCALL,
                                     [GOTRACE_GOROUTINE_WAITING] = GOTRACE_SPAN_WAITING};
    uint64_t goroutine = 0;
    uint64_t status = 0;
    gotrace_span span;
    if (gotrace_event_number(event, GOTRACE_FIELD_TARGET, &goroutine) &&
        gotrace_event_number(event, GOTRACE_FIELD_STATUS, &status))
        HOLDS(gotrace_timeline_state(check->all, goroutine, &span) && span.kind == kinds[status]);
}

static gotrace_timeline *create(uint32_t kinds)
{
    gotrace_timeline *timeline;
    gotrace_timeline_options options = {.size = sizeof options, .kinds = kinds};
    if (gotrace_timeline_create(&timeline, &options) != GOTRACE_OK)
        abort();
    return timeline;
}

static void follow(struct check *check, gotrace_reader *reader)
{
    gotrace_event events[100];
    size_t count;
    const uint64_t most = roll(check, 2) ? GT_COUNT(events) : 3;
    while (gotrace_reader_read(reader, events, 1 + (size_t)roll(check, most), &count) == GOTRACE_OK) {
        check->now = events[count - 1].time;
        HOLDS(gotrace_timeline_feed(check->all, events, count) == GOTRACE_OK);
        HOLDS(gotrace_timeline_feed(check->some, events, count) == GOTRACE_OK);
        take_spans(check);
        check_status(check, &events[count - 1]);
        if (roll(check, 1 + check->open.count) < count)
            list_open(check);
    }
    list_open(check);
    check->is_finished = true;
    gotrace_timeline_finish(check->all);
    gotrace_timeline_finish(check->some);
    take_spans(check);
    HOLDS(check->open.count == 0 && check->covers.count == 0);
}

struct verdict check_timeline(gotrace_reader *reader, uint64_t seed, bool is_midway)
{
    struct check check = {.dice = seed, .is_midway = is_midway};
    gt_failure failure;
    gt_memory_init(&check.memory, NULL, 0, &failure, &check.now);
    /* Midway, which event first shows a goroutine depends on the kinds. */
    check.some_kinds = is_midway         ? ALL_KINDS
                       : roll(&check, 2) ? 1U << roll(&check, 11)
                                         : 1 + (uint32_t)roll(&check, ALL_KINDS);
    check.all = create(0);
    check.some = create(check.some_kinds);
    follow(&check, reader);
    gotrace_timeline_destroy(check.all);
    gotrace_timeline_destroy(check.some);
    gt_memory_end(check.memory);
    return check.verdict;
}
