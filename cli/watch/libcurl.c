#include "watch/libcurl.h"

struct libcurl libcurl;

#define ENTRY(function) LIBRARY_FUNCTION(libcurl, function)

bool libcurl_start(void)
{
    static const struct library_function functions[] = {LIBCURL_FUNCTIONS(ENTRY)};
    if (!library_load(LIBRARY_FILE("libcurl", 4), "watching a URL", functions, COUNT(functions)))
        return false;
    if (libcurl.curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK)
        return true;
    say("cannot start libcurl");
    return false;
}
