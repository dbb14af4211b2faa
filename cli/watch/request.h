/* The request for a trace, as the command line describes it, and one transfer of it. */
#ifndef CLI_WATCH_REQUEST_H
#define CLI_WATCH_REQUEST_H

#include "watch/libcurl.h"
#include "watch/session.h"

struct request {
    struct session *session;
    const struct call *call;
    CURLM *multi;
    CURL *easy;
    CURLU *url;
    struct curl_slist *headers;
    double seconds; /* How long a trace it asks for. */
    uint64_t timeout;
    bool is_connected; /* That has been said, and no failure since. */

    /* Of the latest transfer. */
    uint64_t start, duration;
    uint64_t heard_at; /* When it began, or last brought bytes of a trace. */
    uint64_t received; /* Bytes that the recorder has accepted. */
    bool is_rejected;  /* The recorder cannot use what the server sends. */
    CURLcode result;
    long code;
    char error[CURL_ERROR_SIZE];
    struct text message; /* The body of a refusal. */
};

/* Returns an exit_status. In any case, call request_close. */
int request_open(struct request *request, struct session *session, const struct call *call);
void request_close(struct request *request);

/* Feed the answer to the session until it ends or stalls, or the session is over. */
void request_transfer(struct request *request);

/* Say why the latest transfer failed, or which status it got in place of 200. */
void request_explain(const struct request *request, struct text *why);

#endif
