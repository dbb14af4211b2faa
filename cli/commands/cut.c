#include "commands/opening.h"
#include "commands/range.h"
#include "commands/rewriting.h"
#include "core/compress.h"
#include "core/path.h"
#include "core/pipeline.h"
#include "core/replacement.h"
#include "core/text.h"
#include "core/values.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct cut {
    struct rewriting rewriting;
    struct range range;
    const char *path;
    uint64_t max_size;    /* 0 for one output of any size. */
    size_t start;         /* The position of the generation that reading began at. */
    uint64_t last_time;   /* Of the latest event that the writer took. */
    uint64_t piece_start; /* Since the first event. */
    uint64_t written;     /* Events in the current output. */
    struct text listing;  /* Of the pieces so far. */
};

/* "dir/big.trace.gz" gives "dir/big-0001.trace.gz" and so on. The caller frees it. */
static char *piece_path(const char *path, size_t number)
{
    char *plain = must_format("%.*s", (int)length_before_compression(path), path);
    int stem = (int)(path_extension(plain) - plain);
    free(plain);
    return must_format("%.*s-%04zu%s", stem, path, number, path + stem);
}

static bool can_be_numbered(const char *path)
{
    struct stat file;
    return strcmp(path, "-") != 0 && path[strlen(path) - 1] != '/' &&
           (stat(path, &file) != 0 || S_ISREG(file.st_mode));
}

/* The most that an event can add to a trace: itself and the records that it brings along. */
static uint64_t max_encoded_size(const gotrace_event *event)
{
    enum { EVENT_OVERHEAD = 512, FRAME_OVERHEAD = 40 };
    uint64_t size = EVENT_OVERHEAD + (uint64_t)event->data_size;
    for (size_t slot = 0; event->resolved && slot < COUNT(event->resolved->stacks); slot++) {
        const gotrace_stack *stack = &event->resolved->stacks[slot];
        size += event->resolved->texts[slot].size;
        for (size_t i = 0; i < stack->count; i++)
            size += FRAME_OVERHEAD + stack->frames[i].function.size + stack->frames[i].file.size;
    }
    return size;
}

static void fail_max_size(struct cut *cut, uint64_t needed)
{
    say("--max-size is too small: the piece at %s needs more than %s to open alone",
        show_duration(cut->piece_start).text, show_size(needed).text);
    cut->rewriting.failed = true;
}

static void finish_output(struct cut *cut)
{
    struct rewriting *rewriting = &cut->rewriting;
    rewriting_finish(rewriting);
    if (rewriting->failed || cut->max_size == 0)
        return;
    if (gotrace_writer_offset(rewriting->writer) > cut->max_size)
        fail_max_size(cut, gotrace_writer_offset(rewriting->writer));
    char *path = piece_path(cut->path, rewriting->output_count);
    text_escaped(&cut->listing, text_of_string(path));
    text_char(&cut->listing, '\n');
    free(path);
}

static void start_piece(struct cut *cut)
{
    finish_output(cut);
    char *path = piece_path(cut->path, cut->rewriting.output_count + 1);
    rewriting_continue(&cut->rewriting, path);
    free(path);
    cut->written = 0;
}

static void write_event(struct cut *cut, const gotrace_event *event)
{
    struct rewriting *rewriting = &cut->rewriting;
    if (cut->max_size > 0 && cut->written > 0 && event->type != GOTRACE_EV_END_OF_GENERATION &&
        gotrace_writer_offset(rewriting->writer) + max_encoded_size(event) > cut->max_size)
        start_piece(cut);
    cut->last_time = event->time;
    gotrace_status status = rewriting->failed ? GOTRACE_OK : gotrace_writer_emit(rewriting->writer, event);
    /* No status tells of a pause that began before the generations that were read. */
    bool ends_unseen_pause =
        status == GOTRACE_E_MISUSE && cut->start > 0 && event->type == GOTRACE_EV_STW_END;
    if (ends_unseen_pause || !rewriting_check(rewriting, status))
        return;
    if (cut->written++ > 0 || cut->max_size == 0)
        return;
    /* Pieces that are nearly all state would come by the thousand. */
    uint64_t state = gotrace_writer_offset(rewriting->writer);
    cut->piece_start = event->time - rewriting->reading.origin;
    if (state + state / 8 > cut->max_size)
        fail_max_size(cut, state + state / 8);
}

static bool write_block(void *context, const struct block *block)
{
    struct cut *cut = context;
    bool goes_on = block_await_turn(block);
    for (size_t i = 0; goes_on && i < block->count; i++) {
        write_event(cut, &block->events[i]);
        goes_on = !cut->rewriting.failed;
    }
    return goes_on;
}

typedef gotrace_status write_fn(gotrace_writer *writer, const gotrace_event *event);

/* Hands the writer, at `time`, the first statuses in the rest of the opening: see opening.h. */
static void copy_late_statuses(struct cut *cut, const gotrace_event *event, write_fn *write_status,
                               uint64_t time)
{
    struct rewriting *rewriting = &cut->rewriting;
    struct opening opening = {0};
    for (; event && event->flags & GOTRACE_OPENING; event = reading_next(&rewriting->reading)) {
        uint64_t state = 0;
        (void)gotrace_event_number(event, GOTRACE_FIELD_STATUS, &state);
        /* One that runs needs its proc, and is stated with that as soon as its thread has an event. */
        if (!opening_is_first_status(&opening, event) || state == GOTRACE_GOROUTINE_RUNNING)
            continue;
        gotrace_event status = *event;
        status.time = time;
        gotrace_status result = write_status(rewriting->writer, &status);
        if (result != GOTRACE_E_MISUSE && !rewriting_check(rewriting, result))
            break;
    }
    opening_free(&opening);
}

/* A piece is finished long before the opening ends, so for pieces the opening is read twice. */
static void read_late_statuses_first(struct cut *cut)
{
    struct reading *reading = &cut->rewriting.reading;
    cut->rewriting.failed = !input_plain_size(reading->input) && !input_allow_seeking(reading->input);
    if (cut->rewriting.failed)
        return;
    const gotrace_event *first = reading_next(reading);
    copy_late_statuses(cut, first, gotrace_writer_skip, reading->origin);
    reading_rewind(reading);
}

/* Has the writer follow the events from `cut->start` up to the range. Returns false if only earlier
 * generations can say how things stand there. */
static bool skip_to_range(struct cut *cut)
{
    struct rewriting *rewriting = &cut->rewriting;
    bool seen[GOTRACE_TYPE_LIMIT] = {false};
    gotrace_event events[EVENTS_AT_ONCE];
    gotrace_status status = GOTRACE_OK;
    for (size_t count;
         status == GOTRACE_OK && (count = reading_take(&rewriting->reading, events, cut->range.from));)
        for (size_t i = 0; i < count && status == GOTRACE_OK; i++) {
            seen[events[i].type] = true;
            status = gotrace_writer_skip(rewriting->writer, &events[i]);
        }
    /* A whole generation names every goroutine. The runtime's also give their stacks, and GOMAXPROCS. */
    if (cut->start > 0 && (status == GOTRACE_E_MISUSE || !seen[GOTRACE_EV_END_OF_GENERATION] ||
                           !seen[GOTRACE_EV_GO_STATUS_STACK] || !seen[GOTRACE_EV_PROCS_CHANGE]))
        return false;
    (void)rewriting_check(rewriting, status);
    return true;
}

static void find_range(struct cut *cut)
{
    struct reading *reading = &cut->rewriting.reading;
    bool may_seek = cut->range.from > 0 && gotrace_format_schema(reading->format, GOTRACE_EV_GO_STATUS_STACK);
    size_t target = may_seek ? reading_generation_at(reading, cut->range.from) : 0;
    for (uint64_t back = 1; back < target; back *= 8) {
        reading_seek_generation(reading, cut->start = target - (size_t)back);
        if (skip_to_range(cut))
            return;
        rewriting_start_over(&cut->rewriting);
    }
    if (cut->start > 0)
        reading_seek_generation(reading, cut->start = 0);
    if (cut->max_size > 0)
        read_late_statuses_first(cut);
    if (!cut->rewriting.failed)
        (void)skip_to_range(cut);
}

/* Returns whether the trace reaches the range. */
static bool copy_range(struct cut *cut)
{
    struct reading *reading = &cut->rewriting.reading;
    const char *name = input_name(reading->input);
    find_range(cut);
    if (!cut->rewriting.failed)
        pipeline_run(reading, cut->range.until, MIN(cut->rewriting.jobs, 2), write_block, cut);
    const gotrace_event *event = cut->rewriting.failed ? NULL : reading_next(reading);
    if (cut->rewriting.failed || reading->total == 0)
        return false;
    if (!event && cut->written == 0) {
        say("%s: its events end at %s, before --from", name,
            show_duration(reading->latest - reading->origin).text);
        cut->rewriting.failed = true;
        return false;
    }
    if (cut->written == 0) {
        say("%s: warning: nothing happens in that range, so the cut holds only the state of things", name);
        cut->last_time = reading->origin + cut->range.from;
    }
    if (cut->max_size == 0)
        copy_late_statuses(cut, event, gotrace_writer_emit, cut->last_time);
    finish_output(cut);
    return true;
}

/* A piece is listed only once it can be opened. If the list cannot be written, all are taken back. */
static int place_and_list_pieces(struct cut *cut, struct output *list, int status)
{
    const struct rewriting *rewriting = &cut->rewriting;
    for (size_t i = 0; i < rewriting->output_count && has_result(status); i++)
        if (output_place(rewriting->outputs[i]) != 0)
            status = EXIT_FAILED;
    if (has_result(status)) {
        char *next = piece_path(cut->path, rewriting->output_count + 1);
        if (access(next, F_OK) == 0)
            say("warning: %s is older, and no piece of this cut", next);
        free(next);
        (void)output_write(list, cut->listing.data, cut->listing.size);
    }
    status = output_close(list, status);
    (void)hold_all_signals(); /* For good: the outcome is settled, and the exit status must tell it. */
    return status;
}

static int run(const struct call *call)
{
    struct cut cut = {.path = option_text(call, "output"), .max_size = option_number(call, "max-size", 0)};
    if (!range_from_options(&cut.range, call))
        return EXIT_USAGE;
    if (!option_given(call, "from") && !option_given(call, "until") && cut.max_size == 0)
        return usage_error(call, "cut needs --from, --until or --max-size");
    if (cut.max_size > 0 && !can_be_numbered(cut.path))
        return usage_error(
            call, "--max-size writes several files, so -o needs a name to number, such as part.trace");

    struct output *list = NULL;
    if (cut.max_size > 0 && !(list = output_open("-", OUTPUT_TEXT)))
        return EXIT_FAILED;
    char *first = cut.max_size > 0 ? piece_path(cut.path, 1) : must_format("%s", cut.path);
    int status = rewriting_open(&cut.rewriting, call, GOTRACE_MODE_LENIENT, first);
    free(first);
    if (status != EXIT_DONE)
        return output_close(list, status);
    status = rewriting_close_input(&cut.rewriting, copy_range(&cut));
    if (list)
        status = place_and_list_pieces(&cut, list, status);
    status = rewriting_close_outputs(&cut.rewriting, status);
    text_free(&cut.listing);
    return status;
}

static const struct option_spec options[] = {
    OPTION_OUTPUT(true),
    OPTIONS_RANGE,
    {.name = "max-size",
     .kind = VALUE_SIZE,
     .placeholder = "SIZE",
     .positive = true,
     .help = "write pieces of at most this size before compression, and list them; -o part.trace names them "
             "part-0001.trace and so on"},
    OPTION_TO,
    OPTION_JOBS,
    OPTION_MAX_MEMORY,
    {0},
};

static const struct example examples[] = {
    {"gotrace cut trace.out --from 1.5s --until 2s -o slice.trace", "Keep half a second."},
    {"gotrace cut huge.trace --max-size 50MB -o part.trace", "Split a trace that is too big to open."},
    {0},
};

const struct command cut_command = {
    .name = "cut",
    .topic = TOPIC_REWRITING,
    .summary = "write a time slice, or pieces of a size, that open alone",
    .description = "Writes the events of a time range as a trace of its own, or splits a trace into pieces. "
                   "Each opens with goroutines, procs, the collector and its ranges in their true state at "
                   "the cut. Times are those that dump shows.",
    .operand = "FILE",
    .options = options,
    .examples = examples,
    .run = run,
};
