/* The twelve formats, and the questions that their tables answer. */
#include "versions/versions.h"

#include <stdio.h>
#include <string.h>

/* clang-format off */
#define V1_LIMITS .most_text = GT_V1_MAX_TEXT, .most_frames = GT_V1_MAX_FRAMES
#define V2_LIMITS .most_text = GT_V2_MAX_TEXT, .most_frames = GT_V2_MAX_FRAMES
#define V1(version, first, last) .format = {version, 1, first, last}, V1_LIMITS, .uncounted_args = 1, .frame_args = 4
#define V2(version, first, last) .format = {version, 2, first, last}, V2_LIMITS, .frame_args = 4

static const gt_format formats[] = {
    {.format = {5, 1, 5, 6}, V1_LIMITS, .uncounted_args = 2, .dt_index = 1, .frame_args = 1,
                     .global_sequence = true, .pauses_per_proc = true},
    {V1(7, 7, 7),    .pauses_per_proc = true},
    {V1(8, 8, 8),    .pauses_per_proc = true},
    {V1(9, 9, 9),    .pauses_per_proc = true},
    {V1(10, 10, 10)},
    {V1(11, 11, 18)},
    {V1(19, 19, 20)},
    {V1(21, 21, 21), .pads_stack_lengths = true},
    {V2(22, 22, 22), .may_overstate_frequency = true},
    {V2(23, 23, 24)},
    {V2(25, 25, 25), .has_sync = true},
    {V2(26, 26, 26), .has_sync = true, .ends_generations = true},
};
/* clang-format on */

const gotrace_format *gotrace_format_at(size_t index)
{
    return index < GT_COUNT(formats) ? &formats[index].format : NULL;
}

const gotrace_format *gotrace_format_find(unsigned release)
{
    if (release == 0)
        return &formats[GT_COUNT(formats) - 1].format;
    for (size_t i = GT_COUNT(formats); i-- > 0;) /* most traces are recent */
        if (formats[i].format.first_release <= release && release <= formats[i].format.last_release)
            return &formats[i].format;
    return NULL;
}

uint64_t gotrace_format_real_frequency(const gotrace_format *format, uint64_t frequency)
{
    const uint64_t windows_divisor = 256;
    const uint64_t nanoseconds = 1000000000; /* as the writer counts, and no measured counter does */
    bool is_of_processor =
        frequency > 600000000 && frequency < UINT64_C(10000000000) && frequency != nanoseconds;
    return gt_format_of(format)->may_overstate_frequency && is_of_processor ? frequency / windows_divisor
                                                                            : frequency;
}

const char *gotrace_format_first_string(const gotrace_format *format)
{
    return format->family == 2 ? GT_V2_FIRST_FIXED_TEXT : NULL;
}

const gt_row *gt_format_next_row(const gt_format *format, const gt_row *row)
{
    bool v1 = format->format.family == 1;
    const gt_row *rows = v1 ? gt_v1_rows : gt_v2_rows;
    const gt_row *end = rows + (v1 ? gt_v1_row_count : gt_v2_row_count);
    for (row = row ? row + 1 : rows; row < end; row++)
        if (gt_format_has(format, row))
            return row;
    return NULL;
}

void gt_grammar_init(gt_grammar *grammar, const gt_format *format, size_t max_record_size)
{
    *grammar = (gt_grammar){format, .max_record_size = max_record_size};
    const gt_row **rows = grammar->rows;
    for (const gt_row *row = NULL; (row = gt_format_next_row(format, row));) {
        /* A v1 type with another count than its own finds the type's first row, which will refuse it. */
        for (unsigned count = 0; format->format.family == 1 && count <= GT_V1_LENGTH_FOLLOWS; count++)
            if (!rows[row->schema.wire_type | count << GT_V1_COUNT_SHIFT])
                rows[row->schema.wire_type | count << GT_V1_COUNT_SHIFT] = row;
        rows[gt_row_first_byte(format, row)] = row;
    }
}

void gt_format_header(const gt_format *format, uint8_t header[GOTRACE_HEADER_SIZE])
{
    char text[2 * GOTRACE_HEADER_SIZE] = {0};
    (void)snprintf(text, sizeof text, "go 1.%u trace", format->format.version);
    memcpy(header, text, GOTRACE_HEADER_SIZE);
}

const gotrace_schema *gotrace_format_schema_at(const gotrace_format *format, size_t index)
{
    const gt_row *row = NULL;
    do
        row = gt_format_next_row(gt_format_of(format), row);
    while (row && index--);
    return row ? &row->schema : NULL;
}

const gotrace_schema *gotrace_format_schema(const gotrace_format *format, unsigned type)
{
    for (const gt_row *row = NULL; (row = gt_format_next_row(gt_format_of(format), row));)
        if (gt_row_is_of(row, type))
            return &row->schema;
    return NULL;
}

const gotrace_format *gotrace_type_first_format(unsigned type)
{
    for (size_t i = 0; i < GT_COUNT(formats); i++)
        if (gotrace_format_schema(&formats[i].format, type))
            return &formats[i].format;
    return NULL;
}

bool gotrace_type_is_ordered(unsigned type)
{
    const gotrace_schema *schema = gotrace_format_schema(gotrace_format_find(0), type);
    if (!schema)
        return false;
    gt_layout layout = gt_row_of(schema)->layout;
    return layout == GT_LAYOUT_TIMED || layout == GT_LAYOUT_SAMPLE || layout == GT_LAYOUT_EXPERIMENT ||
           type == GOTRACE_EV_END_OF_GENERATION;
}

const char *gotrace_type_name(unsigned type)
{
    if (type < GT_V2_TYPE_LIMIT)
        return gt_v2_rows[type].schema.wire_name;
    const gotrace_format *format = gotrace_type_first_format(type);
    return format ? gotrace_format_schema(format, type)->wire_name : NULL;
}
