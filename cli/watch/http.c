/* Watching a /debug/pprof/trace URL, over one connection after another. */
#include "core/values.h"
#include "watch/session.h"

#include <curl/curl.h>
#include <poll.h>

#define SECONDS_KEY "seconds="
#define DEFAULT_SECONDS SECONDS_KEY "86400" /* The handler has no endless mode. */

enum { LEAST_PAUSE_MS = 200, MOST_PAUSE_MS = 30000, CONNECT_SECONDS = 10, LONGEST_MESSAGE = 300 };

struct connection {
    struct session *session;
    CURLM *multi;
    CURL *easy;
    char error[CURL_ERROR_SIZE];
    struct text message; /* The body of a refusal. */
    bool is_unusable;    /* What the server sends cannot be watched. */
};

static long response_code(const struct connection *connection)
{
    long code = 0;
    (void)curl_easy_getinfo(connection->easy, CURLINFO_RESPONSE_CODE, &code);
    return code;
}

static size_t on_data(char *data, size_t one, size_t size, void *context)
{
    struct connection *connection = context;
    (void)one;
    if (response_code(connection) == 200) {
        connection->is_unusable = !session_feed(connection->session, data, size);
        return connection->is_unusable ? 0 : size;
    }
    size_t kept = MIN(size, LONGEST_MESSAGE - connection->message.size);
    text_bytes(&connection->message, data, kept);
    return kept;
}

static CURLcode transfer(struct connection *connection)
{
    int running = 1;
    connection->error[0] = '\0';
    connection->message.size = 0;
    (void)curl_multi_add_handle(connection->multi, connection->easy);
    while (session_goes_on(connection->session) &&
           curl_multi_perform(connection->multi, &running) == CURLM_OK && running)
        (void)curl_multi_poll(connection->multi, NULL, 0, TICK_MS, NULL);
    const CURLMsg *done = curl_multi_info_read(connection->multi, &running);
    CURLcode result = done ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
    (void)curl_multi_remove_handle(connection->multi, connection->easy);
    return result;
}

/* Puts into `why` what went wrong, if anything did. Returns whether another try could go better. */
static bool diagnose(struct connection *connection, CURLcode result, struct text *why)
{
    long code = response_code(connection);
    if (code == 0 || code == 200) {
        if (result != CURLE_OK)
            text_string(why, connection->error[0] ? connection->error : curl_easy_strerror(result));
        return result != CURLE_PEER_FAILED_VERIFICATION && result != CURLE_UNSUPPORTED_PROTOCOL;
    }
    gotrace_text body = text_view(&connection->message);
    while (body.size > 0 && (unsigned char)body.data[body.size - 1] <= ' ')
        body.size--;
    text_format(why, "the server answered %ld%s", code, body.size ? ": " : "");
    text_bytes(why, body.data, body.size);
    if (code == 400)
        text_string(why, "; up to Go 1.22, add ?seconds=N with N below the server's WriteTimeout");
    return code >= 500 || code == 408 || code == 429;
}

static int keep_connecting(struct connection *connection)
{
    struct session *session = connection->session;
    const gotrace_recorder_stats *stats = gotrace_recorder_statistics(session->recorder);
    for (int pause = LEAST_PAUSE_MS; session_goes_on(session); pause = MIN(2 * pause, MOST_PAUSE_MS)) {
        uint64_t generations = stats->generations;
        CURLcode result = transfer(connection);
        bool is_complete = result == CURLE_OK && response_code(connection) == 200;
        bool is_whole = session_end_stream(session, !is_complete);
        if (connection->is_unusable || (!is_whole && stats->generations == 0))
            return EXIT_FAILED;
        if (!session_goes_on(session))
            break;
        if (stats->generations > generations)
            pause = LEAST_PAUSE_MS;
        if (stats->generations > generations && is_complete)
            continue;
        struct text why = {0};
        bool may_mend = diagnose(connection, result, &why);
        if (!may_mend)
            say("%s", text_terminated(&why));
        else if (why.size > 0)
            say("%s; trying again in %s", text_terminated(&why),
                show_duration((uint64_t)pause * 1000000).text);
        text_free(&why);
        if (!may_mend)
            return EXIT_FAILED;
        for (int waited = 0; waited < pause && session_goes_on(session); waited += TICK_MS)
            (void)poll(NULL, 0, TICK_MS);
    }
    return EXIT_DONE;
}

/* Supplies the usual path and a long time, where the URL has none. */
static bool complete_url(CURLU *url, const char *text)
{
    char *path = NULL;
    char *query = NULL;
    if (curl_url_set(url, CURLUPART_URL, text, 0) != CURLUE_OK)
        return false;
    if (curl_url_get(url, CURLUPART_PATH, &path, 0) == CURLUE_OK && strcmp(path, "/") == 0)
        (void)curl_url_set(url, CURLUPART_PATH, "/debug/pprof/trace", 0);
    if (curl_url_get(url, CURLUPART_QUERY, &query, 0) != CURLUE_OK ||
        (strncmp(query, SECONDS_KEY, strlen(SECONDS_KEY)) != 0 && !strstr(query, "&" SECONDS_KEY)))
        (void)curl_url_set(url, CURLUPART_QUERY, DEFAULT_SECONDS, CURLU_APPENDQUERY);
    curl_free(path);
    curl_free(query);
    return true;
}

int watch_url(struct session *session, const struct call *call)
{
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return fail("cannot start libcurl");
    struct connection connection = {.session = session, .multi = curl_multi_init(), .easy = curl_easy_init()};
    CURLU *url = curl_url();
    int status = EXIT_DONE;
    if (!connection.multi || !connection.easy || !url) {
        status = fail("cannot start libcurl");
    } else if (!complete_url(url, call->operand)) {
        status = usage_error(call, "the URL is malformed");
    } else {
        (void)curl_easy_setopt(connection.easy, CURLOPT_CURLU, url);
        (void)curl_easy_setopt(connection.easy, CURLOPT_WRITEFUNCTION, on_data);
        (void)curl_easy_setopt(connection.easy, CURLOPT_WRITEDATA, &connection);
        (void)curl_easy_setopt(connection.easy, CURLOPT_ERRORBUFFER, connection.error);
        (void)curl_easy_setopt(connection.easy, CURLOPT_USERAGENT, "gotrace");
        (void)curl_easy_setopt(connection.easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
        (void)curl_easy_setopt(connection.easy, CURLOPT_TCP_KEEPALIVE, 1L);
        status = keep_connecting(&connection);
    }
    text_free(&connection.message);
    curl_easy_cleanup(connection.easy);
    (void)curl_multi_cleanup(connection.multi);
    curl_url_cleanup(url);
    curl_global_cleanup();
    return status;
}
