/* Questions about one row and its fields. */
#include "versions/versions.h"

#include <string.h>

static const char *const field_names[] = {
    [GOTRACE_FIELD_DT] = "dt",       [GOTRACE_FIELD_DSEQ] = "dseq",
    [GOTRACE_FIELD_TICKS] = "ticks", [GOTRACE_FIELD_GENERATION] = "generation",
    [GOTRACE_FIELD_SIZE] = "size",   [GOTRACE_FIELD_FREQUENCY] = "frequency",
    [GOTRACE_FIELD_ID] = "id",       [GOTRACE_FIELD_FRAMES] = "frames",
    [GOTRACE_FIELD_DATA] = "data",   [GOTRACE_FIELD_TARGET] = "target",
    [GOTRACE_FIELD_PROC] = "proc",   [GOTRACE_FIELD_THREAD] = "thread",
    [GOTRACE_FIELD_SEQ] = "seq",     [GOTRACE_FIELD_STATUS] = "status",
    [GOTRACE_FIELD_STACK] = "stack", [GOTRACE_FIELD_TARGET_STACK] = "target_stack",
    [GOTRACE_FIELD_PC] = "pc",       [GOTRACE_FIELD_REASON] = "reason",
    [GOTRACE_FIELD_KIND] = "kind",   [GOTRACE_FIELD_LABEL] = "label",
    [GOTRACE_FIELD_PROCS] = "procs", [GOTRACE_FIELD_BYTES] = "bytes",
    [GOTRACE_FIELD_SWEPT] = "swept", [GOTRACE_FIELD_RECLAIMED] = "reclaimed",
    [GOTRACE_FIELD_TASK] = "task",   [GOTRACE_FIELD_PARENT] = "parent",
    [GOTRACE_FIELD_NAME] = "name",   [GOTRACE_FIELD_MODE] = "mode",
    [GOTRACE_FIELD_KEY] = "key",     [GOTRACE_FIELD_VALUE] = "value",
    [GOTRACE_FIELD_MONO] = "mono",   [GOTRACE_FIELD_SEC] = "sec",
    [GOTRACE_FIELD_NSEC] = "nsec",   [GOTRACE_FIELD_EXPERIMENT] = "experiment",
    [GOTRACE_FIELD_PAGES] = "pages", [GOTRACE_FIELD_TYPE_ID] = "type_id",
    [GOTRACE_FIELD_ORDER] = "order", [GOTRACE_FIELD_FILLER] = "filler",
};

const char *gotrace_field_name(unsigned field)
{
    return field < GT_COUNT(field_names) ? field_names[field] : NULL;
}

uint8_t gt_row_first_byte(const gt_format *format, const gt_row *row)
{
    if (format->format.family == 2)
        return row->schema.wire_type;
    int count = GT_MIN(row->schema.arg_count - format->uncounted_args, GT_V1_LENGTH_FOLLOWS);
    if (row->layout == GT_LAYOUT_STACK)
        count = GT_V1_LENGTH_FOLLOWS;
    return (uint8_t)(row->schema.wire_type | count << GT_V1_COUNT_SHIFT);
}

int gt_row_find(const gt_row *row, gotrace_field field)
{
    for (int i = 0; i < row->schema.field_count; i++)
        if (row->schema.fields[i].field == field)
            return i;
    return -1;
}

void gt_row_convert_args(const gt_row *from, const uint64_t *args, const gt_row *to, uint64_t *converted)
{
    uint64_t values[GOTRACE_MAX_ARGS] = {0};
    for (size_t i = 0; i < to->schema.arg_count; i++) {
        int source = gt_row_find(from, (gotrace_field)to->schema.fields[i].field);
        values[i] = source >= 0 && source < from->schema.arg_count ? args[source] : 0;
    }
    memcpy(converted, values, sizeof values);
}

gotrace_text gt_row_implied_text(const gt_row *row, const uint64_t *args)
{
    uint64_t kind = row->implied_text_count > 1 ? args[gt_row_find(row, GOTRACE_FIELD_KIND)] : 0;
    const char *text = kind < row->implied_text_count ? row->implied_texts[kind] : GT_V1_UNKNOWN_REASON;
    return (gotrace_text){text, strlen(text)};
}
