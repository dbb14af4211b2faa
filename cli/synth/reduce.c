#include "synth/reduce.h"

#include "core/progress.h"

#include <stdlib.h>
#include <xxhash.h>

enum {
    REMEMBERED = 1 << 16,
    FEW_ITEMS = 200, /* With no more than these, short runs are tried at every place. */
    LONGEST_SHORT_RUN = 8
};

struct search {
    struct reduction *reduction;
    struct text candidate;
    uint64_t *rejected; /* Digests of recent candidates, since many edits come to the same thing. */
    size_t first_size;
    uint64_t kept_edits;
};

static bool is_smaller(const struct trace_info *a, const struct trace_info *b)
{
    return b->soundness == DAMAGED || a->records == b->records ? a->size < b->size : a->records < b->records;
}

/* Keeps the edit if it helps. */
static bool try_edit(struct search *search, enum edit_kind kind, size_t first, size_t end)
{
    struct reduction *r = search->reduction;
    if (trial_is_over(r->trial) || !editor_apply(&r->editor, text_view(&r->best), &r->info,
                                                 (struct edit){kind, first, end}, &search->candidate))
        return false;
    gotrace_text trace = text_view(&search->candidate);
    uint64_t digest = XXH3_64bits(trace.data, trace.size);
    if (search->rejected[digest % REMEMBERED] == digest)
        return false;
    search->rejected[digest % REMEMBERED] = digest;
    struct trace_info info = editor_inspect(&r->editor, trace);
    if (info.soundness < r->info.soundness || !is_smaller(&info, &r->info) ||
        !r->fails_alike(r->context, trace))
        return false;
    struct text old = r->best;
    r->best = search->candidate;
    r->info = info;
    search->candidate = old;
    search->kept_edits++;
    progress_show(search->first_size - MIN(info.size, search->first_size), search->first_size);
    return true;
}

/* 0 once the search is over, which ends every loop. */
static size_t count_items(struct search *search, enum edit_kind kind)
{
    struct reduction *r = search->reduction;
    return r->trial->interrupted || r->trial->failed ? 0 : editor_count_items(&r->editor, &r->info, kind);
}

/* Takes off as much as it can at one end, by halves. */
static void trim(struct search *search, enum edit_kind kind)
{
    for (size_t step = (count_items(search, kind) + 1) / 2; step > 0;) {
        size_t count = count_items(search, kind);
        bool is_kept = step <= count && (kind == FOLD_EVENTS ? try_edit(search, kind, 0, step)
                                                             : try_edit(search, kind, count - step, count));
        step = is_kept ? step : step / 2;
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

static void take_big_steps(struct search *search)
{
    trim(search, DROP_EVENTS);
    trim(search, FOLD_EVENTS);
    trim(search, DROP_LATE_RECORDS);
    trim(search, DROP_BYTES);
    (void)drop_pieces(search, DROP_RECORDS, 1);
    (void)drop_pieces(search, DROP_SCHEDULING, 1);
    (void)drop_pieces(search, DROP_STACKS, 1);
    (void)drop_pieces(search, DROP_TEXTS, 1);
    drop_types(search, DROP_EVENT_TYPES);
    drop_types(search, DROP_RECORD_TYPES);
}

/* Ever finer pieces, until the trace has halved, when big steps are worth another try. */
static void take_small_steps(struct search *search, enum edit_kind kind)
{
    const struct trace_info *info = &search->reduction->info;
    size_t half = info->size / 2;
    size_t most_pieces = kind == DROP_BYTES ? FEW_ITEMS : SIZE_MAX; /* Most bytes cannot go alone. */
    for (size_t pieces = 2; pieces <= most_pieces && drop_pieces(search, kind, pieces); pieces *= 2)
        if (info->size < half)
            return;
    /* Some events can only go together, such as a block and the start that follows it. */
    for (size_t length = 2; length <= LONGEST_SHORT_RUN && count_items(search, kind) <= FEW_ITEMS; length++)
        drop_runs(search, kind, length, 1);
}

void reduce(struct reduction *reduction)
{
    static const enum edit_kind kinds[] = {DROP_EVENTS, DROP_STACKS, DROP_TEXTS, DROP_RECORDS, DROP_BYTES};
    struct search search = {
        .reduction = reduction,
        .rejected = must_allocate(REMEMBERED, sizeof(uint64_t)),
        .first_size = reduction->best.size,
    };
    for (uint64_t before = UINT64_MAX; search.kept_edits != before;) {
        take_big_steps(&search);
        before = search.kept_edits;
        for (size_t i = 0; i < COUNT(kinds) && search.kept_edits == before; i++)
            take_small_steps(&search, kinds[i]);
    }
    progress_erase();
    text_free(&search.candidate);
    free(search.rejected);
}
