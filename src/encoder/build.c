/* An event out of a type and named values. */
#include "encoder/encoder.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

_Static_assert(sizeof((gotrace_builder *)NULL)->frame_bytes >= (size_t)GT_V1_MAX_FRAMES * 4 * GT_VARINT_MAX,
               "the builder holds the largest Stack record");

GT_PRINTF(3, 4)
static gotrace_status explain(gotrace_builder *builder, gotrace_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    (void)vsnprintf(builder->message, sizeof builder->message, format, args);
    va_end(args);
    if (status < 0)
        builder->event.schema = NULL;
    return status;
}

static bool is_text(const gotrace_value *value)
{
    return value->kind == GOTRACE_VALUE_TEXT || value->kind == GOTRACE_VALUE_BYTES;
}

static gotrace_text text_of(const gotrace_value *value)
{
    if (value->kind == GOTRACE_VALUE_TEXT)
        return (gotrace_text){value->data, value->data ? strlen(value->data) : 0};
    return (gotrace_text){value->data, (size_t)value->number};
}

static bool has_text_for(const gotrace_value *values, uint32_t field)
{
    for (; values->kind != GOTRACE_VALUE_END; values++)
        if (is_text(values) && values->field == field)
            return true;
    return false;
}

static bool set_context(gotrace_event *event, const gotrace_value *value)
{
    uint64_t *member = value->field == GOTRACE_KNOWS_TICKS       ? &event->ticks
                       : value->field == GOTRACE_KNOWS_TIME      ? &event->time
                       : value->field == GOTRACE_KNOWS_THREAD    ? &event->thread
                       : value->field == GOTRACE_KNOWS_PROC      ? &event->proc
                       : value->field == GOTRACE_KNOWS_GOROUTINE ? &event->goroutine
                                                                 : NULL;
    if (!member)
        return false;
    *member = value->number;
    event->flags |= (uint16_t)value->field;
    return true;
}

static void set_frames(gotrace_builder *builder, const gt_format *format, const gotrace_value *value)
{
    const gotrace_wire_frame *frames = value->data;
    uint8_t *at = builder->frame_bytes;
    for (size_t i = 0; i < value->number; i++)
        at = gt_frame_put(at, format, &frames[i]);
    builder->event.data = builder->frame_bytes;
    builder->event.data_size = (uint32_t)(at - builder->frame_bytes);
}

static bool set_text(gotrace_builder *builder, const gotrace_schema_field *field, gotrace_text text)
{
    gotrace_event *event = &builder->event;
    if (field->storage == GOTRACE_STORAGE_STRING_ID) {
        builder->resolved.texts[field->slot] = text;
        event->resolved = &builder->resolved;
    } else if (field->storage == GOTRACE_STORAGE_INLINE_TEXT) {
        event->data = (const uint8_t *)text.data;
        event->data_size = (uint32_t)text.size;
    } else {
        return field->storage == GOTRACE_STORAGE_IMPLIED &&
               gt_row_imply_text(gt_row_of(event->schema), text, event->args);
    }
    return true;
}

/* Puts one of `values` into the event's field number `index`. Returns false if it does not go there. */
static bool set_field(gotrace_builder *builder, const gt_format *format, int index,
                      const gotrace_value *value, const gotrace_value *values)
{
    gotrace_event *event = &builder->event;
    const gt_row *row = gt_row_of(event->schema);
    const gotrace_schema_field *field = &row->schema.fields[index];
    if (is_text(value))
        return set_text(builder, field, text_of(value));
    if (value->kind == GOTRACE_VALUE_STACK && field->storage == GOTRACE_STORAGE_STACK_ID) {
        builder->resolved.stacks[field->slot] = (gotrace_stack){value->data, (size_t)value->number, 0};
        event->resolved = &builder->resolved;
        return true;
    }
    if (value->kind == GOTRACE_VALUE_FRAMES && field->field == GOTRACE_FIELD_FRAMES)
        set_frames(builder, format, value);
    else if (value->kind != GOTRACE_VALUE_NUMBER)
        return false;
    if (index >= row->schema.arg_count)
        return row->implied_number ? value->number == row->implied_number
                                   : has_text_for(values, value->field);
    event->args[index] = value->number;
    return true;
}

/* How well a row suits the values. */
typedef struct {
    const gotrace_value *left_out; /* the first that has no place */
    size_t cost;                   /* SIZE_MAX if the row would say something else */
} fit;

/* Builds the event on one row. A value left out costs more than all the arguments left unset. */
static fit fill(gotrace_builder *builder, const gt_format *format, const gt_row *row, gotrace_type type,
                const gotrace_value *values)
{
    gotrace_event *event = &builder->event;
    builder->resolved = (gotrace_resolved){0};
    *event = (gotrace_event){.schema = &row->schema,
                             .type = (uint16_t)type,
                             .thread = GOTRACE_NONE,
                             .proc = GOTRACE_NONE,
                             .goroutine = GOTRACE_NONE};
    int mode = row->layout == GT_LAYOUT_REGION ? gt_row_find(row, GOTRACE_FIELD_MODE) : -1;
    if (mode >= 0)
        event->args[mode] = type == GOTRACE_EV_USER_REGION_END;

    fit result = {NULL, row->schema.arg_count};
    for (const gotrace_value *value = values; value->kind != GOTRACE_VALUE_END; value++) {
        bool context = value->kind == GOTRACE_VALUE_CONTEXT;
        int index = context ? -1 : gt_row_find(row, (gotrace_field)value->field);
        if (context ? set_context(event, value)
                    : index >= 0 && set_field(builder, format, index, value, values))
            continue;
        if (index >= row->schema.arg_count && row->implied_number)
            return (fit){value, SIZE_MAX};
        result.left_out = result.left_out ? result.left_out : value;
        result.cost += GOTRACE_MAX_ARGS + 1;
    }
    if (mode >= 0)
        event->type = event->args[mode] ? GOTRACE_EV_USER_REGION_END : GOTRACE_EV_USER_REGION_BEGIN;
    return result;
}

/* Steps through a format's rows for a type, as gt_format_next_row does through all. */
static const gt_row *next_row_of(const gt_format *format, gotrace_type type, const gt_row *row)
{
    if (format->format.family == 2)
        return row ? NULL : gt_format_row(format, type);
    do
        row = gt_format_next_row(format, row);
    while (row && !gt_row_is_of(row, type));
    return row;
}

static bool kind_takes(const gotrace_schema_field *field, const gotrace_value *value)
{
    if (value->kind == GOTRACE_VALUE_NUMBER)
        return field->storage <= GOTRACE_STORAGE_STACK_ID;
    if (value->kind == GOTRACE_VALUE_STACK)
        return field->storage == GOTRACE_STORAGE_STACK_ID;
    return is_text(value) &&
           (field->storage == GOTRACE_STORAGE_STRING_ID || field->storage == GOTRACE_STORAGE_INLINE_TEXT);
}

static bool any_format_takes(gotrace_type type, const gotrace_value *value)
{
    const gotrace_format *format;
    for (size_t i = 0; (format = gotrace_format_at(i)); i++) {
        for (const gt_row *row = NULL; (row = next_row_of(gt_format_of(format), type, row));) {
            int index = gt_row_find(row, (gotrace_field)value->field);
            if (index >= 0 && kind_takes(&row->schema.fields[index], value))
                return true;
        }
    }
    return false;
}

static const char *name_of(const gotrace_value *value)
{
    const char *name = gotrace_field_name(value->field);
    return name && value->kind != GOTRACE_VALUE_CONTEXT ? name : "unknown";
}

static gotrace_status check_sizes(gotrace_builder *builder, const gotrace_value *values)
{
    for (const gotrace_value *value = values; value->kind != GOTRACE_VALUE_END; value++) {
        if (value->kind == GOTRACE_VALUE_NUMBER || value->kind == GOTRACE_VALUE_CONTEXT)
            continue;
        uint64_t size = value->kind == GOTRACE_VALUE_TEXT ? text_of(value).size : value->number;
        if (size > (value->kind == GOTRACE_VALUE_FRAMES ? GT_V1_MAX_FRAMES : UINT32_MAX))
            return explain(builder, GOTRACE_E_LIMIT, "`%s` is longer than any format allows", name_of(value));
        if (size && !value->data)
            return explain(builder, GOTRACE_E_MISUSE, "`%s` is NULL and not empty", name_of(value));
    }
    return GOTRACE_OK;
}

static gotrace_status judge(gotrace_builder *builder, const gotrace_format *format, fit best,
                            const gotrace_value *values)
{
    gotrace_type type = (gotrace_type)builder->event.type;
    const char *name = gotrace_type_name(type);
    if (best.cost == SIZE_MAX)
        return explain(builder, GOTRACE_E_UNSUPPORTED, "format 1.%u has no %s with this `%s`",
                       format->version, name, name_of(best.left_out));
    for (const gotrace_value *value = values; value->kind != GOTRACE_VALUE_END; value++) {
        bool suspect = value == best.left_out ||
                       (value->kind != GOTRACE_VALUE_CONTEXT && value->kind != GOTRACE_VALUE_FRAMES);
        if (suspect && (value->kind == GOTRACE_VALUE_CONTEXT || !any_format_takes(type, value)))
            return explain(builder, GOTRACE_E_MISUSE, "%s takes no such value for `%s`", name,
                           name_of(value));
    }
    return explain(builder, GOTRACE_LOSSY, "in format 1.%u, %s has no place for this `%s`", format->version,
                   name, name_of(best.left_out));
}

gotrace_status gotrace_event_build(gotrace_builder *builder, unsigned version, gotrace_type type,
                                   const gotrace_value *values)
{
    builder->event = (gotrace_event){.type = (uint16_t)type};
    builder->message[0] = '\0';
    const gotrace_format *found = gotrace_format_find(version);
    if (!found)
        return explain(builder, GOTRACE_E_UNSUPPORTED, "no known format is that of Go 1.%u", version);
    gotrace_status status = check_sizes(builder, values);
    if (status != GOTRACE_OK)
        return status;

    const gt_format *format = gt_format_of(found);
    const gt_row *chosen = NULL;
    fit best = {0};
    for (const gt_row *row = NULL; (row = next_row_of(format, type, row));) {
        if (chosen && chosen->schema.wire_type == row->schema.wire_type)
            continue; /* a second form of one record, which no release writes */
        fit tried = fill(builder, format, row, type, values);
        if (!chosen || tried.cost < best.cost) {
            chosen = row;
            best = tried;
        }
    }
    if (!chosen)
        return explain(builder, GOTRACE_E_UNSUPPORTED, "format 1.%u has no %s", found->version,
                       gotrace_type_name(type) ? gotrace_type_name(type) : "such type");
    if (builder->event.schema != &chosen->schema)
        fill(builder, format, chosen, type, values);
    return best.left_out ? judge(builder, found, best, values) : GOTRACE_OK;
}
