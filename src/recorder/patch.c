#include "recorder/patch.h"

#include "versions/versions.h"

#include "common/hash.h"

#include <gotrace/encoder.h>

#include <errno.h>

#define BYTES_PER_BIT 4 /* no region's end is shorter */

typedef struct {
    gt_node node;
    gotrace_text text;
    uint64_t string_id;
} region_name;

typedef struct invented_event {
    struct invented_event *next;
    const region_name *name;
    uint64_t task;
    gotrace_type type;
    bool follows_end;
} invented_event;

/* The end of a region with others open inside it. Those are ended before it, and begun again after. */
typedef struct {
    gt_node node;
    invented_event *first, *last;
} crossing_end;

typedef struct {
    gt_node node;
    bool is_defined;
} table_entry;

typedef struct {
    gt_patch *patch;
    gt_patch_notes *notes;
    unsigned version;
    gt_map strings, stacks; /* of table_entry */
    bool leaves_out_ends;
    gotrace_encoder *encoder; /* in the memory that follows */
    gotrace_builder builder;
} patcher;

/* Notes */

bool gt_patch_notes_begin(gt_patch_notes *notes, uint64_t generation_size)
{
    gt_map_clear(&notes->crossing_ends);
    gt_map_clear(&notes->names);
    gt_arena_rewind(&notes->arena);
    notes->ends.size = 0;
    if (!gt_vector_append(notes->memory, &notes->ends, (size_t)(generation_size / BYTES_PER_BIT / 8 + 1)))
        return false;
    memset(notes->ends.data, 0, notes->ends.size);
    return true;
}

static bool was_delivered(const gt_patch_notes *notes, uint64_t offset)
{
    const uint64_t bit = offset / BYTES_PER_BIT;
    return ((const uint8_t *)notes->ends.data)[bit / 8] >> bit % 8 & 1;
}

static const region_name *intern_name(gt_patch_notes *notes, gotrace_text text)
{
    uint64_t key = gt_hash(text.data, text.size, 0);
    region_name *name;
    for (; (name = gt_map_find(&notes->names, key)); key++)
        if (gt_same_text(name->text, text))
            return name;
    if (text.size && !(text.data = gt_arena_copy(notes->memory, &notes->arena, text.data, text.size)))
        return NULL;
    if ((name = gt_map_put(notes->memory, &notes->names, key, sizeof *name)))
        name->text = text;
    return name;
}

static bool note_invented(gt_patch_notes *notes, const gotrace_event *event, uint64_t offset)
{
    const region_name *name = intern_name(notes, event->resolved->texts[0]);
    invented_event *invented = name ? gt_arena_take(notes->memory, &notes->arena, sizeof *invented) : NULL;
    crossing_end *end =
        invented ? gt_map_find_or_put(notes->memory, &notes->crossing_ends, offset, sizeof *end) : NULL;
    if (!end)
        return false;
    *invented = (invented_event){.name = name,
                                 .task = event->args[GT_ARG_SUBJECT],
                                 .type = (gotrace_type)event->type,
                                 .follows_end = was_delivered(notes, offset)};
    *(end->last ? &end->last->next : &end->first) = invented;
    end->last = invented;
    return true;
}

bool gt_patch_notes_take(gt_patch_notes *notes, const gotrace_event *events, size_t count, uint64_t origin)
{
    for (const gotrace_event *event = events; event < events + count; event++) {
        if (GT_LIKELY(event->type != GOTRACE_EV_USER_REGION_BEGIN &&
                      event->type != GOTRACE_EV_USER_REGION_END))
            continue;
        uint64_t offset = event->offset - origin;
        if (event->flags & GOTRACE_INVENTED) {
            if (!note_invented(notes, event, offset))
                return false;
        } else if (event->type == GOTRACE_EV_USER_REGION_END) {
            const uint64_t bit = offset / BYTES_PER_BIT;
            ((uint8_t *)notes->ends.data)[bit / 8] |= (uint8_t)(1U << bit % 8);
        }
    }
    return true;
}

/* The first pass finds what is lacking. */

static bool is_left_out(const patcher *p, const gotrace_event *record)
{
    return record->type == GOTRACE_EV_USER_REGION_END &&
           !was_delivered(p->notes, record->offset - GOTRACE_HEADER_SIZE);
}

static bool note_id(const patcher *p, gt_map *table, uint64_t id, bool defines)
{
    table_entry *entry = gt_map_find_or_put(p->notes->memory, table, id, sizeof *entry);
    if (entry)
        entry->is_defined |= defines || id == 0;
    return entry;
}

static bool note_ids(patcher *p, const gotrace_event *record)
{
    if (record->type == GOTRACE_EV_STRING)
        return note_id(p, &p->strings, record->args[0], true);
    if (record->type == GOTRACE_EV_STACK) {
        gotrace_wire_frame frame;
        for (size_t position = 0; gotrace_event_next_frame(record, &position, &frame);)
            if (!note_id(p, &p->strings, frame.function_id, false) ||
                !note_id(p, &p->strings, frame.file_id, false))
                return false;
        return note_id(p, &p->stacks, record->args[0], true);
    }
    for (size_t i = 0; p->patch->may_lack_ids && i < record->schema->arg_count; i++) {
        unsigned storage = record->schema->fields[i].storage;
        if ((storage == GOTRACE_STORAGE_STRING_ID && !note_id(p, &p->strings, record->args[i], false)) ||
            (storage == GOTRACE_STORAGE_STACK_ID && !note_id(p, &p->stacks, record->args[i], false)))
            return false;
    }
    return true;
}

static bool lacks_entries(const gt_map *table)
{
    GT_EACH (const table_entry, entry, table)
        if (!entry->is_defined)
            return true;
    return false;
}

static bool refuse(const patcher *p, const gotrace_error *error)
{
    const gt_memory *memory = p->notes->memory;
    if (error->status != GOTRACE_E_IO) /* That is a refusal of memory, which has been recorded. */
        gt_fail(memory->failure, GOTRACE_E_CORRUPT, *memory->offset, "a generation cannot be mended: %s",
                error->message);
    return false;
}

static bool find_missing_ids(patcher *p)
{
    gt_window_cursor cursor = p->patch->cursor;
    gotrace_event record;
    gotrace_status status;
    gt_window_cursor_begin(&cursor, p->patch->header);
    gotrace_decoder_version(cursor.decoder, &p->version);
    while ((status = gt_window_cursor_next(&cursor, &record)) == GOTRACE_OK) {
        p->leaves_out_ends |= is_left_out(p, &record);
        if (!note_ids(p, &record))
            return false;
    }
    p->patch->lacks_ids = p->patch->may_lack_ids && (lacks_entries(&p->strings) || lacks_entries(&p->stacks));
    uint64_t id = 1;
    GT_EACH (region_name, name, &p->notes->names) {
        while (gt_map_find(&p->strings, id))
            id++;
        name->string_id = id++;
    }
    return status > 0 || refuse(p, gotrace_decoder_error(cursor.decoder));
}

/* The second pass copies the records, and adds to them. */

static int append_output(void *context, const void *data, size_t size)
{
    patcher *p = context;
    return gt_vector_add(p->notes->memory, &p->patch->bytes, data, size) ? 0 : ENOMEM;
}

static bool put(patcher *p, const gotrace_event *record)
{
    return gotrace_encoder_emit(p->encoder, record) >= 0;
}

#define PUT(p, ...) (GOTRACE_BUILD(&(p)->builder, (p)->version, __VA_ARGS__), put(p, &(p)->builder.event))

static bool put_invented(patcher *p, const crossing_end *end, uint64_t ticks, bool follows_end)
{
    for (const invented_event *event = end ? end->first : NULL; event; event = event->next)
        if (event->follows_end == follows_end &&
            !PUT(p, event->type, GOTRACE_NUMBER(TASK, event->task),
                 GOTRACE_NUMBER(NAME, event->name->string_id), GOTRACE_CONTEXT(TICKS, ticks)))
            return false;
    return true;
}

static bool put_record(patcher *p, const gotrace_event *record)
{
    if (record->type != GOTRACE_EV_USER_REGION_END)
        return put(p, record);
    const crossing_end *end = gt_map_find(&p->notes->crossing_ends, record->offset - GOTRACE_HEADER_SIZE);
    return put_invented(p, end, record->ticks, false) && (is_left_out(p, record) || put(p, record)) &&
           put_invented(p, end, record->ticks, true);
}

/* What is missing reads as empty, and so is defined as that. Strings come last, as from the runtime. */
static bool put_tables(patcher *p)
{
    bool fills_gaps = p->patch->lacks_ids;
    GT_EACH (const table_entry, entry, &p->stacks)
        if (fills_gaps && !entry->is_defined && !PUT(p, GOTRACE_EV_STACK, GOTRACE_NUMBER(ID, entry->node.id)))
            return false;
    if (fills_gaps && !PUT(p, GOTRACE_EV_STRINGS))
        return false;
    GT_EACH (const table_entry, entry, &p->strings)
        if (fills_gaps && !entry->is_defined &&
            !PUT(p, GOTRACE_EV_STRING, GOTRACE_NUMBER(ID, entry->node.id)))
            return false;
    GT_EACH (const region_name, name, &p->notes->names)
        if (!PUT(p, GOTRACE_EV_STRING, GOTRACE_NUMBER(ID, name->string_id),
                 GOTRACE_BYTES(DATA, name->text.data, name->text.size)))
            return false;
    return true;
}

static bool rewrite(patcher *p, size_t encoder_size)
{
    gotrace_encoder_options options = {.size = sizeof options, .version = p->version};
    gotrace_encoder_init(&p->encoder, p + 1, encoder_size, &options);
    gotrace_encoder_to_callback(p->encoder, append_output, p);
    gt_window_cursor cursor = p->patch->cursor;
    gt_window_cursor_begin(&cursor, p->patch->header);
    gotrace_event record;
    bool is_written = true;
    while (is_written && gt_window_cursor_next(&cursor, &record) == GOTRACE_OK &&
           record.type != GOTRACE_EV_END_OF_GENERATION)
        is_written = put_record(p, &record);
    if (!is_written || !put_tables(p) || gotrace_encoder_finish(p->encoder) < 0)
        return refuse(p, gotrace_encoder_error(p->encoder));
    gt_vector *bytes = &p->patch->bytes;
    bytes->size -= GOTRACE_HEADER_SIZE;
    memmove(bytes->data, (char *)bytes->data + GOTRACE_HEADER_SIZE, bytes->size);
    return true;
}

bool gt_patch_make(gt_patch *patch, gt_patch_notes *notes)
{
    size_t encoder_size = gotrace_encoder_size(NULL);
    patcher *p = gt_allocate(notes->memory, (uint64_t)sizeof *p + encoder_size);
    if (!p)
        return false;
    memset(p, 0, sizeof *p);
    p->patch = patch;
    p->notes = notes;
    bool is_done = find_missing_ids(p);
    if (is_done && (notes->crossing_ends.count || p->leaves_out_ends || patch->lacks_ids))
        is_done = rewrite(p, encoder_size);
    gt_map_free(notes->memory, &p->strings);
    gt_map_free(notes->memory, &p->stacks);
    gt_release(notes->memory, p);
    return is_done;
}
