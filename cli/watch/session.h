/* One run of `watch`: the recorder, where its snapshots go, and the signals that steer it. */
#ifndef CLI_WATCH_SESSION_H
#define CLI_WATCH_SESSION_H

#include "core/command.h"
#include "core/text.h"
#include "watch/folder.h"
#include "watch/hook.h"

/* The longest that a source may wait between two calls of session_goes_on. */
#define TICK_MS 100

struct session {
    gotrace_recorder *recorder;
    struct folder folder;
    struct hook hook;
    struct text lines;
    char head[512]; /* The stream's first bytes, to say what it is if it is no trace. */
    size_t head_size;
    uint64_t drops;
    uint64_t unmatched_named_at; /* In generations; 0 before the first time. */
    unsigned mended_kinds;       /* A bit for each kind of warning that has been shown. */
    bool saw_damage;
    bool lost_snapshot;
};

/* session.c */

/* Callbacks for the recorder, with the session as their context. */
void session_on_snapshot(void *context, const gotrace_snapshot *snapshot);
void session_on_drop(void *context, const gotrace_error *cause);
void session_on_mend(void *context, const gotrace_warning *flaw);

void session_catch_signals(void);

/* Attend to signals and to the hook. Returns false once it is time to end. */
bool session_goes_on(struct session *session);

/* Returns false if this stream cannot be watched; session_end_stream then tells why. */
bool session_feed(struct session *session, const void *data, size_t size);

/* End the stream, and be ready for another. With a failure, its cause is added to `why`. */
gotrace_status session_end_stream(struct session *session, struct text *why);

/* Name the rules that never matched, and wait for the hook. */
void session_settle(struct session *session);

/* The sources: pipe.c, and http.c or no_http.c. Each returns an exit_status. */

int watch_pipe(struct session *session);
int watch_url(struct session *session, const struct call *call);

#endif
