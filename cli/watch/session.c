#include "watch/session.h"

#include "core/identify.h"
#include "watch/announce.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>

#define GENERATIONS_TO_MATCH 10

static volatile sig_atomic_t told_to_end;
static volatile sig_atomic_t asked_for_snapshot;

/* A second signal to end does not wait for the hook. */
static void on_signal(int number)
{
    if (number == SIGUSR1)
        asked_for_snapshot = 1;
    else
        told_to_end = told_to_end ? 2 : 1;
}

void session_catch_signals(void)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGTERM, SIGUSR1};
    (void)signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < COUNT(signals); i++) {
        struct sigaction action;
        if (sigaction(signals[i], NULL, &action) != 0 || action.sa_handler == SIG_IGN) /* As under nohup. */
            continue;
        action.sa_handler = on_signal;
        action.sa_flags = SA_RESTART;
        (void)sigaction(signals[i], &action, NULL);
    }
}

static uint64_t generations_of(const struct session *session)
{
    return gotrace_recorder_statistics(session->recorder)->generations;
}

static void name_unmatched_rules(struct session *session)
{
    uint64_t count = generations_of(session);
    if (count == session->unmatched_named_at)
        return;
    session->unmatched_named_at = count;
    const char *rule;
    for (size_t i = 0; (rule = gotrace_recorder_unmatched_rule(session->recorder, i)); i++)
        say("in %" PRIu64 " generation%s, nothing has matched the name in the rule %s%s", count,
            count == 1 ? "" : "s", rule, strpbrk(rule, "\"'") ? "; quotes count as part of a name" : "");
}

bool session_goes_on(struct session *session)
{
    if (asked_for_snapshot) {
        asked_for_snapshot = 0;
        gotrace_recorder_request(session->recorder, "SIGUSR1", NULL);
    }
    if (!session->unmatched_named_at && generations_of(session) >= GENERATIONS_TO_MATCH)
        name_unmatched_rules(session);
    (void)hook_tend(&session->hook);
    return !told_to_end && !session->lines.failed;
}

void session_settle(struct session *session)
{
    name_unmatched_rules(session);
    while (told_to_end < 2 && hook_tend(&session->hook))
        (void)poll(NULL, 0, TICK_MS / 10);
    hook_cancel(&session->hook);
}

void session_on_snapshot(void *context, const gotrace_snapshot *snapshot)
{
    struct session *session = context;
    char *path = folder_save(&session->folder, snapshot);
    if (!path) {
        say("the snapshot for %s is lost", snapshot->reports[0]->rule);
        session->lost_snapshot = true;
        return;
    }
    announce_snapshot(&session->lines, snapshot, path);
    hook_add(&session->hook, path);
    free(path);
}

/* A cap that is too small drops a generation every second, so the messages thin out. */
void session_on_drop(void *context, const gotrace_error *cause)
{
    struct session *session = context;
    uint64_t count = ++session->drops;
    bool is_limit = cause->status == GOTRACE_E_LIMIT;
    session->saw_damage |= !is_limit;
    if (count <= 8 || (count & (count - 1)) == 0)
        say("at byte %" PRIu64 ": %s; starting a new window (break %" PRIu64 ")%s", cause->offset,
            cause->message, count, is_limit ? "; raise --max-size" : "");
}

/* A program that misuses regions does so in every generation, so each kind of flaw is shown once. */
void session_on_mend(void *context, const gotrace_warning *flaw)
{
    struct session *session = context;
    if (!(session->mended_kinds >> flaw->kind & 1))
        say("at byte %" PRIu64 ": %s; snapshots are mended for this and all like it", flaw->offset,
            flaw->message);
    session->mended_kinds |= 1U << flaw->kind;
}

bool session_feed(struct session *session, const void *data, size_t size)
{
    size_t kept = MIN(size, sizeof session->head - session->head_size);
    memcpy(session->head + session->head_size, data, kept);
    session->head_size += kept;
    return gotrace_recorder_feed(session->recorder, data, size) == GOTRACE_OK;
}

gotrace_status session_end_stream(struct session *session, struct text *why)
{
    gotrace_status status = gotrace_recorder_finish(session->recorder);
    const gotrace_error *error = gotrace_recorder_error(session->recorder);
    if (status == GOTRACE_E_NOT_A_TRACE)
        identify(why, (gotrace_text){session->head, session->head_size});
    else if (status != GOTRACE_OK && error->offset > 0)
        text_format(why, "at byte %" PRIu64 ": %s", error->offset, error->message);
    else if (status != GOTRACE_OK)
        text_string(why, error->message);
    gotrace_recorder_reset(session->recorder);
    session->head_size = 0;
    return status;
}
