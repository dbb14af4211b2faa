#include "watch/request.h"

#include "core/clock.h"
#include "core/values.h"
#include "watch/headers.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/un.h>

#define SECONDS_KEY "seconds="
#define DEFAULT_SECONDS "86400" /* The handler has no endless mode. */
#define DEFAULT_TIMEOUT (30000 * MILLISECOND)

enum { CONNECT_SECONDS = 10, LONGEST_MESSAGE = 300 };

#define SET(request, option, value) ((void)libcurl.curl_easy_setopt((request)->easy, CURLOPT_##option, value))

static long get_number(const struct request *request, CURLINFO info)
{
    long number = 0;
    (void)libcurl.curl_easy_getinfo(request->easy, info, &number);
    return number;
}

static size_t on_data(char *data, size_t one, size_t size, void *context)
{
    struct request *request = context;
    (void)one;
    if (get_number(request, CURLINFO_RESPONSE_CODE) != 200) {
        size_t kept = MIN(size, LONGEST_MESSAGE - request->message.size);
        text_bytes(&request->message, data, kept);
        return kept;
    }
    request->is_rejected = !session_feed(request->session, data, size);
    if (request->is_rejected)
        return 0;
    request->heard_at = monotonic_time();
    request->received += size;
    if (request->received >= GOTRACE_HEADER_SIZE && !request->is_connected) {
        request->is_connected = true;
        say("connected, and receiving a trace");
    }
    return size;
}

/* libcurl's own limit on speed averages over seconds, and a trickle of headers or of an error satisfies it.
 */
static CURLcode await_end(struct request *request)
{
    int count = 0;
    while (session_goes_on(request->session) &&
           libcurl.curl_multi_perform(request->multi, &count) == CURLM_OK && count > 0) {
        if (monotonic_time() - request->heard_at > request->timeout) {
            (void)snprintf(request->error, sizeof request->error, "the server has sent %s for %s",
                           request->received ? "nothing more" : "no trace",
                           show_duration(request->timeout).text);
            return CURLE_OPERATION_TIMEDOUT;
        }
        (void)libcurl.curl_multi_poll(request->multi, NULL, 0, TICK_MS, NULL);
    }
    const CURLMsg *done = libcurl.curl_multi_info_read(request->multi, &count);
    return done ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
}

void request_transfer(struct request *request)
{
    /* A token in a file may have been renewed. If the file is unfit just now, the old one is tried. */
    if (request->start && headers_can_be_reread(request->call))
        (void)headers_read(request->call, &request->headers);
    SET(request, HTTPHEADER, request->headers);
    request->error[0] = '\0';
    request->message.size = 0;
    request->received = 0;
    request->is_rejected = false;
    request->start = request->heard_at = monotonic_time();
    (void)libcurl.curl_multi_add_handle(request->multi, request->easy);
    request->result = await_end(request);
    request->duration = monotonic_time() - request->start;
    request->code = get_number(request, CURLINFO_RESPONSE_CODE);
    (void)libcurl.curl_multi_remove_handle(request->multi, request->easy);
}

void request_explain(const struct request *request, struct text *why)
{
    const char *socket_path = option_text(request->call, "unix-socket");
    long code = request->code;
    if (code != 0 && code != 200) {
        gotrace_text body = text_view(&request->message);
        while (body.size > 0 && (unsigned char)body.data[body.size - 1] <= ' ')
            body.size--;
        text_format(why, "the server answered %ld%s", code, body.size ? ": " : "");
        text_bytes(why, body.data, body.size);
        if (code == 400)
            text_string(why, "; up to Go 1.22, add ?seconds=N with N below the server's WriteTimeout");
        if (code == 401 && !request->headers)
            text_string(why, "; give a token with --header");
    } else if (socket_path && request->result == CURLE_COULDNT_CONNECT) { /* libcurl would name the host. */
        text_format(why, "cannot connect to %s: %s", socket_path,
                    strerror((int)get_number(request, CURLINFO_OS_ERRNO)));
    } else {
        text_string(why, request->error[0] ? request->error : libcurl.curl_easy_strerror(request->result));
    }
}

/* The part, or "" if the URL has none. The caller frees it. */
static char *url_part(CURLU *url, CURLUPart which)
{
    char *part = NULL;
    char *copy = must_format("%s", libcurl.curl_url_get(url, which, &part, 0) == CURLUE_OK ? part : "");
    libcurl.curl_free(part);
    return copy;
}

/* Supplies the usual path and a long time, where the URL has none. */
static void complete_url(struct request *request)
{
    char *path = url_part(request->url, CURLUPART_PATH);
    if (strcmp(path, "/") == 0)
        (void)libcurl.curl_url_set(request->url, CURLUPART_PATH, "/debug/pprof/trace", 0);
    char *query = url_part(request->url, CURLUPART_QUERY);
    char *pairs = must_format("&%s", query);
    const char *given = strstr(pairs, "&" SECONDS_KEY);
    if (!given)
        (void)libcurl.curl_url_set(request->url, CURLUPART_QUERY, SECONDS_KEY DEFAULT_SECONDS,
                                   CURLU_APPENDQUERY);
    request->seconds = strtod(given ? given + strlen("&" SECONDS_KEY) : DEFAULT_SECONDS, NULL);
    free(path);
    free(query);
    free(pairs);
}

/* The hosts for which Go's net/http uses no proxy. */
static bool is_loopback(CURLU *url)
{
    char *host = url_part(url, CURLUPART_HOST);
    host[strcspn(host, "]")] = '\0';
    uint8_t v4[4];
    struct in6_addr v6;
    bool found = strcasecmp(host, "localhost") == 0 || (inet_pton(AF_INET, host, v4) == 1 && v4[0] == 127) ||
                 (*host == '[' && inet_pton(AF_INET6, host + 1, &v6) == 1 &&
                  (IN6_IS_ADDR_LOOPBACK(&v6) || (IN6_IS_ADDR_V4MAPPED(&v6) && v6.s6_addr[12] == 127)));
    free(host);
    return found;
}

int request_open(struct request *request, struct session *session, const struct call *call)
{
    *request = (struct request){.session = session,
                                .call = call,
                                .multi = libcurl.curl_multi_init(),
                                .easy = libcurl.curl_easy_init(),
                                .url = libcurl.curl_url(),
                                .timeout = option_number(call, "timeout", DEFAULT_TIMEOUT)};
    if (!request->multi || !request->easy || !request->url)
        return fail("cannot start libcurl");
    if (libcurl.curl_url_set(request->url, CURLUPART_URL, call->operand, 0) != CURLUE_OK)
        return usage_error(call, "the URL is malformed");
    const char *socket_path = option_text(call, "unix-socket");
    const size_t longest = sizeof((struct sockaddr_un){0}.sun_path) - 1;
    if (socket_path && (!*socket_path || strlen(socket_path) > longest))
        return usage_error(call, "--unix-socket takes a path of 1 to %zu bytes", longest);
    complete_url(request);
    SET(request, CURLU, request->url);
    SET(request, WRITEFUNCTION, on_data);
    SET(request, WRITEDATA, request);
    SET(request, ERRORBUFFER, request->error);
    SET(request, USERAGENT, "gotrace");
    SET(request, CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    if (socket_path && *socket_path == '@') /* As Go spells one in Linux's abstract namespace. */
        SET(request, ABSTRACT_UNIX_SOCKET, socket_path + 1);
    else if (socket_path)
        SET(request, UNIX_SOCKET_PATH, socket_path);
    if (socket_path || is_loopback(request->url))
        SET(request, PROXY, "");
    return headers_read(call, &request->headers);
}

void request_close(struct request *request)
{
    text_free(&request->message);
    libcurl.curl_easy_cleanup(request->easy);
    (void)libcurl.curl_multi_cleanup(request->multi);
    libcurl.curl_url_cleanup(request->url);
    libcurl.curl_slist_free_all(request->headers);
}
