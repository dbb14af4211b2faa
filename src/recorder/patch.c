#include "recorder/patch.h"

#include "reader/reader.h"
#include "versions/versions.h"

#include <errno.h>
#include <string.h>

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

static bool note_invented(gt_patch_notes *notes, const gotrace_event *event, uint64_t offset)
{
    const region_name *name = gt_map_intern(notes->memory, &notes->names, &notes->arena,
                                            event->resolved->texts[0], 0, sizeof *name);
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

/* The patch copies the records, and adds to them. */

static int append_output(void *context, const void *data, size_t size)
{
    gt_patch *patch = context;
    return gt_vector_add(patch->notes->memory, &patch->bytes, data, size) ? 0 : ENOMEM;
}

static bool put(gt_patch *patch, const gotrace_event *record)
{
    return gotrace_encoder_emit(patch->encoder, record) >= 0;
}

#define PUT(patch, ...)                                                                                      \
    (GOTRACE_BUILD((patch)->builder, (patch)->version, __VA_ARGS__), put(patch, &(patch)->builder->event))

static bool put_invented(gt_patch *patch, const crossing_end *end, uint64_t ticks, bool follows_end)
{
    for (const invented_event *event = end ? end->first : NULL; event; event = event->next)
        if (event->follows_end == follows_end &&
            !PUT(patch, event->type, GOTRACE_NUMBER(TASK, event->task),
                 GOTRACE_NUMBER(NAME, event->name->string_id), GOTRACE_CONTEXT(TICKS, ticks)))
            return false;
    return true;
}

static bool put_record(gt_patch *patch, const gotrace_event *record)
{
    if (record->type != GOTRACE_EV_USER_REGION_END)
        return put(patch, record);
    uint64_t offset = record->offset - GOTRACE_HEADER_SIZE;
    const crossing_end *end = gt_map_find(&patch->notes->crossing_ends, offset);
    return put_invented(patch, end, record->ticks, false) &&
           (!was_delivered(patch->notes, offset) || put(patch, record)) &&
           put_invented(patch, end, record->ticks, true);
}

/* What is missing reads as empty, and so is defined as that. Strings come last, as from the runtime. */
static bool put_tables(gt_patch *patch)
{
    GT_EACH (const gt_node, stack, gt_reader_missing_ids(patch->reader, true))
        if (!PUT(patch, GOTRACE_EV_STACK, GOTRACE_NUMBER(ID, stack->id)))
            return false;
    if (patch->lacks_ids && !PUT(patch, GOTRACE_EV_STRINGS))
        return false;
    GT_EACH (const gt_node, string, gt_reader_missing_ids(patch->reader, false))
        if (!PUT(patch, GOTRACE_EV_STRING, GOTRACE_NUMBER(ID, string->id)))
            return false;
    GT_EACH (const region_name, name, &patch->notes->names)
        if (!PUT(patch, GOTRACE_EV_STRING, GOTRACE_NUMBER(ID, name->string_id),
                 GOTRACE_BYTES(DATA, name->text.data, name->text.size)))
            return false;
    return true;
}

static bool rewrite(gt_patch *patch, size_t encoder_size)
{
    gt_window_cursor *cursor = &patch->cursor;
    gotrace_decoder_version(cursor->decoder, &patch->version);
    gotrace_encoder_options options = {.size = sizeof options, .version = patch->version};
    gotrace_encoder_init(&patch->encoder, patch->builder + 1, encoder_size, &options);
    gotrace_encoder_to_callback(patch->encoder, append_output, patch);
    gotrace_event record;
    while (gt_window_cursor_next(cursor, &record) == GOTRACE_OK &&
           record.type != GOTRACE_EV_END_OF_GENERATION)
        if (!put_record(patch, &record))
            return false;
    return !gotrace_decoder_error(cursor->decoder)->status && put_tables(patch) &&
           gotrace_encoder_finish(patch->encoder) >= 0;
}

bool gt_patch_make(gt_patch *patch)
{
    uint64_t id = 0;
    GT_EACH (region_name, name, &patch->notes->names)
        name->string_id = id = gt_reader_spare_string_id(patch->reader, id + 1);
    gt_memory *memory = patch->notes->memory;
    size_t encoder_size = gotrace_encoder_size(NULL);
    if (!(patch->builder = gt_allocate(memory, (uint64_t)sizeof *patch->builder + encoder_size)))
        return false;
    bool is_done = rewrite(patch, encoder_size);
    const gotrace_error *error = gotrace_decoder_error(patch->cursor.decoder);
    error = error->status ? error : gotrace_encoder_error(patch->encoder);
    if (is_done)
        memmove(patch->bytes.data, (char *)patch->bytes.data + GOTRACE_HEADER_SIZE,
                patch->bytes.size -= GOTRACE_HEADER_SIZE);
    else if (error->status != GOTRACE_E_IO) /* That is a refusal of memory, which has been recorded. */
        gt_fail(memory->failure, GOTRACE_E_CORRUPT, *memory->offset, "a generation cannot be mended: %s",
                error->message);
    gt_release(memory, patch->builder);
    return is_done;
}
