#include "synth/events.h"

static bool is_scheduling(unsigned type)
{
    return (type >= GOTRACE_EV_PROC_START && type <= GOTRACE_EV_GO_STATUS) ||
           (type >= GOTRACE_EV_GO_SWITCH && type <= GOTRACE_EV_GO_STATUS_STACK) ||
           type == GOTRACE_EV_END_OF_GENERATION || type == GOTRACE_EV_CLOCK_SNAPSHOT;
}

static gotrace_status emit_built(const struct editor *editor, const gotrace_event *cause)
{
    gotrace_event *event = &editor->builder->event;
    event->time = cause->time;
    event->thread = cause->thread;
    event->flags = GOTRACE_KNOWS_TIME | GOTRACE_KNOWS_THREAD | GOTRACE_OPENING;
    return gotrace_writer_emit(editor->writer, event);
}

/* The goroutine's id serves for its thread and its proc too. They are stated once an event needs them. */
static gotrace_status emit_unscheduled(const struct editor *editor, gotrace_event *event)
{
    if (is_scheduling(event->type))
        return GOTRACE_OK;
    uint64_t id = event->thread = event->goroutine == GOTRACE_NONE ? 0 : event->goroutine;
    event->flags |= GOTRACE_OPENING;
    gotrace_status status = gotrace_writer_emit(editor->writer, event);
    if (status != GOTRACE_E_MISUSE)
        return status;
    (void)GOTRACE_BUILD(editor->builder, 0, GOTRACE_EV_PROC_STATUS, GOTRACE_NUMBER(PROC, id),
                        GOTRACE_NUMBER(STATUS, GOTRACE_PROC_RUNNING));
    (void)emit_built(editor, event);
    (void)GOTRACE_BUILD(editor->builder, 0, GOTRACE_EV_GO_STATUS, GOTRACE_NUMBER(TARGET, id),
                        GOTRACE_NUMBER(THREAD, id), GOTRACE_NUMBER(STATUS, GOTRACE_GOROUTINE_RUNNING));
    if (event->goroutine != GOTRACE_NONE)
        (void)emit_built(editor, event);
    return gotrace_writer_emit(editor->writer, event);
}

void events_edit(const struct editor *editor, gotrace_text trace, struct edit edit)
{
    gotrace_reader_from_memory(editor->reader, trace.data, trace.size);
    gotrace_event event;
    /* A failure that matters repeats at the writer's finish. */
    for (size_t i = 0; gotrace_reader_next(editor->reader, &event) == GOTRACE_OK; i++) {
        if (edit.kind == DROP_SCHEDULING)
            (void)emit_unscheduled(editor, &event);
        else if (!edit_covers(edit, edit.kind == DROP_EVENT_TYPES ? event.type : i))
            (void)gotrace_writer_emit(editor->writer, &event);
        else if (edit.kind == FOLD_EVENTS)
            (void)gotrace_writer_skip(editor->writer, &event);
    }
}
