#include <gotrace/base.h>

#define QUOTE(number) #number
#define JOIN(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)

const char *gotrace_library_version(void)
{
    return JOIN(GOTRACE_VERSION_MAJOR, GOTRACE_VERSION_MINOR, GOTRACE_VERSION_PATCH);
}
