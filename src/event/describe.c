/* An event on one line, for people. */
#include <gotrace/event.h>

#include "common/line.h"

#include <inttypes.h>

static void describe_stack(gt_line *line, gotrace_stack stack)
{
    if (stack.count == 0)
        gt_line_print(line, "none");
    else if (stack.frames[0].function.size == 0)
        gt_line_print(line, "0x%" PRIx64, stack.frames[0].pc);
    else
        gt_line_escape(line, stack.frames[0].function);
    if (stack.count > 1)
        gt_line_print(line, "(+%zu)", stack.count - 1);
}

static void describe_field(gt_line *line, const gotrace_event *event, gotrace_field field)
{
    gotrace_text text;
    gotrace_stack stack;
    uint64_t number = 0;
    gt_line_print(line, " %s=", gotrace_field_name(field));
    if (gotrace_event_text(event, field, &text)) {
        gt_line_print(line, "\"");
        gt_line_escape(line, text);
        gt_line_print(line, "\"");
    } else if (gotrace_event_stack(event, field, &stack)) {
        describe_stack(line, stack);
    } else if (gotrace_event_number(event, field, &number) && number == GOTRACE_NONE &&
               (field == GOTRACE_FIELD_THREAD || field == GOTRACE_FIELD_PROC)) {
        gt_line_print(line, "none");
    } else {
        gt_line_print(line, "%" PRIu64, number);
    }
}

static void describe_actor(gt_line *line, const char *name, uint64_t id)
{
    if (id != GOTRACE_NONE)
        gt_line_print(line, " %s=%" PRIu64, name, id);
}

size_t gotrace_event_describe(const gotrace_event *event, char *buffer, size_t size)
{
    gt_line line = {.size = size};
    line.buffer = buffer;
    const char *name = gotrace_type_name(event->type);
    gt_line_print(&line, "%s", name ? name : "Unknown");
    if (event->flags & GOTRACE_KNOWS_TIME)
        gt_line_print(&line, " time=%" PRIu64, event->time);
    describe_actor(&line, "m", event->thread);
    describe_actor(&line, "p", event->proc);
    describe_actor(&line, "g", event->goroutine);
    for (size_t i = 0; event->schema && i < event->schema->field_count; i++) {
        gotrace_field field = (gotrace_field)event->schema->fields[i].field;
        if (field != GOTRACE_FIELD_DT || !(event->flags & GOTRACE_KNOWS_TIME))
            describe_field(&line, event, field);
    }
    if (event->flags & GOTRACE_INVENTED)
        gt_line_print(&line, " (invented)");
    return line.length;
}
