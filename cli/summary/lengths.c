#include "summary/lengths.h"

void lengths_add(struct lengths *lengths, gt_memory *memory, struct period period, const gotrace_span *span)
{
    struct named_lengths *named =
        record_for(memory, &lengths->by_name, id_of_text(span->name), sizeof *named);
    named->name = span->name;
    if (!lies_within(period, span)) {
        named->partial++;
        struct longest_partial *longest =
            begins_within(period, span) ? &lengths->unfinished : &lengths->earlier;
        if (time_within(period, span) > longest->instance.until - longest->instance.from)
            *longest = (struct longest_partial){
                {MAX(span->from, period.from), MIN(span->until, period.until), span->goroutine, span->task},
                span->name};
        return;
    }
    *APPEND(memory, &named->lengths, uint64_t) = span->until - span->from;
    percentiles_count(&named->complete, span);
}

/* Finds it a byte at a time, from the highest. That is much faster than sorting, whatever the lengths. */
static uint64_t length_at(const void *source, uint64_t rank)
{
    const struct named_lengths *named = source;
    const uint64_t *lengths = named->lengths.data;
    if (rank == named->complete.count)
        return named->complete.max;
    uint64_t found = 0;
    for (int shift = 56; shift >= 0; shift -= 8) {
        if (named->complete.max >> shift == 0)
            continue;
        uint64_t counts[256] = {0};
        for (size_t i = 0; i < named->complete.count; i++)
            counts[lengths[i] >> shift & 255] += lengths[i] >> shift >> 8 == found;
        size_t byte = 0;
        while (rank > counts[byte])
            rank -= counts[byte++];
        found = found << 8 | byte;
    }
    return found;
}

static int by_falling_total(const void *left, const void *right)
{
    const struct named_lengths *a = *(struct named_lengths *const *)left;
    const struct named_lengths *b = *(struct named_lengths *const *)right;
    int order = compare_numbers(b->complete.total, a->complete.total);
    return order ? order : compare_texts(a->name, b->name);
}

void lengths_finish(struct lengths *lengths, gt_memory *memory)
{
    GT_EACH (struct named_lengths, named, &lengths->by_name) {
        percentiles_find(&named->complete, length_at, named);
        *APPEND(memory, &lengths->ranked, struct named_lengths *) = named;
    }
    sort_vector(&lengths->ranked, sizeof(struct named_lengths *), by_falling_total);
}

const struct named_lengths *lengths_slowest(const struct lengths *lengths)
{
    const struct named_lengths *slowest = NULL;
    GT_EACH (const struct named_lengths, named, &lengths->by_name)
        if (named->complete.count > 0 && (!slowest || named->complete.max > slowest->complete.max))
            slowest = named;
    return slowest;
}
