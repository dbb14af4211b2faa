/* One failure without a corner clears that corner for good. A success proves less, since the trace may have
 * taken another course. So a corner is blamed only when the failure has needed it on several seeds. */
#include "fuzz/blame.h"

#include <xxhash.h>

/* A corner that has no part in a failure is missing from about half of the traces that fail. */
enum { SEEDS_TO_BLAME = 8, MOST_MISSES = 150, MOST_PLAIN_EVENTS = 12800 };

struct inquiry {
    struct sample sample;
    uint64_t suspects;
    uint64_t digest; /* Of the latest trace that failed. */
    failure_test *test;
    void *context;
};

static bool fails_with(struct inquiry *inquiry, uint64_t corners)
{
    inquiry->sample.options.avoid = ~corners;
    if (!sample_generate(&inquiry->sample))
        return false;
    gotrace_text trace = text_view(&inquiry->sample.trace);
    uint64_t digest = XXH3_64bits(trace.data, trace.size);
    if (digest != inquiry->digest && !inquiry->test(inquiry->context, trace))
        return false;
    inquiry->digest = digest;
    return true;
}

/* Takes away runs of suspects, ever shorter, wherever the seed at hand fails without them. */
static void clear_suspects(struct inquiry *inquiry)
{
    uint64_t needed = 0; /* Each by itself. */
    for (unsigned width = 64; width > 0; width /= 4) {
        for (unsigned first = 0; first < 64; first += width) {
            uint64_t run = inquiry->suspects & ~needed & UINT64_MAX >> (64 - width) << first;
            if (run && fails_with(inquiry, inquiry->suspects & ~run))
                inquiry->suspects &= ~run;
            else if ((run & (run - 1)) == 0)
                needed |= run;
        }
    }
}

/* A failure may only need a trace of some size, which a corner happens to give. */
static bool fails_without_corners(struct inquiry *inquiry)
{
    for (uint64_t events = 25; events <= MOST_PLAIN_EVENTS; events *= 2) {
        inquiry->sample.options.events = events;
        if (fails_with(inquiry, 0))
            return true;
    }
    return false;
}

bool blame_corners(uint64_t *corners, const struct sample *failing, failure_test *test, void *context)
{
    struct inquiry inquiry = {
        .sample = {.seed = failing->seed, .options = failing->options},
        .suspects = ~failing->options.avoid,
        .digest = XXH3_64bits(failing->trace.data, failing->trace.size),
        .test = test,
        .context = context,
    };
    clear_suspects(&inquiry);
    unsigned seeds = 0;
    for (unsigned misses = 0; inquiry.suspects && seeds < SEEDS_TO_BLAME && misses < MOST_MISSES; misses++) {
        inquiry.sample.seed = seed_at(inquiry.sample.seed, 1);
        /* A short trace that fails may have been lucky. */
        inquiry.sample.options.events = MAX(failing->options.events, misses % 2 ? 1000 : 0);
        if (!fails_with(&inquiry, inquiry.suspects))
            continue;
        clear_suspects(&inquiry);
        seeds++;
        misses = 0;
    }
    if (inquiry.suspects && fails_without_corners(&inquiry))
        inquiry.suspects = 0;
    text_free(&inquiry.sample.trace);
    *corners = inquiry.suspects;
    return !inquiry.suspects || seeds == SEEDS_TO_BLAME;
}
