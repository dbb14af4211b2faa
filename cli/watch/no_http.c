/* In place of http.c, in a build without libcurl. */
#include "watch/session.h"

int watch_url(struct session *session, const struct call *call)
{
    (void)session;
    (void)call;
    return fail("this gotrace was built without libcurl; pipe the trace in: curl -sN URL | gotrace watch -");
}
