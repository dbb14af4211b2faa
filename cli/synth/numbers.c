#include "synth/numbers.h"

#include "profile/table.h"

#include <stdlib.h>

/* Equal numbers of one space mean the same thing. A space is a gotrace_field, or one of these. */
enum { NO_SPACE = 0, STRING_IDS = 64, STACK_IDS, LINES, ALL_BUT_TICKS };

struct use {
    unsigned space;
    uint64_t value;
    uint64_t *place;
    size_t item; /* Counts the different pairs of space and value. */
};

/* In the order of their spaces and values. */
struct uses {
    unsigned wanted;
    struct use *all;
    size_t count, items;
};

static unsigned space_of(unsigned type, const gotrace_schema_field *field)
{
    if (field->storage != GOTRACE_STORAGE_NUMBER)
        return field->storage == GOTRACE_STORAGE_STRING_ID ? STRING_IDS : STACK_IDS;
    switch (field->field) {
    case GOTRACE_FIELD_ID:
        return type == GOTRACE_EV_STRING ? STRING_IDS : type == GOTRACE_EV_STACK ? STACK_IDS : field->field;
    case GOTRACE_FIELD_PARENT:
        return GOTRACE_FIELD_TASK;
    case GOTRACE_FIELD_DSEQ:
        return GOTRACE_FIELD_SEQ;
    /* The encoder works these out, or another value is no simpler. */
    case GOTRACE_FIELD_DT:
    case GOTRACE_FIELD_SIZE:
    case GOTRACE_FIELD_FRAMES:
    case GOTRACE_FIELD_FREQUENCY:
    case GOTRACE_FIELD_STATUS:
    case GOTRACE_FIELD_KIND:
    case GOTRACE_FIELD_MODE:
    case GOTRACE_FIELD_EXPERIMENT:
        return NO_SPACE;
    default:
        return field->field;
    }
}

/* Only for a proc is 0 an id like any other. */
static uint64_t least_of(unsigned space)
{
    return space != GOTRACE_FIELD_PROC;
}

static void add_use(struct uses *uses, unsigned space, uint64_t *place)
{
    bool is_wanted = uses->wanted == ALL_BUT_TICKS ? space != NO_SPACE && space != GOTRACE_FIELD_TICKS
                                                   : space == uses->wanted;
    bool means_none =
        *place == GOTRACE_NONE && (space == GOTRACE_FIELD_PROC || space == GOTRACE_FIELD_THREAD ||
                                   space == GOTRACE_FIELD_TARGET || space == GOTRACE_FIELD_TASK);
    if (!is_wanted || means_none || *place < least_of(space))
        return;
    uses->all = room_for_one(uses->all, uses->count, sizeof *uses->all);
    struct use *use = &uses->all[uses->count++];
    *use = (struct use){.space = space, .value = *place};
    use->place = place;
}

static void add_uses(struct uses *uses, struct record *record, bool with_seq)
{
    gotrace_event *event = &record->event;
    for (size_t i = 0; i < event->schema->arg_count; i++) {
        unsigned space = space_of(event->type, &event->schema->fields[i]);
        if (space != GOTRACE_FIELD_SEQ || with_seq)
            add_use(uses, space, &event->args[i]);
    }
    add_use(uses, GOTRACE_FIELD_TICKS, &event->ticks);
    add_use(uses, GOTRACE_FIELD_THREAD, &event->thread);
    add_use(uses, GOTRACE_FIELD_PROC, &event->proc);
    for (size_t i = 0; record->frames && i < *record_number(record, GOTRACE_FIELD_FRAMES); i++) {
        add_use(uses, GOTRACE_FIELD_PC, &record->frames[i].pc);
        add_use(uses, STRING_IDS, &record->frames[i].function_id);
        add_use(uses, STRING_IDS, &record->frames[i].file_id);
        add_use(uses, LINES, &record->frames[i].line);
    }
}

static int compare_uses(const void *left, const void *right)
{
    const struct use *a = left;
    const struct use *b = right;
    if (a->space != b->space)
        return a->space < b->space ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

static struct uses find_uses(const struct records *records, unsigned wanted, bool with_seq)
{
    struct uses uses = {.wanted = wanted};
    for (size_t i = 0; i < records->count; i++)
        add_uses(&uses, &records->items[i], with_seq);
    if (uses.count > 0)
        qsort(uses.all, uses.count, sizeof *uses.all, compare_uses);
    for (size_t i = 0; i < uses.count; i++) {
        uses.items += i == 0 || compare_uses(&uses.all[i - 1], &uses.all[i]) != 0;
        uses.all[i].item = uses.items - 1;
    }
    return uses;
}

size_t numbers_clear(const struct records *records, struct edit edit)
{
    bool of_stacks = edit.kind == CLEAR_STACKS;
    struct uses uses = find_uses(records, of_stacks ? STACK_IDS : STRING_IDS, false);
    for (size_t i = 0; i < uses.count; i++)
        if (edit_covers(edit, uses.all[i].item))
            *uses.all[i].place = 0;
    for (struct record *record = records->items; record < records->items + records->count; record++)
        if (record->event.type == (of_stacks ? GOTRACE_EV_STACK : GOTRACE_EV_STRING))
            record->is_dropped = *record_number(record, GOTRACE_FIELD_ID) == 0;
    free(uses.all);
    return uses.items;
}

/* Gives each covered item the lowest value from `least` that is free. So none rises, and no two meet. */
static void lower_space(const struct use *first, const struct use *end, struct edit edit, uint64_t least)
{
    uint64_t next = least;
    const struct use *staying = first;
    for (const struct use *use = first; use < end; use++) {
        if (!edit_covers(edit, use->item) || use->value < least)
            continue;
        if (use > first && use[-1].item == use->item) {
            *use->place = *use[-1].place;
            continue;
        }
        for (; !edit_covers(edit, staying->item) && staying->value <= next; staying++)
            next += staying->value == next;
        *use->place = next++;
    }
}

size_t numbers_lower(const struct records *records, struct edit edit, bool is_valid)
{
    bool has_global_sequence = records->format == gotrace_format_at(0);
    struct uses uses = find_uses(records, ALL_BUT_TICKS, !is_valid || has_global_sequence);
    uint64_t procs = 1;
    for (size_t first = 0, end = 0; first < uses.count; first = end) {
        unsigned space = uses.all[first].space;
        while (end < uses.count && uses.all[end].space == space)
            end++;
        /* GOMAXPROCS stays above the procs in use, whose space comes before its own. */
        lower_space(uses.all + first, uses.all + end, edit,
                    space == GOTRACE_FIELD_PROCS ? procs : least_of(space));
        for (size_t i = first; i < end && space == GOTRACE_FIELD_PROC; i++)
            procs = MAX(procs, *uses.all[i].place + 1);
    }
    free(uses.all);
    return uses.items;
}

size_t numbers_close_gaps(const struct records *records, struct edit edit)
{
    /* Go's reader orders v2 by nanoseconds, so times that differ must still do so in those. */
    const uint64_t nanoseconds = 1000000000;
    uint64_t least_gap = 1;
    for (struct record *record = records->items; record < records->items + records->count; record++) {
        const uint64_t *frequency = record_number(record, GOTRACE_FIELD_FREQUENCY);
        if (frequency && *frequency > nanoseconds)
            least_gap = MAX(least_gap, *frequency / nanoseconds + 1);
        /* A v1 sample moves its batch's clock by this, apart from its own time. */
        uint64_t *dt = record_number(record, GOTRACE_FIELD_DT);
        if (dt && record->event.type == GOTRACE_EV_CPU_SAMPLE)
            *dt = 0;
    }
    struct uses uses = find_uses(records, GOTRACE_FIELD_TICKS, false);
    uint64_t ticks = 0;
    for (size_t i = 0; i < uses.count; i++) {
        uint64_t gap = uses.all[i].value - (i > 0 ? uses.all[i - 1].value : 0);
        *uses.all[i].place = ticks += edit_covers(edit, uses.all[i].item) ? MIN(gap, least_gap) : gap;
    }
    free(uses.all);
    return uses.items;
}
