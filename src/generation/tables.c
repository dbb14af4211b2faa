#include "generation/tables.h"

#include "common/hash.h"

#include <inttypes.h>

typedef struct {
    gt_node node;
    gotrace_wire_frame frame;
} first_frame;

bool gt_tables_begin(gt_tables *tables, gt_memory *memory)
{
    tables->memory = memory;
    tables->no_string.hash = gt_hash(NULL, 0, 0);
    tables->first_stack = tables->last_stack = NULL;
    tables->missing_names.count = 0;
    gt_id_table_clear(&tables->strings, 0);
    gt_id_table_clear(&tables->stacks, 0);
    gt_map_clear(&tables->first_frames);
    gt_arena_rewind(&tables->entries);
    return gt_id_table_put(memory, &tables->strings, 0, &tables->no_string) &&
           gt_id_table_put(memory, &tables->stacks, 0, &tables->no_stack);
}

static bool add_entry(gt_tables *tables, const gotrace_event *record)
{
    if (record->type == GOTRACE_EV_STRING) {
        gt_string *string = gt_arena_take(tables->memory, &tables->entries, sizeof *string);
        if (string)
            *string = (gt_string){{(const char *)record->data, record->data_size},
                                  gt_hash(record->data, record->data_size, 0)};
        return string && gt_id_table_put(tables->memory, &tables->strings, record->args[0], string);
    }
    gt_stack *stack = gt_arena_take(tables->memory, &tables->entries, sizeof *stack);
    if (!stack)
        return false;
    *stack = (gt_stack){NULL,         record->offset,    record->schema,
                        record->data, record->data_size, (uint32_t)record->args[1]};
    *(tables->last_stack ? &tables->last_stack->next : &tables->first_stack) = stack;
    tables->last_stack = stack;
    return gt_id_table_put(tables->memory, &tables->stacks, record->args[0], stack);
}

bool gt_tables_define(gt_tables *tables, const gotrace_event *record, const gt_format *format,
                      gt_failure *refusal)
{
    bool is_stack = record->type == GOTRACE_EV_STACK;
    uint64_t id = record->args[0];
    if (is_stack ? !gt_find_stack(tables, id) : !gt_find_string(tables, id))
        return add_entry(tables, record);
    if (is_stack && format->format.family == 1)
        return true; /* Go's v1 parsers allow it. */
    gt_fail(refusal, GOTRACE_E_CORRUPT, record->offset, "%s %" PRIu64 " is %s", is_stack ? "stack" : "string",
            id, id ? "defined twice" : "reserved, and cannot be defined");
    return false;
}

static gotrace_event record_of(const gt_stack *stack)
{
    return (gotrace_event){.schema = stack->schema,
                           .type = GOTRACE_EV_STACK,
                           .data = stack->data,
                           .data_size = stack->data_size};
}

/* Go names an address by the first frame that has it, and never looks at the names in later ones. So that is
 * where a missing name can be found. */
static const gt_string *frame_name(const gt_tables *tables, const gotrace_wire_frame *frame, bool of_file)
{
    const gt_string *name = gt_find_string(tables, of_file ? frame->file_id : frame->function_id);
    const first_frame *first = name ? NULL : gt_map_find(&tables->first_frames, frame->pc);
    return first ? gt_find_string(tables, of_file ? first->frame.file_id : first->frame.function_id) : name;
}

/* `notes_firsts` is for a second look at tables in which names are missing. */
static bool count_missing_names(gt_tables *tables, bool notes_firsts)
{
    tables->missing_names.count = 0;
    for (const gt_stack *stack = tables->first_stack; stack; stack = stack->next) {
        gotrace_event record = record_of(stack);
        gotrace_wire_frame frame;
        for (size_t position = 0; gotrace_event_next_frame(&record, &position, &frame);) {
            if (notes_firsts && !gt_map_find(&tables->first_frames, frame.pc)) {
                first_frame *first =
                    gt_map_put(tables->memory, &tables->first_frames, frame.pc, sizeof *first);
                if (!first)
                    return false;
                first->frame = frame;
            }
            for (int of_file = 0; of_file < 2; of_file++)
                if (!frame_name(tables, &frame, of_file) && tables->missing_names.count++ == 0) {
                    tables->missing_names.id = of_file ? frame.file_id : frame.function_id;
                    tables->missing_names.offset = stack->offset;
                }
        }
    }
    return true;
}

bool gt_tables_close(gt_tables *tables)
{
    count_missing_names(tables, false);
    return !tables->missing_names.count || count_missing_names(tables, true);
}

gotrace_stack gt_tables_decode_stack(const gt_tables *tables, const gt_stack *stack, gotrace_frame *frames)
{
    gotrace_event record = record_of(stack);
    gotrace_wire_frame wire = {0};
    uint64_t digest = 0;
    for (size_t position = 0, i = 0; gotrace_event_next_frame(&record, &position, &wire); i++) {
        const gt_string *function = frame_name(tables, &wire, false);
        const gt_string *file = frame_name(tables, &wire, true);
        function = function ? function : &tables->no_string;
        file = file ? file : &tables->no_string;
        frames[i] = (gotrace_frame){wire.pc, wire.line, function->text, file->text};
        const uint64_t facts[] = {wire.pc, wire.line, function->hash, file->hash};
        digest = gt_hash(facts, sizeof facts, digest);
    }
    /* Some runtimes write an empty stack as one frame of zeros. */
    bool empty = stack->frame_count <= 1 && !(wire.pc | wire.line | wire.function_id | wire.file_id);
    return empty ? (gotrace_stack){0} : (gotrace_stack){frames, stack->frame_count, digest | 1};
}
