#include "synth/reduce.h"

#include "common/hash.h"
#include "core/progress.h"

#include <limits.h>
#include <stdlib.h>
#include <xxhash.h>

enum {
    REMEMBERED = 1 << 16,
    FEW_ITEMS = 200, /* With no more than these, short runs are tried at every place. */
    LONGEST_SHORT_RUN = 8,
    LONGEST_EVENT_RUN = 4 /* The writer makes a candidate of every run, so each costs a trial. */
};

struct search {
    struct reduction *reduction;
    struct text candidate;
    uint64_t *tried;   /* Digests of recent candidates, since many edits come to the same thing. */
    size_t which;      /* The stack or text that is being cut. */
    bool awaits_valid; /* Once the trace is valid, the search starts anew, with edits of events. */
    size_t first_size;
    uint64_t kept_edits;
};

static bool is_smaller(const struct trace_info *a, const struct trace_info *b)
{
    return b->soundness == DAMAGED || a->records == b->records ? a->size < b->size : a->records < b->records;
}

/* Makes the candidate. Returns false if there is none. */
static bool apply(struct search *search, enum edit_kind kind, size_t first, size_t end)
{
    struct reduction *r = search->reduction;
    return !trial_is_over(r->trial) &&
           editor_apply(&r->editor, text_view(&r->best), &r->info,
                        (struct edit){kind, first, end, search->which}, &search->candidate);
}

static bool is_unchanged(const struct search *search)
{
    return gt_same_text(text_view(&search->candidate), text_view(&search->reduction->best));
}

static bool is_less_sound(const struct search *search, enum edit_kind kind, const struct trace_info *info)
{
    const struct reduction *r = search->reduction;
    if (info->soundness < r->info.soundness)
        return true;
    if (kind < FIRST_RECORD_EDIT) /* Go's parser takes what the writer makes. */
        return false;
    size_t oddities = editor_count_oddities(&r->editor, text_view(&search->candidate), info);
    return oddities > 0 && oddities > editor_count_oddities(&r->editor, text_view(&r->best), &r->info);
}

/* Keeps the candidate if it helps. A simpler value need not save a byte. */
static bool try_candidate(struct search *search, enum edit_kind kind)
{
    struct reduction *r = search->reduction;
    gotrace_text trace = text_view(&search->candidate);
    uint64_t digest = XXH3_64bits(trace.data, trace.size);
    if (is_unchanged(search) || search->tried[digest % REMEMBERED] == digest)
        return false;
    search->tried[digest % REMEMBERED] = digest;
    struct trace_info info = editor_inspect(&r->editor, trace);
    bool helps = kind >= FIRST_VALUE_EDIT ? !is_smaller(&r->info, &info) : is_smaller(&info, &r->info);
    if (!helps || is_less_sound(search, kind, &info) || !r->fails_alike(r->context, trace))
        return false;
    struct text old = r->best;
    r->best = search->candidate;
    r->info = info;
    search->candidate = old;
    search->kept_edits++;
    progress_show(search->first_size - MIN(info.size, search->first_size), search->first_size);
    return true;
}

static bool try_edit(struct search *search, enum edit_kind kind, size_t first, size_t end)
{
    return apply(search, kind, first, end) && try_candidate(search, kind);
}

/* 0 once the search is over or must start anew, which ends every loop. */
static size_t count_items(struct search *search, enum edit_kind kind)
{
    struct reduction *r = search->reduction;
    if (r->trial->interrupted || r->trial->failed || (search->awaits_valid && r->info.soundness == VALID))
        return 0;
    return editor_count_items(&r->editor, text_view(&r->best), &r->info,
                              (struct edit){kind, .which = search->which});
}

enum side { FRONT, BACK };

/* Takes off as much as it can at one end, by halves. Of a timeline, other edits get the last eighth for less.
 */
static void trim(struct search *search, enum edit_kind kind, enum side side)
{
    size_t count = count_items(search, kind);
    for (size_t step = (count + 1) / 2; step > (kind < DROP_BYTES ? count / 8 : 0);) {
        bool is_kept = step <= count && (side == FRONT ? try_edit(search, kind, 0, step)
                                                       : try_edit(search, kind, count - step, count));
        step = is_kept ? step : step / 2;
        count = count_items(search, kind);
    }
}

/* Tries runs of `length` items, `stride` apart. It goes from the end, so a kept edit moves no later run. */
static void drop_runs(struct search *search, enum edit_kind kind, size_t length, size_t stride)
{
    for (size_t end = SIZE_MAX; (end = MIN(end, count_items(search, kind))) > 0;) {
        bool is_kept = try_edit(search, kind, end - MIN(end, length), end);
        end -= MIN(end, is_kept ? length : stride);
    }
}

static void drop_types(struct search *search, enum edit_kind kind)
{
    for (size_t type = 0; type < count_items(search, kind); type++)
        if (gotrace_type_name((unsigned)type))
            (void)try_edit(search, kind, type, type + 1);
}

/* Cuts the trace into about `pieces`, and tries each. Returns whether they could be finer. */
static bool drop_pieces(struct search *search, enum edit_kind kind, size_t pieces)
{
    size_t length = MAX(count_items(search, kind) / pieces, 1);
    drop_runs(search, kind, length, length);
    return length > 1;
}

/* Ever finer pieces. Returns false early once the trace has halved, when big steps are worth another try. */
static bool take_small_steps(struct search *search, enum edit_kind kind)
{
    const struct trace_info *info = &search->reduction->info;
    size_t half = info->size / 2;
    size_t most_pieces = kind == DROP_BYTES ? FEW_ITEMS : SIZE_MAX; /* Most bytes cannot go alone. */
    for (size_t pieces = 2; pieces <= most_pieces && drop_pieces(search, kind, pieces); pieces *= 2)
        if (info->size < half)
            return false;
    /* Some events can only go together, such as a block and the start that follows it. */
    size_t longest = kind == DROP_EVENTS ? LONGEST_EVENT_RUN : LONGEST_SHORT_RUN;
    for (size_t length = 2; length <= longest && count_items(search, kind) <= FEW_ITEMS; length++)
        drop_runs(search, kind, length, 1);
    return true;
}

/* Tries all items at once, and where that fails, each half of them in the same way. */
static void bisect(struct search *search, enum edit_kind kind)
{
    /* The ranges that wait, by the number of items behind each. That stays as those in front go or move. */
    size_t behind[CHAR_BIT * sizeof(size_t) + 1] = {0};
    size_t depth = 1;
    for (size_t left = count_items(search, kind); depth > 0;) {
        size_t count = count_items(search, kind);
        size_t length = left - behind[depth - 1];
        if (left > count || length == 0)
            return;
        bool is_done = apply(search, kind, count - left, count - left + length) &&
                       (is_unchanged(search) || try_candidate(search, kind));
        if (is_done || length == 1)
            left = behind[--depth];
        else
            behind[depth++] = left - length / 2;
    }
}

/* The writer changes what is unusual about a trace's records. If the failure goes with that, every edit of
 * events would be a run in vain. */
static bool survives_writer(struct search *search)
{
    struct reduction *r = search->reduction;
    return apply(search, DROP_EVENTS, 0, 0) &&
           (is_unchanged(search) || r->fails_alike(r->context, text_view(&search->candidate)));
}

static void take_big_steps(struct search *search)
{
    trim(search, DROP_EVENTS, BACK);
    trim(search, FOLD_EVENTS, FRONT);
    (void)drop_pieces(search, DROP_SCHEDULING, 1);
}

static void reduce_events(struct search *search)
{
    uint64_t before = search->kept_edits;
    take_big_steps(search);
    if (search->kept_edits == before && !survives_writer(search))
        return;
    drop_types(search, DROP_EVENT_TYPES);
    /* In v1, edits of records get as far from here in fewer runs. */
    if (search->reduction->editor.format->family == 1)
        return;
    for (;;) {
        before = search->kept_edits;
        (void)take_small_steps(search, DROP_EVENTS);
        if (search->kept_edits == before)
            return;
        take_big_steps(search);
    }
}

static void reduce_records(struct search *search)
{
    for (uint64_t before = UINT64_MAX; search->kept_edits != before;) {
        trim(search, DROP_LATE_RECORDS, BACK);
        trim(search, DROP_BYTES, BACK);
        (void)drop_pieces(search, DROP_RECORDS, 1);
        bisect(search, DROP_GOROUTINES);
        bisect(search, DROP_TURNS);
        bisect(search, CLEAR_STACKS);
        bisect(search, CLEAR_STRINGS);
        drop_types(search, DROP_RECORD_TYPES);
        before = search->kept_edits;
        if (take_small_steps(search, DROP_RECORDS))
            (void)take_small_steps(search, DROP_BYTES);
    }
}

static void cut_each(struct search *search, enum edit_kind kind, size_t count)
{
    for (search->which = 0; search->which < count; search->which++) {
        trim(search, kind, BACK);
        trim(search, kind, FRONT);
    }
}

static void simplify_values(struct search *search)
{
    const struct trace_info *info = &search->reduction->info;
    uint64_t before = search->kept_edits;
    cut_each(search, CUT_STACK, info->stacks);
    if (search->kept_edits != before) /* The names of the frames that went. */
        bisect(search, CLEAR_STRINGS);
    bisect(search, NAME_TEXTS);
    cut_each(search, CUT_TEXT, info->texts);
    bisect(search, LOWER_NUMBERS);
    bisect(search, CLOSE_GAPS);
}

void reduce(struct reduction *reduction)
{
    struct search search = {
        .reduction = reduction,
        .tried = must_allocate(REMEMBERED, sizeof(uint64_t)),
        .first_size = reduction->best.size,
    };
    search.awaits_valid = reduction->info.soundness != VALID;
    if (search.awaits_valid)
        reduce_records(&search);
    search.awaits_valid = false;
    if (reduction->info.soundness == VALID) {
        /* Events come first, since the writer would put back much that edits of records take out. */
        reduce_events(&search);
        reduce_records(&search);
    }
    simplify_values(&search);
    progress_erase();
    text_free(&search.candidate);
    free(search.tried);
}
