/* libcurl's functions. Linking it would cost every command 5 ms and 7 MiB. */
#ifndef CLI_WATCH_LIBCURL_H
#define CLI_WATCH_LIBCURL_H

#include "core/library.h"

#include <curl/curl.h>

/* These are macros around the functions of the same names. */
#undef curl_easy_getinfo
#undef curl_easy_setopt

/* clang-format off */
#define LIBCURL_FUNCTIONS(X)                                                                       \
    X(curl_easy_cleanup) X(curl_easy_getinfo) X(curl_easy_init) X(curl_easy_setopt)                \
    X(curl_easy_strerror) X(curl_free) X(curl_global_cleanup) X(curl_global_init)                  \
    X(curl_multi_add_handle) X(curl_multi_cleanup) X(curl_multi_info_read) X(curl_multi_init)      \
    X(curl_multi_perform) X(curl_multi_poll) X(curl_multi_remove_handle)                           \
    X(curl_slist_append) X(curl_slist_free_all)                                                    \
    X(curl_url) X(curl_url_cleanup) X(curl_url_get) X(curl_url_set)
/* clang-format on */

extern struct libcurl {
    LIBCURL_FUNCTIONS(LIBRARY_MEMBER)
} libcurl;

/* Returns false after saying why not. After true, call curl_global_cleanup. */
bool libcurl_start(void);

#endif
