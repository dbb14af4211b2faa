#include "commands/printer.h"

#include "commands/stack_cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A piece that many lines share. It is copied whole, which is faster than copying its length. */
struct label {
    char bytes[47];
    uint8_t size;
};

struct printer {
    struct text *out;
    enum print_style style;
    struct stack_cache stacks;
    struct label types[GOTRACE_TYPE_LIMIT];
    struct label fields[UINT8_MAX + 1];
};

static void put_label(struct text *out, const struct label *label)
{
    memcpy(text_reserve(out, sizeof *label), label, sizeof *label);
    out->size += label->size;
}

static void make_label(struct label *label, const char *before, const char *name, const char *after)
{
    int length = name ? snprintf(label->bytes, sizeof label->bytes, "%s%s%s", before, name, after) : 0;
    label->size = (uint8_t)MIN((size_t)length, sizeof label->bytes - 1);
}

/* Of a field that is no number and no stack. */
static gotrace_text text_of(const gotrace_event *event, const gotrace_schema_field *field)
{
    gotrace_text text = {0};
    (void)gotrace_event_text(event, (gotrace_field)field->field, &text);
    return text;
}

/* NULL unless the field is a stack with frames. */
static const gotrace_stack *stack_of(const gotrace_event *event, const gotrace_schema_field *field)
{
    if (field->kind != GOTRACE_KIND_STACK_ID || !event->resolved)
        return NULL;
    const gotrace_stack *stack = &event->resolved->stacks[field->slot];
    return stack->count > 0 ? stack : NULL;
}

static void render_json_stack(struct text *text, const gotrace_stack *stack)
{
    for (size_t i = 0; i < stack->count; i++) {
        const gotrace_frame *frame = &stack->frames[i];
        text_string(text, i == 0 ? "[{\"pc\":" : ",{\"pc\":");
        text_number(text, frame->pc);
        text_string(text, ",\"func\":");
        text_json(text, frame->function);
        text_string(text, ",\"file\":");
        text_json(text, frame->file);
        text_string(text, ",\"line\":");
        text_number(text, frame->line);
        text_char(text, '}');
    }
    text_char(text, ']');
}

static inline void print_json_actor(struct text *out, char key, uint64_t id)
{
    if (id == GOTRACE_NONE)
        return;
    const char bytes[] = {',', '"', key, '"', ':'};
    text_bytes(out, bytes, sizeof bytes);
    text_number(out, id);
}

static void print_json(struct printer *printer, const gotrace_event *event, uint64_t time)
{
    struct text *out = printer->out;
    text_string(out, "{\"time\":");
    text_number(out, time);
    put_label(out, &printer->types[event->type]);
    print_json_actor(out, 'm', event->thread);
    print_json_actor(out, 'p', event->proc);
    print_json_actor(out, 'g', event->goroutine);
    for (size_t i = 0; i < event->schema->field_count; i++) {
        const gotrace_schema_field *field = &event->schema->fields[i];
        const struct label *key = &printer->fields[field->field];
        const gotrace_stack *stack = stack_of(event, field);
        if (field->kind == GOTRACE_KIND_NUMBER) {
            if (field->field == GOTRACE_FIELD_DT || event->args[i] == GOTRACE_NONE)
                continue;
            put_label(out, key);
            text_number(out, event->args[i]);
        } else if (stack) {
            put_label(out, key);
            stack_cache_print(&printer->stacks, out, stack);
        } else if (field->kind != GOTRACE_KIND_STACK_ID) {
            put_label(out, key);
            text_json(out, text_of(event, field));
        }
    }
    if (event->flags & GOTRACE_INVENTED)
        text_string(out, ",\"invented\":true");
    text_string(out, "}\n");
}

#define STACK_INDENT "        "

static void render_stack_lines(struct text *text, const gotrace_stack *stack)
{
    for (size_t i = 0; i < stack->count; i++) {
        const gotrace_frame *frame = &stack->frames[i];
        text_string(text, STACK_INDENT);
        if (frame->function.size > 0)
            text_escaped(text, frame->function);
        else
            text_format(text, "0x%" PRIx64, frame->pc);
        if (frame->file.size > 0) {
            text_string(text, "  ");
            text_escaped(text, frame->file);
            text_format(text, ":%" PRIu64, frame->line);
        }
        text_char(text, '\n');
    }
}

static void print_seconds(struct text *out, uint64_t time)
{
    enum { BILLION = 1000000000, DECIMALS = 9, WHOLE_WIDTH = 3 };
    uint64_t seconds = time / BILLION;
    text_spaces(out, WHOLE_WIDTH - 1U - (seconds >= 10) - (seconds >= 100));
    text_number(out, seconds);
    text_number(out,
                BILLION + time % BILLION); /* The leading 1 keeps the zeros, and makes way for the point. */
    out->data[out->size - DECIMALS - 1] = '.';
}

static void print_column(struct text *out, char key, uint64_t id, size_t width)
{
    (void)text_reserve(out, 32); /* So that no flush comes between here and the measuring. */
    size_t start = out->size;
    const char bytes[] = {' ', key, '=', '-'};
    text_bytes(out, bytes, sizeof bytes - (id != GOTRACE_NONE));
    if (id != GOTRACE_NONE)
        text_number(out, id);
    text_spaces(out, width - MIN(width, out->size - start));
}

static void print_value(struct text *out, const gotrace_event *event, size_t index)
{
    static const char *const of_procs[] = {NULL, "running", "idle", "syscall", "abandoned"};
    static const char *const of_goroutines[] = {NULL, "runnable", "running", "syscall", "waiting"};
    const gotrace_schema_field *field = &event->schema->fields[index];
    uint64_t number = event->args[index];
    if (field->kind == GOTRACE_KIND_INLINE_TEXT)
        text_format(out, "(%" PRIu32 " bytes)", event->data_size);
    else if (field->kind != GOTRACE_KIND_NUMBER)
        text_quoted(out, text_of(event, field));
    else if (field->field == GOTRACE_FIELD_STATUS && number > 0 && number < COUNT(of_procs))
        text_string(out, (event->type == GOTRACE_EV_PROC_STATUS ? of_procs : of_goroutines)[number]);
    else if (number == GOTRACE_NONE)
        text_char(out, '-');
    else
        text_number(out, number);
}

static void print_stacks(struct printer *printer, const gotrace_event *event)
{
    /* Backwards, for the event's own stack before its target's. */
    for (size_t i = event->schema->field_count; i-- > 0;) {
        const gotrace_schema_field *field = &event->schema->fields[i];
        const gotrace_stack *stack = stack_of(event, field);
        if (stack && field->field == GOTRACE_FIELD_TARGET_STACK)
            text_string(printer->out, "      starts in\n");
        if (stack)
            stack_cache_print(&printer->stacks, printer->out, stack);
    }
}

static void print_line(struct printer *printer, const gotrace_event *event, uint64_t time)
{
    enum { TYPE_WIDTH = 21 };
    struct text *out = printer->out;
    print_seconds(out, time);
    text_char(out, ' ');
    print_column(out, 'm', event->thread, 10);
    print_column(out, 'p', event->proc, 6);
    print_column(out, 'g', event->goroutine, 10);
    const struct label *type = &printer->types[event->type];
    put_label(out, type);
    size_t padding = TYPE_WIDTH - MIN(TYPE_WIDTH, type->size);
    for (size_t i = 0; i < event->schema->field_count; i++) {
        const gotrace_schema_field *field = &event->schema->fields[i];
        if (field->kind == GOTRACE_KIND_STACK_ID || field->field == GOTRACE_FIELD_DT ||
            field->field == GOTRACE_FIELD_SEQ || field->field == GOTRACE_FIELD_TICKS)
            continue;
        text_spaces(out, padding);
        padding = 0;
        put_label(out, &printer->fields[field->field]);
        print_value(out, event, i);
    }
    if (event->flags & GOTRACE_INVENTED) {
        text_spaces(out, padding);
        text_string(out, " (invented)");
    }
    text_char(out, '\n');
    if (printer->style == PRINT_LINES_AND_STACKS)
        print_stacks(printer, event);
}

void printer_print(struct printer *printer, const gotrace_event *event, uint64_t time)
{
    if (printer->style == PRINT_JSON)
        print_json(printer, event, time);
    else
        print_line(printer, event, time);
}

struct printer *printer_create(struct text *out, enum print_style style)
{
    bool json = style == PRINT_JSON;
    struct printer *printer = must_allocate(1, sizeof *printer);
    printer->out = out;
    printer->style = style;
    printer->stacks.render = json ? render_json_stack : render_stack_lines;
    for (size_t i = 0; i < COUNT(printer->types); i++)
        make_label(&printer->types[i], json ? ",\"type\":\"" : " ", gotrace_type_name((gotrace_type)i),
                   json ? "\"" : "");
    for (size_t i = 0; i < COUNT(printer->fields); i++)
        make_label(&printer->fields[i], json ? ",\"" : " ", gotrace_field_name((gotrace_field)i),
                   json ? "\":" : "=");
    return printer;
}

void printer_destroy(struct printer *printer)
{
    stack_cache_free(&printer->stacks);
    free(printer);
}
