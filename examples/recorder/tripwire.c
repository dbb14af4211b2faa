/* A trigger that no rule spells: keep the trace up to the first goroutine that blocks for ever.
 *
 *     ./program-that-traces-to-stdout | tripwire snapshot.trace */
#include <gotrace/recorder.h>

#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct tripwire {
    gotrace_recorder *recorder;
    const char *path;
    enum { WAITING, SAVED, FAILED } state;
};

static void on_events(void *context, const gotrace_event *events, size_t count)
{
    const struct tripwire *tripwire = context;
    for (const gotrace_event *event = events; event < events + count; event++) {
        gotrace_text why;
        if (event->type == GOTRACE_EV_GO_BLOCK && gotrace_event_text(event, GOTRACE_FIELD_REASON, &why) &&
            why.size == strlen("forever") && memcmp(why.data, "forever", why.size) == 0)
            gotrace_recorder_request(tripwire->recorder, "blocked for ever", event);
    }
}

static void on_snapshot(void *context, const gotrace_snapshot *snapshot)
{
    struct tripwire *tripwire = context;
    if (tripwire->state != WAITING)
        return;
    FILE *file = fopen(tripwire->path, "wb");
    size_t written = 0;
    for (size_t i = 0; file && i < snapshot->part_count; i++)
        written += fwrite(snapshot->parts[i].data, 1, snapshot->parts[i].size, file);
    tripwire->state = file && fclose(file) == 0 && written == snapshot->size ? SAVED : FAILED;
    if (tripwire->state == SAVED)
        printf("goroutine %llu blocked for ever\n", (unsigned long long)snapshot->reports[0]->goroutine);
    else
        perror(tripwire->path);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: tripwire OUT < TRACE\n", stderr);
        return 2;
    }
    struct tripwire tripwire = {.path = argv[1]};
    gotrace_recorder_options options = {
        .size = sizeof options, .context = &tripwire, .on_events = on_events, .on_snapshot = on_snapshot};
    gotrace_status status = gotrace_recorder_create(&tripwire.recorder, &options);
    if (status != GOTRACE_OK) {
        fprintf(stderr, "%s\n", gotrace_status_name(status));
        return 1;
    }
    char chunk[65536];
    for (ssize_t size = 1; size > 0 && status == GOTRACE_OK && tripwire.state == WAITING;) {
        size = read(STDIN_FILENO, chunk, sizeof chunk);
        status = size > 0 ? gotrace_recorder_feed(tripwire.recorder, chunk, (size_t)size)
                          : gotrace_recorder_finish(tripwire.recorder);
    }
    if (status != GOTRACE_OK)
        fprintf(stderr, "%s\n", gotrace_recorder_error(tripwire.recorder)->message);
    gotrace_recorder_destroy(tripwire.recorder);
    return tripwire.state == FAILED || status != GOTRACE_OK;
}
