/* Makes a trace from any Go release fit to share: drops its logs, and the names of its tasks.
 *
 *     redact < trace.out > shared.out */
#include <gotrace/gotrace.h>

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static gotrace_status redact(gotrace_writer *writer, gotrace_event event)
{
    gotrace_resolved nameless;
    if (event.type == GOTRACE_EV_USER_LOG)
        return GOTRACE_OK;
    if (event.type == GOTRACE_EV_USER_TASK_BEGIN) {
        nameless = *event.resolved;
        nameless.texts[0] = (gotrace_text){"task", 4};
        event.resolved = &nameless;
    }
    /* The writer makes new tables, so a text that no event uses any more is gone from the file. */
    return gotrace_writer_emit(writer, &event);
}

static bool report(const gotrace_error *error)
{
    if (error->status != GOTRACE_OK)
        fprintf(stderr, "at byte %" PRIu64 ": %s\n", error->offset, error->message);
    return error->status != GOTRACE_OK;
}

int main(void)
{
    gotrace_reader *reader = NULL;
    gotrace_writer *writer = NULL;
    bool failed = gotrace_reader_create(&reader, NULL) != GOTRACE_OK ||
                  gotrace_writer_create(&writer, NULL) != GOTRACE_OK;
    if (!failed) {
        gotrace_reader_from_fd(reader, STDIN_FILENO);
        gotrace_writer_to_fd(writer, STDOUT_FILENO);
        gotrace_event event;
        while (gotrace_reader_next(reader, &event) == GOTRACE_OK && redact(writer, event) == GOTRACE_OK)
            continue;
        gotrace_writer_finish(writer);
        failed = report(gotrace_reader_error(reader)) || report(gotrace_writer_error(writer));
    }
    gotrace_writer_destroy(writer);
    gotrace_reader_destroy(reader);
    return failed;
}
