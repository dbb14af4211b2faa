#include "reader/reader.h"

#include "common/hash.h"

#include <inttypes.h>

typedef struct {
    gt_node node;
    void *entry;
} pointer_node;

void *gt_table_find_large(const gt_table *table, uint64_t id)
{
    const pointer_node *found = gt_map_find(&table->large, id);
    return found ? found->entry : NULL;
}

static bool table_put(gt_memory *memory, gt_table *table, uint64_t id, void *entry)
{
    const uint64_t head_start = 1024;
    if (id >= head_start + 8 * (uint64_t)table->count++) {
        pointer_node *added = gt_map_add(&table->large, id);
        if (added)
            added->entry = entry;
        return added;
    }
    size_t length = table->small.size / sizeof entry;
    if (id >= length && !gt_vector_append(memory, &table->small, ((size_t)id + 1 - length) * sizeof entry))
        return false;
    void **small = table->small.data;
    for (; length < id; length++)
        small[length] = NULL;
    small[id] = entry;
    return true;
}

/* Leaves only id 0, which stands for `empty`. */
static bool table_clear(gt_memory *memory, gt_table *table, void *empty)
{
    table->small.size = 0;
    table->count = 0;
    gt_map_clear(&table->large);
    return table_put(memory, table, 0, empty);
}

void gt_tables_init(gt_tables *tables, gt_memory *memory)
{
    *tables = (gt_tables){0};
    gt_map_init(&tables->strings.large, memory, sizeof(pointer_node));
    gt_map_init(&tables->stacks.large, memory, sizeof(pointer_node));
    for (size_t type = 0; type < GT_V2_ROW_COUNT; type++)
        tables->references[type] = gt_row_references(&gt_v2_rows[type]);
}

void gt_tables_free(gt_tables *tables, gt_memory *memory)
{
    gt_vector_free(memory, &tables->strings.small);
    gt_vector_free(memory, &tables->stacks.small);
    gt_map_free(&tables->strings.large);
    gt_map_free(&tables->stacks.large);
}

bool gt_tables_clear(gotrace_reader *reader)
{
    gt_tables *tables = &reader->tables;
    tables->first_stack = tables->last_stack = NULL;
    tables->no_stack = (gt_stack){.resolved.texts = {gt_unsettled_text(&tables->no_stack)}};
    return table_clear(&reader->memory, &tables->strings, &tables->no_string) &&
           table_clear(&reader->memory, &tables->stacks, &tables->no_stack);
}

bool gt_tables_resolve(const gt_tables *tables, gotrace_event *event, gotrace_resolved *resolved)
{
    gt_references references = tables->references[event->type];
    if (!references.texts[0] && !references.stacks[0])
        return true;
    bool complete = true;
    for (size_t slot = 0; slot < 2; slot++) {
        const gt_string *string =
            gt_table_find(&tables->strings, references.texts[slot] ? event->args[references.texts[slot]] : 0);
        const gt_stack *stack = gt_table_find(
            &tables->stacks, references.stacks[slot] ? event->args[references.stacks[slot]] : 0);
        resolved->texts[slot] = (string ? string : &tables->no_string)->text;
        resolved->stacks[slot] = (stack ? stack : &tables->no_stack)->resolved.stacks[0];
        complete = complete && string && stack;
    }
    event->resolved = resolved;
    return complete;
}

static bool add_string(gotrace_reader *reader, const gotrace_event *record)
{
    gt_string *string = gt_generation_take(reader, sizeof *string);
    if (!string)
        return false;
    *string = (gt_string){.text = {(const char *)record->data, record->data_size}};
    return table_put(&reader->memory, &reader->tables.strings, record->args[0], string);
}

static bool add_stack(gotrace_reader *reader, const gotrace_event *record)
{
    gt_tables *tables = &reader->tables;
    gt_stack *stack = gt_generation_take(reader, sizeof *stack);
    if (!stack)
        return false;
    *stack = (gt_stack){
        .resolved.texts = {gt_unsettled_text(stack)},
        .resolved.stacks[0].count = (size_t)record->args[1],
        .offset = record->offset,
        .schema = record->schema,
        .data = record->data,
        .data_size = record->data_size,
    };
    *(tables->last_stack ? &tables->last_stack->next : &tables->first_stack) = stack;
    tables->last_stack = stack;
    return table_put(&reader->memory, &tables->stacks, record->args[0], stack);
}

bool gt_tables_add(gotrace_reader *reader, const gotrace_event *record)
{
    bool is_stack = record->type == GOTRACE_EV_STACK;
    uint64_t id = record->args[0];
    if (!gt_table_find(is_stack ? &reader->tables.stacks : &reader->tables.strings, id))
        return is_stack ? add_stack(reader, record) : add_string(reader, record);
    if (is_stack && reader->v1)
        return true; /* Go's v1 parsers allow it. */
    return gt_refuse_record(reader, record->type, "%s %" PRIu64 " is %s", is_stack ? "stack" : "string", id,
                            id ? "defined twice" : "reserved, and cannot be defined");
}

static uint64_t string_hash(gt_string *string)
{
    if (!string->hash)
        string->hash = gt_hash(string->text.data, string->text.size, 0);
    return string->hash;
}

static gotrace_event record_of(const gt_stack *stack)
{
    return (gotrace_event){.schema = stack->schema,
                           .type = GOTRACE_EV_STACK,
                           .data = stack->data,
                           .data_size = stack->data_size};
}

typedef struct {
    gt_node node;
    gotrace_wire_frame frame;
} first_frame;

/* Go names an address by the first frame that has it, and never looks at the names in later ones. So
 * that is where a missing name can be found. Real traces never need this index. */
static bool index_first_frames(const gt_tables *tables, gt_map *firsts)
{
    for (const gt_stack *stack = tables->first_stack; stack; stack = stack->next) {
        gotrace_event record = record_of(stack);
        gotrace_wire_frame frame;
        for (size_t position = 0; gotrace_event_next_frame(&record, &position, &frame);) {
            if (gt_map_find(firsts, frame.pc))
                continue;
            first_frame *first = gt_map_add(firsts, frame.pc);
            if (!first)
                return false;
            first->frame = frame;
        }
    }
    return true;
}

/* NULL is a failure. */
static gt_string *frame_name(gotrace_reader *reader, gt_map *firsts, const gotrace_wire_frame *frame,
                             bool of_file)
{
    gt_tables *tables = &reader->tables;
    uint64_t id = of_file ? frame->file_id : frame->function_id;
    gt_string *name = gt_table_find(&tables->strings, id);
    if (name)
        return name;
    if (firsts->count == 0 && !index_first_frames(tables, firsts))
        return NULL;
    frame = &((const first_frame *)gt_map_find(firsts, frame->pc))->frame;
    name = gt_table_find(&tables->strings, of_file ? frame->file_id : frame->function_id);
    return name ? name : gt_report_missing_id(reader, false, id, "a stack") ? &tables->no_string : NULL;
}

static bool resolve_stack(gotrace_reader *reader, gt_map *firsts, gt_stack *stack)
{
    gotrace_stack *resolved = &stack->resolved.stacks[0];
    reader->offset = stack->offset;
    gotrace_frame *frames = gt_generation_take(reader, resolved->count * sizeof *frames);
    if (!frames)
        return false;
    gotrace_event record = record_of(stack);
    gotrace_wire_frame wire = {0};
    uint64_t digest = 0;
    for (size_t position = 0, i = 0; gotrace_event_next_frame(&record, &position, &wire); i++) {
        gt_string *function = frame_name(reader, firsts, &wire, false);
        gt_string *file = function ? frame_name(reader, firsts, &wire, true) : NULL;
        if (!file)
            return false;
        frames[i] = (gotrace_frame){wire.pc, wire.line, function->text, file->text};
        const uint64_t facts[] = {wire.pc, wire.line, string_hash(function), string_hash(file)};
        digest = gt_hash(facts, sizeof facts, digest);
    }
    /* Some runtimes write an empty stack as one frame of zeros. */
    bool empty = resolved->count <= 1 && !(wire.pc | wire.line | wire.function_id | wire.file_id);
    *resolved = empty ? (gotrace_stack){0} : (gotrace_stack){frames, resolved->count, digest | 1};
    return true;
}

bool gt_tables_close(gotrace_reader *reader)
{
    gt_map firsts;
    gt_map_init(&firsts, &reader->memory, sizeof(first_frame));
    gt_stack *stack = reader->tables.first_stack;
    while (stack && resolve_stack(reader, &firsts, stack))
        stack = stack->next;
    gt_map_free(&firsts);
    return !stack;
}
