#include "generation/tables.h"

#include "common/hash.h"

#include <inttypes.h>

typedef struct {
    gt_node node;
    gotrace_wire_frame frame;
} first_frame;

const gt_string *gt_find_string(const gt_tables *tables, uint64_t id)
{
    return gt_map_find(&tables->strings, id);
}

const gt_stack *gt_find_stack(const gt_tables *tables, uint64_t id)
{
    return gt_map_find(&tables->stacks, id);
}

static bool add_entry(gt_tables *tables, bool is_stack, const gotrace_event *record)
{
    gt_stack *stack =
        is_stack ? gt_map_put(tables->memory, &tables->stacks, record->args[0], sizeof *stack) : NULL;
    gt_string *string =
        is_stack ? NULL : gt_map_put(tables->memory, &tables->strings, record->args[0], sizeof *string);
    if (stack)
        *stack = (gt_stack){stack->node,  record->offset,    record->schema,
                            record->data, record->data_size, (uint32_t)record->args[1]};
    if (string)
        *string = (gt_string){string->node,
                              {(const char *)record->data, record->data_size},
                              gt_hash(record->data, record->data_size, 0)};
    return stack || string;
}

bool gt_tables_begin(gt_tables *tables, gt_memory *memory)
{
    const gotrace_event empty = {0};
    tables->memory = memory;
    tables->string_gap = tables->stack_gap = 0;
    gt_map_clear(&tables->strings);
    gt_map_clear(&tables->stacks);
    gt_map_clear(&tables->first_frames);
    return add_entry(tables, false, &empty) && add_entry(tables, true, &empty);
}

bool gt_tables_define(gt_tables *tables, const gotrace_event *record, const gt_format *format,
                      gt_failure *refusal)
{
    bool is_stack = record->type == GOTRACE_EV_STACK;
    uint64_t id = record->args[0];
    if (!gt_has_id(tables, is_stack, id))
        return add_entry(tables, is_stack, record);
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

static bool check_name(gt_tables *tables, const gt_stack *stack, const gotrace_wire_frame *frame,
                       bool of_file)
{
    uint64_t id = of_file ? frame->file_id : frame->function_id;
    if (id < tables->string_gap || frame_name(tables, frame, of_file))
        return true;
    gt_missing_name *name = gt_map_find_or_put(tables->memory, &tables->missing_names, id, sizeof *name);
    if (name && name->uses++ == 0)
        name->offset = stack->offset;
    return name;
}

/* `notes_firsts` is for a second look at tables in which names are missing. */
static bool find_missing_names(gt_tables *tables, bool notes_firsts)
{
    gt_map_clear(&tables->missing_names);
    GT_EACH (const gt_stack, stack, &tables->stacks) {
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
            if (!check_name(tables, stack, &frame, false) || !check_name(tables, stack, &frame, true))
                return false;
        }
    }
    return true;
}

bool gt_tables_close(gt_tables *tables)
{
    while (gt_find_string(tables, tables->string_gap))
        tables->string_gap++;
    while (gt_find_stack(tables, tables->stack_gap))
        tables->stack_gap++;
    return find_missing_names(tables, false) &&
           (!tables->missing_names.count || find_missing_names(tables, true));
}

uint64_t gt_stack_digest(const gotrace_stack *stack)
{
    if (stack->digest)
        return stack->digest;
    uint64_t digest = 0;
    for (const gotrace_frame *frame = stack->frames; frame < stack->frames + stack->count; frame++)
        digest = gt_digest_frame(digest, frame->pc, frame->line,
                                 gt_hash(frame->function.data, frame->function.size, 0),
                                 gt_hash(frame->file.data, frame->file.size, 0));
    return digest | 1;
}

gotrace_stack gt_tables_decode_stack(const gt_tables *tables, const gt_stack *stack, gotrace_frame *frames)
{
    gotrace_event record = record_of(stack);
    gotrace_wire_frame wire = {0};
    uint64_t digest = 0;
    for (size_t position = 0, i = 0; gotrace_event_next_frame(&record, &position, &wire); i++) {
        const gt_string *function = frame_name(tables, &wire, false);
        const gt_string *file = frame_name(tables, &wire, true);
        function = function ? function : gt_find_string(tables, 0);
        file = file ? file : gt_find_string(tables, 0);
        frames[i] = (gotrace_frame){wire.pc, wire.line, function->text, file->text};
        digest = gt_digest_frame(digest, wire.pc, wire.line, function->hash, file->hash);
    }
    /* Some runtimes write an empty stack as one frame of zeros. */
    bool empty = stack->frame_count <= 1 && !(wire.pc | wire.line | wire.function_id | wire.file_id);
    return empty ? (gotrace_stack){0} : (gotrace_stack){frames, stack->frame_count, digest | 1};
}
