/* The values of --header: each is NAME: VALUE, or @FILE for a file with one on each line.
 * They may be secrets, so no message shows one. */
#ifndef CLI_WATCH_HEADERS_H
#define CLI_WATCH_HEADERS_H

#include "core/command.h"
#include "watch/libcurl.h"

/* Replace `*list`, or leave it after saying what is wrong. Returns an exit_status. */
int headers_read(const struct call *call, struct curl_slist **list);

/* Whether headers_read can be repeated: a pipe gives its lines only once. */
bool headers_can_be_reread(const struct call *call);

#endif
