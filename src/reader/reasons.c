/* A generation that is cut short has lost its string table. But the runtime starts each table with the
 * same fixed texts, so salvage can take the reasons and labels from the generation before. */
#include "reader/reader.h"

#include "common/hash.h"

#include <inttypes.h>

static bool is_text(const gt_string *string, const char *text)
{
    return string && gt_same_text(string->text, (gotrace_text){text, strlen(text)});
}

static void remember(gt_reasons *reasons, const gt_table *strings)
{
    reasons->count = 0;
    if (!is_text(gt_table_find(strings, 1), GT_V2_FIRST_FIXED_TEXT))
        return;
    for (size_t i = 0; i < GT_COUNT(reasons->texts); i++) {
        const gt_string *string = gt_table_find(strings, i + 1);
        if (!string || string->text.size > sizeof reasons->texts[i])
            return;
        reasons->sizes[i] = (uint8_t)string->text.size;
        memcpy(reasons->texts[i], string->text.data, string->text.size);
        if (is_text(string, GT_V2_LAST_FIXED_TEXT)) {
            reasons->count = i + 1;
            return;
        }
    }
}

bool gt_carry_reasons(gotrace_reader *reader)
{
    gt_reasons *reasons = &reader->reasons;
    const gt_generation *generation = &reader->generation;
    if (generation->has_strings) {
        remember(reasons, &reader->tables.strings);
        return true;
    }
    for (size_t i = 0; i < reasons->count && generation->lossy; i++) {
        if (gt_table_find(&reader->tables.strings, i + 1))
            continue;
        gotrace_event record = gt_event_of_type(GOTRACE_EV_STRING);
        record.args[0] = i + 1;
        record.data = (const uint8_t *)reasons->texts[i];
        record.data_size = reasons->sizes[i];
        if (!gt_tables_add(reader, &record))
            return false;
        GT_WARN(&reader->warnings, GOTRACE_WARNING_INVENTED, record.type, generation->end,
                "generation %" PRIu64
                " has lost its strings; the runtime's fixed ones were taken from an earlier one",
                generation->number);
    }
    return true;
}
