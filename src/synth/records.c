#include "synth/records.h"

#include "common/varint.h"

#include <string.h>

static gotrace_text long_text(gt_rng *rng, bool may_be_binary, char room[GT_V2_MAX_TEXT])
{
    size_t size = gt_one_in(rng, 2) ? GT_V2_MAX_TEXT : (size_t)gt_random_length(rng, GT_V2_MAX_TEXT);
    gt_rng seeded = gt_rng_from_seed(gt_random_below(rng, 256)); /* so it costs a fuzzer one byte */
    bool binary = gt_one_in(rng, 2) && may_be_binary;
    for (size_t i = 0; i < size; i++)
        room[i] = (char)(binary ? gt_random_below(&seeded, 256) : 'a' + gt_random_below(&seeded, 26));
    return (gotrace_text){room, size};
}

gotrace_text gt_random_text(gt_rng *rng, uint64_t corners, char room[GT_V2_MAX_TEXT])
{
    static const char *const plain[] = {"request", "query", "render", "cache.get", "retry", "flush"};
    static const char *const markup[] = {" ",
                                         "a\nb\r\n",
                                         "\"'\\",
                                         "<b>&amp;</b>",
                                         "%s%n",
                                         "a;b,c=d",
                                         "../..",
                                         "\x1b[31m",
                                         "\xe6\x97\xa5\xe6\x9c\xac"};
    static const char *const binary[] = {"\xf0\x9f\x98", "\xff\xfe"};
    static const gt_corner kinds[] = {GT_EMPTY_TEXTS, GT_MARKUP_TEXTS, GT_MARKUP_TEXTS, GT_BINARY_TEXTS,
                                      GT_LONG_TEXTS};
    const char *text = GT_PICK(rng, plain);
    gt_corner kind = GT_PICK(rng, kinds);
    if (gt_one_in(rng, 3) && (corners & GT_CORNER_BIT(kind))) {
        if (kind == GT_LONG_TEXTS)
            return long_text(rng, corners & GT_CORNER_BIT(GT_BINARY_TEXTS), room);
        text = kind == GT_EMPTY_TEXTS    ? ""
               : kind == GT_MARKUP_TEXTS ? GT_PICK(rng, markup)
                                         : GT_PICK(rng, binary);
    }
    return (gotrace_text){text, strlen(text)};
}

const gt_row *gt_random_row(gt_rng *rng, const gt_format *format)
{
    const gt_row *rows[256];
    size_t count = 0;
    for (const gt_row *row = NULL; (row = gt_format_next_row(format, row));) {
        bool experimental = row->layout == GT_LAYOUT_EXPERIMENT || row->schema.wire_type >= GOTRACE_EV_SPAN;
        bool second_form = count && rows[count - 1]->schema.wire_type == row->schema.wire_type;
        if (!experimental && !second_form)
            rows[count++] = row;
    }
    return count ? rows[gt_random_below(rng, count)] : NULL;
}

void gt_set_argument(gotrace_event *event, size_t index, uint64_t value)
{
    unsigned field = event->schema->fields[index].field;
    if (field == GOTRACE_FIELD_MODE)
        value %= 2;
    if (field == GOTRACE_FIELD_EXPERIMENT)
        value %= 128; /* Go's wire reader takes this byte for a varint */
    if (field != GOTRACE_FIELD_SIZE && field != GOTRACE_FIELD_FRAMES)
        event->args[index] = value;
}

static void random_frames(gt_rng *rng, const gt_format *format, gotrace_builder *builder)
{
    const size_t edges[] = {0, GT_V2_MAX_FRAMES, format->format.family == 1 ? GT_V1_MAX_FRAMES : 1};
    size_t count = gt_one_in(rng, 6) ? GT_PICK(rng, edges) : (size_t)gt_random_length(rng, 8);
    gt_rng seeded = gt_rng_from_seed(gt_random_below(rng, 256));
    uint8_t *at = builder->frame_bytes;
    for (size_t i = 0; i < count * format->frame_args; i++)
        at = gt_varint_put(at, gt_random_number(&seeded));
    gotrace_event *event = &builder->event;
    event->args[gt_row_find(gt_row_of(event->schema), GOTRACE_FIELD_FRAMES)] = count;
    event->data = builder->frame_bytes;
    event->data_size = (uint32_t)(at - builder->frame_bytes);
}

bool gt_random_data(gt_rng *rng, const gt_format *format, gotrace_builder *builder)
{
    gotrace_event *event = &builder->event;
    const gotrace_schema *schema = event->schema;
    if (schema->type == GOTRACE_EV_STACK) {
        random_frames(rng, format, builder);
        return true;
    }
    if (schema->field_count == schema->arg_count ||
        schema->fields[schema->arg_count].storage != GOTRACE_STORAGE_INLINE_TEXT)
        return false;
    gotrace_text text = gt_random_text(rng, GOTRACE_ALL_CORNERS, (char *)builder->frame_bytes);
    if (text.size == 0 && schema->type == GOTRACE_EV_STRING && format->format.family == 1)
        text = (gotrace_text){"", 1}; /* the nearest to empty that v1 allows */
    event->data = (const uint8_t *)text.data;
    event->data_size = (uint32_t)text.size;
    return true;
}

void gt_random_record(gt_rng *rng, const gt_format *format, const gt_row *row, gotrace_builder *builder)
{
    builder->event = (gotrace_event){.schema = &row->schema, .type = row->schema.type};
    for (size_t i = 0; i < row->schema.arg_count; i++)
        gt_set_argument(&builder->event, i, gt_random_number(rng));
    gt_random_data(rng, format, builder);
}
