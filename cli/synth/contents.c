#include "synth/contents.h"

#include "common/hash.h"

static gotrace_text text_of(const struct record *record)
{
    return (gotrace_text){(const char *)record->event.data, record->event.data_size};
}

/* A text may stand many times: once in each generation, and in each v1 log. */
static void replace_text(const struct records *records, gotrace_text old, gotrace_text new)
{
    for (struct record *record = records->items; record < records->items + records->count; record++)
        if (gt_same_text(text_of(record), old) && holds_text(&record->event)) {
            record->event.data = (const uint8_t *)new.data;
            record->event.data_size = (uint32_t) new.size;
        }
}

size_t contents_name_texts(const struct records *records, struct edit edit)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz";
    size_t count = 0;
    for (const struct record *record = records->items; record < records->items + records->count; record++) {
        if (!holds_text(&record->event))
            continue;
        gotrace_text text = text_of(record);
        bool is_simple = text.size == 0 || (text.size == 1 && *text.data >= 'a' && *text.data <= 'z');
        if (edit_covers(edit, count) && !is_simple)
            replace_text(records, text, (gotrace_text){&letters[count % (sizeof letters - 1)], 1});
        count++;
    }
    return count;
}

size_t contents_cut_text(const struct records *records, struct edit edit)
{
    size_t count = 0;
    for (const struct record *record = records->items; record < records->items + records->count; record++) {
        if (!holds_text(&record->event) || count++ != edit.which)
            continue;
        gotrace_text text = text_of(record);
        size_t left = text.size - (edit.end - edit.first);
        /* To empty a String is the job of CLEAR_STRINGS. */
        if (left < text.size && (left > 0 || record->event.type != GOTRACE_EV_STRING))
            replace_text(records, text, (gotrace_text){text.data + (edit.first ? 0 : edit.end), left});
        return text.size;
    }
    return 0;
}

size_t contents_cut_stack(const struct records *records, struct edit edit)
{
    size_t count = 0;
    for (struct record *record = records->items; record < records->items + records->count; record++) {
        if (!record->frames || count++ != edit.which)
            continue;
        uint64_t *frames = record_number(record, GOTRACE_FIELD_FRAMES);
        size_t depth = (size_t)*frames;
        if (edit.end - edit.first < depth) {
            memmove(record->frames + edit.first, record->frames + edit.end,
                    (depth - edit.end) * sizeof *record->frames);
            *frames -= edit.end - edit.first;
        }
        return depth;
    }
    return 0;
}
