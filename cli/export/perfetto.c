/* A block of events is laid out in its turn, packed while the next is laid out, and written in a second turn.
 */
#include "core/pipeline.h"
#include "core/thread.h"
#include "export/formats.h"
#include "export/layout.h"
#include "timeline/following.h"

#include <stdlib.h>

struct writing {
    struct output *output;
    struct extract extract;
    struct following following;
    struct layout *layout;
    bool is_over;    /* No more blocks are to be laid out. */
    bool has_failed; /* To lay one out. */
    bool cannot_write;
    struct {
        _Alignas(64) struct page page;
    } jobs[MOST_JOBS];
};

static void write_packed(struct writing *writing, struct page *page)
{
    if (page->packets.size > 0 && output_write(writing->output, page->packets.data, page->packets.size) != 0)
        writing->cannot_write = true;
    page->packets.size = 0;
}

static void write_page(struct writing *writing)
{
    page_pack(writing->layout->sheet.page);
    write_packed(writing, writing->layout->sheet.page);
}

static bool take_block(void *context, const struct block *block)
{
    struct writing *writing = context;
    struct page *page = &writing->jobs[block->job].page;
    if (!block_await_turn(block) || writing->is_over)
        return false;
    writing->layout->sheet.page = page;
    const bool is_more_of_use = extract_follow(&writing->extract, block->events, block->count);
    layout_events(writing->layout, block->events, block->count);
    writing->has_failed = !following_feed(&writing->following, block->events, block->count);
    writing->is_over = writing->has_failed || !is_more_of_use;
    block_end_turn(block);
    page_pack(page);
    (void)block_await_turn(block);
    write_packed(writing, page);
    return !writing->cannot_write;
}

static void take_spans(void *context, const gotrace_span *spans, size_t count)
{
    layout_spans(((struct writing *)context)->layout, spans, count);
}

/* Those that are open at the end may be many. */
static void take_last_spans(void *context, const gotrace_span *spans, size_t count)
{
    enum { MOST_ITEMS = 1 << 14 };
    struct writing *writing = context;
    layout_spans(writing->layout, spans, count);
    if (writing->layout->sheet.page->count > MOST_ITEMS)
        write_page(writing);
}

static bool write_all_pages(struct writing *writing, struct reading *reading, size_t jobs)
{
    struct page *first = &writing->jobs[0].page;
    writing->layout = must_allocate(1, sizeof *writing->layout);
    layout_start(writing->layout, &writing->extract, first);
    write_page(writing);
    pipeline_run(reading, UINT64_MAX, jobs, take_block, writing);
    writing->layout->sheet.page = first;
    writing->following.take = take_last_spans;
    writing->has_failed =
        writing->has_failed || writing->cannot_write || !following_finish(&writing->following);
    reading->is_abandoned = writing->has_failed;
    if (!writing->has_failed) {
        layout_finish(writing->layout);
        write_page(writing);
    }
    layout_free(writing->layout);
    free(writing->layout);
    for (size_t i = 0; i < jobs; i++)
        page_free(&writing->jobs[i].page);
    return !writing->has_failed;
}

int export_perfetto(const struct call *call, const struct selector *selector, struct output *output)
{
    struct reading reading;
    if (!reading_open(&reading, call, GOTRACE_MODE_LENIENT))
        return output_close(output, EXIT_FAILED);
    struct writing writing = {.output = output};
    const bool is_written =
        extract_find(&writing.extract, call, &reading, selector) &&
        following_open(&writing.following, &reading, LAYOUT_SPANS, take_spans, &writing) &&
        write_all_pages(&writing, &reading, job_count(call)) && reading.total > 0 &&
        reading_has_reached(&reading, writing.extract.range.from);
    following_close(&writing.following);
    extract_free(&writing.extract);
    const int status = reading_close(&reading, is_written);
    return output_close(output, is_written ? status : EXIT_FAILED);
}
