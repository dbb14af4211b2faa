#include "reader/script.h"

#include <ctype.h>

const gotrace_frame script_stack[1] = {{0x1000, 12, {"main.work", 9}, {"work.go", 7}}};

struct parser {
    const char *at;
    const gotrace_format *format;
    uint64_t lane, time;
    gotrace_event event;
    gotrace_resolved resolved;
    gotrace_text texts[64]; /* Each has its index plus 1 for an id. */
    size_t text_count;
};

const char *status_word(bool of_proc, uint64_t status)
{
    static const char *const words[2][5] = {{NULL, "runnable", "running", "syscall", "waiting"},
                                            {NULL, "running", "idle", "syscall", "abandoned"}};
    return status < COUNT_OF(words[0]) ? words[of_proc][status] : NULL;
}

/* Empty at the end of a statement. */
static gotrace_text next_word(struct parser *parser)
{
    const char *start = parser->at + strspn(parser->at, " ");
    size_t size = *start == '\'' ? strcspn(start + 1, "'") + 2 : strcspn(start, " ;");
    parser->at = start + size;
    return (gotrace_text){start, size};
}

static bool is_word(gotrace_text word, const char *text)
{
    return text && strlen(text) == word.size && memcmp(word.data, text, word.size) == 0;
}

static uint64_t text_id(struct parser *parser, gotrace_text text)
{
    for (size_t i = 0; i < parser->text_count; i++)
        if (parser->texts[i].size == text.size && memcmp(parser->texts[i].data, text.data, text.size) == 0)
            return i + 1;
    assert_true(parser->text_count < COUNT_OF(parser->texts));
    parser->texts[parser->text_count] = text;
    return ++parser->text_count;
}

static uint64_t number_in(gotrace_text word, bool of_proc)
{
    for (uint64_t status = 1; status_word(of_proc, status); status++)
        if (is_word(word, status_word(of_proc, status)))
            return status;
    if (is_word(word, "none") || is_word(word, "-"))
        return GOTRACE_NONE;
    if (!isdigit((unsigned char)*word.data))
        fail_msg("a number is missing at \"%s\"", word.data);
    return strtoull(word.data, NULL, 0);
}

static void set_field(struct parser *parser, size_t index, gotrace_text word)
{
    gotrace_event *event = &parser->event;
    assert_true(index < event->schema->field_count);
    const gotrace_schema_field *field = &event->schema->fields[index];
    if (*word.data != '\'') {
        event->args[index] = number_in(word, event->type == GOTRACE_EV_PROC_STATUS);
        if (field->storage == GOTRACE_STORAGE_STACK_ID && event->args[index] == 1)
            parser->resolved.stacks[field->slot] = (gotrace_stack){script_stack, 1, 0};
        return;
    }
    gotrace_text text = {word.data + 1, word.size - 2};
    if (field->storage == GOTRACE_STORAGE_INLINE_TEXT) {
        event->data = (const uint8_t *)text.data;
        event->data_size = (uint32_t)text.size;
    } else {
        parser->resolved.texts[field->slot] = text;
        event->args[index] = text_id(parser, text);
    }
}

static const gotrace_schema *schema_named(const gotrace_format *format, gotrace_text name)
{
    if (is_word(name, "|"))
        return gotrace_format_schema(gotrace_format_find(0), GOTRACE_EV_END_OF_GENERATION);
    const gotrace_schema *schema;
    for (size_t i = 0; (schema = gotrace_format_schema_at(format, i)); i++)
        if (is_word(name, schema->wire_name))
            break;
    if (!schema)
        fail_msg("format 1.%u has no record for \"%s\"", format->version, name.data);
    return schema;
}

static bool next_statement(struct parser *parser)
{
    parser->at += strspn(parser->at, " ;");
    if (!*parser->at)
        return false;
    parser->time += 10;
    gotrace_text word;
    while (word = next_word(parser), word.size && strchr("mp@", *word.data))
        *(*word.data == '@' ? &parser->time : &parser->lane) =
            number_in((gotrace_text){word.data + 1, word.size - 1}, false);

    const gotrace_schema *schema = schema_named(parser->format, word);
    assert_non_null(schema);
    bool v1 = parser->format->family == 1;
    parser->resolved = (gotrace_resolved){0};
    parser->event = (gotrace_event){
        .schema = schema,
        .type = schema->type,
        .flags = GOTRACE_KNOWS_TICKS | GOTRACE_KNOWS_TIME | (v1 ? GOTRACE_KNOWS_PROC : GOTRACE_KNOWS_THREAD),
        .ticks = parser->time,
        .time = parser->time,
        .thread = v1 ? GOTRACE_NONE : parser->lane,
        .proc = v1 ? parser->lane : GOTRACE_NONE,
        .goroutine = GOTRACE_NONE,
    };
    size_t index = 0;
    while (index < schema->arg_count && schema->fields[index].field <= GOTRACE_FIELD_DSEQ)
        index++;
    while (word = next_word(parser), word.size)
        set_field(parser, index++, word);
    return true;
}

gotrace_status script_play(gotrace_writer *writer,
                           gotrace_status (*take)(gotrace_writer *, const gotrace_event *),
                           const char *script)
{
    struct parser parser = {.at = script, .format = gotrace_format_find(0), .lane = 1};
    gotrace_status status = GOTRACE_OK;
    while (status == GOTRACE_OK && next_statement(&parser)) {
        parser.event.resolved = &parser.resolved;
        status = take(writer, &parser.event);
    }
    return status;
}

static void put_clock(struct encoding *encoding, uint64_t time, bool has_frequency)
{
    if (!has_frequency)
        EMIT(encoding, GOTRACE_EV_FREQUENCY, GOTRACE_NUMBER(FREQUENCY, 1000000000));
    if (encoding->version >= 25 && !has_frequency)
        EMIT(encoding, GOTRACE_EV_CLOCK_SNAPSHOT, GOTRACE_NUMBER(MONO, time + 1),
             GOTRACE_NUMBER(SEC, SCRIPT_WALL_SECONDS + time / 1000000000),
             GOTRACE_NUMBER(NSEC, time % 1000000000));
}

static void open_generation(struct encoding *encoding, uint64_t number, uint64_t time, bool has_frequency)
{
    EMIT(encoding, GOTRACE_EV_EVENT_BATCH, GOTRACE_NUMBER(GENERATION, number),
         GOTRACE_NUMBER(THREAD, GOTRACE_NONE), GOTRACE_NUMBER(TICKS, time));
    put_clock(encoding, time, has_frequency);
}

static void put_tables(struct encoding *encoding, struct parser *parser)
{
    const gotrace_wire_frame frame = {script_stack->pc, text_id(parser, script_stack->function),
                                      text_id(parser, script_stack->file), script_stack->line};
    EMIT(encoding, GOTRACE_EV_STACK, GOTRACE_NUMBER(ID, 1), GOTRACE_FRAMES(&frame, 1));
    for (size_t i = 0; encoding->version > 5 && i < parser->text_count; i++)
        EMIT(encoding, GOTRACE_EV_STRING, GOTRACE_NUMBER(ID, i + 1),
             GOTRACE_BYTES(DATA, parser->texts[i].data, parser->texts[i].size));
}

struct bytes script_trace(unsigned version, const char *script)
{
    struct parser parser = {.at = script, .format = gotrace_format_find(version), .lane = 1};
    struct encoding *encoding = encoding_start(parser.format->version, 0);
    bool has_frequency = strstr(script, "Frequency");
    uint64_t generation = 1;
    if (parser.format->family == 2)
        open_generation(encoding, generation, 0, has_frequency);
    for (uint64_t seq = 1; next_statement(&parser); seq++) {
        if (parser.event.type == GOTRACE_EV_END_OF_GENERATION) {
            put_tables(encoding, &parser);
            open_generation(encoding, ++generation, parser.time, has_frequency);
            continue;
        }
        if (encoding->version == 5) /* The order of the statements is the global sequence. */
            EMIT(encoding, GOTRACE_EV_EVENT_BATCH, GOTRACE_NUMBER(PROC, parser.lane),
                 GOTRACE_NUMBER(SEQ, seq), GOTRACE_NUMBER(TICKS, parser.time));
        if (gotrace_encoder_emit(encoding->encoder, &parser.event) != GOTRACE_OK)
            fail_msg("%s", gotrace_encoder_error(encoding->encoder)->message);
    }
    if (parser.format->family == 1)
        put_clock(encoding, 0, has_frequency);
    put_tables(encoding, &parser);
    return encoding_finish(encoding);
}
