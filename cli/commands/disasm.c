#include "core/command.h"
#include "core/decoding.h"
#include "core/text.h"

static void print_argument(struct text *out, char separator, const char *name, uint64_t value)
{
    text_char(out, separator);
    text_string(out, name);
    text_char(out, '=');
    text_number(out, value);
}

static void print_frames(struct text *out, const gotrace_format *format, const gotrace_event *event)
{
    bool has_names = gotrace_format_schema(format, GOTRACE_EV_STRING) != NULL;
    gotrace_wire_frame frame;
    for (size_t position = 0; gotrace_event_next_frame(event, &position, &frame);) {
        print_argument(out, '\t', "pc", frame.pc);
        if (has_names) {
            print_argument(out, ' ', "func", frame.function_id);
            print_argument(out, ' ', "file", frame.file_id);
            print_argument(out, ' ', "line", frame.line);
        }
        text_char(out, '\n');
    }
}

static void print_record(struct text *out, const gotrace_format *format, const gotrace_event *event)
{
    const gotrace_schema *schema = event->schema;
    text_string(out, schema->wire_name);
    for (size_t i = 0; i < schema->arg_count; i++)
        print_argument(out, ' ', schema->fields[i].wire_name, event->args[i]);
    if (event->flags & GOTRACE_PADDED)
        text_string(out, " pad=1");
    text_char(out, '\n');

    if (event->type == GOTRACE_EV_STACK)
        print_frames(out, format, event);
    for (size_t i = schema->arg_count; i < schema->field_count; i++) {
        if (schema->fields[i].storage == GOTRACE_STORAGE_INLINE_TEXT) {
            text_string(out, "\tdata=");
            text_quoted(out, (gotrace_text){(const char *)event->data, event->data_size});
            text_char(out, '\n');
        }
    }
}

static int run(const struct call *call)
{
    struct text out;
    struct decoding decoding;
    if (!decoding_open(&decoding, call->operand))
        return EXIT_FAILED;
    if (!text_open(&out, option_output(call))) {
        (void)decoding_close(&decoding);
        return EXIT_FAILED;
    }
    while (!out.failed && decoding_fill(&decoding)) {
        if (decoding.total == decoding.count)
            text_format(&out, "Trace Go1.%u\n", decoding.format->version);
        for (size_t i = 0; i < decoding.count; i++)
            print_record(&out, decoding.format, &decoding.events[i]);
    }
    text_flush(&out);
    return text_close(&out, decoding_close(&decoding));
}

static const struct option_spec options[] = {
    OPTION_OUTPUT(false),
    {0},
};

static const struct example examples[] = {
    {"gotrace disasm trace.out | less", "Look at the records."},
    {"gotrace disasm trace.out | sed /data=/s/secret/hidden/g | gotrace asm - -o edited.trace",
     "Replace a word in every text."},
    {0},
};

const struct command disasm_command = {
    .name = "disasm",
    .topic = TOPIC_TESTING,
    .summary = "print the wire records as text",
    .description = "Prints every record in file order, with its values as they stand on the wire, in the "
                   "text form of Go's own tests. asm turns the text back into the same bytes.",
    .operand = "FILE",
    .options = options,
    .examples = examples,
    .run = run,
};
