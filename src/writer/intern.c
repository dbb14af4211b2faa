/* Gives each distinct text and stack of a generation an id, and writes their tables at its end. */
#include "writer/state.h"

#include "encoder/encoder.h"

#include <inttypes.h>
#include <stdio.h>

/* What a table's record can take beyond its bytes: its arguments, and its share of a batch's header. */
#define RECORD_OVERHEAD(size) (16 + (size) / 512)

typedef struct {
    gt_node node;
    uint64_t pc;
} known_frame;

void gt_interned_clear(gt_interned *interned)
{
    gt_map_clear(&interned->strings);
    gt_map_clear(&interned->stacks);
    gt_map_clear(&interned->stacks_by_digest);
    gt_map_clear(&interned->addresses);
    gt_map_clear(&interned->frames);
    gt_arena_rewind(&interned->bytes);
    memset(interned->recent, 0, sizeof interned->recent);
    interned->last_string_id = 0;
    interned->spare_addresses = 0;
}

void gt_forget_stale_stacks(gt_interned *interned)
{
    const size_t negligible = 4096;
    if (interned->stacks_by_digest.count > negligible + 4 * interned->stacks.count)
        gt_map_clear(&interned->stacks_by_digest);
}

/* Finds the entry with these bytes, or adds one with id 0. A `salt` makes it one of its own. */
static gt_entry *find_or_add(gotrace_writer *writer, gt_map *table, gotrace_text bytes, uint64_t salt)
{
    const size_t count = table->count;
    gt_entry *found =
        gt_map_intern(&writer->memory, table, &writer->interned.bytes, bytes, salt, sizeof *found);
    if (table->count > count)
        writer->pending += bytes.size + RECORD_OVERHEAD(bytes.size);
    return found;
}

gotrace_text gt_shorten_text(gotrace_writer *writer, gotrace_text text, bool keeps_end)
{
    const size_t most = writer->format->most_text;
    if (GT_LIKELY(text.size <= most))
        return text;
    GT_WARN(&writer->warnings, GOTRACE_WARNING_SHORTENED, 0, writer->offset,
            "a text of %zu bytes, %s, was cut to the %zu that the format holds", text.size,
            gt_quote(text).text, most);
    return (gotrace_text){text.data + (keeps_end ? text.size - most : 0), most};
}

uint64_t gt_intern_new_text(gotrace_writer *writer, gotrace_text text)
{
    text = gt_shorten_text(writer, text, false);
    gt_interned *interned = &writer->interned;
    gt_entry *string = find_or_add(writer, &interned->strings, text, 0);
    if (string && !string->id)
        string->id = ++interned->last_string_id;
    *gt_recent_text(interned, text) = string;
    return string ? string->id : 0;
}

uint64_t gt_define_text(gotrace_writer *writer, gotrace_text text, uint64_t id)
{
    gt_interned *interned = &writer->interned;
    id = id ? id : interned->last_string_id + 1;
    interned->last_string_id = GT_MAX(interned->last_string_id, id);
    text = gt_shorten_text(writer, text, false);
    gt_entry *string = find_or_add(writer, &interned->strings, text.size ? text : (gotrace_text){"", 0}, id);
    return string ? string->id = id : 0;
}

/* The end of a function's or file's name says the most. */
static uint64_t intern_name(gotrace_writer *writer, gotrace_text name)
{
    return gt_intern_text(writer, gt_shorten_text(writer, name, true));
}

/* Go's tools show a frame with no name as nothing at all. */
static uint64_t intern_function(gotrace_writer *writer, const gotrace_frame *frame)
{
    if (frame->function.size || !frame->pc)
        return intern_name(writer, frame->function);
    char name[sizeof "0x" + 16];
    int size = snprintf(name, sizeof name, "0x%" PRIx64, frame->pc);
    GT_WARN(&writer->warnings, GOTRACE_WARNING_BARE_ADDRESS, 0, writer->offset,
            "frames that are bare addresses were named by them, such as %s", name);
    return gt_intern_text(writer, (gotrace_text){name, (size_t)size});
}

/* An address that no frame has yet: a neighbour, or failing that one where no code is. */
static uint64_t free_address(gt_interned *interned, uint64_t pc)
{
    const uint64_t neighbours = 8;
    for (uint64_t tries = 0; gt_map_find(&interned->addresses, pc); tries++)
        pc = tries < neighbours ? pc + 1 : (UINT64_C(1) << 62) + interned->spare_addresses++;
    return pc;
}

/* Go's reader keeps one name and line for each address, but inlined calls could share one up to Go 1.11. */
static uint64_t distinct_address(gotrace_writer *writer, const gotrace_wire_frame *frame)
{
    gt_interned *interned = &writer->interned;
    uint64_t key = gt_hash(frame, sizeof *frame, 0);
    known_frame *known = gt_map_find(&interned->frames, key);
    if (known)
        return known->pc;
    uint64_t pc = free_address(interned, frame->pc);
    if (pc != frame->pc)
        GT_WARN(&writer->warnings, GOTRACE_WARNING_REWRITTEN, 0, writer->offset,
                "frames that shared an address, such as 0x%" PRIx64 ", were given one each", frame->pc);
    if (gt_map_put(&writer->memory, &interned->addresses, pc, sizeof(gt_node)) &&
        (known = gt_map_put(&writer->memory, &interned->frames, key, sizeof *known)))
        known->pc = pc;
    return pc;
}

static uint8_t *put_frame(gotrace_writer *writer, uint8_t *at, const gotrace_frame *frame)
{
    gotrace_wire_frame wire = {.pc = frame->pc, .line = frame->line};
    if (writer->format->frame_args > 1) {
        wire.function_id = intern_function(writer, frame);
        wire.file_id = intern_name(writer, frame->file);
        wire.pc = distinct_address(writer, &wire);
    }
    return gt_frame_put(at, writer->format, &wire);
}

GT_NOINLINE static uint64_t intern_frames(gotrace_writer *writer, const gotrace_stack *stack)
{
    size_t count = GT_MIN(stack->count, writer->format->most_frames);
    if (count < stack->count)
        GT_WARN(&writer->warnings, GOTRACE_WARNING_SHORTENED, 1, writer->offset,
                "a stack of %zu frames was cut to the innermost %zu, which the format holds", stack->count,
                count);
    gt_vector *room = &writer->interned.room_for_frames;
    uint8_t *bytes = gt_vector_reserve(&writer->memory, room, count * 4 * GT_VARINT_MAX);
    if (!bytes)
        return 0;
    uint8_t *at = bytes;
    for (const gotrace_frame *frame = stack->frames; frame < stack->frames + count; frame++)
        at = put_frame(writer, at, frame);
    gt_map *stacks = &writer->interned.stacks;
    gt_entry *found =
        find_or_add(writer, stacks, (gotrace_text){(const char *)bytes, (size_t)(at - bytes)}, 0);
    if (found && !found->id) {
        found->id = stacks->count;
        found->frames = count;
        if (writer->format->frame_args == 1 && stack->frames->function.size)
            GT_WARN(&writer->warnings, GOTRACE_WARNING_SHORTENED, 2, writer->offset,
                    "format 1.%u has no names in stacks, such as %s; only their addresses were kept",
                    writer->format->format.version, gt_quote(stack->frames->function).text);
    }
    return found ? found->id : 0;
}

uint64_t gt_intern_new_stack(gotrace_writer *writer, const gotrace_stack *stack)
{
    if (stack->count == 0 || stack->digest == 0)
        return stack->count ? intern_frames(writer, stack) : 0;
    gt_known_stack *known = gt_map_find_or_put(&writer->memory, &writer->interned.stacks_by_digest,
                                               gt_stack_key(stack), sizeof *known);
    if (known) {
        known->frames = stack->frames;
        known->count = stack->count;
        known->id = intern_frames(writer, stack);
    }
    return known ? known->id : 0;
}

static void put_table(gotrace_writer *writer, const gt_map *table, unsigned type)
{
    gt_batch_make_room(writer, &writer->table, type, 1);
    GT_EACH (const gt_entry, record, table) {
        const uint64_t args[] = {record->id, type == GOTRACE_EV_STACK ? record->frames : record->bytes.size};
        gt_put_record(writer, &writer->table, type, args, GT_COUNT(args), record->bytes);
    }
    gt_batch_close(writer, &writer->table);
}

void gt_put_tables(gotrace_writer *writer)
{
    put_table(writer, &writer->interned.stacks, GOTRACE_EV_STACK);
    put_table(writer, &writer->interned.strings, GOTRACE_EV_STRING);
}
