/* It reads the records, not the ordered events, and so also sees the texts that no event uses. */
#include "core/command.h"
#include "core/decoding.h"
#include "core/text.h"
#include "profile/table.h"
#include "redact/uses.h"

#include <stdlib.h>

/* A String record. A damaged trace may have several for one id. */
struct definition {
    uint64_t id;
    uint32_t text;
};

struct census {
    struct table texts;
    uint32_t *uses; /* For each text, a bit for each use. */
    uint64_t held;  /* About how many bytes the texts take. */

    /* Ids count within a generation, and their uses mostly come before their texts. */
    uint64_t generation;
    gt_map uses_by_id;
    struct definition *definitions;
    size_t definition_count;
};

static uint32_t add_text(struct census *census, const gotrace_event *record, uint32_t uses)
{
    uint32_t known = census->texts.count;
    uint32_t index = table_intern(&census->texts, record->data, record->data_size);
    if (index == known) {
        census->uses = room_for_one(census->uses, known, sizeof *census->uses);
        census->uses[index] = 0;
        census->held += record->data_size + TABLE_ENTRY_COST;
    }
    census->uses[index] |= uses;
    return index;
}

static void use_id(struct census *census, uint64_t id, enum use use)
{
    uint32_t uses = id_map_get(&census->uses_by_id, id);
    if (!(uses >> use & 1))
        id_map_set(&census->uses_by_id, id, uses | 1U << use);
}

static void end_generation(struct census *census)
{
    for (size_t i = 0; i < census->definition_count; i++)
        census->uses[census->definitions[i].text] |=
            id_map_get(&census->uses_by_id, census->definitions[i].id);
    census->definition_count = 0;
    map_free(&census->uses_by_id);
}

static void note_fields(struct census *census, const gotrace_event *record)
{
    for (size_t i = 0; i < record->schema->field_count; i++) {
        const gotrace_schema_field *field = &record->schema->fields[i];
        if (field->storage == GOTRACE_STORAGE_STRING_ID)
            use_id(census, record->args[i], use_of_field(record->type, field->field));
        else if (field->storage == GOTRACE_STORAGE_INLINE_TEXT)
            (void)add_text(census, record, 1U << use_of_field(record->type, field->field));
    }
}

static void note_record(struct census *census, const gotrace_event *record)
{
    uint64_t generation = census->generation;
    gotrace_wire_frame frame;
    switch (record->type) {
    case GOTRACE_EV_EVENT_BATCH:
        (void)gotrace_event_number(record, GOTRACE_FIELD_GENERATION, &generation);
        if (generation != census->generation)
            end_generation(census);
        census->generation = generation;
        break;
    case GOTRACE_EV_STRING:
        census->definitions =
            room_for_one(census->definitions, census->definition_count, sizeof *census->definitions);
        census->definitions[census->definition_count++] =
            (struct definition){record->args[0], add_text(census, record, 0)};
        break;
    case GOTRACE_EV_STACK:
        for (size_t position = 0; gotrace_event_next_frame(record, &position, &frame);) {
            use_id(census, frame.function_id, USE_FUNCTION);
            use_id(census, frame.file_id, USE_FILE);
        }
        break;
    default:
        note_fields(census, record);
    }
}

static void print_uses(struct text *out, uint32_t uses, const char *quote)
{
    for (unsigned use = 0; use < USE_COUNT; use++)
        if (uses >> use & 1)
            text_format(out, "%s%s%s%s", quote, use_name(use), quote, uses >> use > 1 ? "," : "");
}

static void print_line(struct text *out, gotrace_text text, uint32_t uses)
{
    struct text column = {0};
    print_uses(&column, uses, "");
    text_format(out, "%-10s ", uses ? text_terminated(&column) : "unused");
    text_quoted(out, text);
    text_char(out, '\n');
    text_free(&column);
}

static void print_json(struct text *out, gotrace_text text, uint32_t uses)
{
    text_string(out, "{\"uses\":[");
    print_uses(out, uses, "\"");
    text_string(out, "],");
    text_json_member(out, "text", text);
    text_string(out, "}\n");
}

static uint64_t bytes_held(const struct census *census)
{
    return census->held + (census->uses_by_id.count + census->definition_count) * sizeof(struct id_record);
}

static int run(const struct call *call)
{
    struct text out;
    struct decoding decoding;
    if (!text_open(&out, option_output(call)))
        return EXIT_FAILED;
    if (!decoding_open(&decoding, call->operand))
        return text_close(&out, EXIT_FAILED);
    struct census census = {0};
    bool fits = true;
    while (fits && decoding_fill(&decoding)) {
        for (size_t i = 0; i < decoding.count; i++)
            note_record(&census, &decoding.events[i]);
        fits = is_within_limit(call, bytes_held(&census));
    }
    end_generation(&census);
    for (uint32_t i = 0; fits && i < census.texts.count && !out.failed; i++)
        (option_given(call, "json") ? print_json : print_line)(&out, table_text(&census.texts, i),
                                                               census.uses[i]);
    table_free(&census.texts);
    free(census.uses);
    free(census.definitions);
    text_flush(&out);
    int status = decoding_close(&decoding);
    return text_close(&out, fits ? status : EXIT_FAILED);
}

static const struct option_spec options[] = {
    {.name = "json", .help = "print one JSON object a line"},
    OPTION_OUTPUT(false),
    OPTION_MAX_MEMORY,
    {0},
};

static const struct example examples[] = {
    {"gotrace strings trace.out | less", "See what a trace would give away."},
    {"gotrace strings trace.out | grep -E '^(task|region)'", "List the names of tasks and regions."},
    {0},
};

const struct command strings_command = {
    .name = "strings",
    .topic = TOPIC_READING,
    .summary = "list every text in a trace, with its use",
    .description = "Lists every text that the file holds, once, as a Go string literal, in the order of the "
                   "file. Before it stands what it is used as: function, file, task, region, key, value, "
                   "reason, label or experiment. A table entry that nothing refers to is listed as unused.",
    .operand = "FILE",
    .options = options,
    .examples = examples,
    .run = run,
};
