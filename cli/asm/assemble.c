#include "asm/assemble.h"

#include <gotrace/encoder.h>

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_SCHEMAS = 256 };

struct assembler {
    struct scanner scanner;
    bool has_line; /* The scanner stands on a line that is not taken yet. */
    const gotrace_format *format;
    const gotrace_schema *schemas[MOST_SCHEMAS]; /* Ends with NULL. */
    gotrace_encoder *encoder;
    struct text data;
    gotrace_wire_frame frames[GOTRACE_MAX_FRAMES];
    gotrace_builder builder;
};

static bool is_word(gotrace_text token, const char *word)
{
    return strlen(word) == token.size && memcmp(word, token.data, token.size) == 0;
}

/* Ends the current line, and moves to the next. */
static bool advance(struct assembler *self)
{
    if (!scanner_end_line(&self->scanner))
        return false;
    self->has_line = scanner_next_line(&self->scanner);
    return self->scanner.problem->message.size == 0;
}

/* Go's *.test files put their verdict before the trace. */
static bool skip_expectation(struct assembler *self)
{
    struct scanner *scanner = &self->scanner;
    if (!scanner_take(scanner, "-- expect --"))
        return true;
    while (!scanner_take(scanner, "-- trace --"))
        if (!scanner_next_line(scanner))
            return scanner_refuse(scanner, "\"-- expect --\" is not followed by \"-- trace --\"");
    return advance(self);
}

static bool refuse_header(struct scanner *scanner)
{
    const char *start = scanner->at;
    size_t size = (size_t)(scanner->end - start);
    bool is_binary = scanner_take(scanner, "go 1.");
    bool is_wide = scanner_take(scanner, "\xff\xfe") || scanner_take(scanner, "\xfe\xff") ||
                   (size >= 2 && (start[0] == '\0') != (start[1] == '\0'));
    scanner->at = start;
    if (is_binary)
        return scanner_refuse(scanner, "this is a binary trace already; `gotrace disasm` gives its text");
    if (is_wide)
        return scanner_refuse(scanner, "the text looks like UTF-16; save it as UTF-8");
    return scanner_refuse(scanner,
                          "expected a first line that names the format, such as \"Trace Go1.%u\", found %s",
                          gotrace_format_find(0)->version, scanner_found(scanner));
}

static bool read_header(struct assembler *self)
{
    struct scanner *scanner = &self->scanner;
    self->has_line = scanner_next_line(scanner);
    if (!skip_expectation(self))
        return false;
    if (!is_word(scanner_token(scanner), "Trace"))
        return refuse_header(scanner);
    (void)scanner_take(scanner, "Trace");
    (void)scanner_skip_space(scanner);
    const char *start = scanner->at;
    uint64_t release = 0;
    if (!scanner_take(scanner, "Go1."))
        return scanner_refuse(scanner, "expected a release such as Go1.%u, found %s",
                              gotrace_format_find(0)->version, scanner_found(scanner));
    if (!scanner_take_number(scanner, &release))
        return false;
    self->format = release > 0 && release <= UINT16_MAX ? gotrace_format_find((unsigned)release) : NULL;
    if (!self->format) {
        scanner->at = start;
        return scanner_refuse(scanner, "this gotrace knows the formats of Go 1.%u to 1.%u, not of 1.%" PRIu64,
                              gotrace_format_at(0)->first_release, gotrace_format_find(0)->last_release,
                              release);
    }
    for (size_t i = 0; i + 1 < MOST_SCHEMAS; i++)
        self->schemas[i] = gotrace_format_schema_at(self->format, i);
    return advance(self);
}

static const gotrace_schema *read_name(struct assembler *self)
{
    struct scanner *scanner = &self->scanner;
    gotrace_text name = scanner_token(scanner);
    for (const gotrace_schema **schema = self->schemas; *schema; schema++) {
        if ((*schema)->wire_name[0] == name.data[0] && is_word(name, (*schema)->wire_name)) {
            scanner->at += name.size;
            return *schema;
        }
    }
    (void)scanner_refuse(scanner, "expected the name of a record of format 1.%u, found %s",
                         self->format->version, scanner_found(scanner));
    return NULL;
}

static bool read_argument(struct scanner *scanner, const char *owner, const char *name, uint64_t *value)
{
    if (!scanner_take_key(scanner, name))
        return scanner_refuse(scanner, "expected \"%s=\" of %s, found %s", name, owner,
                              scanner_found(scanner));
    return scanner_take_number(scanner, value);
}

/* A record may have a second form with fewer arguments, as GCSweepDone has in 1.9. */
static const gotrace_schema *shorter_form(const struct assembler *self, const gotrace_schema *schema,
                                          size_t count)
{
    for (const gotrace_schema *const *other = self->schemas; *other; other++)
        if ((*other)->wire_type == schema->wire_type && (*other)->arg_count == count)
            return *other;
    return NULL;
}

static bool read_arguments(struct assembler *self, gotrace_event *event)
{
    const gotrace_schema *schema = event->schema;
    for (size_t i = 0; i < schema->arg_count; i++) {
        const gotrace_schema_field *field = &schema->fields[i];
        bool has_ended = !scanner_skip_space(&self->scanner);
        if (has_ended && field->field == GOTRACE_FIELD_SIZE)
            break;
        if (has_ended && shorter_form(self, schema, i)) {
            event->schema = shorter_form(self, schema, i);
            break;
        }
        if (!read_argument(&self->scanner, schema->wire_name, field->wire_name, &event->args[i]))
            return false;
    }
    return true;
}

static bool read_frame(struct assembler *self, gotrace_wire_frame *frame)
{
    struct scanner *scanner = &self->scanner;
    const char *owner = "a frame (see nframes above)";
    bool is_bare = self->format == gotrace_format_at(0); /* The first format has addresses alone. */
    return read_argument(scanner, owner, "pc", &frame->pc) &&
           (is_bare || (read_argument(scanner, owner, "func", &frame->function_id) &&
                        read_argument(scanner, owner, "file", &frame->file_id) &&
                        read_argument(scanner, owner, "line", &frame->line))) &&
           advance(self);
}

/* Reads the rest of a Stack's line, and its frames. */
static bool read_stack(struct assembler *self, gotrace_event *event)
{
    struct scanner *scanner = &self->scanner;
    uint64_t count = 0;
    uint64_t padded = 0;
    (void)gotrace_event_number(event, GOTRACE_FIELD_FRAMES, &count);
    if (count > GOTRACE_MAX_FRAMES)
        return scanner_refuse(scanner, "no format allows a Stack of %" PRIu64 " frames", count);
    if (self->format->family == 1 && scanner_take_key(scanner, "pad") &&
        !scanner_take_number(scanner, &padded))
        return false;
    if (!advance(self))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!read_frame(self, &self->frames[i]))
            return false;
    (void)GOTRACE_BUILD(&self->builder, self->format->version, GOTRACE_EV_STACK,
                        GOTRACE_FRAMES(self->frames, count));
    event->data = self->builder.event.data;
    event->data_size = self->builder.event.data_size;
    event->flags = padded ? GOTRACE_PADDED : 0;
    return true;
}

/* Go leaves the line out for an empty text. */
static bool read_data(struct assembler *self, gotrace_event *event)
{
    self->data.size = 0;
    if (scanner_take_key(&self->scanner, "data") &&
        !(scanner_take_literal(&self->scanner, &self->data) && advance(self)))
        return false;
    event->data = (const uint8_t *)self->data.data;
    event->data_size = (uint32_t)self->data.size;
    return true;
}

static bool read_record(struct assembler *self, gotrace_event *event)
{
    const gotrace_schema *schema = read_name(self);
    if (!schema)
        return false;
    *event = (gotrace_event){.schema = schema, .type = schema->type};
    if (!read_arguments(self, event))
        return false;
    if (schema->type == GOTRACE_EV_STACK)
        return read_stack(self, event);
    bool has_data = schema->field_count > schema->arg_count &&
                    schema->fields[schema->arg_count].storage == GOTRACE_STORAGE_INLINE_TEXT;
    return advance(self) && (!has_data || read_data(self, event));
}

static gotrace_status write_records(struct assembler *self)
{
    struct text_problem *problem = self->scanner.problem;
    gotrace_status status = GOTRACE_OK;
    while (self->has_line && status == GOTRACE_OK) {
        /* The encoder's refusal is about the record's first line, which is gone by then. */
        problem->line = self->scanner.line_number;
        problem->column = scanner_column(&self->scanner);
        gotrace_event event;
        if (!read_record(self, &event))
            return GOTRACE_E_CORRUPT;
        status = gotrace_encoder_emit(self->encoder, &event);
    }
    if (status == GOTRACE_OK)
        status = gotrace_encoder_finish(self->encoder);
    if (status != GOTRACE_OK)
        text_string(&problem->message, gotrace_encoder_error(self->encoder)->message);
    bool is_refusal = status != GOTRACE_OK && status != GOTRACE_E_IO && status != GOTRACE_E_TRUNCATED;
    return is_refusal ? GOTRACE_E_CORRUPT : status;
}

gotrace_status assemble(const struct assembly *assembly, struct text_problem *problem)
{
    struct assembler *self = must_allocate(1, sizeof *self);
    self->scanner =
        (struct scanner){.read = assembly->read, .context = assembly->read_context, .problem = problem};
    gotrace_status status = GOTRACE_E_CORRUPT;
    if (read_header(self)) {
        gotrace_encoder_options options = {
            .size = sizeof options,
            .version = self->format->version,
            .flags = assembly->supplies_framing ? 0 : GOTRACE_ENCODER_VERBATIM,
        };
        size_t size = gotrace_encoder_size(&options);
        void *memory = must_allocate(1, size);
        (void)gotrace_encoder_init(&self->encoder, memory, size, &options);
        gotrace_encoder_to_callback(self->encoder, assembly->write, assembly->write_context);
        status = write_records(self);
        free(memory);
    }
    scanner_free(&self->scanner);
    text_free(&self->data);
    free(self);
    return status;
}
