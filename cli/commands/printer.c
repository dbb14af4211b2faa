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

/* Enough for a line up to its first field. */
#define HEAD_ROOM 256

struct printer {
    struct text *out;
    struct print_style style;
    struct stack_cache stacks;
    struct label types[GOTRACE_TYPE_LIMIT];
    struct label fields[UINT8_MAX + 1];
    const char *field_names[UINT8_MAX + 1];
};

static char *put_label(char *at, const struct label *label)
{
    memcpy(at, label, sizeof *label);
    return at + label->size;
}

static void print_label(struct text *out, const struct label *label)
{
    text_commit(out, put_label(text_reserve(out, sizeof *label), label));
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
    if (field->storage != GOTRACE_STORAGE_STACK_ID || !event->resolved)
        return NULL;
    const gotrace_stack *stack = &event->resolved->stacks[field->slot];
    return stack->count > 0 ? stack : NULL;
}

void render_json_stack(struct text *text, const gotrace_stack *stack)
{
    text_char(text, '[');
    for (size_t i = 0; i < stack->count; i++) {
        const gotrace_frame *frame = &stack->frames[i];
        text_string(text, i == 0 ? "{\"pc\":" : ",{\"pc\":");
        text_number(text, frame->pc);
        text_string(text, ",\"func\":");
        text_json_value(text, "func", frame->function);
        text_string(text, ",\"file\":");
        text_json_value(text, "file", frame->file);
        text_string(text, ",\"line\":");
        text_number(text, frame->line);
        text_char(text, '}');
    }
    text_char(text, ']');
}

static inline char *put_json_actor(char *at, char key, uint64_t id)
{
    const char bytes[] = {',', '"', key, '"', ':'};
    memcpy(at, bytes, sizeof bytes);
    return id == GOTRACE_NONE ? at : put_number(at + sizeof bytes, id);
}

static void print_json(struct printer *printer, const gotrace_event *event, uint64_t time)
{
    static const struct label opening = {"{\"time\":", 8};
    struct text *out = printer->out;
    char *at = put_number(put_label(text_reserve(out, HEAD_ROOM), &opening), time);
    at = put_label(at, &printer->types[event->type]);
    at = put_json_actor(at, 'm', event->thread);
    at = put_json_actor(at, 'p', event->proc);
    text_commit(out, put_json_actor(at, 'g', event->goroutine));
    for (size_t i = 0; i < event->schema->field_count; i++) {
        const gotrace_schema_field *field = &event->schema->fields[i];
        const struct label *key = &printer->fields[field->field];
        const gotrace_stack *stack = stack_of(event, field);
        if (field->storage == GOTRACE_STORAGE_NUMBER) {
            if (field->field == GOTRACE_FIELD_DT || event->args[i] == GOTRACE_NONE)
                continue;
            print_label(out, key);
            text_number(out, event->args[i]);
        } else if (stack && printer->style.stacks) {
            print_label(out, key);
            stack_cache_print(&printer->stacks, out, stack);
        } else if (field->storage != GOTRACE_STORAGE_STACK_ID) {
            print_label(out, key);
            text_json_value(out, printer->field_names[field->field], text_of(event, field));
        }
    }
    if (event->flags & GOTRACE_INVENTED)
        text_string(out, ",\"invented\":true");
    text_string(out, "}\n");
}

#define STACK_INDENT "        "

void render_frame(struct text *text, const gotrace_frame *frame)
{
    if (frame->function.size > 0)
        text_escaped(text, frame->function);
    else
        text_format(text, "0x%" PRIx64, frame->pc);
    if (frame->file.size > 0) {
        text_string(text, "  ");
        text_escaped(text, frame->file);
        text_format(text, ":%" PRIu64, frame->line);
    }
}

static void render_stack_lines(struct text *text, const gotrace_stack *stack)
{
    for (size_t i = 0; i < stack->count; i++) {
        text_string(text, STACK_INDENT);
        render_frame(text, &stack->frames[i]);
        text_char(text, '\n');
    }
}

static char *put_seconds(char *at, uint64_t time)
{
    enum { BILLION = 1000000000, WIDTH = 3 };
    uint64_t seconds = time / BILLION;
    memset(at, ' ', WIDTH);
    char *point = put_number(at + WIDTH - 1 - (seconds >= 10) - (seconds >= 100), seconds);
    at = put_number(point, BILLION + time % BILLION); /* The 1 keeps the zeros after it. */
    *point = '.';
    *at = ' ';
    return at + 1;
}

static inline char *put_column(char *at, char key, uint64_t id, size_t width)
{
    enum { WIDEST = 16 };
    const char bytes[] = {' ', key, '=', '-'};
    memcpy(at, bytes, sizeof bytes);
    char *end = id == GOTRACE_NONE ? at + sizeof bytes : put_number(at + sizeof bytes - 1, id);
    memset(end, ' ', WIDEST);
    return MAX(end, at + width);
}

static void print_value(struct text *out, const gotrace_event *event, size_t index)
{
    static const char *const of_procs[] = {NULL, "running", "idle", "syscall", "abandoned"};
    static const char *const of_goroutines[] = {NULL, "runnable", "running", "syscall", "waiting"};
    const gotrace_schema_field *field = &event->schema->fields[index];
    uint64_t number = event->args[index];
    if (field->storage == GOTRACE_STORAGE_INLINE_TEXT)
        text_format(out, "(%" PRIu32 " bytes)", event->data_size);
    else if (field->storage != GOTRACE_STORAGE_NUMBER)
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
    const struct label *type = &printer->types[event->type];
    char *at = put_seconds(text_reserve(out, HEAD_ROOM), time);
    at = put_column(at, 'm', event->thread, 10);
    at = put_column(at, 'p', event->proc, 6);
    at = put_column(at, 'g', event->goroutine, 10);
    text_commit(out, put_label(at, type));
    size_t padding = TYPE_WIDTH - MIN(TYPE_WIDTH, type->size);
    for (size_t i = 0; i < event->schema->field_count; i++) {
        const gotrace_schema_field *field = &event->schema->fields[i];
        if (field->storage == GOTRACE_STORAGE_STACK_ID || field->field == GOTRACE_FIELD_DT ||
            field->field == GOTRACE_FIELD_SEQ || field->field == GOTRACE_FIELD_TICKS)
            continue;
        text_spaces(out, padding);
        padding = 0;
        print_label(out, &printer->fields[field->field]);
        print_value(out, event, i);
    }
    if (event->flags & GOTRACE_INVENTED) {
        text_spaces(out, padding);
        text_string(out, " (invented)");
    }
    text_char(out, '\n');
    if (printer->style.stacks)
        print_stacks(printer, event);
}

void printer_print(struct printer *printer, const gotrace_event *event, uint64_t time)
{
    if (printer->style.json)
        print_json(printer, event, time);
    else
        print_line(printer, event, time);
}

struct printer *printer_create(struct text *out, struct print_style style)
{
    bool json = style.json;
    struct printer *printer = must_allocate(1, sizeof *printer);
    printer->out = out;
    printer->style = style;
    stack_cache_init(&printer->stacks, json ? render_json_stack : render_stack_lines);
    for (size_t i = 0; i < COUNT(printer->types); i++)
        make_label(&printer->types[i], json ? ",\"type\":\"" : " ", gotrace_type_name((unsigned)i),
                   json ? "\"" : "");
    for (size_t i = 0; i < COUNT(printer->fields); i++) {
        printer->field_names[i] = gotrace_field_name((unsigned)i);
        make_label(&printer->fields[i], json ? ",\"" : " ", printer->field_names[i], json ? "\":" : "=");
    }
    return printer;
}

void printer_destroy(struct printer *printer)
{
    stack_cache_free(&printer->stacks);
    free(printer);
}
