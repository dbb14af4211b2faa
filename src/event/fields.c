/* Reading an event's fields by name. */
#include <gotrace/event.h>

#include "common/varint.h"
#include "versions/versions.h"

_Static_assert(sizeof(gotrace_event) <= 128, "an event is two cache lines at most");

static const gotrace_schema_field *find(const gotrace_event *event, gotrace_field name)
{
    const gotrace_schema *schema = event->schema;
    for (size_t i = 0; schema && i < schema->field_count; i++)
        if (schema->fields[i].field == name)
            return &schema->fields[i];
    return NULL;
}

bool gotrace_event_number(const gotrace_event *event, gotrace_field field, uint64_t *value)
{
    const gotrace_schema_field *found = find(event, field);
    if (!found)
        return false;
    const gt_row *row = gt_row_of(event->schema);
    ptrdiff_t index = found - row->schema.fields;
    if (index < row->schema.arg_count)
        *value = event->args[index];
    else if (found->storage == GOTRACE_STORAGE_IMPLIED && !row->implied_texts)
        *value = row->implied_number;
    else
        return false;
    return true;
}

bool gotrace_event_text(const gotrace_event *event, gotrace_field field, gotrace_text *text)
{
    const gotrace_schema_field *found = find(event, field);
    if (!found)
        return false;
    const gt_row *row = gt_row_of(event->schema);
    if (found->storage == GOTRACE_STORAGE_STRING_ID && event->resolved)
        *text = event->resolved->texts[found->slot];
    else if (found->storage == GOTRACE_STORAGE_INLINE_TEXT)
        *text = (gotrace_text){(const char *)event->data, event->data_size};
    else if (found->storage == GOTRACE_STORAGE_IMPLIED && row->implied_texts)
        *text = gt_row_implied_text(row, event->args);
    else
        return false;
    return true;
}

bool gotrace_event_stack(const gotrace_event *event, gotrace_field field, gotrace_stack *stack)
{
    const gotrace_schema_field *found = find(event, field);
    if (!found || found->storage != GOTRACE_STORAGE_STACK_ID || !event->resolved)
        return false;
    *stack = event->resolved->stacks[found->slot];
    return true;
}

bool gotrace_event_next_frame(const gotrace_event *event, size_t *position, gotrace_wire_frame *frame)
{
    if (event->type != GOTRACE_EV_STACK || *position >= event->data_size)
        return false;
    const uint8_t *at = event->data + *position;
    uint64_t values[4] = {0};
    size_t count = gt_format_of(gotrace_format_find(event->schema->first_version))->frame_args;
    /* Unrolled, each value has branches of its own, and its width is nearly always the same. */
#pragma GCC unroll 4
    for (size_t i = 0; i < GT_COUNT(values); i++)
        if (i < count && gt_varint_get(&at, event->data + event->data_size, &values[i]) != GT_VARINT_OK)
            return false;
    *frame = (gotrace_wire_frame){values[0], values[1], values[2], values[3]};
    *position = (size_t)(at - event->data);
    return true;
}
