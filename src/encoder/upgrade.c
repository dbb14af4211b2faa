/* A record of an older format as one of a newer, field by field. */
#include "encoder/encoder.h"

#include <string.h>

bool gt_row_imply_text(const gt_row *row, gotrace_text text, uint64_t *args)
{
    for (uint8_t kind = 0; kind < row->implied_text_count; kind++) {
        const char *implied = row->implied_texts[kind];
        if (strlen(implied) != text.size || memcmp(implied, text.data, text.size) != 0)
            continue;
        if (row->implied_text_count > 1)
            args[gt_row_find(row, GOTRACE_FIELD_KIND)] = kind;
        return true;
    }
    return false;
}

/* Within v1 a record keeps its wire type; in v2 its type is its wire type. */
static const gt_row *successor(const gt_draft *old, const gt_format *format)
{
    const gotrace_schema *schema = &old->row->schema;
    if (format->format.family == 2) {
        bool ends =
            old->row->layout == GT_LAYOUT_REGION && old->args[gt_row_find(old->row, GOTRACE_FIELD_MODE)];
        return gt_format_row(format, ends ? GOTRACE_EV_USER_REGION_END : schema->type);
    }
    for (const gt_row *row = NULL; (row = gt_format_next_row(format, row));)
        if (row->schema.wire_type == schema->wire_type)
            return row;
    return NULL;
}

/* Returns false if the field is a text that `draft` has no place for. */
static bool carry_field(gt_draft *draft, const gt_draft *old, size_t index)
{
    const gotrace_schema_field *field = &old->row->schema.fields[index];
    const gotrace_schema *schema = &draft->row->schema;
    int place = gt_row_find(draft->row, (gotrace_field)field->field);
    if (field->storage == GOTRACE_STORAGE_INLINE_TEXT)
        return old->data_size == 0 || (place >= 0 && schema->fields[place].storage == field->storage);
    if (field->storage == GOTRACE_STORAGE_IMPLIED && old->row->implied_texts)
        return gt_row_imply_text(draft->row, gt_row_implied_text(old->row, old->args), draft->args);
    uint64_t value = field->storage == GOTRACE_STORAGE_IMPLIED ? old->row->implied_number : old->args[index];
    if (place >= 0 && place < schema->arg_count)
        draft->args[place] = value;
    return place >= 0 || field->storage != GOTRACE_STORAGE_STRING_ID || value == 0;
}

bool gt_draft_upgrade(gt_draft *draft, const gt_format *format)
{
    const gt_draft old = *draft;
    draft->row = successor(&old, format);
    if (!draft->row)
        return false;
    draft->upgraded = true;
    memset(draft->args, 0, sizeof draft->args);
    int generation = gt_row_find(draft->row, GOTRACE_FIELD_GENERATION);
    if (generation >= 0)
        draft->args[generation] = 1;
    /* Implied texts come last, so a pause's reason corrects its `kind`, which 1.21 renumbers. */
    for (size_t i = 0; i < old.row->schema.field_count; i++)
        draft->lossy |= !carry_field(draft, &old, i);
    return true;
}

gt_plain_upgrade gt_upgrade_plan(const gt_row *old, const gt_format *format)
{
    gt_plain_upgrade plan = {.old = &old->schema};
    gt_draft blank = {.row = old};
    if (old->layout != GT_LAYOUT_TIMED || old->implied_text_count > 1 || gt_format_has(format, old) ||
        old->schema.first_version > format->format.version || !gt_draft_upgrade(&blank, format) ||
        blank.row->implied_text_count > 1)
        return plan;
    for (size_t i = 0; i < GOTRACE_MAX_ARGS; i++)
        plan.constants[i] = (uint8_t)blank.args[i];
    for (uint8_t i = 0; i < old->schema.arg_count; i++) {
        const gotrace_schema_field *field = &old->schema.fields[i];
        int place = gt_row_find(blank.row, (gotrace_field)field->field);
        if (place < 0 && field->storage == GOTRACE_STORAGE_STRING_ID)
            return plan; /* whether a text is lost depends on the id */
        if (place >= 0 && place < blank.row->schema.arg_count) {
            plan.sources[place] = i;
            plan.masks[place] = UINT64_MAX;
        }
    }
    plan.row = blank.row;
    plan.lossy = blank.lossy;
    return plan;
}
