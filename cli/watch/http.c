/* Watching a /debug/pprof/trace URL: when to connect again, and when to give up. */
#include "core/clock.h"
#include "core/values.h"
#include "watch/request.h"

#include <limits.h>
#include <poll.h>

enum { LEAST_PAUSE_MS = 200, MOST_PAUSE_MS = 30000 };

/* How often a failure may come before it ends the watch, as long as the URL has never given a trace. */
enum { ONCE = 1, A_FEW_TIMES = 5, FOR_EVER = INT_MAX };

static int tries_for(const struct request *request, gotrace_status stream_status)
{
    long code = request->code;
    if (code != 0 && code != 200)
        return code >= 500 || code == 408 || code == 429 ? FOR_EVER : ONCE;
    if (request->result == CURLE_PEER_FAILED_VERIFICATION || request->result == CURLE_UNSUPPORTED_PROTOCOL)
        return ONCE;
    if (request->result != CURLE_OK && !request->is_rejected)
        return FOR_EVER;
    if (stream_status == GOTRACE_E_NOT_A_TRACE)
        return A_FEW_TIMES; /* A page may be a notice of maintenance, or show that the URL is wrong. */
    return request->is_rejected ? ONCE : FOR_EVER;
}

/* Each start of a trace stops the program's world, so a server that ends them at once must be spared. */
static bool has_lasted(const struct request *request)
{
    double asked = request->seconds > 0 ? request->seconds : 1; /* As the handler reads it. */
    return (double)request->duration / MILLISECOND >= MAX(MIN(asked, 1) * 1000, LEAST_PAUSE_MS);
}

/* Ends the recorder's stream, and puts into `why` what went wrong, if anything did. */
static gotrace_status end_stream(struct request *request, struct text *why)
{
    gotrace_status status = session_end_stream(request->session, why);
    if (!request->is_rejected && (request->result != CURLE_OK || request->code != 200)) {
        why->size = 0;
        request_explain(request, why);
    } else if (status == GOTRACE_OK && !has_lasted(request)) {
        text_string(why, "the server ended the trace at once");
    }
    return status;
}

static int keep_connecting(struct request *request, struct text *why)
{
    struct session *session = request->session;
    const gotrace_recorder_stats *stats = gotrace_recorder_statistics(session->recorder);
    int pause = LEAST_PAUSE_MS;
    for (int failures = 0; session_goes_on(session);) {
        uint64_t generations = stats->generations + stats->dropped;
        request_transfer(request);
        why->size = 0;
        gotrace_status status = end_stream(request, why);
        if (stats->generations + stats->dropped > generations && has_lasted(request))
            pause = LEAST_PAUSE_MS;
        if (why->size == 0 || !session_goes_on(session))
            continue;
        /* Once it has worked, anything may be a passing effect of a deployment. */
        int tries = stats->generations + stats->dropped > 0 ? FOR_EVER : tries_for(request, status);
        if (tries != FOR_EVER && ++failures >= tries)
            return fail("%s", text_terminated(why));
        say("%s; trying again in %s", text_terminated(why),
            show_duration((uint64_t)pause * MILLISECOND).text);
        request->is_connected = false;
        for (int waited = 0; waited < pause && session_goes_on(session); waited += TICK_MS)
            (void)poll(NULL, 0, TICK_MS);
        pause = MIN(2 * pause, MOST_PAUSE_MS);
    }
    return EXIT_DONE;
}

int watch_url(struct session *session, const struct call *call)
{
    if (!libcurl_start())
        return EXIT_FAILED;
    struct request request;
    struct text why = {0};
    int status = request_open(&request, session, call);
    if (status == EXIT_DONE)
        status = keep_connecting(&request, &why);
    text_free(&why);
    request_close(&request);
    libcurl.curl_global_cleanup();
    return status;
}
